"""A captioner's results: Seesay's JSON lines, COCO's results list, or a table."""

import math
from pathlib import Path

from seesay.datasets.fields import Row, as_id, json_rows
from seesay.datasets.records import Result
from seesay.datasets.tables import table_rows
from seesay.datasets.text import holds_json, parse_json, read_text, some_of
from seesay.errors import UsageError
from seesay.types import RECORD_FORMAT


def read_results(path: Path | str) -> list[Result]:
    path = Path(path)
    text = read_text(path)
    rows = json_rows(path, parse_json(path, text)) if holds_json(path, text) else table_rows(path, text)
    if not rows:
        raise UsageError(f"{path}: holds no results")
    if {"annotations", "images"} & rows[0].cells.keys():
        raise UsageError(f"{path}: is a dataset, not results. Name the results first and the references last.")
    return [_result(row) for row in rows]


def _result(row: Row) -> Result:
    signature = row.cells.get("signature")
    if not isinstance(signature, dict):
        signature = None
    elif (version := as_id(signature.get("format", RECORD_FORMAT))) not in map(str, range(RECORD_FORMAT + 1)):
        raise row.error(
            f"is in format {some_of([version])}, and this Seesay reads up to {RECORD_FORMAT}. Upgrade Seesay."
        )
    identifier, file_name = row.picture()
    captions = [] if row.cells.get("error") else row.captions()
    if len(captions) > 1:
        raise row.error(f"has {len(captions)} captions, and a result has one")
    return Result(identifier, file_name, captions[0] if captions else None, _seconds(row), signature)


def _seconds(row: Row) -> float | None:
    if not (written := row.text(row.columns.seconds)):
        return None
    try:
        seconds = float(written.replace(",", "."))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise row.error(f"'seconds' must be a number, 0 or more, not {written[:40]!r}")
    return seconds
