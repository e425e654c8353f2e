"""Any timm model as an encoder graph, and the cache of its features."""

import logging
import warnings
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError

from seesay import hub
from seesay.errors import SetupError, UsageError, gist_of
from seesay.files import made_once, replacing
from seesay.models.converting import cache_key, converted, damage_reported
from seesay.models.lstm.encoder import ENCODER, Encoder, pooled
from seesay.pictures import read_picture
from seesay.training.lstm.recipes import Recipe
from seesay.training.preparing import content_key, engine_for
from seesay.triage import SIDE


def find_encoder(name: str) -> hub.Source:
    """`name` is a timm name such as resnet50.a1_in1k, `owner/name` on the hub, or a folder that timm saved."""
    if "/" not in name and not Path(name).is_dir():
        import timm

        try:
            known: Any = timm.get_pretrained_cfg(name, allow_unregistered=False)
        except RuntimeError as error:
            raise UsageError(f"{name}: no such folder, and timm has no weights of this name") from error
        name = known.hf_hub_id or name
    try:
        return hub.find_source(name)
    except SetupError as error:
        raise SetupError(f"{error} No other encoder stands in unless you name it with --encoder.") from error


class FeatureStore:
    """A file for each picture, named after its bytes, so that a killed run, another dataset or recipe loses nothing."""

    def __init__(self, recipe: Recipe, device: str = "auto") -> None:
        source = self.source = find_encoder(recipe.encoder)
        try:
            self.side: int = recipe.side or source.settings()["pretrained_cfg"]["input_size"][-1]
        except KeyError as error:
            raise SetupError(f"{source.name}: not a timm model: its config.json lacks {error}") from error
        self.graph_folder = converted("encoder", source, lambda folder: _export(source, self.side, folder), self.side)
        self._folder = made_once(f"grids-{cache_key(source.revision, self.side)}", lambda _: None)
        self._whole_grid = recipe.decoder == "attention"
        self._device = engine_for(device)

    def add(self, picture_path: Path) -> Path:
        stem = content_key(picture_path)
        mean, whole = self._folder / f"{stem}.mean.npy", self._folder / f"{stem}.grid.npy"
        entry = whole if self._whole_grid else mean
        if not entry.exists():
            grid = self._encoder(read_picture(picture_path, SIDE).image)
            for path, features in {mean: pooled(grid), whole: grid}.items():
                if path in (mean, entry):
                    with replacing(path) as draft:
                        np.save(draft, features)
        return entry

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.graph_folder, self.side, self._device)


def read_features(entry: Path) -> NDArray[np.float16]:
    """[cells, channels], memory-mapped."""
    with damage_reported(entry.parent):
        features: NDArray[np.float16] = np.load(entry, mmap_mode="r")
    return features


class Grid(torch.nn.Module):
    """[side, side, 3] bytes -> [cells, channels], whichever way the model lays out its last features."""

    def __init__(self, source: hub.Source) -> None:
        import timm

        super().__init__()
        source.file("config.json")
        folder = source.file("model.safetensors").parent  # With this file there, timm looks at no pickle.
        self.model: Any = timm.create_model(f"local-dir:{folder}", pretrained=True)
        settings: Any = self.model.pretrained_cfg
        self.mean, self.spread = (255 * torch.tensor(settings[name]) for name in ("mean", "std"))
        self.eval()

    def forward(self, pixels: torch.Tensor) -> Any:
        features = self.model.forward_features(((pixels.float() - self.mean) / self.spread).permute(2, 0, 1)[None])[0]
        if features.ndim == 2:
            return features[getattr(self.model, "num_prefix_tokens", 0) :]
        return features.flatten(0, 1) if getattr(self.model, "output_fmt", "") == "NHWC" else features.flatten(1).T


def _export(source: hub.Source, side: int, folder: Path) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        grid, pixels = Grid(source), torch.zeros(side, side, 3, dtype=torch.uint8)
        with torch.no_grad(), warnings.catch_warnings(action="ignore"):
            grid(pixels)  # A size that the model cannot take is reported more clearly here than by the exporter.
            torch.onnx.export(
                grid, (pixels,), folder / ENCODER, input_names=["pixels"], external_data=False, verbose=False
            )
    except (AssertionError, RuntimeError, SafetensorError) as error:
        raise SetupError(f"{source.name}: cannot be made an encoder of {side} px: {gist_of(error, 200)}") from error
