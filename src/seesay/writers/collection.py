"""A run over a whole collection, which can be killed at any moment and started again."""

# Path objects would take most of a rerun's time.
# ruff: noqa: PTH118, PTH119, PTH120

import errno
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from seesay.errors import PictureError, SetupError, UsageError
from seesay.files import check_folder, unwritable
from seesay.folders import find_names
from seesay.options import Options
from seesay.pictures import PASSING_CAUSES
from seesay.progress import progress
from seesay.types import Caption, Failure
from seesay.writers import Writing
from seesay.writers.ledger import Known, Ledger, Place, digest_of, open_ledger, settings_of, stamp_of
from seesay.writers.outcomes import Outcome
from seesay.writers.sidecars import Obstacle, TextWriter, Writer, check_unlocked, clear_drafts, namesakes
from seesay.writers.tables import Table
from seesay.writers.wording import without_writing
from seesay.writers.xmp import XmpWriter

if TYPE_CHECKING:
    from seesay.captioner import Captioner

DONE_BEFORE = "done before"
KEPT = "with a person's words"
_NO_CAPTION = ("blank", "unclear")
_READ_AHEAD = 64
_WHOLE_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


def write_captions(
    paths: Iterable[str | os.PathLike[str]] | str | os.PathLike[str],
    writing: Writing,
    captioner: "Captioner | Options | None" = None,
) -> Iterator[Outcome]:
    """Describe the pictures that need it and write their captions, yielding what became of each.

    Given options, it loads the models only if a picture needs them. A table is written after the last outcome.
    """
    named = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    captioner = captioner or Options()
    options = captioner if isinstance(captioner, Options) else captioner.options
    with open_ledger(settings_of(options, writing.include_text)) as ledger:
        found = list(find_names(named, hidden=False))
        if not found:
            raise UsageError(f"{', '.join(named)}: no pictures there")
        pictures = [item for item in found if isinstance(item, str)]
        if len(named) > 1:  # One may lie within another.
            pictures = list({ledger.key(picture): picture for picture in pictures}.values())
        describer = _Describer(captioner, ledger, writing.include_text)
        target = writing.table(named)
        table = target and Table(target, writing, pictures, ledger)
        yield from (Outcome(item.name, "failed", item.cause) for item in found if isinstance(item, PictureError))
        if table:
            for picture in progress(pictures, "Describing"):
                yield describer.describe(picture, ledger.key(picture), stamp_of(picture))
            table.write()
        else:
            yield from _Beside(writing, ledger, describer).run(pictures)


class _Describer:
    """Sends a picture through the models unless the ledger has its result."""

    def __init__(self, source: "Captioner | Options", ledger: Ledger, include_text: bool) -> None:
        self._source, self._ledger, self._include_text = source, ledger, include_text

    @cached_property
    def _captioner(self) -> "Captioner":
        if not isinstance(self._source, Options):
            return self._source
        from seesay.captioner import Captioner

        return Captioner(self._source)

    def describe(self, picture: str, key: bytes, stamp: str) -> Outcome:
        if known := self._ledger.known(key, stamp):
            return _outcome(picture, known, None)
        result = self._captioner.attempt(picture)
        if isinstance(result, Failure):
            lasting = "" if result.error in PASSING_CAUSES else stamp
            return _outcome(picture, self._ledger.remember(key, lasting, result.to_dict()), None)
        result = result if self._include_text else without_writing(result)
        return _outcome(picture, self._ledger.remember(key, stamp, result.to_dict()), result)


def _outcome(picture: str, known: Known, result: Caption | None) -> Outcome:
    if known.error:
        return Outcome(picture, "failed", known.error)
    if known.kind in _NO_CAPTION:
        return Outcome(picture, "skipped", known.kind, result=result)
    return Outcome(picture, "described", result=result) if result else Outcome(picture, "skipped", DONE_BEFORE)


class _Task(NamedTuple):
    picture: str
    key: bytes
    target: str
    stamp: str
    stamps: str
    past: Place | None

    @property
    def is_as_it_was(self) -> bool:
        return self.past is not None and (self.past.stamp, self.past.stamps) == (self.stamp, self.stamps)


