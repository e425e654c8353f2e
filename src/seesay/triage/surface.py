"""How a picture is put together: flat colour as a computer draws it, or shading as a camera records it."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from seesay.triage.writing import Box

Mask = NDArray[np.bool_]

_CALM, _EDGE = 24, 40  # Spans of level among a pixel's neighbours.
_MOST_INKS, _SAME_INK, _LEAST_INK = 12, 6, 0.003


class Surface:
    def __init__(self, image: Image.Image) -> None:
        self._pixels = np.asarray(image)
        spans = cv2.morphologyEx(self._pixels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        self._span = np.maximum(np.maximum(spans[..., 0], spans[..., 1]), spans[..., 2])
        step = 1 + max(image.size) // 256
        sample = self._pixels[::step, ::step].reshape(-1, 3).astype(np.int32)
        codes, counts = np.unique(sample @ (1 << 16, 1 << 8, 1), return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:256]
        self._colours = codes[commonest, None] >> (16, 8, 0) & 255
        self._shares = counts[commonest] / counts.sum()

    @property
    def has_flat_ground(self) -> bool:
        """Much of it is of exactly one colour, which light and lenses give only where they clip."""
        return bool(self._shares[0] >= 0.2 and self._shares[:4].sum() >= 0.3) or self.is_tiled

    @property
    def is_tiled(self) -> bool:
        """Most of it is patches of exactly even colour with hard borders, however many the colours."""
        even, edges = np.mean(self._span == 0), np.mean(self._span > _CALM)
        return bool(even > 0.5 and edges > 0.02 and even + edges > 0.85)

    def pictorial(self, boxes: Sequence[Box]) -> tuple[float, float]:
        """The area that is neither writing nor near flat colour: as a share of all, and of what stands on the ground."""
        flat = (np.any(self._inks, axis=0) & (self._span <= _CALM)) | _shrunk(self._span == 0, 3)
        written = self._mask(boxes)
        area = np.sum(_shrunk(~flat & ~written, 7))
        return float(area / flat.size), float(area / max(1, np.sum(~self._inks[0])))

    def covered_by(self, boxes: Sequence[Box]) -> float:
        return float(self._mask(boxes).mean())

    def edges_within(self, boxes: Sequence[Box]) -> float:
        """The share of the picture's edges that belong to `boxes`."""
        edges = self._span > min(_EDGE, self._span.max() // 2)
        return float(np.sum(edges & self._mask(boxes)) / max(1, edges.sum()))

    def content_filled_by(self, boxes: Sequence[Box]) -> float:
        """The share that `boxes` take of the rectangle around everything on the ground."""
        _, _, width, height = cv2.boundingRect((self._span > _EDGE).astype(np.uint8))
        return float(self._mask(boxes).sum() / max(1, width * height))

    @cached_property
    def _inks(self) -> list[Mask]:
        """Where each of the commonest colours lies, the ground first."""
        inks: list[NDArray[np.int64]] = []
        for colour in self._colours[self._shares >= min(_LEAST_INK, self._shares[0])]:
            if len(inks) < _MOST_INKS and all(np.abs(colour - ink).max() > _SAME_INK for ink in inks):
                inks.append(colour)
        return [cv2.inRange(self._pixels, ink - _SAME_INK, ink + _SAME_INK) > 0 for ink in inks]

    def _mask(self, boxes: Sequence[Box]) -> Mask:
        mask = np.zeros(self._span.shape, np.uint8)
        for box in boxes:
            cv2.fillConvexPoly(mask, box.round().astype(np.int32), 1)
        return mask > 0


def _shrunk(mask: Mask, side: int) -> Mask:
    """The pixels around which a whole square of `side` is in the mask."""
    return np.asarray(cv2.erode(mask.astype(np.uint8), np.ones((side, side), np.uint8)) > 0)
