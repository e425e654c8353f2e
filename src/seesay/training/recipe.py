"""The settings of a tuning run."""

import tomllib
from dataclasses import dataclass, fields
from pathlib import Path

from seesay.errors import UsageError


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
        whole = {
            "epochs": (1, 1000),
            "batch": (1, 1024),
            "seed": (0, 2**32),
        }
        optional = {"limit": (1, 10**9), "rank": (1, 256), "side": (64, 1024), "layers": (1, 256)}
        whole |= {name: bounds for name, bounds in optional.items() if getattr(self, name) is not None}
        real = {
            "rate": (1e-7, 0.1),
            "validation": (0, 0.5),
            "label_noise": (0, 1),
            "consensus": (0, 1),
            "balance": (0, 1),
        }
        real |= {} if self.least_confidence is None else {"least_confidence": (0.5, 1)}
        for name, (least, most) in (whole | real).items():
            value = getattr(self, name)
            if type(value) not in ((int,) if name in whole else (int, float)) or not least <= value <= most:
                kind = "a whole number" if name in whole else "a number"
                raise UsageError(f"{name} must be {kind} from {least} to {most}, not {value!r}")
        if self.side and self.side % 64:
            raise UsageError(f"side must be a multiple of 64, not {self.side}")
        if not all(isinstance(name, str | None) for name in (self.model, self.detector)):
            raise UsageError("model and detector must be names in quotes")


def read_recipe(path: Path) -> Recipe:
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if unknown := settings.keys() - {field.name for field in fields(Recipe)}:
            raise UsageError(f"no such setting: {', '.join(sorted(unknown))}")
        return Recipe(**settings)
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: {error}") from error
