"""The training loop. All randomness comes from the seed, so a resumed run ends as an unbroken one does."""

import math
import random
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import torch
from accelerate import Accelerator
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from seesay.errors import SetupError, UsageError
from seesay.files import replacing
from seesay.progress import note, progress
from seesay.training.examples import Example, with_noise
from seesay.training.learner import Learner
from seesay.training.recipe import Recipe

_CHECKPOINT_SECONDS = 30
_WARM_UP = 0.03
_MOST_VALIDATED = 100
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


def fit(
    learner: Learner,
    training: Sequence[Example],
    validation: Sequence[Example],
    recipe: Recipe,
    checkpoint: Path,
    job: str,
    device: str,
) -> float | None:
    """Train, and give the last validation loss. `job` tells this run's checkpoint from another's."""
    accelerator = Accelerator(cpu=device == "cpu")
    if device == "cuda" and accelerator.device.type != "cuda":
        raise SetupError("PyTorch finds no CUDA device. Check the driver, or pass --device cpu.")
    learner.to(accelerator.device)
    parameters = learner.trained()
    optimizer = torch.optim.AdamW(parameters.values(), recipe.rate, weight_decay=0.0, fused=True)
    steps_an_epoch = math.ceil(len(training) / recipe.batch)
    steps = recipe.epochs * steps_an_epoch
    done = _resume(checkpoint, job, parameters, optimizer) if checkpoint.exists() else 0
    if done:
        note(f"Resuming after step {done} of {steps}.")
    loss = _validate(learner, validation, recipe, "So far")

    saved = time.monotonic()
    for epoch in range(done // steps_an_epoch, recipe.epochs):
        chance = random.Random(f"{recipe.seed} {epoch}")
        order = [replace(one, objects=with_noise(one.objects, recipe.label_noise, chance)) for one in training]
        chance.shuffle(order)
        for number in progress(range(done % steps_an_epoch, steps_an_epoch), f"Epoch {epoch + 1} of {recipe.epochs}"):
            optimizer.param_groups[0]["lr"] = recipe.rate * min((done + 1) / (_WARM_UP * steps), 1 - done / steps)
            accelerator.backward(learner(order[number * recipe.batch : (number + 1) * recipe.batch]))
            if not accelerator.clip_grad_norm_(parameters.values(), 1.0).isfinite():
                raise UsageError("The training diverged. Lower the rate.")
            optimizer.step()
            optimizer.zero_grad()
            done += 1
            if number == steps_an_epoch - 1 or time.monotonic() - saved > _CHECKPOINT_SECONDS:
                _save(checkpoint, job, parameters, optimizer)
                saved = time.monotonic()
        loss = _validate(learner, validation, recipe, f"After epoch {epoch + 1}")
    return loss


@torch.no_grad()
def _validate(learner: Learner, examples: Sequence[Example], recipe: Recipe, when: str) -> float | None:
    plain = [replace(example, weights=(1.0,) * len(example.weights)) for example in examples[:_MOST_VALIDATED]]
    if not plain:
        return None
    loss = round(fmean(learner(plain[at : at + recipe.batch]).item() for at in range(0, len(plain), recipe.batch)), 4)
    note(f"{when}: validation loss {loss:.3f} a token, on {len(plain)} pictures.")
    return loss


def _save(path: Path, job: str, parameters: dict[str, torch.nn.Parameter], optimizer: torch.optim.AdamW) -> None:
    tensors = {name: parameter.detach() for name, parameter in parameters.items()}
    tensors |= {f"{name}.{key}": optimizer.state[value][key] for name, value in parameters.items() for key in _MOMENTS}
    with replacing(path) as draft:
        draft.write_bytes(save(tensors, {"job": job}))


@torch.no_grad()
def _resume(path: Path, job: str, parameters: dict[str, torch.nn.Parameter], optimizer: torch.optim.AdamW) -> int:
    """The number of steps that were done."""
    try:
        with safe_open(path, "pt") as file:
            if (file.metadata() or {}).get("job") != job:
                raise UsageError(
                    f"{path}: belongs to a run with other data or settings. Delete it, or name another --out."
                )
            for name, parameter in parameters.items():
                parameter.copy_(file.get_tensor(name))
                optimizer.state[parameter] = {
                    key: file.get_tensor(f"{name}.{key}").to(parameter.device, copy=True) for key in _MOMENTS
                }
            return int(file.get_tensor(f"{name}.step"))
    except SafetensorError as error:
        raise SetupError(f"{path}: damaged ({error}). Delete it to start again.") from error
