"""From a file to text, and from text to JSON, with errors that name the place."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from seesay.errors import UsageError, unreadable

LARGEST_FILE = 2 * 1024**3
_NAMES_SHOWN = 5
_SPACE = re.compile(r"\s*")
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{\]"\d]|[\[{]\s*$)')


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UsageError(f"{path}: is larger than the limit of {LARGEST_FILE // 1024**3} GB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise unreadable(path, error) from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, 'CSV UTF-8').") from error


def holds_json(path: Path, text: str) -> bool:
    return path.suffix.lower() in {".json", ".jsonl", ".ndjson"} or bool(_JSON_START.match(text))


def parse_json(path: Path, text: str) -> list[tuple[int, Any]]:
    """Each value with the line where it starts: one for a JSON file, many for JSON lines."""
    decoder = json.JSONDecoder()
    values = []
    line, start, end = 1, 0, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise UsageError(f"{path}: line {error.lineno}, column {error.colno}: bad JSON: {error.msg}") from error
        except (RecursionError, ValueError) as error:
            raise UsageError(f"{path}: line {line}: the JSON is nested too deeply or holds a huge number") from error
        values.append((line, value))
    return values


def some_of(names: Iterable[str]) -> str:
    """The first few names, fit for a one-line message."""
    listed = list(names)
    short = (name if len(name) <= 80 else f"{name[:30]}...{name[-47:]}" for name in listed[:_NAMES_SHOWN])
    shown = ", ".join(name if name.isprintable() else repr(name) for name in short)
    return shown if len(listed) <= _NAMES_SHOWN else f"{shown} and {len(listed) - _NAMES_SHOWN:,} more"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
