"""Decides whether a picture is a photo at all, before a captioner can invent a scene for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from seesay.pictures import Picture
from seesay.pictures.frames import fitted
from seesay.triage.clarity import Fault, fault_of
from seesay.triage.legibility import sift
from seesay.triage.order import in_reading_order
from seesay.triage.scanning import find_close_up, find_lines, read_all, read_some, scale_for
from seesay.triage.surface import Surface
from seesay.triage.writing import Box, Line, Reader, elongation_of, height_of, is_elongated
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
        picture = _at_working_size(picture)
        fault = fault_of(picture.image)
        if fault is None:
            return self._look_for_writing(picture, Surface(picture.image))
        if fault is Fault.NOISE:  # From afar, a page of small print is as even as static.
            read, unread = sift(read_all(self._reader, picture, (0, 0, *picture.image.size)))
            if len(read) + len(unread) >= 5:
                return _written("text", read, unread)
        return Finding(fault.value[0], None, fault.value[1])

    def _look_for_writing(self, picture: Picture, surface: Surface) -> Finding:
        """A quick glance settles most photos. All the writing is read only where there are signs of much."""
        if not _may_be_drawn(surface):
            scale = min(1, scale_for(picture.image.size, _GLANCE_PIXELS))
            boxes = list(filter(is_elongated, find_lines(self._reader, picture.image, scale)))
            if not _may_be_page(surface, boxes) and not self._has_small_print(picture, surface):
                is_worth_reading = any(_is_prominent(surface, box) for box in boxes)
                return _photo(surface, sift(read_some(self._reader, picture, boxes))[0] if is_worth_reading else [])
        return _judge(surface, *sift(read_all(self._reader, picture, surface.region())))

    def _has_small_print(self, picture: Picture, surface: Surface) -> bool:
        spot = surface.small_print()
        return spot is not None and sum(map(is_elongated, find_close_up(self._reader, picture, spot))) >= 3


def _at_working_size(picture: Picture) -> Picture:
    """The same size however it was read, and more for a long screenshot, whose width would otherwise be lost."""
    elongation = max(picture.size) / min(picture.size)
    side = SIDE if elongation < 3 else round(min(400 * elongation, 20_000))
    if picture.image.size == fitted(picture.size, side):
        return picture
    source = picture.image if picture.source is None else picture.source
    return Picture(picture.in_detail(side), picture.size, picture.name, source)


def _may_be_drawn(surface: Surface) -> bool:
    if surface.is_small_icon:
        return True
    return surface.has_flat_ground and (surface.stray_edges >= 0.25 or surface.pictured([]) < 0.07)


def _may_be_page(surface: Surface, boxes: Sequence[Box]) -> bool:
    if len(boxes) >= (2 if surface.has_flat_ground else 8):
        return True
    has_words = any(elongation_of(box) >= 2.7 for box in boxes)
    return has_words and surface.edges_within(boxes) >= 0.2 and surface.covered_by(boxes) >= 0.03


def _is_drawn(surface: Surface, boxes: Sequence[Box]) -> bool:
    return surface.is_small_icon or (surface.has_flat_ground and surface.pictured(boxes) <= 0.08 * surface.content)


def _is_prominent(surface: Surface, box: Box) -> bool:
    area = surface.covered_by([box])
    return area >= 0.008 and area / elongation_of(box) >= 0.04**2


def _judge(surface: Surface, read: list[Line], unread: list[Line]) -> Finding:
    """What a picture is, once all its writing has been read."""
    boxes = [line.box for line in read + unread]
    in_writing, covered = surface.edges_within(boxes), surface.covered_by(boxes)
    if not boxes and surface.is_speck_in_the_sky:
        return Finding("photo")
    # Counted by shape, so that unreadable scripts count alike.
    letters = sum(2.5 * elongation_of(box) for box in boxes)
    wordy = in_writing >= 0.5 or surface.content_filled_by(boxes) >= 0.15 or _sentences(read) >= 2
    if _is_drawn(surface, boxes) or (surface.has_flat_ground and _has_axis(read)):
        return _written("text" if boxes and wordy else "graphic", read, unread)
    has_much_to_say = (letters >= 40 and len(boxes) >= 2) or (in_writing >= 0.5 and bool(read))
    is_screen = surface.has_flat_ground and has_much_to_say and surface.pictured(boxes) < 0.4
    is_page = letters >= 150 and len(boxes) >= 6 and in_writing >= 0.25
    is_label = covered >= 0.04 and ((in_writing >= 0.55 and letters >= 35) or (in_writing >= 0.8 and bool(read)))
    return _written("text", read, unread) if is_screen or is_page or is_label else _photo(surface, read)


def _sentences(lines: Sequence[Line]) -> int:
    return sum(len(line.text) >= 35 for line in lines)


def _has_axis(lines: Sequence[Line]) -> bool:
    """Four numbers or more in one row or column, unlike those on a clock."""
    numbers = [line.box for line in lines if not any(map(str.isalpha, line.text))]
    return any(
        sum(abs(box[2, axis] - other[2, axis]) < height_of(box) / 2 for other in numbers) >= 4
        for box in numbers
        for axis in (0, 1)
    )


def _photo(surface: Surface, lines: list[Line]) -> Finding:
    sure = [line for line in lines if line.confidence >= 0.95 and min(line.chances) >= 0.8 and len(line.chances) > 1]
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
