"""Writing a report, and finding out before the slow work whether it can be written."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from seesay.errors import SetupError, UsageError
from seesay.files import replacing


def check_destination(target: Path, inputs: Iterable[Path | None]) -> None:
    try:
        if target.is_dir():
            raise UsageError(f"{target}: is a folder. Name a file.")
        if target.exists() and any(path and path.exists() and target.samefile(path) for path in inputs):
            raise UsageError(f"{target}: is one of the inputs. Name another file to write.")
        tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise SetupError(f"{target}: cannot be written: {error.strerror or error}") from error


def save(target: Path, text: str) -> None:
    with replacing(target) as draft:
        # JSON can spell half of a surrogate pair, which UTF-8 cannot.
        draft.write_text(text, encoding="utf-8", errors="replace", newline="")
