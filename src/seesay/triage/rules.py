"""The rules that tell text and graphics from photos. `benchmarks/triage.py --split train` shows what a change does."""

from collections.abc import Sequence

from seesay.triage.finding import Finding, photo_with, written
from seesay.triage.surface import Surface
from seesay.triage.writing import Box, Line, elongation_of, height_of


def may_be_drawn(surface: Surface) -> bool:
    if surface.is_small_icon:
        return True
    return surface.has_flat_ground and (surface.stray_edges >= 0.004 or surface.pictured([]) < 0.07)


def may_be_page(surface: Surface, boxes: Sequence[Box]) -> bool:
    if len(boxes) >= (2 if surface.has_flat_ground else 8):
        return True
    has_words = surface.has_flat_ground or any(elongation_of(box) >= 2.7 for box in boxes)
    return has_words and surface.edges_within(boxes) >= 0.2 and surface.covered_by(boxes) >= 0.03


def _is_drawn(surface: Surface, boxes: Sequence[Box]) -> bool:
    return surface.is_small_icon or (surface.has_flat_ground and surface.pictured(boxes) <= 0.08 * surface.content)


def is_prominent(surface: Surface, box: Box) -> bool:
    area = surface.covered_by([box])
    return area >= 0.008 and area / elongation_of(box) >= 0.04**2


def judge(surface: Surface, read: list[Line], unread: list[Line]) -> Finding:
    """What a picture is, once all its writing has been read."""
    boxes = [line.box for line in read + unread]
    in_writing, covered = surface.edges_within(boxes), surface.covered_by(boxes)
    if not boxes and surface.is_speck_in_the_sky:
        return Finding("photo")
    # Counted by shape, so that unreadable scripts count alike.
    letters = sum(2.5 * elongation_of(box) for box in boxes)
    wordy = in_writing >= 0.5 or surface.content_filled_by(boxes) >= 0.15 or _sentences(read) >= 2
    if _is_drawn(surface, boxes) or (surface.has_flat_ground and _has_axis(read)):
        return written("text" if boxes and wordy else "graphic", read, unread)
    has_much_to_say = (letters >= 40 and len(boxes) >= 2) or (in_writing >= 0.5 and bool(read))
    is_screen = surface.has_flat_ground and has_much_to_say and surface.pictured(boxes) < 0.4
    is_page = letters >= 150 and len(boxes) >= 6 and in_writing >= 0.25
    is_label = covered >= 0.04 and ((in_writing >= 0.55 and letters >= 35) or (in_writing >= 0.8 and bool(read)))
    is_filled = surface.covered_by([line.box for line in read]) >= 0.45
    return (
        written("text", read, unread) if is_screen or is_page or is_label or is_filled else judge_signs(surface, read)
    )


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


def judge_signs(surface: Surface, lines: list[Line]) -> Finding:
    sure = [line for line in lines if line.confidence >= 0.95 and min(line.chances) >= 0.8 and len(line.chances) > 1]
    if len(sure) < 5 and not any(is_prominent(surface, line.box) and len(line.chances) > 2 for line in sure):
        return Finding("photo")
    return photo_with(sure)
