"""The settings of a tuning run."""

from dataclasses import dataclass
from pathlib import Path

from seesay.errors import UsageError
from seesay.training.settings import check_settings, read_settings

_WHOLE = {"epochs": (1, 1000), "batch": (1, 1024), "seed": (0, 2**32), "limit": (1, 10**9), "side": (64, 1024)}
_WHOLE |= dict.fromkeys(("rank", "layers"), (1, 256))
_REAL = {"rate": (1e-7, 0.1), "validation": (0, 0.5), "least_confidence": (0.5, 1)}
_REAL |= dict.fromkeys(("label_noise", "consensus", "balance"), (0, 1))


@dataclass(frozen=True)
class Recipe:
    """docs/tuning.md describes each."""

    model: str | None = None
    detector: str | None = None
    epochs: int = 1
    rate: float = 5e-4
    batch: int = 4
    seed: int = 0
    validation: float = 0.1
    limit: int | None = None
    rank: int | None = None
    side: int | None = None
    label_noise: float = 0.3
    consensus: float = 0.5
    balance: float = 0.0
    least_confidence: float | None = None
    layers: int | None = None

    def __post_init__(self) -> None:
        check_settings(self, _WHOLE, _REAL)
        if self.side and self.side % 64:
            raise UsageError(f"side must be a multiple of 64, not {self.side}")


def read_recipe(path: Path) -> Recipe:
    return read_settings(path, Recipe(), {})
