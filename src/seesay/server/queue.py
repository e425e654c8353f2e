"""One picture at a time, since one uses every core, and a bound on the requests that wait."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Annotated, TypeVar

from fastapi import Depends, HTTPException, Request

from seesay.captioner import Captioner

T = TypeVar("T")
_RETRY_SECONDS = 2
_MOST_BYTES_HELD = 1_000_000_000


class Queue:
    def __init__(self, captioner: Captioner, places: int) -> None:
        self.places, self.taken, self._bytes = places, 0, 0
        self._captioner = captioner
        self._turn = asyncio.Lock()
        self._worker = ThreadPoolExecutor(1)  # Always the same thread, as each would keep a heap of its own.

    @contextmanager
    def place(self) -> Iterator[Callable[[int], None]]:
        """Taken before a request's body is read. Yields a function that claims room for so many bytes of it in all."""
        held = 0

        def hold(size: int) -> None:
            nonlocal held
            if self._bytes + size - held > _MOST_BYTES_HELD:
                raise _busy()
            if size > held:
                self._bytes, held = self._bytes + size - held, size

        if self.taken >= self.places:
            raise _busy()
        self.taken += 1
        try:
            yield hold
        finally:
            self.taken, self._bytes = self.taken - 1, self._bytes - held

    async def run(self, request: Request, job: Callable[[Captioner], T]) -> T:
        async with self._turn:
            if await request.is_disconnected():
                raise HTTPException(408, "The client stopped waiting.")
            return await asyncio.wrap_future(self._worker.submit(job, self._captioner))


def _busy() -> HTTPException:
    return HTTPException(503, "Seesay is busy. Try again shortly.", {"Retry-After": str(_RETRY_SECONDS)})


async def _queue(request: Request) -> Queue:
    queue: Queue = request.app.state.queue
    return queue


TheQueue = Annotated[Queue, Depends(_queue)]
