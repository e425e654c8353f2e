"""torchvision's Faster R-CNN, the detector of Misawa et al. It runs on PyTorch."""

import sys
from contextlib import redirect_stdout
from pathlib import PurePosixPath
from typing import Any

from PIL.Image import Image

from seesay.errors import SetupError, UsageError, gist_of, missing_extra
from seesay.models.detr import LEAST_CONFIDENCE, NEVER_BOXED
from seesay.types import Detection, Detections

try:
    import torch
    from torchvision import models
    from torchvision.transforms.functional import to_tensor

    from seesay.models.pytorch import check_device
except ImportError as error:
    raise missing_extra("train", "Faster R-CNN") from error


class FasterRcnn:
    def __init__(self, name: str, device: str = "cpu") -> None:
        check_device(device)
        if name not in (known := models.list_models(models.detection, include="fasterrcnn*")):
            raise UsageError(f"{name}: no such folder, and not one of torchvision's {', '.join(known)}")
        weights = models.get_model_weights(name).DEFAULT
        self.name = f"torchvision/{PurePosixPath(weights.url).stem}"
        self._device = device
        try:
            with redirect_stdout(sys.stderr):  # PyTorch announces a download among the results.
                # The file is a pickle. Read this way first, it is known to hold tensors and no code.
                weights.get_state_dict(check_hash=True, weights_only=True)
                self._model: Any = models.get_model(name, weights=weights, box_score_thresh=LEAST_CONFIDENCE)
        except Exception as error:  # The transport's errors and the unpickler's share no base class.
            raise SetupError(
                f"{name}: could not get its weights from {weights.url} or from {torch.hub.get_dir()}/checkpoints. "
                f"({gist_of(error, 120)})"
            ) from error
        self._model.eval().to(self._device)
        self._names: list[str] = weights.meta["categories"]
        self.labels = tuple(label for number, label in enumerate(self._names) if number not in NEVER_BOXED)

    @torch.no_grad()
    def detect(self, image: Image, size: tuple[int, int]) -> Detections:
        [found] = self._model([to_tensor(image).to(self._device)])
        boxes = (found["boxes"].cpu() * torch.tensor(size * 2) / torch.tensor(image.size * 2)).round().int()
        return tuple(
            Detection(self._names[number], round(confidence, 4), tuple(box))
            for number, confidence, box in zip(
                found["labels"].tolist(), found["scores"].tolist(), boxes.tolist(), strict=True
            )
            if number not in NEVER_BOXED
        )
