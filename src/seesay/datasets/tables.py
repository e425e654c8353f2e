"""CSV, TSV and Flickr's token files, as spreadsheets save them and as people type them."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from seesay.datasets.fields import Row, find_columns
from seesay.datasets.text import some_of
from seesay.errors import UsageError
from seesay.pictures.formats import SUFFIX

_SEPARATORS = "\t,;|"
_IMPLIED_HEADER = ["file_name", "caption"]
_LINES_ABOVE_HEADER = 30
_LINES_IN_A_CELL = 200
# "photo.jpg#3" in a token file; Flickr8k also has one "photo.jpg.1#3".
_HEADERLESS_ROW = re.compile(
    rf'\s*+"?[^\t,;|"]*{SUFFIX.pattern}(?:\.\d)?(?:#\d+)?"? *(?P<separator>[\t,;|])', re.IGNORECASE
)
# One row of Kaggle's Flickr30k has spaces where the bar after the caption's number should be.
_NUMBER_THEN_CAPTION = re.compile(r" (\d)   (.+)")
_CAPTION_NUMBER = re.compile(r"#\d+$")
FORMULA = re.compile(r'[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20]')  # Japanese Excel also takes the full-width signs.
# Where the decimal mark is a comma, Excel splits at semicolons, and heeds quotes only in the first column.
_BEFORE_FORMULA = re.compile(f"(?:^|(?<=;))(?={FORMULA.pattern})")


def kept_as_text(cell: str) -> str:
    """With an apostrophe wherever a spreadsheet might see a formula begin."""
    return _BEFORE_FORMULA.sub("'", cell)


def table_rows(path: Path, text: str) -> list[Row]:
    # Not splitlines, which would also cut at separators that a caption may hold, such as U+2028.
    lines = text.split("\n")
    separator, header, start = _find_header(path, lines)
    columns = find_columns(tuple(header))
    caption_is_last = header[-1] in columns.captions
    rows = []
    for number, cells in _split_lines(path, lines, start, separator):
        filled = [cell.strip() for cell in cells if cell.strip()]
        if not filled or filled == [name for name in header if name]:  # Joined files repeat their header.
            continue
        if len(filled) == 1 and filled[0].startswith("#") and cells[0].strip():
            continue
        while len(cells) > len(header) and not cells[-1].strip():
            cells.pop()
        if len(cells) > len(header) and caption_is_last:
            cells = _with_caption_whole(cells, lines[number - 1], separator, header)
        if len(cells) == len(header) - 1 and (joined := _NUMBER_THEN_CAPTION.fullmatch(cells[-1])):
            cells[-1:] = joined.groups()
        row = Row(path, f"line {number}", dict(zip(header, map(_cell_value, cells), strict=False)))
        if len(cells) > len(header):
            raise row.error(
                f"has {len(cells)} cells, not {len(header)}. "
                f"Name every column in a header, and put quotes around text that holds {separator!r}."
            )
        if not any(name in row.cells for name in columns.captions):
            raise row.error(f"has no caption: expected {len(header)} cells with {separator!r} between them")
        rows.append(row)
    return rows


def _with_caption_whole(cells: list[str], line: str, separator: str, header: list[str]) -> list[str]:
    """The cells of a line whose caption was typed with the separator in it, and without quotes around it."""
    *leading, caption = line.rstrip(f"{separator} ").split(separator, len(header) - 1)
    if [cell.strip(' "') for cell in leading] != [cell.strip() for cell in cells[: len(header) - 1]]:
        return cells
    first, *clauses = caption.split(separator)
    is_prose = separator in ",;" and not first.strip().isdigit() and all(part[:1] == " " for part in clauses)
    # Without a header, surplus cells may as well be further columns.
    if (header is _IMPLIED_HEADER and not is_prose) or "\n" in "".join(cells):
        return cells
    return [*cells[: len(header) - 1], caption]


def without_caption_number(name: str) -> str:
    return _CAPTION_NUMBER.sub("", name)


def _find_header(path: Path, lines: list[str]) -> tuple[str, list[str], int]:
    """The separator, the names of the columns, and the index of the first line of data."""
    filled = ((index, line) for index, line in enumerate(lines) if line.strip())
    top = [numbered for numbered, _ in zip(filled, range(_LINES_ABOVE_HEADER), strict=False)]
    for position, (index, line) in enumerate(top):
        for separator in _SEPARATORS:
            header = [cell.strip() for cell in next(_split_lines(path, [line], 0, separator))[1]]
            columns = find_columns(tuple(header))
            if columns.captions and (columns.id or columns.file_name):
                return separator, _distinct(header), index + 1
        if row := _HEADERLESS_ROW.match(line):
            separator = row["separator"]
            # An unknown header must not be taken for a title, nor its columns guessed.
            if position and len([cell for cell in top[position - 1][1].split(separator) if cell.strip()]) > 1:
                break
            return separator, _IMPLIED_HEADER, index
    if not top:
        raise UsageError(f"{path}: is empty")
    raise UsageError(
        f"{path}: no header names a picture column (image, file_name, image_id) and a caption column (caption, text), "
        f"with commas, semicolons, tabs or bars between them. It begins: {some_of([top[0][1]])}"
    )


def _distinct(header: list[str]) -> list[str]:
    """Number the repeated names, so that five columns called "caption" are five captions."""
    while not header[-1]:
        header.pop()
    seen: Counter[str] = Counter()
    names = []
    for name in header:
        seen[name] += 1
        names.append(f"{name} {seen[name]}" if name and seen[name] > 1 else name)
    return names


def _split_lines(path: Path, lines: list[str], index: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number. A quote that does not follow CSV's rules is part of the caption."""
    while index < len(lines):
        cells, used = lines[index].split(separator), 1
        if '"' in lines[index]:
            ahead = (f"{lines[at]}\n" for at in range(index, min(index + _LINES_IN_A_CELL, len(lines))))
            reader = csv.reader(ahead, delimiter=separator, skipinitialspace=True, strict=True)
            with suppress(csv.Error):
                quoted = next(reader)
                # Two stray quotes would swallow the rows between them.
                if not any(map(_HEADERLESS_ROW.match, lines[index + 1 : index + reader.line_num])):
                    cells, used = quoted, reader.line_num
            is_unclosed = used == 1 and reader.line_num == _LINES_IN_A_CELL and _HEADERLESS_ROW.match(lines[index])
            if is_unclosed and not any(map(_HEADERLESS_ROW.match, lines[index + 1 : index + _LINES_IN_A_CELL])):
                raise UsageError(f"{path}: line {index + 1}: a quoted cell may have {_LINES_IN_A_CELL} lines at most")
        yield index + 1, cells
        index += used


def _cell_value(cell: str) -> Any:
    """Tables on the Hugging Face hub keep a picture's captions in one cell, as a JSON list."""
    if cell.startswith('["'):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell
