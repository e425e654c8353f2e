"""Rewording a noun so that the words around it still fit."""

import re

from seesay.words.nouns import Noun, spans_of, tag, tokens_of

# True of a thing whatever it is called, unlike the "polar" of a bear or the "fire" of a truck.
_PLAIN_QUALITIES = {"black", "white", "grey", "gray", "brown", "red", "orange", "yellow", "green", "blue", "purple"}
_PLAIN_QUALITIES |= {"pink", "tan", "silver", "big", "large", "small", "little", "tall", "long", "old", "young", "baby"}
_PLAIN_QUALITIES |= {"wooden", "empty", "colorful", "fluffy", "furry", "parked", "several", "many", "few", "very"}
_JOINERS = {"and", ","}
_ONE = {"a", "an", "one", "this"}
_SAME_IN_PLURAL = {"sheep", "cattle"}
_UNCOUNTED = {"luggage", "baggage", "horseback"}


def replace_words(text: str, start: int, end: int, new: str) -> str:
    """Put `new` for text[start:end], and make "a" or "an" before it agree."""
    if start == 0:
        return new[:1].upper() + new[1:] + text[end:]
    article = "n" if re.match(r"[aeio]|u(?!ni|te|s[eu])", new) else ""
    return re.sub(r"\b([Aa])n? $", rf"\1{article} ", text[:start]) + new + text[end:]


def with_general_word(text: str, noun: Noun, general: str) -> str | None:
    """`text` with `general` for `noun`, or None where that would not be English: "a man watching device"."""
    spans = spans_of(text[: noun.start])
    words = [span[0].lower() for span in spans]
    first = len(words)
    while first and _modifies(words, first - 1):
        first -= 1
    before, after = words[first - 1] if first else "", [*tokens_of(text[noun.end :]), ""][0]
    plural = noun.plural or (noun.lemma in _SAME_IN_PLURAL and before not in _ONE and after != "is")
    has_article = before in _ONE or tag(before) in ("DT", "PRP$") or not before
    if noun.lemma in _UNCOUNTED or not (plural or has_article) or after in ("top", "back"):
        return None
    kept = first
    while kept < len(words) and words[kept] in _PLAIN_QUALITIES | _JOINERS:
        kept += 1
    while kept > first and words[kept - 1] not in _PLAIN_QUALITIES - {"very"}:
        kept -= 1
    start = spans[kept].start() if kept < len(words) else noun.start
    return replace_words(text, start, noun.end, f"{general}s" if plural else general)


def _modifies(words: list[str], at: int) -> bool:
    word, before = words[at], words[at - 1] if at else ""
    if word in _JOINERS:
        return before in _PLAIN_QUALITIES
    if tag(word) in ("VBG", "VBN", "VBD"):  # "a rocking chair", but not "a man feeding cows"
        return tag(before) in ("DT", "JJ", "CD")
    return word in _PLAIN_QUALITIES or tag(word) in ("NN", "JJ", "VB")
