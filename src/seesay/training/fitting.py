"""The training loop. All randomness comes from the seed, so a resumed run ends as an unbroken one does."""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
from accelerate import Accelerator
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from seesay.errors import SetupError, UsageError
from seesay.files import replacing
from seesay.models.pytorch import check_device
from seesay.progress import note, progress

Batch = TypeVar("Batch")

_CHECKPOINT_SECONDS = 30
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
