"""The object detector: DETR, trained on COCO's 80 classes."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from seesay.errors import SetupError
from seesay.hub import DETECTOR, Source, find_source
from seesay.models.converting import converted, damage_reported, read_config
from seesay.runtime import Graph
from seesay.types import Detection, Detections

LEAST_CONFIDENCE = 0.5
PEAKS = Path(__file__).with_name("peaks.safetensors")
_PIXELS = 640 * 480
_LONGEST_SIDE = 1024
_STRIDE = 32
# COCO numbers 91 classes but gives no boxes for these, so a model trained on it can never find them.
_COCO_NUMBERS = 91
NEVER_BOXED = {0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83}


class Detr:
    def __init__(self, source: Source, device: str = "cpu", int8: bool = False) -> None:
        """`int8` is heeded for the default detector alone, whose channels' peaks are known."""
        int8 = int8 and source == find_source(DETECTOR)

        def convert(folder: Path) -> None:
            from seesay.models.building import Weights
            from seesay.models.detr.graph import write_detector
            from seesay.models.detr.resnet import BLOCKS

            config = source.settings()
            if config.get("model_type") != "detr" or config.get("backbone") not in BLOCKS or config.get("dilation"):
                raise SetupError(f"{source.name}: the detector must be DETR with a plain ResNet-50 or ResNet-101")
            write_detector(folder, Weights(source.file("model.safetensors")), config, Weights(PEAKS) if int8 else None)

        folder = self.folder = converted("detector", source, convert, int8)
        with damage_reported(folder):
            config = read_config(folder)
        self._graph = Graph(folder / "detector.onnx", device)
        self._width = config["d_model"]
        names = {int(number): name for number, name in config["id2label"].items()}
        self._numbers = sorted(set(names) - (NEVER_BOXED if len(names) == _COCO_NUMBERS else set()))
        self.labels: tuple[str, ...] = tuple(names[number] for number in self._numbers)

    def detect(self, image: Image.Image, size: tuple[int, int]) -> Detections:
        (chances,), (boxes,) = self._graph(self.inputs(image))
        chances = chances[:, self._numbers]
        centres, halves = boxes[:, :2], boxes[:, 2:] / 2
        corners = np.rint(np.hstack([centres - halves, centres + halves]).clip(0, 1) * (size * 2)).astype(int)
        found = [
            Detection(self.labels[label], round(float(chances[query, label]), 4), tuple(corners[query].tolist()))
            for query, label in np.argwhere(chances >= LEAST_CONFIDENCE)
        ]
        return tuple(sorted(found, key=lambda detection: -detection.confidence))

    def inputs(self, image: Image.Image) -> dict[str, NDArray[Any]]:
        width, height = _input_size(*image.size)
        pixels = np.asarray(image.resize((width, height), Image.Resampling.BILINEAR))
        return {"pixels": pixels[None], "places": _places(height // _STRIDE, width // _STRIDE, self._width)}


def _input_size(width: int, height: int) -> tuple[int, int]:
    """The picture's own shape, in whole cells, at about the same cost for every shape."""
    scale = min((_PIXELS / (width * height)) ** 0.5, _LONGEST_SIDE / max(width, height))
    return max(1, round(width * scale / _STRIDE)) * _STRIDE, max(1, round(height * scale / _STRIDE)) * _STRIDE


def _places(rows: int, columns: int, width: int) -> NDArray[np.float32]:
    """DETR's sine position embedding: [1, rows * columns, width]."""

    def waves(count: int) -> NDArray[np.float64]:
        angles = (np.arange(1, count + 1) / count * 2 * np.pi)[:, None] / 10_000 ** np.arange(0, 1, 4 / width)
        return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(count, -1)

    both = np.broadcast_arrays(waves(rows)[:, None], waves(columns)[None])
    return np.concatenate(both, axis=-1, dtype=np.float32).reshape(1, -1, width)
