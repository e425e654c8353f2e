"""The settings of a CNN + LSTM captioner, and the papers' systems as named settings."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from seesay.errors import UsageError
from seesay.training.settings import check_settings, read_settings, with_options

RANDOM, CAPTIONS, A_FILE = "random", "captions", "file"
"""Values of `vectors` that name no file. The last stands for one that the user has yet to name."""

_WHOLE = {"side": (32, 1024), "limit": (3, 10**9), "seed": (0, 2**32 - 1), "batch": (1, 8192), "epochs": (1, 1000)}
_WHOLE |= dict.fromkeys(("patience", "least_count"), (1, 1000))
_WHOLE |= dict.fromkeys(("embedding", "hidden", "dense"), (4, 4096))
_REAL = {"rate": (1e-7, 0.1), "dropout": (0, 0.9), "smoothing": (0, 0.5), "averaging": (0, 0.9999), "brevity": (0, 10)}


@dataclass(frozen=True)
class Recipe:
    """docs/training.md describes each."""

    encoder: str = "timm/resnet50.a1_in1k"
    side: int | None = None
    decoder: str = "pooled"
    batch_norm: bool = False
    vectors: str = RANDOM
    only_words_in: str | None = None
    embedding: int | None = None
    hidden: int = 256
    dense: int = 256
    dropout: float = 0.2
    least_count: int = 5
    epochs: int = 30
    patience: int = 2
    batch: int = 128
    rate: float = 3e-3
    smoothing: float = 0.1
    averaging: float = 0.995
    brevity: float = 2.0
    seed: int = 0
    limit: int | None = None

    def __post_init__(self) -> None:
        check_settings(self, _WHOLE, _REAL)
        if self.decoder not in ("attention", "pooled"):
            raise UsageError(f"decoder must be attention or pooled, not {self.decoder!r}")

    @property
    def gain(self) -> float:
        """Of the features. With no gate, a picture at full strength drowns the words and saturates the LSTM."""
        return 1.0 if self.decoder == "attention" else 0.1


_MODEL_2 = Recipe("timm/inception_v3.tv_in1k", batch_norm=True, vectors=A_FILE)
RECIPES = {
    "attention": Recipe(
        "timm/resnet152.a1_in1k", decoder="attention", embedding=512, hidden=512, dropout=0.3, epochs=100, patience=5
    ),
    "resnet50-word2vec": Recipe(vectors=CAPTIONS, epochs=300),
    "inceptionv3-glove": _MODEL_2,
    "inception-resnet-v2": replace(_MODEL_2, encoder="timm/inception_resnet_v2.tf_in1k"),
}


def find_recipe(name: str, **changes: Any) -> Recipe:
    """A named recipe or a TOML file, with those of `changes` that are not None."""
    if name not in RECIPES and not Path(name).is_file():
        raise UsageError(f"{name}: no such file, and not one of the recipes {', '.join(RECIPES)}")
    return with_options(RECIPES.get(name) or read_settings(Path(name), Recipe(), RECIPES), **changes)
