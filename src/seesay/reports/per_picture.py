"""Each picture's scores, as JSON lines or as a table for a spreadsheet."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from seesay.datasets.tables import kept_as_text
from seesay.reports.evaluation import Evaluation

SEPARATORS = {".csv": ",", ".tsv": "\t", ".jsonl": None}


def per_picture_text(evaluation: Evaluation, target: Path) -> str:
    rows = list(_rows(evaluation))
    separator = SEPARATORS[target.suffix.lower()]
    if separator is None:
        signatures = evaluation.systems[0].scores.signatures
        return "".join(json.dumps(row | {"signatures": signatures}) + "\n" for row in rows)
    table = io.StringIO()
    writer = csv.writer(table, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(rows[0])
    writer.writerows(map(_as_cell, row.values()) for row in rows)
    return "\ufeff" + table.getvalue()  # Excel takes a file for UTF-8 only with this mark.


def _rows(evaluation: Evaluation) -> Iterator[dict[str, Any]]:
    [system] = evaluation.systems
    metrics = {name: values.tolist() for name, values in system.scores.per_picture().items()}
    for at, (picture, result) in enumerate(zip(evaluation.pictures, system.results, strict=True)):
        row: dict[str, Any] = {"image_id": picture.id, "file_name": picture.file_name, "caption": result.caption}
        row |= {name: values[at] for name, values in metrics.items()}
        if "chair_s" in metrics:
            row["invented"] = [(result.caption or "")[start:end] for start, end, _ in system.scores.invented[at]]
        yield row


def _as_cell(value: Any) -> Any:
    if isinstance(value, list):
        value = ", ".join(value)
    return kept_as_text(value) if isinstance(value, str) else value
