"""How likely a caption is to be right, and the words that tell a listener when to doubt it."""

import math

from seesay.types import Candidate

DOUBTFUL = 0.6
"""Below this confidence, the description says first that it is a guess."""
WEIGHTS = {"base": 3.87, "likelihood": 4.85, "confirmed": 2.01}
"""Of a logistic regression, which benchmarks/calibrate.py fits."""


def signs_of(best: Candidate) -> dict[str, float]:
    return {
        "base": 1.0,
        "likelihood": best.likelihood or 0.0,
        "confirmed": float(any(mention.verdict == "confirmed" for mention in best.mentions)),
    }


def confidence_in(best: Candidate) -> float:
    """The chance that the chosen candidate is right."""
    log_odds = sum(WEIGHTS[name] * amount for name, amount in signs_of(best).items())
    return round(1 / (1 + math.exp(-max(log_odds, -30))), 3)


def with_doubt(caption: str, confidence: float) -> str:
    return caption if confidence >= DOUBTFUL else f"Not sure, but it may be this: {caption}"
