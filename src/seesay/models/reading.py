"""Finds and reads writing with the PP-OCRv6 models in RapidOCR's wheel.

The models are run directly. Importing RapidOCR's own pipeline takes over half a second, it downloads a model that it
finds missing, and it hides the chance of each character, by which other scripts are told from misreadings.
"""

import threading
from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from seesay.errors import SetupError
from seesay.runtime import Graph
from seesay.triage.writing import Box, Line, height_of, length_of

_FINDER, _RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
# These four are RapidOCR's settings for the models.
_PIXEL_CHANCE, _BOX_CHANCE, _BOX_GROWTH, _LINE_HEIGHT = 0.3, 0.5, 1.6, 48
_TILE, _OVERLAP = 768, 32  # The finder's memory grows with the area, so it sees a tile at a time.
_LONGEST_LINE = 4800


class RapidReader:
    """A `triage.Reader`. Each model loads on first use, and threads may share it."""

    def __init__(self) -> None:
        self._graphs: dict[str, Graph] = {}
        self._loading = threading.Lock()

    def find(self, image: Image.Image) -> list[Box]:
        size = [max(32, round(side / 32) * 32) for side in image.size]
        chances = self._chances_of_writing(np.asarray(image.resize((size[0], size[1]), Image.Resampling.BICUBIC)))
        marked = cv2.dilate((chances > _PIXEL_CHANCE).astype(np.uint8), np.ones((2, 2), np.uint8))
        outlines, _ = cv2.findContours(marked, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        stretch = np.divide(image.size, size).astype(np.float32)
        return [box * stretch for outline in outlines if (box := _box_around(outline, chances)) is not None]

    def read(self, image: Image.Image, boxes: Sequence[Box]) -> list[Line]:
        return [self._read_line(image, box) for box in boxes]

    def _chances_of_writing(self, pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
        height, width = pixels.shape[:2]
        chances = np.empty((height, width), np.float32)
        step = _TILE - 2 * _OVERLAP
        for top in range(0, max(1, height - 2 * _OVERLAP), step):
            for left in range(0, max(1, width - 2 * _OVERLAP), step):
                tile = self._run(_FINDER, pixels[top : top + _TILE, left : left + _TILE])[0]
                down, across = min(top, _OVERLAP), min(left, _OVERLAP)
                chances[top + down : top + _TILE, left + across : left + _TILE] = tile[down:, across:]
        return chances

    def _read_line(self, image: Image.Image, box: Box) -> Line:
        size = max(1, round(length_of(box))), max(1, round(height_of(box)))
        corners = box[[0, 3, 2, 1]].clip(0, image.size).ravel().tolist()
        level = image.transform(size, Image.Transform.QUAD, corners, Image.Resampling.BICUBIC)
        width = min(max(16, round(size[0] * _LINE_HEIGHT / size[1])), _LONGEST_LINE)
        steps = self._run(_RECOGNISER, np.asarray(level.resize((width, _LINE_HEIGHT), Image.Resampling.BILINEAR)))
        best = steps.argmax(axis=1)
        # CTC: a run of steps with the same choice is one character, and choice 0 is none.
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        runs = zip(best[starts], np.maximum.reduceat(steps.max(axis=1), starts), strict=True)
        read = [(self._characters[index], float(chance)) for index, chance in runs if index]
        text = " ".join("".join(character for character, _ in read).split())
        return Line(box, text, tuple(chance for character, chance in read if not character.isspace()))

    @cached_property
    def _characters(self) -> list[str]:
        """What each of the recogniser's choices stands for."""
        return ["", *self._graph(_RECOGNISER).notes["character"].splitlines(), " "]

    def _graph(self, model: str) -> Graph:
        with self._loading:
            if model not in self._graphs:
                self._graphs[model] = _load(model)
            return self._graphs[model]

    def _run(self, model: str, pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
        blue_first = pixels.transpose(2, 0, 1)[None, ::-1].astype(np.float32, order="C") / 127.5 - 1
        output: NDArray[np.float32] = self._graph(model)({"x": blue_first})[0][0]
        return output


def _load(model: str) -> Graph:
    try:
        return Graph(Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/{model}"))))
    except (SetupError, PackageNotFoundError) as error:
        raise SetupError(f"{model}: missing or damaged. Reinstall Seesay and its rapidocr package.") from error


def _box_around(outline: NDArray[Any], chances: NDArray[np.float32]) -> Box | None:
    """The finder marks only the core of each line, which is grown back here."""
    (x, y), (length, height), degrees = cv2.minAreaRect(outline)
    left, top, width, depth = cv2.boundingRect(outline)
    inside = cv2.fillPoly(np.zeros((depth, width), np.uint8), [outline - (left, top)], 1)
    if min(length, height) < 2 or chances[top : top + depth, left : left + width][inside > 0].mean() < _BOX_CHANCE:
        return None
    quarter_turns = round(degrees / 90)
    if quarter_turns % 2:
        length, height = height, length
    growth = _BOX_GROWTH * length * height / (length + height)
    angle = np.radians(degrees - 90 * quarter_turns)
    along = np.array([np.cos(angle), np.sin(angle)]) * (length + growth) / 2
    down = np.array([-np.sin(angle), np.cos(angle)]) * (height + growth) / 2
    corners = np.array([-along - down, along - down, along + down, down - along])
    return np.asarray(corners + np.array([x, y]), np.float32)
