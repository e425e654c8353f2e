"""Puts lines in reading order: down each column of prose, but across each row of a table or receipt."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from seesay.triage.writing import Line, height_of


class _Placed(NamedTuple):
    left: float
    right: float
    middle: float
    height: float
    text: str


def in_reading_order(lines: Sequence[Line]) -> str:
    """One line of text for each row."""
    along = sum((line.box[1] - line.box[0] for line in lines), np.zeros(2))
    angle = np.arctan2(along[1], along[0])
    levelling = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    placed = []
    for line in lines:
        across, down = (line.box @ levelling).T
        placed.append(_Placed(across.min(), across.max(), down.mean(), height_of(line.box), line.text))
    return "\n".join(_ordered(placed))


def _ordered(lines: list[_Placed]) -> list[str]:
    rows = _rows(lines)
    texts: list[str] = []
    start = 0
    while start < len(rows):
        end = _end_of_block(rows, start)
        block = [line for row in rows[start:end] for line in row]
        columns = _columns(block)
        if end - start > 1 and len(columns) > 1 and not _is_table(rows[start:end], columns):
            texts += [text for column in columns for text in _ordered(column)]
        else:
            texts += [" ".join(line.text for line in sorted(row)) for row in rows[start:end]]
        start = end
    return texts


def _rows(lines: list[_Placed]) -> list[list[_Placed]]:
    rows: list[list[_Placed]] = []
    for line in sorted(lines, key=lambda line: line.middle):
        if rows and line.middle - rows[-1][0].middle < min(line.height, rows[-1][0].height) / 2:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _columns(lines: list[_Placed]) -> list[list[_Placed]]:
    """Split wherever a gutter runs from top to bottom."""
    columns: list[list[_Placed]] = []
    reach = -np.inf
    for line in sorted(lines):
        if line.left > reach:
            columns.append([])
        columns[-1].append(line)
        reach = max(reach, line.right)
    return columns


def _end_of_block(rows: list[list[_Placed]], start: int) -> int:
    """A block is a run of rows that a gutter passes through."""
    block = list(rows[start])
    end = start + 1
    while end < len(rows):
        block += rows[end]
        columns = _columns(block)
        far_below = rows[end][0].middle - rows[end - 1][0].middle > 5 * rows[end - 1][0].height
        if len(columns) == 1 or far_below or (end == start + 1 and _is_heading_of(rows[start], rows[end])):
            break
        block = [column[0]._replace(right=max(line.right for line in column)) for column in columns]
        end += 1
    return end


def _is_heading_of(first: list[_Placed], second: list[_Placed]) -> bool:
    """A row with a clear gap below it, such as a menu or a title, is read before the columns under it."""
    return len(first) != len(second) and second[0].middle - first[0].middle > first[0].height + second[0].height / 2


def _is_table(rows: list[list[_Placed]], columns: list[list[_Placed]]) -> bool:
    side_by_side = sum(len(row) > 1 for row in rows) >= 0.6 * len(rows)
    return side_by_side and any(median(len(line.text) for line in column) < 16 for column in columns)
