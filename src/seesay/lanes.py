"""Describes two pictures of a run at once, which keeps the cores busier than sharing them all on one picture."""

import math
import os
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from pathlib import Path
from typing import TYPE_CHECKING, Self

from seesay.files import stamp_of
from seesay.options import Options
from seesay.types import Caption, Failure

if TYPE_CHECKING:
    from seesay.captioner import Captioner
    from seesay.pictures import PictureSource

_LANES = 2  # With four, a folder of photos and screenshots takes 1.4 GB.
_AHEAD = 2 * _LANES
_FEWEST_PICTURES = 8
_BLOCK_BYTES = 64 << 20  # glibc would keep Pillow's smaller blocks of a huge picture, in each thread's own heap.


class Lanes:
    """Stands in for a captioner, for one thread. Given options, it loads the models when a picture needs them.

    A captioner that is loaded already has every core working on each picture, so it gets one picture at a time.
    """

    def __init__(self, captioner: "Captioner | Options") -> None:
        self._captioner = captioner
        self._pool: ThreadPoolExecutor | None = None
        self._ending = ExitStack()
        self._expected: Iterable[str | Path] = ()
        self._order: list[str | Path] = []
        self._places: dict[str | Path, int] = {}
        self._begun: dict[str | Path, tuple[str, Future[Caption | Failure]]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._ending.close()

    @property
    def is_loaded(self) -> bool:
        return not isinstance(self._captioner, Options)

    def expect(self, pictures: Iterable[str | Path]) -> None:
        """The files that will be asked for next, in order. They are not listed until one is."""
        self._expected = pictures

    def attempt(self, source: "PictureSource") -> Caption | Failure:
        if self._expected and (self._pool or not self.is_loaded):
            self._order, self._expected = list(dict.fromkeys(self._expected)), ()
            self._places = {picture: place for place, picture in enumerate(self._order)}
        if isinstance(self._captioner, Options):
            self._captioner = self._load(self._captioner)
        attempt = self._captioner.attempt
        if not self._pool or not isinstance(source, str | Path) or (place := self._places.pop(source, None)) is None:
            return attempt(source)
        self._begun = {
            picture: self._begun.get(picture) or (stamp_of(picture), self._pool.submit(attempt, picture))
            for picture in self._order[place : place + _AHEAD]
        }
        stamp, result = self._begun.pop(source)
        return result.result() if stamp == stamp_of(source) else attempt(source)

    def _load(self, options: Options) -> "Captioner":
        from seesay.captioner import Captioner

        if _cores() < _LANES or len(self._order) < _FEWEST_PICTURES or not _runs_in_lanes(options):
            return Captioner(options)
        from PIL import Image

        from seesay.runtime import SHARE, Share

        Image.core.set_block_size(_BLOCK_BYTES)  # type: ignore[attr-defined]
        context, share = copy_context(), Share(math.ceil(_cores() / _LANES))
        context.run(SHARE.set, share)
        captioner = context.run(Captioner, options)
        context.run(captioner.prepare)  # Here, since Ctrl-C could not stop a download in a lane.
        self._pool = ThreadPoolExecutor(_LANES, initializer=SHARE.set, initargs=(share,))
        self._ending.callback(self._pool.shutdown, cancel_futures=True)
        self._ending.callback(share.stop)
        return captioner


def _cores() -> int:
    from seesay.runtime import allowed_threads

    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return allowed_threads() or usable or 1


def _runs_in_lanes(options: Options) -> bool:
    """Other models may run on PyTorch, which would take every core in each lane."""
    from seesay.models.loading import find_captioner

    return options.detector is None and find_captioner(options.model)[1] is not None
