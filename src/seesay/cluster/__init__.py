"""Describes a collection on Ray Data. Only the program that started the job writes, so each picture stands once."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from itertools import chain
from typing import Literal

from seesay.errors import UsageError, missing_extra
from seesay.options import Options
from seesay.types import Failure

Name = str | os.PathLike[str]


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
    from seesay.cluster.results import Results, alone_in, spelled
    from seesay.cluster.session import ray_session
    from seesay.cluster.stores import full_name, list_pictures
    from seesay.cluster.workers import Job, count_workers, records_of

    if format not in ("parquet", "jsonl"):
        raise UsageError(f"format must be parquet or jsonl, not {format!r}")
    if threads < 1 or (workers is not None and workers < 1):
        raise UsageError("workers and threads must be 1 or more")
    job, folder = Job(_for_workers(options or Options()), include_text, threads), full_name(out)
    inputs = list(map(full_name, [paths] if isinstance(paths, str | os.PathLike) else paths))
    names, unlisted = list_pictures(inputs)
    with alone_in(folder):
        results = Results(folder, format, {"options": asdict(job.options), "include_text": include_text})
        done = results.resume(inputs)
        waiting = [name for name in names if spelled(name) not in done]
        if not waiting:
            return Summary(0, len(names), results.store(unlisted, len(unlisted)))
        with ray_session(address) as is_private:
            records = records_of(waiting, job, count_workers(job, workers, can_grow=not is_private))
            failures = results.store(chain(unlisted, records), len(unlisted) + len(waiting))
    return Summary(len(unlisted) + len(waiting) - len(failures), len(names) - len(waiting), failures)


def _for_workers(options: Options) -> Options:
    """Ray lends GPUs only on request, and a worker may start in another folder."""
    named = {field: getattr(options, field) for field in ("model", "detector", "vectors")}
    local = {field: os.path.realpath(name) for field, name in named.items() if name and os.path.exists(name)}  # noqa: PTH110
    return replace(options, **local, device="cuda" if options.device == "cuda" else "cpu")
