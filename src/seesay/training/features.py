"""What the captioner will be shown of each picture, computed once and kept in the cache."""

import json
from dataclasses import astuple
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save

from seesay.files import made_once, replacing
from seesay.hub import Source
from seesay.models.converting import cache_key, damage_reported
from seesay.models.detr import Detr
from seesay.models.smolvlm import VisionTower
from seesay.pictures import read_picture
from seesay.training.preparing import content_key
from seesay.triage import SIDE
from seesay.types import Detection, Detections

_ENTRY_FORMAT = 2
"""Raise it when the same graphs would give another entry. `cache_key` covers changes to the graphs."""


class FeatureCache:
    """Uses the graphs that captioning uses, so that an adapter learns from what it will be served."""

    def __init__(self, base: Source, detector: Source, side: int, int8: bool, device: str = "cpu") -> None:
        self._base, self._detector_source, self._side, self._int8, self._device = base, detector, side, int8, device
        key = cache_key(_ENTRY_FORMAT, base.revision, detector.revision, side, int8)
        self._folder = made_once(f"features-{key}", lambda _: None)

    def add(self, picture_path: Path) -> Path:
        entry = self._folder / f"{content_key(picture_path)}.safetensors"
        if not entry.exists():
            picture = read_picture(picture_path, SIDE)
            objects = self._detector.detect(picture.image, picture.size)
            stored = save(
                {"features": self._tower(picture.image)}, {"objects": json.dumps(list(map(astuple, objects)))}
            )
            with replacing(entry) as draft:
                draft.write_bytes(stored)
        return entry

    @cached_property
    def _detector(self) -> Detr:
        return Detr(self._detector_source, self._device, self._int8)

    @cached_property
    def _tower(self) -> VisionTower:
        return VisionTower(self._base, self._side, self._int8, self._device)


def read_entry(entry: Path) -> tuple[NDArray[np.float32], Detections]:
    with damage_reported(entry.parent), safe_open(entry, "np") as file:
        objects = json.loads(file.metadata()["objects"])
        return file.get_tensor("features"), tuple(Detection(label, sure, tuple(box)) for label, sure, box in objects)
