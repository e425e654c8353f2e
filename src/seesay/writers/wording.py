"""Which of a result's words go where."""

import re
from dataclasses import replace
from typing import Any

from seesay.types import Caption

Record = dict[str, Any]
"""A result as `--json` prints it."""

_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")  # XML and UTF-8 cannot hold all of these.


def without_writing(result: Caption) -> Caption:
    """The result less all that was read in the picture. A note in a photo may be as private as a letter."""
    if result.text is None:
        return result
    if result.caption is None:
        description = result.description.partition(". ")[0] + "."
    else:  # Any doubt stands before the caption, and the writing after it.
        doubt, found, _ = result.description.partition(result.caption)
        description = doubt + found if found else result.caption
    return replace(result, text=None, description=description)


def for_training(record: Record) -> str:
    """The caption with no doubt before it, and any writing that the record still holds."""
    caption, description = record["caption"], record["description"]
    return one_line(caption + description.partition(caption)[2] if record["text"] else caption)


def one_line(text: str) -> str:
    return _BREAKS.sub(" ", text).strip()


def shortened(text: str, most: int) -> str:
    """Cut between words, unless the script has no spaces."""
    if len(text) <= most:
        return text
    space = text.rfind(" ", most - 30, most)
    return text[: most - 1 if space < 0 else space] + "…"
