"""What became of each picture, and the closing count."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, Self

from seesay.types import Caption, Failure

Status = Literal["described", "skipped", "failed"]

DONE_BEFORE = "done before"
DONE_OTHERWISE = "done before with other settings, and kept without --refresh"
KEPT = "with a person's words"
NO_CAPTION = ("blank", "unclear")

_REASONS_SHOWN = 5


class Obstacle(Exception):
    """One picture's caption cannot be written. The arguments are the reason, and any detail."""


@dataclass(frozen=True, slots=True)
class Outcome:
    path: str
    status: Status
    reason: str = ""
    """Why it was skipped or failed, in words that fit many pictures."""
    detail: str = ""
    result: Caption | None = None
    """Only where the picture went through the models in this run."""

    @classmethod
    def of(cls, result: Caption | Failure) -> Self:
        if isinstance(result, Failure):
            return cls(result.path, "failed", result.error)
        return cls(result.path, "described", result=result)

    def __str__(self) -> str:
        return f"{self.path}: {self.why}"

    @property
    def why(self) -> str:
        return f"{self.reason} ({self.detail})" if self.detail else self.reason


class Tally:
    def __init__(self) -> None:
        self.reasons: dict[Status, Counter[str]] = {"described": Counter(), "skipped": Counter(), "failed": Counter()}

    def add(self, outcome: Outcome) -> None:
        self.reasons[outcome.status][outcome.reason.partition(" (")[0]] += 1

    def __str__(self) -> str:
        """Such as "40 described, 3 skipped (2 done before; 1 blank), 0 failed"."""
        parts = []
        for status, counts in self.reasons.items():
            shown = [f"{count:,} {reason}" for reason, count in counts.most_common(_REASONS_SHOWN) if reason]
            shown += ["others"] * (len(counts) > _REASONS_SHOWN)
            parts.append(f"{counts.total():,} {status}" + (f" ({'; '.join(shown)})" if shown else ""))
        return ", ".join(parts)
