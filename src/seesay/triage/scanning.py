"""Finds and reads the lines of a picture, at a size that suits them and whichever way up they are."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import numpy as np
from PIL import Image

from seesay.pictures import Picture
from seesay.triage.writing import Box, Line, Reader, height_of, is_elongated, length_of

_MOST_PIXELS = 16_000_000
_USUAL_PIXELS = 1_200_000
_LEAST_LINE_HEIGHT = 14
_SURE = 0.93


def find_lines(reader: Reader, image: Image.Image, scale: float, margin: int = 0) -> list[Box]:
    """Boxes on `image`, looked for at `scale`. A margin helps with writing that touches the edge."""
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    pixels = np.pad(image.resize(size, Image.Resampling.BILINEAR), ((margin, margin), (margin, margin), (0, 0)), "edge")
    stretch = np.divide(image.size, size).astype(np.float32)
    return [(box - margin) * stretch for box in reader.find(Image.fromarray(pixels))]


def scale_for(size: tuple[int, int], pixels: int) -> float:
    return math.sqrt(pixels / math.prod(size))


def read_all(reader: Reader, picture: Picture) -> list[Line]:
    """Every line, with its box on `picture.image`."""
    image = _in_detail(picture)
    width_of_a_page = min(1, 800 / min(image.size))  # A long screenshot is many pages, not one with tiny print.
    scale = min(max(scale_for(image.size, _USUAL_PIXELS), width_of_a_page), 1)
    scale = max(scale, min(2, scale_for(image.size, 150_000)))
    boxes = find_lines(reader, image, scale, margin=16)
    if (
        scale < 0.75
        and boxes
        and scale * median(min(length_of(box), height_of(box)) for box in boxes) < _LEAST_LINE_HEIGHT
    ):
        boxes = find_lines(reader, image, min(1, 2 * scale), margin=16)
    return _read(reader, picture, image, boxes)


def read_some(reader: Reader, picture: Picture, boxes: Sequence[Box]) -> list[Line]:
    """The lines in `boxes`, which are on `picture.image` and large enough to read there."""
    return _read(reader, picture, picture.image, boxes)


def _in_detail(picture: Picture) -> Image.Image:
    return picture.in_detail(math.ceil(max(picture.size) * scale_for(picture.size, _MOST_PIXELS)))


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
        if _sure_characters(turned) > 1.2 * _sure_characters(trial) + 2:
            return turned + reader.read(image, _turned(boxes[3:], 2))
    return trial + reader.read(image, boxes[3:])


def _sure_characters(lines: Sequence[Line]) -> int:
    return sum(chance > _SURE for line in lines for chance in line.chances)
