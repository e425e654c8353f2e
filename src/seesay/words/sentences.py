"""What makes a caption one whole, plain sentence."""

import re
from itertools import pairwise

from seesay.words.nouns import tag

_MOST_WORDS = 40
_WORD = re.compile(r"[^\W_]+(?:['\u2019-][^\W_]+)*")
_PLAIN = re.compile(r"(?:\w(?:\w|['\u2019-]|,? |[,.]\d|\. )*(?:[,.]| \.|\.\.)?)?")
_ABBREVIATION = re.compile(r"\b(?:St|Mt|Mr|Mrs|Ms|Dr|[A-Z])\.$")
# A sentence cannot end on these. It can on "on" or "up": "with its lights on".
_LEAVES_HANGING = {"a", "an", "the", "and", "or", "but", "of", "with", "to", "at", "from", "for", "as", "into", "onto"}
_LEAVES_HANGING |= {"is", "are", "has", "have", "that", "which", "who", "while", "his", "its", "their", "some", "very"}
_LEAVES_HANGING |= {"next", "near", "atop", "wearing", "holding", "carrying"}
_QUOTES = re.compile(
    r"\b(?:says|(?:that|which) (?:say|reads?)|(?:sign|banner|label|poster|shirt|screen|text)s? (?:say|read)(?:s|ing)?"
    r"|the (?:words?|text|name|title|letters|phrase)|titled|named|called"
    r"|(?<!hand )(?<!of )(?<!a )(?:labell?ed|written))\b",
    re.IGNORECASE,
)


def is_finished(text: str) -> bool:
    return text.endswith(".") and not _ABBREVIATION.search(text)


def can_go(text: str) -> bool:
    """Whether `text` is, or can become, a plain sentence that does not repeat itself."""
    words = _WORD.findall(text.lower())
    triples = list(zip(words, words[1:], words[2:], strict=False))
    if len(set(triples)) < len(triples) or any(a == b for a, b in pairwise(words)):
        return False
    if is_finished(text) and (len(words) < 2 or words[-1] in _LEAVES_HANGING):
        return False
    return _PLAIN.fullmatch(text) is not None


def is_one_sentence(text: str) -> bool:
    """Whether the search could write all of `text`, which ends in a full stop."""
    stops_early = any(is_finished(text[: stop.end()]) for stop in re.finditer(r"\.(?= )", text))
    return can_go(text) and not stops_early and len(text.split()) <= _MOST_WORDS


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
