"""Folders and S3 buckets behind one kind of name: an absolute path, or `s3://bucket/key` with the key as it is."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path, PurePosixPath

from pyarrow import fs

from seesay.errors import PictureError, SetupError, UsageError, gist_of
from seesay.files import replacing
from seesay.folders import find_names, is_clutter
from seesay.pictures.formats import MAX_FILE_BYTES, SUFFIX, TOO_LARGE
from seesay.types import Failure
from seesay.writers.wording import Record

S3 = "s3://"


def full_name(path: str | os.PathLike[str]) -> str:
    """A name that means the same to each worker, wherever it was started."""
    name = os.fspath(path)
    if name.startswith(S3) and name.strip("/") != "s3:":
        return name.rstrip("/")
    if "://" in name or not name:
        raise UsageError(f"{name!r}: name a folder or s3://bucket/prefix. Mount another store, or use its S3 address.")
    return os.path.abspath(name)  # noqa: PTH100  (resolving would rename what lies behind a link)


def list_pictures(paths: Iterable[str]) -> tuple[list[str], list[Record]]:
    """Each picture once, and a failure for each folder that cannot be listed."""
    names: dict[str, None] = {}
    unlisted: dict[str, Record] = {}
    for path in paths:
        is_empty = True
        for found in _pictures_in(path):
            is_empty = False
            if isinstance(found, PictureError):
                unlisted[found.name] = Failure(found.name, found.cause).to_dict()
            elif found == path and not files_in(path):
                raise UsageError(f"{path}: no such file or folder")
            else:
                names[found] = None
        if is_empty:
            raise UsageError(f"{path}: no pictures there")
    return list(names), list(unlisted.values())


def _pictures_in(name: str) -> Iterator[str | PictureError]:
    if not name.startswith(S3):
        yield from find_names([name], hidden=False)
        return
    for found in files_in(name, recursive=True):
        inner = PurePosixPath(found[len(name) :])
        if found == name or (SUFFIX.fullmatch(inner.suffix) and not any(map(is_clutter, inner.parts))):
            yield found


def files_in(name: str, recursive: bool = False) -> list[str]:
    """Sorted. A file gives itself, and what does not exist gives nothing."""
    try:
        if not name.startswith(S3):
            return sorted(map(str, Path(name).iterdir())) if Path(name).is_dir() else [name] * Path(name).exists()
        store, path = _locate(name)
        found = [store.get_file_info(path)]
        if found[0].type == fs.FileType.Directory:
            found = store.get_file_info(fs.FileSelector(path, recursive=recursive))
    except (OSError, ValueError) as error:
        raise SetupError(f"{name}: cannot be listed: {gist_of(error)}") from error
    return sorted(name + entry.path.removeprefix(path) for entry in found if entry.is_file)


def picture_source(name: str) -> str | bytes:
    if not name.startswith(S3):
        return name
    try:
        store, path = _locate(name)
        with store.open_input_file(path) as file:
            if file.size() > MAX_FILE_BYTES:
                raise PictureError(name, TOO_LARGE)
            return bytes(file.read())
    except (OSError, ValueError) as error:
        raise PictureError(name, f"cannot be fetched: {gist_of(error)}") from error


def read(name: str) -> bytes:
    if not name.startswith(S3):
        return Path(name).read_bytes()
    store, path = _locate(name)
    with store.open_input_file(path) as file:
        return bytes(file.read())


def write(name: str, content: bytes) -> None:
    """The file appears whole or not at all. On S3 that is so for every object."""
    try:
        if name.startswith(S3):
            store, path = _locate(name)
            with store.open_output_stream(path) as file:
                file.write(content)
        else:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            with replacing(Path(name)) as draft:
                draft.write_bytes(content)
    except (OSError, ValueError) as error:
        raise SetupError(f"{name}: cannot be written: {gist_of(error)}") from error


def delete(name: str) -> None:
    try:
        if name.startswith(S3):
            store, path = _locate(name)
            store.delete_file(path)
        else:
            Path(name).unlink()
    except OSError as error:
        raise SetupError(f"{name}: cannot be deleted: {gist_of(error)}") from error


def _locate(name: str) -> tuple[fs.FileSystem, str]:
    """For S3 alone: Arrow cannot spell a local name that is not UTF-8."""
    path = name.removeprefix(S3)
    return _bucket(path.partition("/")[0]), path


@cache
def _bucket(bucket: str) -> fs.FileSystem:
    # Otherwise Amazon's client asks the cloud's metadata address for a region and for keys.
    os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
    return fs.FileSystem.from_uri(S3 + bucket)[0]
