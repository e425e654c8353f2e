"""The training loop. All randomness comes from the seed, so a resumed run ends as an unbroken one does."""

import json
import math
import random
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import torch
from accelerate import Accelerator
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from seesay.errors import SetupError, UsageError
from seesay.files import replacing
from seesay.models.pytorch import check_device
from seesay.progress import note, progress
from seesay.training.examples import Example, with_noise
from seesay.training.recipe import Recipe

if TYPE_CHECKING:
    from seesay.training.learner import Learner

Batch = TypeVar("Batch")

_CHECKPOINT_SECONDS = 30
_WARM_UP = 0.03
_MOST_VALIDATED = 100
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


def accelerator_for(device: str) -> Accelerator:
    check_device(device)
    return Accelerator(cpu=device == "cpu", mixed_precision="no")


class Loop(ABC, Generic[Batch]):
    """Adam, clipping, progress and checkpoints. `job` tells this run's checkpoint from another's."""

    def __init__(
        self, accelerator: Accelerator, parameters: dict[str, torch.nn.Parameter], checkpoint: Path, job: str
    ) -> None:
        self.accelerator, self.parameters, self._checkpoint, self._job = accelerator, parameters, checkpoint, job
        self._optimizer = torch.optim.AdamW(parameters.values(), weight_decay=0.0, fused=True)
        self.done = 0
        """Steps so far."""
        self.kept: dict[str, torch.Tensor] = {}
        self.notes: dict[str, Any] = {}
        """A checkpoint holds these two as well."""

    @abstractmethod
    def batches(self, epoch: int) -> Sequence[Batch]: ...

    @abstractmethod
    def rate(self) -> float: ...

    @abstractmethod
    def loss(self, batch: Batch) -> torch.Tensor: ...

    @abstractmethod
    def after_epoch(self, epoch: int) -> None: ...

    def before_steps(self) -> None:
        return

    def after_step(self) -> None:
        return

    def has_stalled(self) -> bool:
        return False

    def run(self, epochs: int, steps_an_epoch: int) -> None:
        leads = self.accelerator.is_main_process
        if self._checkpoint.exists():
            self._resume()
            note(f"Resuming after step {self.done} of {epochs * steps_an_epoch}.")
        self.before_steps()
        saved = time.monotonic()
        for epoch in range(self.done // steps_an_epoch, epochs):
            if self.has_stalled():
                break
            batches = self.batches(epoch)[self.done % steps_an_epoch :]
            for batch in progress(batches, f"Epoch {epoch + 1} of {epochs}") if leads else batches:
                self._step(batch)
                if ends_epoch := self.done % steps_an_epoch == 0:
                    self.after_epoch(epoch)
                if leads and (ends_epoch or time.monotonic() - saved > _CHECKPOINT_SECONDS):
                    self._save()
                    saved = time.monotonic()

    def _step(self, batch: Batch) -> None:
        self._optimizer.param_groups[0]["lr"] = self.rate()
        self.accelerator.backward(self.loss(batch))
        if not self.accelerator.clip_grad_norm_(self.parameters.values(), 1.0).isfinite():
            raise UsageError("The training diverged. Lower the rate.")
        self._optimizer.step()
        self._optimizer.zero_grad()
        self.done += 1
        self.after_step()

    def _save(self) -> None:
        tensors = {name: parameter.detach() for name, parameter in self.parameters.items()} | self.kept
        for name, parameter in self.parameters.items():
            tensors |= {f"{name}.{key}": self._optimizer.state[parameter][key] for key in _MOMENTS}
        with replacing(self._checkpoint) as draft:
            draft.write_bytes(save(tensors, {"job": self._job, "notes": json.dumps(self.notes)}))

    @torch.no_grad()
    def _resume(self) -> None:
        path = self._checkpoint
        try:
            with safe_open(path, "pt") as file:
                facts = file.metadata() or {}
                if facts.get("job") != self._job:
                    raise UsageError(
                        f"{path}: belongs to a run with other data or settings. Delete it, or name another --out."
                    )
                self.notes = json.loads(facts.get("notes", "{}"))
                for name, tensor in (self.kept | self.parameters).items():
                    tensor.copy_(file.get_tensor(name))
                for name, parameter in self.parameters.items():
                    self._optimizer.state[parameter] = {
                        key: file.get_tensor(f"{name}.{key}").to(parameter.device, copy=True) for key in _MOMENTS
                    }
                self.done = int(file.get_tensor(f"{name}.step"))
        except SafetensorError as error:
            raise SetupError(f"{path}: damaged ({error}). Delete it to start again.") from error


def fit(
    learner: "Learner",
    training: Sequence[Example],
    validation: Sequence[Example],
    recipe: Recipe,
    checkpoint: Path,
    job: str,
    device: str,
) -> float | None:
    """Tune an adapter, and give the last validation loss."""
    accelerator = accelerator_for(device)
    learner.to(accelerator.device)
    steps_an_epoch = math.ceil(len(training) / recipe.batch)
    steps = recipe.epochs * steps_an_epoch

    class Tuning(Loop[Sequence[Example]]):
        validation_loss: float | None = None

        def batches(self, epoch: int) -> list[Sequence[Example]]:
            chance = random.Random(f"{recipe.seed} {epoch}")
            order = [replace(one, objects=with_noise(one.objects, recipe.label_noise, chance)) for one in training]
            chance.shuffle(order)
            return [order[at : at + recipe.batch] for at in range(0, len(order), recipe.batch)]

        def rate(self) -> float:
            return recipe.rate * min((self.done + 1) / (_WARM_UP * steps), 1 - self.done / steps)

        def loss(self, batch: Sequence[Example]) -> Any:
            return learner(batch)

        def before_steps(self) -> None:
            self.validation_loss = _validate(learner, validation, recipe, "So far")

        def after_epoch(self, epoch: int) -> None:
            self.validation_loss = _validate(learner, validation, recipe, f"After epoch {epoch + 1}")

    tuning = Tuning(accelerator, learner.trained(), checkpoint, job)
    tuning.run(recipe.epochs, steps_an_epoch)
    return tuning.validation_loss


@torch.no_grad()
def _validate(learner: "Learner", examples: Sequence[Example], recipe: Recipe, when: str) -> float | None:
    plain = [replace(example, weights=(1.0,) * len(example.weights)) for example in examples[:_MOST_VALIDATED]]
    if not plain:
        return None
    loss = round(fmean(learner(plain[at : at + recipe.batch]).item() for at in range(0, len(plain), recipe.batch)), 4)
    note(f"{when}: validation loss {loss:.3f} a token, on {len(plain)} pictures.")
    return loss
