"""How a picture is put together: flat colour as a computer draws it, or shading as a camera records it."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from seesay.triage.writing import Box, Region

Mask = NDArray[np.bool_]

_CALM, _EDGE = 24, 40  # Spans of level among a pixel's neighbours.
_MOST_INKS, _SAME_INK = 12, 6
_LEAST_INK, _COMMON_INK = 0.003, 0.015  # Shares of the picture.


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

    @cached_property
    def has_flat_ground(self) -> bool:
        """Much of it is of exactly even colour, which light and lenses give only where they clip."""
        even, edges = np.mean(self._span == 0), np.mean(self._span > _CALM)
        is_tiled = even > 0.5 and edges > 0.02 and even + edges > 0.85
        return bool(self._shares[0] >= 0.15 or is_tiled)

    @cached_property
    def is_small_icon(self) -> bool:
        """Too small to have flat parts, but mostly of two contrasting colours."""
        if max(self._span.shape) > 64:
            return False
        pixels = self._pixels[::2, ::2].reshape(-1, 3).astype(np.int16)
        apart = np.abs(pixels[:, None] - pixels).max(axis=2)
        near = apart <= 24
        first = near.sum(axis=1).argmax()
        second = (near.sum(axis=1) * (apart[first] > 80)).argmax()
        return bool(apart[first, second] > 80 and np.mean(near[first] | near[second]) >= 0.58)

    def pictured(self, boxes: Sequence[Box]) -> float:
        """The share of the picture that is shaded like a photo, leaving out `boxes`."""
        return float(np.mean(self._shaded & ~self._mask(boxes)))

    @property
    def content(self) -> float:
        """The share of the picture that is not its commonest colour."""
        return float(1 - self._inks[0][0].mean())

    @property
    def stray_edges(self) -> float:
        """The share of the picture that is edges away from anything shaded. A product on white has next to none."""
        return float(np.mean((self._span > _CALM) & _shrunk(~self._shaded, 21)))

    def covered_by(self, boxes: Sequence[Box]) -> float:
        return float(self._mask(boxes).mean())

    def edges_within(self, boxes: Sequence[Box]) -> float:
        """The share of the picture's edges that belong to `boxes`."""
        edges = self._span > min(_EDGE, self._span.max() // 2)
        return float(np.sum(edges & self._mask(boxes)) / max(1, edges.sum()))

    def content_filled_by(self, boxes: Sequence[Box]) -> float:
        """The share that `boxes` take of the rectangle around everything on the ground."""
        left, top, right, bottom = self.region(margin=0)
        return float(self._mask(boxes).sum() / ((right - left) * (bottom - top)))

    def region(self, margin: int = 12) -> Region:
        """The rectangle around everything on the ground."""
        marked = self._span > min(8, self._span.max() // 2)
        left, top, width, height = cv2.boundingRect((marked if marked.any() else ~marked).astype(np.uint8))
        return max(0, left - margin), max(0, top - margin), left + width + margin, top + height + margin

    @property
    def is_speck_in_the_sky(self) -> bool:
        red, _, blue = self._colours[0]
        return bool(self.content < 0.015 and blue > max(red + 20, 160) and red > 60)

    def small_print(self) -> tuple[float, float] | None:
        """Any spot like print too small to find, in shares of the sides: dense, thin marks on even, light ground."""
        grey = cv2.cvtColor(self._pixels, cv2.COLOR_RGB2GRAY)
        square = np.ones((7, 7), np.uint8)
        paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, square)
        marks = cv2.blur(paper - grey, (15, 15))
        unevenness = cv2.blur(cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, square), (15, 15))
        likeness = ((paper >= 110) & (marks >= 8) & (unevenness < marks * 0.4)).astype(np.uint8)
        _, best, _, (x, y) = cv2.minMaxLoc(cv2.blur(likeness * 255, (64, 64), borderType=cv2.BORDER_CONSTANT))
        return (x / grey.shape[1], y / grey.shape[0]) if best > 0.85 * 255 else None

    @cached_property
    def _inks(self) -> list[tuple[Mask, float]]:
        """Where each of the commonest colours lies, and the share that is exactly it. The ground comes first."""
        inks: list[tuple[NDArray[np.int64], float]] = []
        for colour, share in zip(self._colours, self._shares, strict=True):
            if inks and (share < _LEAST_INK or len(inks) == _MOST_INKS):
                break
            if all(np.abs(colour - ink).max() > _SAME_INK for ink, _ in inks):
                inks.append((colour, share))
        return [(cv2.inRange(self._pixels, ink - _SAME_INK, ink + _SAME_INK) > 0, share) for ink, share in inks]

    @cached_property
    def _shaded(self) -> Mask:
        """Far from any flat colour, or shaded far from any edge (near one, JPEG leaves ripples)."""
        common = np.any([ink for ink, share in self._inks if share >= min(_COMMON_INK, self._shares[0])], axis=0)
        # A rare colour also turns up by chance amid a photo's detail, so it counts only where it is calm.
        rare = np.any([ink for ink, _ in self._inks], axis=0) & (self._span <= _CALM)
        flat = common | rare | _shrunk(self._span == 0, 3)
        softly_shaded = (cv2.blur((self._span >= 2).astype(np.float32), (5, 5)) > 0.7) & _shrunk(~common, 5)
        return _shrunk(~flat, 7) | (softly_shaded & _shrunk(self._span <= _CALM, 17))

    def _mask(self, boxes: Sequence[Box]) -> Mask:
        mask = np.zeros(self._span.shape, np.uint8)
        for box in boxes:
            cv2.fillConvexPoly(mask, box.round().astype(np.int32), 1)
        return mask > 0


def _shrunk(mask: Mask, side: int) -> Mask:
    """The pixels around which a whole square of `side` is in the mask."""
    return np.asarray(cv2.erode(mask.astype(np.uint8), np.ones((side, side), np.uint8)) > 0)
