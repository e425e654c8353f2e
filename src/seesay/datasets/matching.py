"""Which picture of a dataset a result is about."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from seesay.datasets.records import CaptionedPicture, Result
from seesay.datasets.text import counted, some_of
from seesay.errors import UsageError

_COCO_NAME = re.compile(r"(?:coco_[a-z]+\d{4}_)?(\d{12})")
_FOLDERS_COMPARED = 8


def _keys(identifier: str, file_name: str) -> Iterator[tuple[str, str]]:
    """The ways to know a picture, surest first."""
    if identifier:
        yield "id", identifier
    # macOS hands out file names with their accents as separate characters.
    parts = unicodedata.normalize("NFC", file_name or identifier).replace("\\", "/").split("/")
    for start in range(max(0, len(parts) - _FOLDERS_COMPARED), len(parts)):
        yield "path", "/".join(parts[start:])
    name = parts[-1].casefold()
    stem = name.rpartition(".")[0] or name
    yield "any case", name
    yield "stem", stem
    if coco := _COCO_NAME.fullmatch(stem):
        yield "id", str(int(coco[1]))


class PictureIndex:
    """Finds pictures by id or file name, however much of the folder the name includes."""

    def __init__(self, pictures: Sequence[CaptionedPicture]) -> None:
        self._positions: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for position, picture in enumerate(pictures):
            for key in set(_keys(picture.id, picture.file_name)):
                self._positions[key].append(position)

    def find(self, source: Path, identifier: str, file_name: str) -> int | None:
        for key in _keys(identifier, file_name):
            if positions := self._positions.get(key):
                if len(positions) > 1:
                    name = some_of([file_name or identifier])
                    raise UsageError(f"{source}: {name} fits {len(positions)} pictures. Give its folder or its id.")
                return positions[0]
        return None


def _folders_differ(result: Result, picture: CaptionedPicture) -> bool:
    folders = {PureWindowsPath(name).parent.name for name in (result.file_name, picture.file_name)}
    return len(folders - {""}) == 2


@dataclass(frozen=True)
class Matched:
    pictures: list[CaptionedPicture]
    systems: list[list[Result]]
    """For each file of results, one result for each of `pictures`."""
    left_out: list[str]
    """The names of the pictures and results that had no partner."""
    notes: list[str]


def match_results(
    pictures: Sequence[CaptionedPicture], systems: Sequence[tuple[Path, Sequence[Result]]], *, subset: bool = False
) -> Matched:
    """Line up results with their pictures. Any without a partner is an error, unless `subset` allows it."""
    index = PictureIndex(pictures)
    described = [position for position, picture in enumerate(pictures) if picture.captions]
    notes: list[str] = []
    left_out: list[str] = []
    placed = []
    for source, results in systems:
        found: dict[int, Result] = {}
        extra, doubled = [], []
        for result in results:
            position = index.find(source, result.id, result.file_name)
            if position is None or not pictures[position].captions:
                extra.append(result.name)
            elif position in found:
                doubled.append(result.name)
            else:
                found[position] = result
        if moved := [result.name for position, result in found.items() if _folders_differ(result, pictures[position])]:
            notes.append(
                f"{source}: {counted(len(moved), 'result')} matched by file name alone, since the references name "
                f"other folders ({some_of(moved)}). Make sure that these are the same pictures."
            )
        missing = [pictures[position].name for position in described if position not in found]
        faults = [
            f"{cause} for {counted(len(names), 'picture')} ({some_of(names)})"
            for cause, names in (("more than one result", doubled), ("no reference", extra), ("no result", missing))
            if names
        ]
        if faults:
            note = f"{source}: {'; '.join(faults)}."
            if doubled or not found:
                raise UsageError(note)
            if not subset:
                raise UsageError(f"{note} Choose a --split, or add --subset to score only the pictures that have both.")
            notes.append(f"{note} They are left out.")
        left_out += extra + missing
        placed.append(found)
    shared = [position for position in described if all(position in found for found in placed)]
    if not shared:
        raise UsageError(f"{some_of(str(source) for source, _ in systems)}: no picture is in all of these")
    return Matched(
        [pictures[position] for position in shared],
        [[found[position] for position in shared] for found in placed],
        list(dict.fromkeys(left_out)),
        notes,
    )
