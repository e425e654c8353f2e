"""Finds and reads the lines of a picture, at a size that suits them and whichever way up they are."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import cv2
import numpy as np
from PIL import Image

from seesay.pictures import Picture
from seesay.triage.writing import (
    Box,
    Line,
    Reader,
    Region,
    elongation_of,
    height_of,
    is_elongated,
    length_of,
    thickness_of,
)

_MOST_PIXELS = 16_000_000
_USUAL_PIXELS = 1_200_000
_THINNEST_LINE, _THICKEST_LINE = 14, 160  # In pixels: the sizes that the finder does well with.
_MARGIN = 16
_SURE = 0.93


def find_lines(reader: Reader, image: Image.Image, scale: float, margin: int = 0) -> list[Box]:
    """Boxes on `image`, looked for at `scale`. A margin helps with writing that touches the edge."""
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    pixels = np.asarray(image.resize(size, Image.Resampling.BILINEAR))
    pixels = np.pad(pixels, ((margin, margin), (margin, margin), (0, 0)), "edge")
    stretch = np.divide(image.size, size).astype(np.float32)
    return [(box - margin) * stretch for box in reader.find(Image.fromarray(pixels))]


def scale_for(size: tuple[int, int], pixels: int) -> float:
    return math.sqrt(pixels / math.prod(size))


def read_all(reader: Reader, picture: Picture, region: Region) -> list[Line]:
    """Every line in `region`. The region and the lines' boxes are on `picture.image`."""
    image = picture.in_detail(math.ceil(max(picture.size) * scale_for(picture.size, _MOST_PIXELS)))
    left, top, right, bottom = (round(side * image.width / picture.image.width) for side in region)
    part = image.crop((left, top, min(right, image.width), min(bottom, image.height)))
    corner = np.array([left, top], np.float32)
    return _read(reader, picture, image, [box + corner for box in _joined(_find_at_best_scale(reader, part))])


def find_close_up(reader: Reader, picture: Picture, spot: tuple[float, float]) -> list[Box]:
    """Boxes in a small, magnified window around `spot`, which is given in shares of the width and height."""
    image = picture.in_detail(1400)
    x, y = round(spot[0] * image.width), round(spot[1] * image.height)
    return reader.find(image.crop((x - 128, y - 128, x + 128, y + 128)))


def read_some(reader: Reader, picture: Picture, boxes: Sequence[Box]) -> list[Line]:
    """The lines in `boxes`, which are on `picture.image` and large enough to read there."""
    return _read(reader, picture, picture.image, boxes)


def _find_at_best_scale(reader: Reader, image: Image.Image) -> list[Box]:
    width_of_a_page = 800 / min(image.size)  # A long screenshot is many pages, not one with tiny print.
    scale = min(max(scale_for(image.size, _USUAL_PIXELS), width_of_a_page), 1)
    scale = max(scale, min(2, scale_for(image.size, 150_000)))
    boxes = find_lines(reader, image, scale, _MARGIN)
    if scale < 0.75 and boxes and scale * median(map(thickness_of, boxes)) < _THINNEST_LINE:
        scale = min(1, 2 * scale)
        boxes = find_lines(reader, image, scale, _MARGIN)
    huge = [box for box in boxes if scale * thickness_of(box) > _THICKEST_LINE]
    if huge:  # The finder breaks huge letters into pieces, which a view from afar joins.
        for whole in find_lines(reader, image, scale / 4, _MARGIN):
            if any(_holds(whole, piece) for piece in huge):
                small = thickness_of(whole) / 3
                boxes = [whole, *(box for box in boxes if thickness_of(box) < small or not _holds(whole, box))]
    return boxes


def _joined(boxes: Sequence[Box]) -> list[Box]:
    """Pieces of one line that overlap become one box, or the letter that they share would be read twice."""
    lines: list[Box] = []
    for box in sorted(boxes, key=lambda box: -elongation_of(box)):
        known = np.reshape(lines, (-1, 4, 2))
        is_near = ((known.min(axis=1) < box.max(axis=0)) & (known.max(axis=1) > box.min(axis=0))).all(axis=1)
        for index in np.flatnonzero(is_near):
            line = lines[index]
            axes = np.array([(line[1] - line[0]) / length_of(line), (line[3] - line[0]) / height_of(line)])
            places = np.linalg.solve(axes.T, np.concatenate([line, box]).T).T
            (left, top), (right, bottom) = places.min(axis=0), places.max(axis=0)
            both = (np.array([(left, top), (right, top), (right, bottom), (left, bottom)]) @ axes).astype(np.float32)
            thicknesses = thickness_of(line), thickness_of(box)
            if thickness_of(both) < min(1.25 * max(thicknesses), 2 * min(thicknesses)):
                lines[index] = both
                break
        else:
            lines.append(box)
    return lines


def _holds(outer: Box, inner: Box) -> bool:
    return cv2.pointPolygonTest(outer, inner.mean(axis=0).tolist(), measureDist=False) >= 0


def _read(reader: Reader, picture: Picture, image: Image.Image, boxes: Sequence[Box]) -> list[Line]:
    wide = [box for box in boxes if is_elongated(box) and length_of(box) > height_of(box)]
    tall = [box for box in boxes if is_elongated(box) and length_of(box) < height_of(box)]
    short = [box for box in boxes if not is_elongated(box)]
    if sum(map(height_of, tall)) > sum(map(length_of, wide)):
        lines = _read_either_way(reader, image, _turned(tall + short, 1)) + _read_either_way(reader, image, wide)
    else:
        thin = [box for box in tall if height_of(box) < 2.5 * length_of(box)]  # Such as a lone 1.
        upended = [box for box in tall if height_of(box) >= 2.5 * length_of(box)]
        lines = _read_either_way(reader, image, wide + short + thin)
        lines += _read_either_way(reader, image, _turned(upended, 1))
    shrink = np.divide(picture.image.size, image.size).astype(np.float32)
    return [replace(line, box=line.box * shrink) for line in lines]


def _turned(boxes: Sequence[Box], quarters: int) -> list[Box]:
    return [np.roll(box, -quarters, axis=0) for box in boxes]


def _read_either_way(reader: Reader, image: Image.Image, boxes: list[Box]) -> list[Line]:
    """The longest lines show whether all are upside down."""
    boxes = sorted(boxes, key=length_of, reverse=True)
    trial = reader.read(image, boxes[:3])
    if any(line.confidence < 0.98 for line in trial):
        turned = reader.read(image, _turned(boxes[:3], 2))
        if _sure_characters(turned) > max(
            1.2 * _sure_characters(trial) + 2, 0.8 * sum(len(line.chances) for line in turned)
        ):
            return turned + reader.read(image, _turned(boxes[3:], 2))
    return trial + reader.read(image, boxes[3:])


def _sure_characters(lines: Sequence[Line]) -> int:
    return sum(chance > _SURE for line in lines for chance in line.chances)
