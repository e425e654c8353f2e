"""The options that the library and the command share. Light to import, so that `--help` is quick."""

import os
from dataclasses import dataclass
from typing import Literal, get_args

from seesay.errors import UsageError

Select = Literal["checked", "paper", "likelihood"]
Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "int8", "float32"]

MOST_BEAMS = 100


@dataclass(frozen=True)
class Options:
    """docs/captioning.md describes each. None stands for the default model, or for the vectors' own threshold."""

    model: str | None = None
    detector: str | None = None
    vectors: str | None = None
    select: Select = "checked"
    beams: tuple[int, ...] = (1, 2, 3)
    threshold: float | None = None
    neutral: bool = False
    device: Device = "auto"
    precision: Precision = "auto"

    def __post_init__(self) -> None:
        for name, allowed in (("select", Select), ("device", Device), ("precision", Precision)):
            if getattr(self, name) not in get_args(allowed):
                raise UsageError(f"{name} must be one of {', '.join(get_args(allowed))}, not {getattr(self, name)!r}")
        for name in ("model", "detector", "vectors"):
            if getattr(self, name) == "":
                raise UsageError(f"{name} is empty. Name one, or leave the option out.")
            if getattr(self, name) is not None:
                object.__setattr__(self, name, os.fspath(getattr(self, name)))
        widths = [self.beams] if isinstance(self.beams, int) else list(self.beams)
        if not widths or not all(isinstance(width, int) and width > 0 for width in widths) or sum(widths) > MOST_BEAMS:
            raise UsageError(f"beams must be whole numbers from 1 that add up to {MOST_BEAMS} at most, such as 1,2,3")
        object.__setattr__(self, "beams", tuple(sorted(set(widths))))
        if self.threshold is not None and not -1 <= self.threshold <= 1:
            raise UsageError(f"threshold is a cosine, from -1 to 1, not {self.threshold}")
