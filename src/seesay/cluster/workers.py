"""The pipeline on Ray Data: each worker loads the models once, and fetches the pictures that it is given by name."""

import json
import math
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from seesay.cluster.session import last_line_of
from seesay.cluster.stores import picture_source
from seesay.datasets.text import counted
from seesay.errors import PictureError, SeesayError, SetupError, UsageError, gist_of
from seesay.options import Options
from seesay.progress import note
from seesay.types import Failure
from seesay.writers.wording import Record, without_writing

if TYPE_CHECKING:
    from seesay.captioner import Captioner

_BLOCK = 16
"""The most pictures that a worker takes at once, and so the most work that its death wastes."""
_ROUND = 50_000 * _BLOCK
"""Ray tracks each block of a dataset, so a larger job is cut into datasets of this many pictures."""
_BYTES_A_WORKER = 1500 * 1000**2
_RETRIES = 2


@dataclass(frozen=True)
class Job:
    options: Options
    include_text: bool
    threads: int


class Worker:
    def __init__(self, job: Job) -> None:
        self._job = job

    def __call__(self, batch: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
        """Names and records travel as JSON, which can spell any file's name."""
        try:
            return {"record": [json.dumps(self._record(json.loads(name))) for name in batch["item"]]}
        except SeesayError as error:  # Raised, it would only make Ray drop the block.
            return {"record": [json.dumps({"stop": str(error)})]}

    @cached_property
    def _captioner(self) -> "Captioner":
        from seesay.captioner import Captioner

        os.environ["OMP_NUM_THREADS"] = str(self._job.threads)  # Ray leaves a value that it inherited.
        return Captioner(self._job.options)

    def _record(self, name: str) -> Record:
        try:
            result = self._captioner.caption(picture_source(name), name)
        except PictureError as error:
            return Failure(name, error.cause).to_dict()
        except SeesayError:
            raise
        except Exception as error:  # Ray would keep the cause to its logs.
            return Failure(name, f"its worker failed: {type(error).__name__}: {gist_of(error)}").to_dict()
        return (result if self._job.include_text else without_writing(result)).to_dict()


def records_of(names: Iterable[str], job: Job, workers: int, worker: type[Worker] = Worker) -> Iterator[Record]:
    """One record for each name, in no order. Ray must be running.

    Ray restarts a dead worker and repeats its block. A block that keeps failing is tried again a picture at a time,
    so that a picture which kills workers costs only its own record.
    """
    names = iter(names)
    while waiting := dict.fromkeys(islice(names, _ROUND), True):
        for block in (min(_BLOCK, max(1, len(waiting) // (8 * workers))), 1):
            for record in _attempt(list(waiting), block, workers, job, worker) if waiting else ():
                if "stop" in record:
                    raise SetupError(record["stop"])
                if waiting.pop(record["path"], False):
                    yield record
        yield from (Failure(name, "its worker crashed or ran out of memory each time").to_dict() for name in waiting)


def count_workers(job: Job, asked: int | None, can_grow: bool) -> int:
    """As many as asked for, or as fit. Ray itself would wait for ever for room that cannot come."""
    import ray

    have, needs_gpu = ray.cluster_resources(), job.options.device == "cuda"
    room = int(min(have.get("CPU", 0) // job.threads, have.get("GPU", 0) if needs_gpu else math.inf))
    count = asked or max(1, min(room, int(have.get("memory", 0) // _BYTES_A_WORKER)))
    if count > room:
        needs = f"{counted(job.threads, 'core')}{' and a GPU' if needs_gpu else ''}"
        shortage = f"Ray has room for {counted(room, 'worker')} with {needs} each, not for {count:,}."
        if not (asked and can_grow):
            raise UsageError(shortage)
        note(f"{shortage} The rest start when the cluster grows.")
    return count


def _attempt(names: Sequence[str], block: int, workers: int, job: Job, worker: type[Worker]) -> Iterator[Record]:
    import ray.data

    dataset = ray.data.from_items(list(map(json.dumps, names)), override_num_blocks=-(-len(names) // block))
    dataset.context.enable_progress_bars = False
    dataset.context.max_errored_blocks = -1
    # A block that waited at a worker would share the blame for its death.
    pool = ray.data.ActorPoolStrategy(size=min(workers, len(names)), max_tasks_in_flight_per_actor=1)
    needs: dict[str, Any] = {"num_cpus": job.threads, "num_gpus": int(job.options.device == "cuda")}
    with warnings.catch_warnings(action="ignore"):  # Ray 2.64 drops max_task_retries, and has no other limit yet.
        described = dataset.map_batches(
            worker, fn_constructor_args=[job], compute=pool, max_task_retries=_RETRIES, **needs
        )
    try:
        for batch in described.iter_batches(batch_size=None, prefetch_batches=0):
            yield from map(json.loads, batch["record"])
    except ray.exceptions.RayError as error:
        raise SetupError(f"Ray stopped the job. Run it again to go on from here. ({last_line_of(error)})") from error
