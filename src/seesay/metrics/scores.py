"""Scores kept as statistics for each picture, which are summed and only then turned into a figure.

So one formula gives the score of a picture, of the corpus, and of any resample of it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

TITLES = {
    **{f"bleu{order}": f"BLEU-{order}" for order in (1, 2, 3, 4)},
    "meteor": "METEOR",
    "rouge_l": "ROUGE-L",
    "cider": "CIDEr-D",
    "chair_s": "CHAIRs",
    "chair_i": "CHAIRi",
    "recall": "Object recall",
    "length": "Words a caption",
}
"""Every metric, in the order shown. All but `length` are times 100."""
LOWER_IS_BETTER = frozenset({"chair_s", "chair_i"})


class Statistics(NamedTuple):
    rows: Numbers
    """(pictures, statistics)"""
    formula: Callable[[Numbers], dict[str, Numbers]]
    """From sums of rows, (..., statistics), to one or more metrics, each (...)."""


class Span(NamedTuple):
    """Words of a caption that name an object: `caption[start:end]`."""

    start: int
    end: int
    label: str


def share(part: Numbers, whole: Numbers) -> Numbers:
    """The quotient, and 0 where there is nothing to divide by."""
    quotient: Numbers = np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole > 0)
    return quotient


def averaged(metric: str, values: Sequence[float], scale: float = 100) -> Statistics:
    rows = np.column_stack([values, np.ones(len(values))])
    return Statistics(rows, lambda sums: {metric: scale * sums[..., 0] / sums[..., 1]})


@dataclass(frozen=True)
class Scores:
    """One system's scores. A metric that could not be computed is absent."""

    statistics: Sequence[Statistics]
    signatures: Mapping[str, str]
    """How each metric was computed. Two scores compare only where these are equal."""
    invented: Sequence[Sequence[Span]]
    """For each picture, the mentions of objects that are not in it."""

    @property
    def rows(self) -> Numbers:
        """All the statistics side by side: (pictures, statistics)."""
        return np.hstack([part.rows for part in self.statistics])

    def from_sums(self, sums: Numbers) -> dict[str, Numbers]:
        """The metrics for sums of `rows`, which lie along the last axis."""
        metrics: dict[str, Numbers] = {}
        start = 0
        for part in self.statistics:
            end = start + part.rows.shape[1]
            metrics |= part.formula(sums[..., start:end])
            start = end
        return {name: metrics[name] for name in TITLES if name in metrics}

    def corpus(self) -> dict[str, float]:
        return {name: float(value) for name, value in self.from_sums(self.rows.sum(axis=0)).items()}

    def per_picture(self) -> dict[str, Numbers]:
        return self.from_sums(self.rows)
