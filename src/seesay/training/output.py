"""The model folder that a run writes. It holds a checkpoint first, and is whole once it has its manifest."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seesay.errors import SetupError, UsageError
from seesay.files import check_destination, save_text
from seesay.models.smolvlm.adapter import MANIFEST

CHECKPOINT = "checkpoint.safetensors"


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"{folder}: cannot be made: {error.strerror}") from error


def prepare_folder(out: Path) -> None:
    _refuse_finished(out)
    make_folder(out)
    check_destination(out / CHECKPOINT, (), ".safetensors")


@contextmanager
def finishing(out: Path, manifest: str) -> Iterator[None]:
    """Around the writing of a model's other files."""
    _refuse_finished(out)  # Another run may have been quicker.
    yield
    save_text(out / MANIFEST, manifest)
    (out / CHECKPOINT).unlink(missing_ok=True)


def _refuse_finished(out: Path) -> None:
    if (out / MANIFEST).exists():
        raise UsageError(f"{out}: holds a finished model. Name another folder.")
