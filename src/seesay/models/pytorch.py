"""What the models and the training loops that run on PyTorch share."""

import torch

from seesay.errors import SetupError


def check_device(device: str) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise SetupError("PyTorch finds no CUDA device. Check the driver, or pass --device cpu.")
