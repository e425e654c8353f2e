"""What makes a caption one whole, plain sentence."""

import re
from itertools import pairwise

from seesay.words.nouns import tag

_WORD = re.compile(r"[^\W_]+(?:['\u2019-][^\W_]+)*")
_PLAIN = re.compile(r"(?:\w(?:\w|['\u2019-]|,? |[,.]\d|\. )*(?:[,.]| \.|\.\.)?)?")
_ABBREVIATION = re.compile(r"\b(?:St|Mt|Mr|Mrs|Ms|Dr|[A-Z])\.$")
# A sentence cannot end on these. It can on "on" or "up": "with its lights on".
_LEAVES_HANGING = {"a", "an", "the", "and", "or", "but", "of", "with", "to", "at", "from", "for", "as", "into", "onto"}
_LEAVES_HANGING |= {"is", "are", "has", "have", "that", "which", "who", "while", "his", "its", "their", "some", "very"}
_LEAVES_HANGING |= {"next", "near", "atop", "wearing", "holding", "carrying"}
_QUOTES = re.compile(
    r"\b(?:says|saying|(?:that|which|sign) (?:say|reads?)|sign reading|the (?:words?|text|name|title|letters|phrase)"
    r"|titled|labell?ed|named|called|written)\b",
    re.IGNORECASE,
)


def is_finished(text: str) -> bool:
    return text.endswith(".") and not _ABBREVIATION.search(text)


def can_go(text: str) -> bool:
    """Whether `text` is, or can become, a plain sentence that does not repeat itself."""
    words = _WORD.findall(text.lower())
    triples = list(zip(words, words[1:], words[2:], strict=False))
    # The last word may be half spelled: "in in" may become "in India".
    whole = words if is_finished(text) else words[:-1]
    if len(set(triples)) < len(triples) or any(a == b for a, b in pairwise(whole)):
        return False
    if is_finished(text) and (len(words) < 2 or words[-1] in _LEAVES_HANGING):
        return False
    return _PLAIN.fullmatch(text) is not None


def quotes_writing(text: str) -> bool:
    return _QUOTES.search(text) is not None


def cut_to_whole(text: str) -> str:
    """An unfinished sentence, up to its last noun that the next word shows to end a phrase."""
    words = list(_WORD.finditer(text))
    tags = [tag(word[0].lower()) for word in words]
    ends = [i for i in range(len(words) - 1) if tags[i].startswith("NN") and not tags[i + 1].startswith(("NN", "JJ"))]
    return tidy(text[: words[ends[-1]].end()]) if ends else ""


def tidy(text: str) -> str:
    """With a capital and one full stop."""
    text = text.strip(" .,")
    return f"{text[:1].upper()}{text[1:]}."


def replace_words(text: str, start: int, end: int, new: str) -> str:
    """Put `new` for text[start:end], and make "a" or "an" before it agree."""
    if start == 0:
        return new[:1].upper() + new[1:] + text[end:]
    article = "n" if new[0] in "aeio" else ""  # Our only word in "u" is "utensil".
    return re.sub(r"\b([Aa])n? $", rf"\1{article} ", text[:start]) + new + text[end:]
