"""Whether a picture shows anything that can be made out, judged from its pixels alone.

Levels run from 0 to 255. Everything is measured on copies of a fixed area, so the picture's size does not matter.
"""

from enum import Enum

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

Levels = NDArray[np.float32]

_FEWEST_PIXELS, _MOST_PIXELS = 6, 2_000_000
_DIRECTIONS = (0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1)


class Fault(Enum):
    """The kind of picture that each fault makes, and what to tell a person."""

    BLACK = "blank", "Blank: all black. If it is from a camera, uncover the lens or try more light."
    WHITE = "blank", "Blank: all white, with nothing on it."
    PLAIN = "blank", "Blank: only plain colour. If it is from a camera, uncover the lens or move further back."
    DARK = "unclear", "Too dark to make out. Try more light."
    NOISE = "unclear", "Only noise or fine grain, with nothing to make out. Try another picture."
    THIN = "unclear", "Too small or thin to make out: only a few pixels across."
    BLURRED = "unclear", "Too blurred to make out. Hold the camera still, a little further back, and let it focus."


def fault_of(image: Image.Image) -> Fault | None:
    pixels = np.asarray(image, np.float32)
    large, small = _shrunk(pixels, 256), _shrunk(pixels, 112)
    soft = _blurred(large, 0.8)
    fine = np.abs(soft - _blurred(large, 2.5))
    grain = float(np.median(fine[::2, ::2]))
    detail = _strongest(_inner(fine, 3), 12) - 6 * grain  # The strongest small feature, above what grain would give.
    shapes = _strongest(_inner(_blurred(small, 1.5) - _blurred(small, 4), 9), 60)
    brightest = _strongest(soft, 12)

    if brightest < 24 or (brightest < 45 and detail < 4):
        return Fault.BLACK if shapes < 0.8 + grain / 2 else Fault.DARK
    if grain > 1.2 and detail < 4 and _is_static(small, grain):
        return Fault.NOISE
    if detail < 2 and shapes < 6.5:
        return Fault.WHITE if small.min() > 240 else Fault.PLAIN
    if min(image.size) < _FEWEST_PIXELS:
        return Fault.THIN
    sharpness = _sharpness_by_direction(small.mean(axis=2))
    out_of_focus = max(sharpness) < 0.9 or (grain < 1.5 and detail < shapes / 10)
    streaked = min(sharpness) < min(0.68, max(sharpness) / 1.75)
    return Fault.BLURRED if out_of_focus or streaked else None


def _is_static(small: Levels, grain: float) -> bool:
    """Even from afar. Coarse noise is as uneven as gravel, but in gravel the three colours rise and fall together."""
    colours_go_apart = small.mean(axis=2).std() < 0.7 * small.std(axis=(0, 1)).min()
    return bool(_blurred(small, 3).std(axis=(0, 1)).max() < (0.9 if colours_go_apart else 0.42) * grain)


def _sharpness_by_direction(grey: Levels) -> list[float]:
    """How abruptly the sharpest edges bend, for their contrast. One sharp subject before a soft ground is enough."""
    soft = _blurred(grey, 2)
    sharpness = []
    for step in _DIRECTIONS:
        back = -step[0], -step[1]
        bend = _strongest(_inner(np.roll(grey, step, (0, 1)) + np.roll(grey, back, (0, 1)) - 2 * grey, 3), 30)
        slope = _strongest(_inner(np.roll(soft, step, (0, 1)) - np.roll(soft, back, (0, 1)), 3), 30)
        # The constant keeps a direction in which nothing changes, as along a horizon, from counting as blurred.
        sharpness.append((bend / np.hypot(*step) ** 0.5 + 1) / (slope + 1))
    return sharpness


def _shrunk(pixels: Levels, side: int) -> Levels:
    height, width = pixels.shape[:2]
    area = min(width * height, 3 * min(width, height) ** 2)  # A long picture counts as several of ordinary shape.
    scale = min(1, side / area**0.5, (_MOST_PIXELS / (width * height)) ** 0.5)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.float32)


def _blurred(levels: Levels, sigma: float) -> Levels:
    return np.asarray(cv2.GaussianBlur(levels, (0, 0), sigma), np.float32)


def _inner(levels: Levels, margin: int) -> Levels:
    """Without the rim, where filters see a mirror image."""
    down, across = (min(margin, side // 8) for side in levels.shape[:2])
    return levels[down : -down or None, across : -across or None]


def _strongest(levels: Levels, count: int) -> float:
    sizes = np.abs(levels).ravel()
    count = min(count, sizes.size)
    return float(np.partition(sizes, -count)[-count:].mean())
