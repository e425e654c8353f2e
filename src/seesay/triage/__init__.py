"""Decides whether a picture is a photo at all, before a captioner can invent a scene for it."""

from seesay.pictures import Picture
from seesay.pictures.frames import fitted
from seesay.triage.clarity import Fault, fault_of
from seesay.triage.finding import Finding, written
from seesay.triage.legibility import sift
from seesay.triage.rules import is_prominent, judge, judge_signs, may_be_drawn, may_be_page
from seesay.triage.scanning import find_close_up, find_lines, read_all, read_some, scale_for
from seesay.triage.surface import Surface
from seesay.triage.writing import Reader, is_elongated

__all__ = ["SIDE", "Finding", "Reader", "Triage"]

SIDE = 640
"""The longest side at which pictures are judged. Writing is read from a larger copy."""

_GLANCE_PIXELS = 320 * 240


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
                return written("text", read, unread)
        return Finding(fault.value[0], None, fault.value[1])

    def _look_for_writing(self, picture: Picture, surface: Surface) -> Finding:
        """A quick glance settles most photos. All the writing is read only where there are signs of much."""
        if not may_be_drawn(surface):
            scale = min(1, scale_for(picture.image.size, _GLANCE_PIXELS))
            boxes = list(filter(is_elongated, find_lines(self._reader, picture.image, scale)))
            if not may_be_page(surface, boxes) and not self._has_small_print(picture, surface):
                signs = boxes if any(is_prominent(surface, box) for box in boxes) else []
                return judge_signs(surface, sift(read_some(self._reader, picture, signs))[0])
        return judge(surface, *sift(read_all(self._reader, picture, surface.region())))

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
