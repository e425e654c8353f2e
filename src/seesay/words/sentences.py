"""What makes a caption one whole, plain sentence."""

import re
from itertools import pairwise

from seesay.words.nouns import tag

_FEWEST_WORDS, _MOST_WORDS = 4, 40
_WORD = re.compile(r"[^\W_]+(?:['\u2019-][^\W_]+)*")
_PLAIN = re.compile(r"(?:\w(?:\w|['\u2019-]|,? |[,.]\d|\. )*(?:[,.]| \.|\.\.)?)?")
_LAST_IN_LIST = re.compile(r",(?= (?:an?|some|two) (?:(?!and )\w+ )*\w+$)")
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


def whole_beginnings(text: str) -> list[str]:
    """The sentences that end at a noun of `text` where the next word shows a phrase to end, longest first."""
    words = list(_WORD.finditer(text))
    return [
        tidy(_LAST_IN_LIST.sub(" and", text[: word.end()]))
        for word, following in reversed(list(pairwise(words[_FEWEST_WORDS - 1 :])))
        if tag(word[0].lower()).startswith("NN")
        and not tag(following[0].lower()).startswith(("NN", "JJ"))
        and following[0] != "of"  # "in front of", "a pair of"
    ]


def tidy(text: str) -> str:
    """With a capital and one full stop."""
    text = text.strip(" .,")
    return f"{text[:1].upper()}{text[1:]}."
