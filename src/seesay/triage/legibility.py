"""Tells lines that were read from lines that were guessed at.

Given a script that it does not know, the reader drops letters, or doubts them, or finds Latin look-alikes.
"""

import math
import re
import unicodedata
from collections.abc import Sequence

from seesay.triage.writing import Line, elongation_of, height_of, is_elongated, length_of

_CYRILLIC_LOOKALIKES = re.compile(r"[\W36]*[ABCEHKMOPTXY][ABCEHKMOPTXYaceopxy36\W]*")
_HALF_KNOWN = re.compile(r"[\u0370-\u03ff]{2}|[ơưƠƯ]")  # The reader lacks most accents of Greek and Vietnamese.
_RULE = re.compile(r"[-=*_.~#]{4,}")
_SHAPES = "0OoCcXxIil1VvTL"


def sift(lines: Sequence[Line]) -> tuple[list[Line], list[Line]]:
    """The lines to quote, and the lines that are writing but cannot be read. The rest are not writing."""
    lines = [line for line in lines if not _RULE.fullmatch(line.text)]
    is_half_known = any(line.confidence > 0.8 and _HALF_KNOWN.search(line.text) for line in lines)
    read = [line for line in lines if _is_legible(line) and (line.text.isascii() or not is_half_known)]
    # The finder sometimes takes a whole plot or photo on a page for one huge line.
    tallest = 4 * max((height_of(line.box) for line in read), default=math.inf)
    unread = [line for line in lines if line not in read and is_elongated(line.box) and height_of(line.box) < tallest]
    if _length(unread) > _length(read) / 2:  # Beside so much that is foreign, the rest must be beyond doubt.
        doubted = [line for line in read if min(line.chances) < 0.7 or _CYRILLIC_LOOKALIKES.fullmatch(line.text)]
        read, unread = [line for line in read if line not in doubted], unread + doubted
    if len(unread) == 1 and not unread[0].text and elongation_of(unread[0].box) < 2.5:  # Such as a stripe of a flag.
        unread = []
    if all(len(line.text) == 1 for line in read):  # Alone, a ring is no O and a cross no X.
        read = [line for line in read if line.confidence > 0.99 and line.text.isascii() and line.text not in _SHAPES]
    return read, unread


def _length(lines: Sequence[Line]) -> float:
    return sum(length_of(line.box) for line in lines)


def _is_legible(line: Line) -> bool:
    if line.confidence < 0.88 or not any(map(str.isalnum, line.text)):
        return False
    if sum(chance < 0.9 for chance in line.chances) > max(1, 0.22 * len(line.chances)):
        return False
    if len(line.text) == 1 and not line.text.isascii():  # Many an icon resembles a Chinese character.
        return False
    widths = sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in line.text)
    room_for_each = (length_of(line.box) / height_of(line.box) - 0.5) / widths
    spaced_out = len(line.chances) > 3 and min(line.chances) > 0.95
    return room_for_each <= (1.3 if spaced_out else 0.75) and not _is_cyrillic_in_disguise(line.text)


def _is_cyrillic_in_disguise(text: str) -> bool:
    """Such as PECTOPAH: all look-alikes, with a long word that English lacks."""
    words = re.findall("[A-Z]{5,}", text)
    if not words or not _CYRILLIC_LOOKALIKES.fullmatch(text):
        return False
    from textblob.en import lexicon  # Slow to import, and rarely needed.

    return not any(spelling in lexicon for word in words for spelling in (word, word.lower(), word.title()))
