"""Folders and S3 buckets behind one kind of name: an absolute path, or `s3://bucket/key` with the key as it is."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath

from pyarrow import fs

from seesay.errors import PictureError, SetupError, UsageError, gist_of
from seesay.files import replacing
from seesay.folders import find_names
from seesay.pictures.formats import MAX_FILE_BYTES, SUFFIX

S3 = "s3://"


def full_name(path: str | os.PathLike[str]) -> str:
    """A name that means the same to each worker, wherever it was started."""
    name = os.fspath(path)
    if name.startswith(S3) and name.strip("/") != "s3:":
        return name.rstrip("/")
    if "://" in name or not name:
        raise UsageError(f"{name!r}: name a folder or s3://bucket/prefix. Mount another store, or use its S3 address.")
    return os.path.abspath(name)  # noqa: PTH100  (resolving would rename what lies behind a link)


def pictures_in(name: str) -> Iterator[str | PictureError]:
    if not name.startswith(S3):
        yield from find_names([name], hidden=False)
        return
    for found in files_in(name, recursive=True):
        if found == name or (SUFFIX.fullmatch(PurePosixPath(found).suffix) and "/." not in found[len(name) :]):
            yield found


def files_in(name: str, recursive: bool = False) -> list[str]:
    """Sorted. A file gives itself, and what does not exist gives nothing."""
    try:
        store, path = _locate(name)
        found = [store.get_file_info(path)]
        if found[0].type == fs.FileType.Directory:
            if not name.startswith(S3):
                return sorted(map(str, Path(name).iterdir()))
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
                raise PictureError(name, f"the file is larger than the limit of {MAX_FILE_BYTES / 1e9:.0f} GB")
            return bytes(file.read())
    except (OSError, ValueError) as error:
        raise PictureError(name, f"cannot be fetched: {gist_of(error)}") from error


def read(name: str) -> bytes:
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
    store, path = _locate(name)
    try:
        store.delete_file(path)
    except OSError as error:
        raise SetupError(f"{name}: cannot be deleted: {gist_of(error)}") from error


def _locate(name: str) -> tuple[fs.FileSystem, str]:
    if not name.startswith(S3):
        return fs.LocalFileSystem(), name
    path = name.removeprefix(S3)
    return _bucket(path.partition("/")[0]), path


@cache
def _bucket(bucket: str) -> fs.FileSystem:
    # Otherwise Amazon's client asks the cloud's metadata address for a region and for keys.
    os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
    return fs.FileSystem.from_uri(S3 + bucket)[0]
