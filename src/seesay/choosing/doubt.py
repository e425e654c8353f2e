"""How likely a caption is to be right, and the words that tell a listener when to doubt it."""

import math
from collections.abc import Sequence

from seesay.choosing.agreement import agreements
from seesay.types import Candidate

DOUBTFUL = 0.6
"""Below this confidence, the description says first that it is a guess."""
WEIGHTS = {"base": 2.72, "likelihood": 3.93, "agreement": 1.79, "confirmed": 1.29}
"""Of a logistic regression, which benchmarks/calibrate.py fits."""


def signs_of(candidates: Sequence[Candidate]) -> dict[str, float]:
    best = candidates[0]
    return {
        "base": 1.0,
        "likelihood": best.likelihood or 0.0,
        "agreement": agreements([candidate.caption for candidate in candidates])[0],
        "confirmed": float(any(mention.verdict == "confirmed" for mention in best.mentions)),
    }


def confidence_in(candidates: Sequence[Candidate]) -> float:
    """The chance that the first candidate is right."""
    log_odds = sum(WEIGHTS[name] * amount for name, amount in signs_of(candidates).items())
    return round(1 / (1 + math.exp(-max(log_odds, -30))), 3)


def with_doubt(caption: str, confidence: float) -> str:
    return caption if confidence >= DOUBTFUL else f"Not sure, but it may be this: {caption}"
