"""Captions as a CNN + LSTM captioner reads them."""

import re
import unicodedata

_WORD = re.compile(r"#?[^\W_]+(?:['-][^\W_]+)*")
_LOOSE_ENDING = re.compile(r" (?=(?:'s|n't)\b)")


def words_of(caption: str) -> list[str]:
    """In lower case, without punctuation, numbers or hashtags. "t-shirt" and "dog's" stay one word each."""
    plain = _LOOSE_ENDING.sub("", unicodedata.normalize("NFKC", caption).lower().replace("\u2019", "'"))
    return [word for word in _WORD.findall(plain) if not re.search(r"[#\d]", word)]
