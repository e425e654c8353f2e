"""Decides whether a picture is a photo at all, before a captioner can invent a scene for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from seesay.pictures import Picture
from seesay.triage.clarity import Fault, fault_of
from seesay.triage.legibility import sift
from seesay.triage.order import in_reading_order
from seesay.triage.scanning import find_lines, read_all, read_some, scale_for
from seesay.triage.surface import Surface
from seesay.triage.writing import Box, Line, Reader, height_of, is_elongated, length_of
from seesay.types import Kind

__all__ = ["Finding", "Reader", "Triage"]

SIDE = 640
"""The longest side at which pictures are judged. Writing is read from a larger copy."""

_GLANCE_PIXELS = 320 * 240
_MOST_SIGN_LINES = 10
_CAPTIONS: dict[Kind, str] = {"text": "A picture of text.", "graphic": "A graphic, such as a chart, diagram or icon."}


@dataclass(frozen=True)
class Finding:
    kind: Kind
    text: str | None = None
    """The writing that was read, a line for each row."""
    description: str | None = None
    """For a person. For a photo, only the sentence about its writing, to follow the caption."""

    @property
    def caption(self) -> str | None:
        """The bare sentence for text or a graphic, which quotes nothing."""
        return _CAPTIONS.get(self.kind)


class Triage:
    """Keeps nothing between pictures, so threads may share it."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def look(self, picture: Picture) -> Finding:
        if max(picture.image.size) != min(SIDE, max(picture.size)):
            source = picture.image if picture.source is None else picture.source
            picture = Picture(picture.in_detail(SIDE), picture.size, picture.name, source)
        fault = fault_of(picture.image)
        if fault is None:
            return self._look_for_writing(picture, Surface(picture.image))
        if fault is Fault.NOISE:  # From afar, a page of small print is as even as static.
            read, unread = sift(read_all(self._reader, picture))
            if len(read) + len(unread) >= 5:
                return _written("text", read, unread)
        return Finding(fault.value[0], None, fault.value[1])

    def _look_for_writing(self, picture: Picture, surface: Surface) -> Finding:
        if surface.has_flat_ground:
            if _is_drawn(surface, []) or len(self._find(picture, SIDE * SIDE)) >= 2:
                return _judge(surface, *sift(read_all(self._reader, picture)))
        boxes = self._find(picture, _GLANCE_PIXELS)
        if len(boxes) >= 8 or (surface.edges_within(boxes) >= 0.3 and surface.covered_by(boxes) >= 0.02):
            return _judge(surface, *sift(read_all(self._reader, picture)))
        if not any(_is_prominent(surface, box) for box in boxes):
            return Finding("photo")
        return _photo(surface, sift(read_some(self._reader, picture, boxes))[0])

    def _find(self, picture: Picture, pixels: int) -> list[Box]:
        scale = min(1, scale_for(picture.image.size, pixels))
        return [box for box in find_lines(self._reader, picture.image, scale) if is_elongated(box)]


def _is_drawn(surface: Surface, boxes: Sequence[Box]) -> bool:
    return surface.has_flat_ground and surface.pictorial(boxes)[1] < 0.08


def _is_prominent(surface: Surface, box: Box) -> bool:
    area = surface.covered_by([box])
    return area >= 0.006 and area * min(length_of(box), height_of(box)) / max(length_of(box), height_of(box)) > 0.0012


def _judge(surface: Surface, read: list[Line], unread: list[Line]) -> Finding:
    """What a picture is, once all its writing has been read."""
    boxes = [line.box for line in read + unread]
    in_writing, covered = surface.edges_within(boxes), surface.covered_by(boxes)
    # Counted by shape, so that unreadable scripts count alike.
    letters = sum(2.5 * length_of(box) / height_of(box) for box in boxes)
    if _is_drawn(surface, boxes):
        wordy = in_writing >= 0.5 or surface.content_filled_by(boxes) >= 0.15 or _sentences(read) >= 2
        return _written("text" if boxes and wordy else "graphic", read, unread)
    is_screen = surface.has_flat_ground and letters >= 40 and len(boxes) >= 2 and surface.pictorial(boxes)[0] < 0.4
    is_page = letters >= 150 and len(boxes) >= 6 and in_writing >= 0.25
    is_label = covered >= 0.04 and (in_writing >= 0.55 and letters >= 30 or in_writing >= 0.8 and bool(read))
    return _written("text", read, unread) if is_screen or is_page or is_label else _photo(surface, read)


def _sentences(lines: Sequence[Line]) -> int:
    return sum(len(line.text) >= 35 for line in lines)


def _photo(surface: Surface, lines: list[Line]) -> Finding:
    sure = [line for line in lines if line.confidence >= 0.95 and min(line.chances) >= 0.6 and len(line.chances) > 1]
    if len(sure) < 5 and not any(_is_prominent(surface, line.box) and len(line.chances) > 2 for line in sure):
        return Finding("photo")
    text = in_reading_order(sure)
    return Finding("photo", text, f"Writing in it says: {_spoken(text)}")


def _written(kind: Kind, read: list[Line], unread: list[Line]) -> Finding:
    text = in_reading_order(read) or None
    sentences = [_CAPTIONS[kind]]
    if unread:
        share = "Some of its" if text else "Its"
        sentences.append(
            f"{share} writing cannot be read: it may be unclear, or in a script that Seesay does not know."
        )
    if text:
        sentences.append(f"{'The rest' if unread else 'It'} says: {_spoken(text)}")
    return Finding(kind, text, " ".join(sentences))


def _spoken(text: str) -> str:
    """On one line, since plain output gives each picture one."""
    return " ".join(text.split())
