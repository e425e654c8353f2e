"""What a result gives as alt text."""

import re

from seesay.types import Caption
from seesay.writers.wording import one_line, without_writing

_MOST_WORDS, _MOST_CHARACTERS = 6, 50
_MAY_BE_PRIVATE = re.compile(
    r"""
    [:=@] \s* \S                                # A field and its value, or a mail address.
    | (\d[\s.,/-]*){5}                          # An account, a code or a telephone number.
    | (?<!\S) (?=\S*\d) (?=\S*[a-z]) \S{6}      # Letters mixed with digits.
    | \b (pass(word|code|phrase)|pin|code|key|token|secret|balance) \b \W+ \w
    """,
    re.VERBOSE | re.IGNORECASE,
)


def alt_text(result: Caption, include_text: bool) -> str | None:
    """A logo's or button's words; otherwise the description, with any doubt. None for a blank or unclear picture."""
    if result.caption is None:
        return None
    if label := label_of(result):
        return label
    if include_text:
        return result.description
    return without_writing(result).description if result.kind == "photo" else result.caption


def label_of(result: Caption) -> str | None:
    """The words of a logo or button."""
    words = one_line(result.text or "")
    is_short = 0 < len(words) <= _MOST_CHARACTERS and len(words.split()) <= _MOST_WORDS
    return words if result.kind != "photo" and is_short and not _MAY_BE_PRIVATE.search(words) else None
