"""What triage needs of a reader of writing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Box = NDArray[np.float32]
"""4 x 2: the corners of a line of writing, clockwise from the top of its first letter."""
Region = tuple[int, int, int, int]
"""Left, top, right and bottom."""


def length_of(box: Box) -> float:
    return float(np.linalg.norm(box[1] - box[0]))


def height_of(box: Box) -> float:
    return float(np.linalg.norm(box[3] - box[0]))


def thickness_of(box: Box) -> float:
    """The height of its letters, whichever way the line runs."""
    return min(length_of(box), height_of(box))


def elongation_of(box: Box) -> float:
    return max(length_of(box), height_of(box)) / thickness_of(box)


def is_elongated(box: Box) -> bool:
    """Longer than one character. The finder takes many a dog, bird or icon for a single huge letter."""
    return elongation_of(box) >= 1.7


@dataclass(frozen=True, eq=False)
class Line:
    box: Box
    text: str
    chances: tuple[float, ...]
    """For each character but the spaces, the chance that it was read rightly."""

    @property
    def confidence(self) -> float:
        return sum(self.chances) / max(1, len(self.chances))


class Reader(Protocol):
    def find(self, image: Image.Image) -> list[Box]:
        """Where there is writing, looked for at the size given. Each box is taken to be upright."""

    def read(self, image: Image.Image, boxes: Sequence[Box]) -> list[Line]:
        """One line for each box."""
