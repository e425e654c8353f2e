"""Systems side by side, each held against the first."""

from collections.abc import Mapping
from dataclasses import dataclass

from seesay.metrics import intervals, paired_test, tokenize
from seesay.reports.evaluation import Evaluation, System

SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Column:
    """One system's figures. Those that need two systems are empty for the first."""

    system: System
    scores: Mapping[str, float]
    intervals: Mapping[str, tuple[float, float]]
    p_values: Mapping[str, float]
    captions_differing: int | None


def compare_systems(evaluation: Evaluation, *, resamples: int, seed: int) -> list[Column]:
    baseline = evaluation.systems[0]
    return [
        Column(
            system,
            system.scores.corpus(),
            intervals(system.scores, resamples=resamples, seed=seed),
            {} if system is baseline else paired_test(baseline.scores, system.scores, resamples=resamples, seed=seed),
            None if system is baseline else _captions_differing(baseline, system),
        )
        for system in evaluation.systems
    ]


def _captions_differing(first: System, second: System) -> int:
    """Case and punctuation make no difference, as they make none to the scores."""
    pairs = zip(first.results, second.results, strict=True)
    return sum(tokenize(one.caption or "") != tokenize(other.caption or "") for one, other in pairs)


def p_in_words(p: float) -> str:
    return "p<0.001" if p < 0.001 else f"p={p:.3f}"
