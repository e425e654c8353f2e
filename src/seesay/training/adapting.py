"""The shared loop, set up for an adapter."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from seesay.progress import note
from seesay.training.examples import Example, with_noise
from seesay.training.fitting import Loop, accelerator_for
from seesay.training.learner import Learner
from seesay.training.recipe import Recipe

_WARM_UP = 0.03
_MOST_VALIDATED = 100


def fit(
    learner: Learner,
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
def _validate(learner: Learner, examples: Sequence[Example], recipe: Recipe, when: str) -> float | None:
    plain = [replace(example, weights=(1.0,) * len(example.weights)) for example in examples[:_MOST_VALIDATED]]
    if not plain:
        return None
    loss = round(fmean(learner(plain[at : at + recipe.batch]).item() for at in range(0, len(plain), recipe.batch)), 4)
    note(f"{when}: validation loss {loss:.3f} a token, on {len(plain)} pictures.")
    return loss
