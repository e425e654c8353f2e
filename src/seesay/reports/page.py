"""The comparison as one HTML file that needs no other."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files

import jinja2

from seesay.datasets.text import counted
from seesay.metrics.scores import LOWER_IS_BETTER, TITLES
from seesay.reports.comparison import SIGNIFICANT, Column, p_in_words
from seesay.reports.evaluation import Evaluation
from seesay.reports.gallery import gallery
from seesay.reports.plot import lay_out
from seesay.reports.summaries import other_rows


def comparison_page(evaluation: Evaluation, columns: Sequence[Column], *, most_pictures: int, resamples: int) -> str:
    template, style, script = (
        files(__package__).joinpath(f"page.{kind}").read_text(encoding="utf-8") for kind in ("html", "css", "js")
    )
    quality = "cider" if "cider" in columns[0].scores else "rouge_l"
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(template).render(
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        evaluation=evaluation,
        columns=columns,
        other_rows=other_rows(columns),
        best=_best_scores(columns),
        quality=quality,
        plot=lay_out(columns, quality),
        cards=gallery(evaluation, quality, most_pictures),
        resamples=resamples,
        titles=TITLES,
        lower_is_better=LOWER_IS_BETTER,
        significant=SIGNIFICANT,
        p_in_words=p_in_words,
        counted=counted,
    )


def _best_scores(columns: Sequence[Column]) -> dict[str, float]:
    """For the metrics that have a better end, and on which the systems differ."""
    scores = {metric: {column.scores[metric] for column in columns} for metric in columns[0].scores}
    return {
        metric: min(values) if metric in LOWER_IS_BETTER else max(values)
        for metric, values in scores.items()
        if metric != "length" and len(values) > 1
    }
