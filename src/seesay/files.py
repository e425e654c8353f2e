"""Writing that never leaves half a file, and the cache of things made once."""

import errno
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from seesay.errors import SetupError, UsageError

OWN_FOLDER = ".seesay"
"""Holds whatever Seesay has to keep among a user's files."""
DRAFT = re.compile(r"\.seesay-[0-9a-f]{32}(\.[^.]*)?")
"""The name of a file that is being written, or that a killed run left behind."""
DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
READ_ONLY = (errno.EACCES, errno.EPERM, errno.EROFS)


def stamp_of(path: str | Path) -> str:
    """Changes when the file does. Empty for one that is not there."""
    try:
        status = os.stat(path)  # noqa: PTH116  (Quicker.)
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path beside `target`, and rename it to `target` if the block ends well."""
    real = Path(os.path.realpath(target))  # A link stays a link.
    draft = _draft_in(real.parent, target.suffix)
    try:
        yield draft
        if draft.is_file():
            with draft.open("r+b" if os.name == "nt" else "rb") as file:
                os.fsync(file.fileno())  # Or a power cut could leave an empty file in the old one's place.
            _keep_access(real, draft)
        draft.replace(real)
    except OSError as error:
        raise unwritable(target, error) from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def _draft_in(folder: Path, suffix: str = "") -> Path:
    return folder / f".seesay-{uuid.uuid4().hex}{suffix}"


def _keep_access(old: Path, new: Path) -> None:
    with suppress(OSError):  # There may be no old file, and some disks know no owners or modes.
        status = old.stat()
        shutil.copymode(old, new)
        if os.name == "posix":
            os.chown(new, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)


def unwritable(target: Path, error: OSError) -> SetupError:
    return SetupError(f"{target}: cannot be written: {error.strerror or error}")


def check_folder(folder: Path) -> None:
    """Raises `OSError` unless a new file can be made in `folder`. A full disk still takes an empty one."""
    draft = _draft_in(folder)  # Not `tempfile`, whose leftovers no later run would know.
    try:
        draft.write_bytes(b"\0")
    finally:
        with suppress(OSError):
            draft.unlink()


def check_destination(target: Path, inputs: Iterable[Path | None], *suffixes: str) -> None:
    """Find out before the slow work whether `target` can be written.

    The suffixes guard an input that took the place of a forgotten name, as in `--wav *.jpg`.
    """
    try:
        if target.exists() and not target.is_file():
            raise UsageError(f"{target}: is a folder or a device. Name a file.")
        if target.suffix.lower() not in suffixes:
            raise UsageError(f"{target}: the file to write must end in {' or '.join(suffixes)}")
        if target.exists() and any(path and path.exists() and target.samefile(path) for path in inputs):
            raise UsageError(f"{target}: is one of the inputs. Name another file to write.")
        check_folder(target.parent)
    except OSError as error:
        raise unwritable(target, error) from error


def save_text(target: Path, text: str) -> None:
    with replacing(target) as draft:
        # JSON can spell half of a surrogate pair, which UTF-8 cannot.
        draft.write_text(text, encoding="utf-8", errors="replace", newline="")


def cache_folder() -> Path:
    return Path(os.environ.get("SEESAY_CACHE") or user_cache_path("seesay", appauthor=False))


def made_once(name: str, make: Callable[[Path], None]) -> Path:
    """The cache's folder `name`, which `make` fills on first use.

    The folder appears whole or not at all, and a second process waits for the first instead of repeating its work.
    """
    folder = cache_folder() / name
    if folder.is_dir():
        return folder
    draft = folder.with_name(f"{name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{name}.lock")):
            if not folder.is_dir():
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                try:
                    make(draft)
                    draft.rename(folder)
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise SetupError(
            f"{folder.parent}: cannot write to the cache: {error.strerror or error}. "
            "Make room there, or name another folder in SEESAY_CACHE."
        ) from error
    return folder
