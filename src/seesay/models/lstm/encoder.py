"""The picture encoder of a CNN + LSTM captioner. Training reads its features through this same graph."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from seesay.runtime import Graph

ENCODER = "encoder.onnx"


class Encoder:
    def __init__(self, folder: Path, side: int, device: str = "cpu") -> None:
        self._graph = Graph(folder / ENCODER, device)
        self._side = side

    def __call__(self, image: Image.Image) -> NDArray[np.float16]:
        """[cells, channels], row by row. The whole picture is squashed to a square, so that nothing is cropped away."""
        pixels = np.asarray(image.resize((self._side, self._side), Image.Resampling.BICUBIC))
        return np.asarray(self._graph({"pixels": pixels})[0], np.float16)


def pooled(grid: NDArray[np.float16]) -> NDArray[np.float16]:
    """A grid of one cell."""
    return np.asarray(grid.mean(axis=0, dtype=np.float32, keepdims=True), np.float16)


def evened(grid: NDArray[np.float16]) -> NDArray[np.float32]:
    """Roots tame the few huge features, and a mean square of 1 lets one learning rate serve every encoder."""
    features = np.asarray(grid, np.float32)
    sizes = np.abs(features)
    return np.asarray(np.copysign(np.sqrt(sizes / (sizes.mean() + 1e-12)), features), np.float32)
