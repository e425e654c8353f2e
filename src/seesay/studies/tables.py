"""Markdown tables of scores, and of differences between systems."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from seesay.metrics import Scores, intervals
from seesay.metrics.scores import TITLES, Numbers, Statistics
from seesay.reports.comparison import Column

METRICS = ("bleu1", "bleu2", "bleu3", "bleu4", "meteor", "rouge_l", "cider")
METRIC_TITLES = [TITLES[metric] for metric in METRICS]
HEADLINE = ("bleu4", "cider")


def table(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return f"### {title}\n\n" + "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def as_text(text: str) -> str:
    """A name or a caption must not be taken for Markdown."""
    return re.sub(r"[\\`*<>\[\]|&]|(?<![^\W_])_", r"\\\g<0>", " ".join(text.split()))


def cell(column: Column, metric: str) -> str:
    """The headline metrics have their 95% interval."""
    if metric not in column.scores:
        return "-"
    low, high = column.intervals[metric]
    return f"{column.scores[metric]:.1f}" + (f" [{low:.1f}, {high:.1f}]" if metric in HEADLINE else "")


def cells(column: Column) -> list[str]:
    return [cell(column, metric) for metric in METRICS]


def contrast(*terms: tuple[float, Column]) -> list[str]:
    """A weighted sum of systems' headline scores, with intervals from resampling the same pictures for all."""
    weights, systems = [weight for weight, _ in terms], [column.system.scores for _, column in terms]

    def formula(sums: Numbers) -> dict[str, Numbers]:
        parts = list(map(Scores.from_sums, systems, np.split(sums, len(systems), axis=-1)))
        return {metric: np.tensordot(weights, [part[metric] for part in parts], 1) for metric in HEADLINE}

    joined = Scores([Statistics(np.hstack([system.rows for system in systems]), formula)], {}, [])
    bounds = intervals(joined)
    figures = ((value, *bounds[name]) for name, value in joined.corpus().items())
    return [f"{value:+z.1f} [{low:+z.1f}, {high:+z.1f}]" for value, low, high in figures]
