"""The shared loop, set up for a decoder: weight averaging, early stopping, and several processes."""

import copy
import math
import random
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from accelerate import Accelerator

from seesay.models.lstm.encoder import evened
from seesay.progress import note
from seesay.training.fitting import Loop
from seesay.training.lstm.encoders import read_features
from seesay.training.lstm.network import Guesses, Network
from seesay.training.lstm.recipes import Recipe

_WARM_UP_STEPS = 20


class Lesson(NamedTuple):
    entry: Path
    captions: list[list[int]]


Lessons = Sequence[Lesson]


class Learning(Loop[Lessons]):
    """`best` ends as the running average of the weights, from the epoch where its validation loss was least."""

    def __init__(
        self,
        accelerator: Accelerator,
        network: Network,
        lessons: tuple[Lessons, Lessons],
        recipe: Recipe,
        checkpoint: Path,
        job: str,
    ) -> None:
        network.begin_at(torch.tensor([word for lesson in lessons[0] for text in lesson.captions for word in text]))
        self._network = network.to(accelerator.device)
        self._average, self.best = copy.deepcopy(network).eval(), copy.deepcopy(network).eval()
        self._spread_out = accelerator.prepare(network)
        job = job if network.attends else f"{job} gain {recipe.gain}"  # The weights mean nothing at another gain.
        super().__init__(accelerator, dict(network.named_parameters()), checkpoint, job)
        self.kept = dict(network.named_buffers())
        self.kept |= self._average.state_dict(prefix="average.") | self.best.state_dict(prefix="best.")
        self.notes = {"history": [], "sums": [0.0] * 3, "cpu_seconds": 0.0}
        (self._training, self._validation), self._recipe = lessons, recipe
        captions = sum(len(lesson.captions) for lesson in self._training)
        self.steps_an_epoch = min(math.ceil(captions / recipe.batch), len(self._training))
        self._clock = time.process_time()

    def batches(self, epoch: int) -> list[Lessons]:
        """A picture's captions share a batch, so that it is read and projected once."""
        order = random.Random(f"{self._recipe.seed} {epoch}").sample(self._training, len(self._training))
        return [order[at :: self.steps_an_epoch] for at in range(self.steps_an_epoch)]

    def rate(self) -> float:
        return self._recipe.rate * min(1, (self.done + 1) / _WARM_UP_STEPS)

    def loss(self, batch: Lessons) -> torch.Tensor:
        process, processes = self.accelerator.process_index, int(self.accelerator.num_processes)
        torch.manual_seed(random.Random(f"{self._recipe.seed} {self.done} {process}").getrandbits(32))
        share = batch[process::processes]
        # A process that gets no picture must still take part in the exchange of gradients.
        chances, wanted, stands_for = self._predict(self._spread_out, share or batch[:1])
        sums: list[float] = self.accelerator.reduce(_sums(chances, wanted) * bool(share), "sum").tolist()
        self.notes["sums"] = np.add(self.notes["sums"], sums).tolist()
        smoothing = self._recipe.smoothing
        right = torch.nn.functional.nll_loss(chances, wanted, reduction="sum")
        loss = right * (1 - smoothing) - chances.sum(dim=0) @ stands_for * (smoothing / stands_for.sum())
        return loss * bool(share) * processes / sums[2]

    @torch.no_grad()
    def after_step(self) -> None:
        # The average begins short, so that it soon forgets the random weights.
        kept = min(self._recipe.averaging, self.done / (self.done + 9))
        for average, parameter in zip(self._average.parameters(), self._network.parameters(), strict=True):
            average.lerp_(parameter, 1 - kept)
        self._tick()

    @torch.no_grad()
    def after_epoch(self, epoch: int) -> None:
        for average, buffer in zip(self._average.buffers(), self._network.buffers(), strict=True):
            average.copy_(self.accelerator.reduce(buffer.float(), "mean"))
        share = self._validation[self.accelerator.process_index :: self.accelerator.num_processes]
        sums, size = torch.zeros(3, device=self.accelerator.device), len(self._training) // self.steps_an_epoch
        for at in range(0, len(share), size):
            sums += _sums(*self._predict(self._average, share[at : at + size])[:2])
        row: dict[str, float] = {}
        totals = {"training": self.notes["sums"], "validation": self.accelerator.reduce(sums, "sum").tolist()}
        for split, (loss, right, words) in totals.items():
            row |= {f"{split}_loss": round(loss / words, 4), f"{split}_accuracy": round(right / words, 4)}
        self.notes |= {"history": [*self.notes["history"], row], "sums": [0.0] * 3}
        if self.best_epoch == epoch + 1:
            self.best.load_state_dict(self._average.state_dict())
        self._tick()
        if self.accelerator.is_main_process:
            said = (f"{name} loss {row[f'{name}_loss']:.3f}, accuracy {row[f'{name}_accuracy']:.1%}" for name in totals)
            note(f"Epoch {epoch + 1}: {'; '.join(said)}.")

    @property
    def best_epoch(self) -> int:
        losses = [row["validation_loss"] for row in self.notes["history"]]
        return losses.index(min(losses)) + 1 if losses else 0

    def has_stalled(self) -> bool:
        return len(self.notes["history"]) - self.best_epoch >= self._recipe.patience

    def _predict(self, network: Any, lessons: Lessons) -> Guesses:
        features = torch.from_numpy(np.stack([evened(read_features(lesson.entry)) for lesson in lessons]))
        guesses: Guesses = network(features.to(self.accelerator.device), [lesson.captions for lesson in lessons])
        return guesses

    def _tick(self) -> None:
        before, self._clock = self._clock, time.process_time()
        self.notes["cpu_seconds"] += self._clock - before


@torch.no_grad()
def _sums(chances: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    """The cross-entropy, the words guessed right, and all words. "Unknown" is never a right guess."""
    given = chances.gather(1, wanted[:, None])[:, 0]
    right = (given == chances.amax(dim=1)) & (wanted < chances.shape[1] - 1)
    return torch.stack([-given.sum(), right.sum(), given.new_tensor(len(given))])