class _Beside:
    """Writes each picture's caption beside it or into it."""

    def __init__(self, writing: Writing, ledger: Ledger, describer: _Describer) -> None:
        self._writing, self._ledger, self._describer = writing, ledger, describer
        self._writer: Writer = TextWriter(writing, ledger) if writing.format == "txt" else XmpWriter(writing)
        self._recipe = digest_of(ledger.settings, writing.prefix, writing.keywords)
        self._namesakes = lru_cache(4096)(lambda folder: namesakes(folder, clear_drafts(folder, ledger)))
        self._check_folder = lru_cache(4096)(lambda folder: check_folder(Path(folder)))

    def run(self, pictures: list[str]) -> Iterator[Outcome]:
        for task, _ in zip(self._tasks(pictures), progress(pictures, "Describing"), strict=True):
            try:
                yield self._clash(task) or self._settle(task)
            except Obstacle as obstacle:
                yield Outcome(task.picture, "failed", *obstacle.args)
            except (OSError, SetupError) as error:
                cause = error if isinstance(error, OSError) else error.__cause__
                is_about_target = cause is error or str(error).startswith(f"{Path(task.target)}: ")
                if not isinstance(cause, OSError) or not is_about_target:
                    raise
                if cause.errno in _WHOLE_DISK:
                    raise unwritable(Path(task.target), cause) from error
                yield Outcome(task.picture, "failed", f"cannot be written: {(cause.strerror or str(cause)).lower()}")

    def _tasks(self, pictures: list[str]) -> Iterator[_Task]:
        waiting = map(self._task, pictures)
        while tasks := list(islice(waiting, _READ_AHEAD)):
            self._writer.read_ahead([task.picture for task in tasks if not task.is_as_it_was])
            yield from tasks

    def _task(self, picture: str) -> _Task:
        key, files = self._ledger.key(picture), self._writer.files(picture)
        stamps = " ".join([stamp_of(file) for file in files if file != picture])
        return _Task(picture, key, files[0], stamp_of(picture), stamps, self._ledger.place(key, self._writer.name))

    def _clash(self, task: _Task) -> Outcome | None:
        """One caption for two pictures would be wrong for one of them, so neither gets it."""
        folder, name = os.path.split(task.picture)
        rivals = [
            rival
            for rival in self._namesakes(folder).get(name, ())
            if self._writer.files(os.path.join(folder, rival))[0].casefold() == task.target.casefold()
            and not self._writer.wins(name, rival)
        ]
        if not rivals:
            return None
        if any(self._writer.wins(rival, name) for rival in rivals):
            return Outcome(task.picture, "skipped", "with a twin that has the sidecar", ", ".join(rivals))
        detail = f"{os.path.basename(task.target)}, with {', '.join(rivals)}"
        return Outcome(task.picture, "failed", "would share a sidecar", detail)

    def _settle(self, task: _Task) -> Outcome:
        picture, key, target, stamp, stamps, past = task
        if not stamp:  # There is no picture, and the models' reader says why.
            return self._describer.describe(picture, key, stamp)
        place = past if past and task.is_as_it_was else Place(stamp, stamps, self._writer.author(picture))
        # Embedded text travels with its pixels, but a sidecar may now lie beside another picture.
        is_stale = place.author == "seesay" and past is not None and past.stamp != stamp and target != picture
        if place is not past and not is_stale:
            self._ledger.note_place(key, self._writer.name, place)
        if place.author == "person" and not self._writing.overwrite:
            return Outcome(picture, "skipped", KEPT)
        is_outdated = (self._writing.refresh or self._writing.overwrite) and place.recipe != self._recipe
        if place.author == "seesay" and not is_stale and not is_outdated:
            return Outcome(picture, "skipped", DONE_BEFORE)

        if not self._ledger.known(key, stamp):
            self._check_folder(os.path.dirname(target))
            check_unlocked(target)
        outcome = self._describer.describe(picture, key, stamp)
        has_none = outcome.reason in _NO_CAPTION
        if outcome.status == "failed" or (has_none and place.author != "seesay"):
            return outcome
        with self._ledger.lock:
            author = self._writer.author(picture)  # Someone may have typed while the models ran.
            if author == "person" and (has_none or not self._writing.overwrite):
                return Outcome(picture, "skipped", KEPT)
            if stamp_of(picture) != stamp:
                raise Obstacle("another program changed it meanwhile")
            check_unlocked(target)
            self._writer.write(picture, json.loads(self._ledger.record(key)))
        after = self._task(picture)
        if target == picture:
            self._ledger.restamp(key, stamp, after.stamp)
        written = Place(stamp if target != picture else after.stamp, after.stamps, "seesay", self._recipe)
        self._ledger.note_place(key, self._writer.name, written._replace(author="nobody") if has_none else written)
        return outcome if has_none else replace(outcome, status="described", reason="")
