"""How likely a caption is to be right, and the words that tell a listener when to doubt it."""

import math
from collections.abc import Sequence

from seesay.types import Candidate, Detections

DOUBTFUL = 0.5
"""Below this confidence, the description says first that it is a guess."""
WEIGHTS = {"base": 0.0, "likelihood": 0.0}


def signs_of(candidates: Sequence[Candidate], objects: Detections) -> dict[str, float]:
    return {"base": 1.0, "likelihood": candidates[0].likelihood or 0.0}


def confidence_in(candidates: Sequence[Candidate], objects: Detections) -> float:
    """The chance that the first candidate is right."""
    log_odds = sum(WEIGHTS[name] * amount for name, amount in signs_of(candidates, objects).items())
    return round(1 / (1 + math.exp(-max(log_odds, -30))), 3)


def with_doubt(caption: str, confidence: float) -> str:
    return caption if confidence >= DOUBTFUL else f"Not sure, but it may be this: {caption}"
