"""How sure a score is, and whether two systems differ by more than chance."""

from collections.abc import Callable

import numpy as np

from seesay.metrics.scores import Numbers, Scores

RESAMPLES = 2000
_ROUNDING = 1e-9
_WEIGHTS_AT_ONCE = 2_000_000


def _weighted_sums(rows: Numbers, resamples: int, draw_weights: Callable[[], Numbers]) -> Numbers:
    """(resamples, statistics), made in blocks so that memory does not grow with resamples times pictures."""
    block = max(1, _WEIGHTS_AT_ONCE // len(rows))
    sizes = [min(block, resamples - start) for start in range(0, resamples, block)]
    return np.vstack([np.array([draw_weights() for _ in range(size)]) @ rows for size in sizes])


def intervals(scores: Scores, *, resamples: int = RESAMPLES, seed: int = 0) -> dict[str, tuple[float, float]]:
    """The 95% percentile interval of each metric, over pictures drawn with replacement."""
    rows, random = scores.rows, np.random.default_rng(seed)
    count = len(rows)
    sums = _weighted_sums(
        rows, resamples, lambda: np.bincount(random.integers(count, size=count), minlength=count).astype(float)
    )
    bounds = {metric: np.percentile(values, [2.5, 97.5]) for metric, values in scores.from_sums(sums).items()}
    return {metric: (float(low), float(high)) for metric, (low, high) in bounds.items()}


def paired_test(first: Scores, second: Scores, *, resamples: int = RESAMPLES, seed: int = 0) -> dict[str, float]:
    """The two-sided p of each metric: how often swapping each picture's captions at random gives so large a gap."""
    ours, theirs, random = first.rows, second.rows, np.random.default_rng(seed)
    moved = _weighted_sums(theirs - ours, resamples, lambda: random.integers(2, size=len(ours)).astype(float))
    # Rounding can leave a sum just below 0, which has no root.
    one = first.from_sums(np.maximum(ours.sum(axis=0) + moved, 0))
    other = first.from_sums(np.maximum(theirs.sum(axis=0) - moved, 0))
    observed = second.corpus()
    p_values = {}
    for metric, score in first.corpus().items():
        as_large = np.abs(one[metric] - other[metric]) >= abs(score - observed[metric]) - _ROUNDING
        p_values[metric] = (1 + int(as_large.sum())) / (1 + resamples)
    return p_values
