"""Describes a collection on Ray Data. Only the program that started the job writes, so each picture stands once."""

import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from itertools import chain
from typing import TYPE_CHECKING, Literal

from filelock import FileLock, Timeout

from seesay.errors import PictureError, SetupError, UsageError, missing_extra
from seesay.files import cache_folder
from seesay.options import Options
from seesay.progress import note
from seesay.types import Failure
from seesay.writers.wording import Record

if TYPE_CHECKING:
    from seesay.cluster.results import Results

Name = str | os.PathLike[str]

_SECONDS_A_PART = 60


@dataclass(frozen=True)
class Summary:
    described: int
    skipped: int
    """Described by an earlier run."""
    failures: tuple[Failure, ...]


def caption_on_ray(
    paths: Name | Iterable[Name],
    out: Name,
    options: Options | None = None,
    *,
    format: Literal["parquet", "jsonl"] = "parquet",
    include_text: bool = False,
    workers: int | None = None,
    threads: int = 1,
    address: str | None = None,
) -> Summary:
    """Write a record for each picture under `paths` that the folder `out` lacks. docs/cluster.md has the rest."""
    if not all(map(find_spec, ("ray", "pyarrow", "pandas"))):
        raise missing_extra("ray", "Running on Ray")
    from seesay.cluster.results import Results, spelled
    from seesay.cluster.session import ray_session
    from seesay.cluster.stores import full_name
    from seesay.cluster.workers import Job, count_workers, records_of

    if format not in ("parquet", "jsonl"):
        raise UsageError(f"format must be parquet or jsonl, not {format!r}")
    if threads < 1 or (workers is not None and workers < 1):
        raise UsageError("workers and threads must be 1 or more")
    job, folder = Job(_for_workers(options or Options()), include_text, threads), full_name(out)
    inputs = list(map(full_name, [paths] if isinstance(paths, str | os.PathLike) else paths))
    names, unlisted = _pictures(inputs)
    with _alone_in(folder):
        results = Results(folder, format, {"options": asdict(job.options), "include_text": include_text})
        done = results.resume(inputs)
        waiting = [name for name in names if spelled(name) not in done]
        if not waiting:
            return Summary(0, len(names), _store(unlisted, len(unlisted), results))
        with ray_session(address) as is_private:
            records = records_of(waiting, job, count_workers(job, workers, can_grow=not is_private))
            failures = _store(chain(unlisted, records), len(unlisted) + len(waiting), results)
    return Summary(len(unlisted) + len(waiting) - len(failures), len(names) - len(waiting), failures)


def _for_workers(options: Options) -> Options:
    """Ray lends GPUs only on request, and a worker may start in another folder."""
    named = {field: getattr(options, field) for field in ("model", "detector", "vectors")}
    local = {field: os.path.realpath(name) for field, name in named.items() if name and os.path.exists(name)}  # noqa: PTH110
    return replace(options, **local, device="cuda" if options.device == "cuda" else "cpu")


def _pictures(paths: Iterable[str]) -> tuple[list[str], list[Record]]:
    """Each picture once, and a failure for each folder that cannot be listed."""
    from seesay.cluster.stores import files_in, pictures_in

    names: dict[str, None] = {}
    unlisted: dict[str, Record] = {}
    for path in paths:
        is_empty = True
        for found in pictures_in(path):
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


@contextmanager
def _alone_in(folder: str) -> Iterator[None]:
    """Two runs into one folder would each describe what it lacks."""
    key = hashlib.sha256(os.fsencode(folder if "://" in folder else os.path.realpath(folder))).hexdigest()[:16]
    lock = FileLock(cache_folder() / f"cluster-{key}.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise UsageError(f"{folder}: another run is writing there") from None
    except OSError as error:
        raise SetupError(f"{cache_folder()}: cannot be written: {error.strerror or error}") from error
    try:
        yield
    finally:
        lock.release()


def _store(records: Iterable[Record], total: int, results: "Results") -> tuple[Failure, ...]:
    """A part each minute, and a last one however the run ends."""
    held: list[Record] = []
    failures, last = [], time.monotonic()
    try:
        for count, record in enumerate(records, 1):
            held.append(record)
            if "error" in record:
                failures.append(Failure(**record))
            if time.monotonic() - last > _SECONDS_A_PART:
                part, held, last = held, [], time.monotonic()
                results.add(part)
                note(f"Describing: {count:,} of {total:,}.")
    finally:
        results.add(held)
    return tuple(failures)
