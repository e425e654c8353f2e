"""A run that writes each picture's caption beside it or into it, and decides when it may."""

# Path objects would take most of a rerun's time.
# ruff: noqa: PTH118, PTH119

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from seesay.errors import SetupError
from seesay.files import DISK_FULL, READ_ONLY, check_folder, stamp_of, unwritable
from seesay.progress import progress
from seesay.writers import Writing
from seesay.writers.describing import Describer
from seesay.writers.ledger import Author, Ledger, Place, digest_of
from seesay.writers.outcomes import DONE_BEFORE, DONE_OTHERWISE, KEPT, NO_CAPTION, Obstacle, Outcome
from seesay.writers.places import Writer, as_disk_sees, check_unlocked, namesakes
from seesay.writers.txt import TextWriter
from seesay.writers.xmp import XmpWriter

_READ_AHEAD = 64


class _Task(NamedTuple):
    picture: str
    key: bytes
    target: str
    stamp: str
    stamps: str
    past: Place | None

    @property
    def unchanged(self) -> Place | None:
        """What the ledger says is there, unless a file has changed since."""
        return self.past if self.past and (self.past.stamp, self.past.stamps) == (self.stamp, self.stamps) else None


class Sidecars:
    def __init__(self, writing: Writing, pictures: Sequence[str], ledger: Ledger) -> None:
        self._writing, self._pictures, self._ledger = writing, pictures, ledger
        self._writer: Writer = TextWriter(writing, ledger) if writing.format == "txt" else XmpWriter(writing)
        self._recipe = digest_of(ledger.settings, writing.include_text, writing.prefix, writing.keywords)
        self._namesakes = lru_cache(4096)(namesakes)
        self._folders = dict.fromkeys(map(os.path.dirname, pictures))

    def run(self, describer: Describer) -> Iterator[Outcome]:
        for folder in self._folders:
            self._ledger.clear_drafts(folder)
        for task, _ in zip(self._tasks(describer), progress(self._pictures, "Describing"), strict=True):
            try:
                outcome = self._clash(task) or self._left_alone(task, task.unchanged, describer)
                if not outcome:
                    with self._ledger.turn(task.key):  # Much may have happened since the task was read ahead.
                        outcome = self._settle(self._task(task.picture), describer)
            except Obstacle as obstacle:
                outcome = Outcome(task.picture, "failed", *obstacle.args)
            yield outcome

    def _tasks(self, describer: Describer) -> Iterator[_Task]:
        for start in range(0, len(self._pictures), _READ_AHEAD):
            end = start + _READ_AHEAD
            tasks = list(map(self._task, self._pictures[start:end]))
            self._writer.read_ahead([task.picture for task in tasks if not task.unchanged])
            needy = (task for task in tasks if self._needs_models(task, describer))
            unseen = (task for task in map(self._task, self._pictures[end : end + _READ_AHEAD]) if not task.past)
            describer.expect(task.picture for task in chain(needy, unseen))
            yield from tasks

    def _needs_models(self, task: _Task, describer: Describer) -> bool:
        """A forecast, so that the picture can be begun early. `_settle` decides."""
        with suppress(Obstacle, OSError):
            if not self._ledger.known(task.key, task.stamp) and not self._clash(task):
                place = task.unchanged or Place(task.stamp, task.stamps, self._author(task))
                return not self._left_alone(task, place, describer)
        return False

    def _task(self, picture: str) -> _Task:
        key, files = self._ledger.key(picture), self._writer.files(picture)
        stamps = " ".join([stamp_of(file) for file in files if file != picture])
        return _Task(picture, key, files[0], stamp_of(picture), stamps, self._ledger.place(key, self._writer.name))

    def _clash(self, task: _Task) -> Outcome | None:
        """One caption for two pictures would be wrong for one of them, so neither gets it."""
        rivals = [
            twin
            for twin, files in self._twins(task)
            if files[0] == as_disk_sees(task.target) and not self._writer.wins(task.picture, twin)
        ]
        if not rivals:
            return None
        names = ", ".join(map(os.path.basename, rivals))
        if any(self._writer.wins(rival, task.picture) for rival in rivals):
            return Outcome(task.picture, "skipped", "with a twin that has the sidecar", names)
        detail = f"{os.path.basename(task.target)}, with {names}"
        return Outcome(task.picture, "failed", "would share a sidecar", detail)

    def _twins(self, task: _Task) -> Iterator[tuple[str, list[str]]]:
        """The pictures whose names differ only in the suffix, each with its files."""
        folder, name = os.path.split(task.picture)
        for other in self._namesakes(folder).get(name, ()):
            twin = os.path.join(folder, other)
            yield twin, list(map(as_disk_sees, self._writer.files(twin)))

    def _author(self, task: _Task) -> Author:
        """Some programs take a RAW's `a.xmp` for the JPEG's too, and then it would hide what the JPEG says."""
        author = self._writer.author(task.picture)
        sharing = (twin for twin, files in self._twins(task) if as_disk_sees(task.target) in files)
        return "person" if author == "nobody" and "person" in map(self._writer.author, sharing) else author

    def _left_alone(self, task: _Task, place: Place | None, describer: Describer) -> Outcome | None:
        """The outcome, if there is nothing to do with such words in place."""
        if place is None:
            return None
        if place.author == "person" and not self._writing.overwrite:
            return Outcome(task.picture, "skipped", KEPT)
        if place.author != "seesay":
            known = describer.recall(task.picture, task.key, task.stamp)
            return known if known and known.reason != DONE_BEFORE else None
        if place.recipe == self._recipe:
            return Outcome(task.picture, "skipped", DONE_BEFORE)
        if self._writing.refresh or self._writing.overwrite:
            return None
        return Outcome(task.picture, "skipped", DONE_OTHERWISE if place.recipe else DONE_BEFORE)

    def _settle(self, task: _Task, describer: Describer) -> Outcome:
        picture, key, target, stamp, stamps, past = task
        if not stamp:  # There is no picture, and its reader says why.
            return describer.describe(picture, key, stamp)
        with self._touching(target):
            place = task.unchanged or Place(stamp, stamps, self._author(task))
        # Embedded text travels with its pixels, but a sidecar may now lie beside another picture.
        is_stale = place.author == "seesay" and past is not None and past.stamp != stamp and target != picture
        if not is_stale:
            self._ledger.note_place(key, self._writer.name, place)
            if outcome := self._left_alone(task, place, describer):
                return outcome
        with self._touching(target):
            check_folder(Path(target).parent)
            check_unlocked(target)
        outcome = describer.recall(picture, key, stamp) or describer.describe(picture, key, stamp)
        if outcome.status == "failed" or (outcome.reason in NO_CAPTION and place.author != "seesay"):
            return outcome
        return self._write(task, outcome)

    def _write(self, task: _Task, outcome: Outcome) -> Outcome:
        picture, key, target, stamp, *_ = task
        has_none = outcome.reason in NO_CAPTION
        with self._ledger.drafting(), self._touching(target):
            # Someone may have typed while the models ran.
            if self._author(task) == "person" and (has_none or not self._writing.overwrite):
                return Outcome(picture, "skipped", KEPT)
            if stamp_of(picture) != stamp:
                raise Obstacle("another program changed it meanwhile")
            check_unlocked(target)
            self._writer.write(picture, json.loads(self._ledger.record(key, whole=True)))
        after = self._task(picture)
        if target == picture:
            self._ledger.restamp(key, stamp, after.stamp)
            stamp = after.stamp
        written = Place(stamp, after.stamps, "nobody" if has_none else "seesay", self._recipe)
        self._ledger.note_place(key, self._writer.name, written)
        return outcome if has_none else replace(outcome, status="described", reason="")

    @contextmanager
    def _touching(self, target: str) -> Iterator[None]:
        """Trouble with a file fails its picture. It ends the run only where the other pictures would fare the same."""
        try:
            yield
        except (OSError, SetupError) as error:
            cause = error if isinstance(error, OSError) else error.__cause__
            if not isinstance(cause, OSError):
                raise
            if cause.errno in DISK_FULL or (cause.errno in READ_ONLY and not self._can_write_somewhere):
                raise unwritable(Path(target), cause) from error
            raise Obstacle(f"cannot be written: {(cause.strerror or str(cause)).lower()}") from error

    @cached_property
    def _can_write_somewhere(self) -> bool:
        for folder in self._folders:
            with suppress(OSError):
                check_folder(Path(folder))
                return True
        return False
