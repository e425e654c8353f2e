"""The figures of a corpus, as a plain table and as JSON."""

from collections.abc import Sequence
from typing import Any

from seesay.datasets.text import counted
from seesay.metrics.scores import TITLES
from seesay.reports.comparison import Column, p_in_words
from seesay.reports.evaluation import Evaluation, System


def _figures(system: System) -> dict[str, Any]:
    """Every metric has its key, so that a script can tell "left out" (null) from a misspelling."""
    return {**dict.fromkeys(TITLES), **system.scores.corpus(), "seconds": system.seconds}


def _context(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "pictures": len(evaluation.pictures),
        "signatures": evaluation.systems[0].scores.signatures,
        "left_out": evaluation.left_out,
        "notes": evaluation.notes,
    }


def evaluation_json(evaluation: Evaluation) -> dict[str, Any]:
    return _figures(evaluation.systems[0]) | _context(evaluation)


def comparison_json(evaluation: Evaluation, columns: Sequence[Column], resamples: int, seed: int) -> dict[str, Any]:
    systems = [
        {
            "name": column.system.name,
            **_figures(column.system),
            "intervals": column.intervals,
            "p_values": column.p_values,
            "captions_differing": column.captions_differing,
        }
        for column in columns
    ]
    return {"systems": systems, "resamples": resamples, "seed": seed, **_context(evaluation)}


def evaluation_table(evaluation: Evaluation) -> str:
    [system] = evaluation.systems
    scores = system.scores
    rows = [[TITLES[name], f"{value:6.1f}", scores.signatures[name]] for name, value in scores.corpus().items()]
    if system.seconds is not None:
        rows.append(["Seconds a picture", f"{system.seconds:8.3f}", ""])
    return f"{counted(len(evaluation.pictures), 'picture')}\n{_aligned(rows)}"


def comparison_table(evaluation: Evaluation, columns: Sequence[Column]) -> str:
    rows = [["", *(column.system.name for column in columns)]]
    rows += [[TITLES[metric], *(_cell(column, metric) for column in columns)] for metric in columns[0].scores]
    rows += other_rows(columns)
    return (
        f"{_aligned(rows)}\n\n{counted(len(evaluation.pictures), 'picture')}. "
        f"In brackets, the 95% interval; p is from a paired test against {columns[0].system.name}."
    )


def other_rows(columns: Sequence[Column]) -> list[list[str]]:
    """The rows of a comparison that are not metrics: a title, then a cell for each system."""
    differing = [column.captions_differing for column in columns]
    seconds = [column.system.seconds for column in columns]
    return [
        ["Captions that differ", *("-" if count is None else f"{count:,}" for count in differing)],
        ["Seconds a picture", *("unknown" if mean is None else f"{mean:.3f}" for mean in seconds)],
    ]


def _cell(column: Column, metric: str) -> str:
    low, high = column.intervals[metric]
    p = f" {p_in_words(column.p_values[metric])}" if column.p_values else ""
    return f"{column.scores[metric]:.1f} [{low:.1f}, {high:.1f}]{p}"


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
