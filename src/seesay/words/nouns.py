"""Finds the nouns of a caption."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

_TOKEN = re.compile(r"[^\W_]+|['\u2019]s\b|[^\s\w-]")
_IRREGULAR = {"people": "person", "children": "child", "mice": "mouse", "geese": "goose", "oxen": "ox", "feet": "foot"}
_PLURAL_ENDINGS = [("s", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("sses", "s"), ("men", "man")]
_PLURAL_ENDINGS += [(f"{end}es", end) for end in ("s", "x", "z", "ch", "sh", "o")]
_ALSO_ADJECTIVES = {"orange", "remote", "adult", "male", "female", "teen"}
_ALSO_VERBS = {"bear", "bike", "book", "bowl", "coach", "cook", "duck", "nurse", "plant", "sink", "ski", "skis"}
_ALSO_VERBS |= {"skateboard", "snowboard", "tie", "train", "surfboard", "cycle", "bat", "ship", "dove"}
_SUBJECTS = {"he", "she", "they", "who", "man", "woman", "person", "boy", "girl", "child", "player", "boat", "sun"}
_AFTER_VERBS = {"DT", "PRP$", "RP", "IN", "RB"}
_BEFORE_INFINITIVES = {"about", "attempting", "how", "learning", "learns", "preparing", "ready", "tries", "trying"}
_BEFORE_COLOURS = {"is", "are", "in", "painted", "wearing", "bright", "dark", "deep", "glowing", "very"}
_PARTS = {"control", "controls", "controller", "slice", "slices", "wedge", "wedges", "half", "halves"}


class Noun(NamedTuple):
    start: int
    end: int
    lemma: str
    """In lower case and singular, with one space between words."""
    plural: bool


@cache
def _tags() -> dict[str, str]:
    """Each word's commonest part of speech, from the Brill lexicon in TextBlob.

    TextBlob's tagger looks words up in this same list, but importing it takes over a second.
    """
    listing = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt"))).read_text(encoding="utf-8")
    return dict(re.findall(r"(?m)^([a-z]+) (\S+)", listing))


def tag(word: str) -> str:
    """A Penn Treebank tag for a word in lower case; empty for anything else."""
    if not word.isalpha():
        return "CD" if word.isdigit() else ""
    return _tags().get(word) or {"ng": "VBG", "ed": "VBN", "ly": "RB"}.get(word[-2:], "NN")


def in_dictionary(word: str) -> bool:
    return word in _tags()


def spans_of(text: str) -> list[re.Match[str]]:
    return list(_TOKEN.finditer(text))


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


class NounFinder:
    """Matches `known` phrases first, the longest of them, since a tagger takes "teddy bears" for a verb."""

    def __init__(self, known: Iterable[str]) -> None:
        self._known = frozenset(known)
        self._longest = max(phrase.count(" ") for phrase in self._known) + 1

    def __call__(self, text: str) -> list[Noun]:
        spans = spans_of(text)
        words = [span[0].lower() for span in spans]
        nouns, at = [], 0
        while at < len(words):
            length, lemma = self._phrase(words[at : at + self._longest])
            if length > 1 or _is_noun(words, at, lemma, lemma in self._known):
                plural = lemma != " ".join(words[at : at + length])
                nouns.append(Noun(spans[at].start(), spans[at + length - 1].end(), lemma, plural))
            at += length
        return nouns

    def _phrase(self, words: list[str]) -> tuple[int, str]:
        for length in range(len(words), 0, -1):
            *first, last = words[:length]
            for form in _singular_forms(last):
                if (phrase := " ".join([*first, form])) in self._known:
                    return length, phrase
        return 1, next((form for form in _singular_forms(words[0]) if _tags().get(form) == "NN"), words[0])


@lru_cache(10_000)
def _singular_forms(word: str) -> list[str]:
    if word in _IRREGULAR:
        return [_IRREGULAR[word]]
    if word.endswith("ss") or word == "skies":
        return [word]
    return [word, *(word.removesuffix(old) + new for old, new in _PLURAL_ENDINGS if word.endswith(old))]


def _is_noun(words: list[str], at: int, lemma: str, known: bool) -> bool:
    before, word, after, beyond = (words[i] if 0 <= i < len(words) else "" for i in range(at - 1, at + 3))
    if word in _ALSO_ADJECTIVES and after not in _PARTS:
        describes = tag(after).startswith(("NN", "JJ")) or (tag(after) == "VBN" and tag(beyond).startswith("NN"))
        in_list = after in ("and", "or", ",") and tag(beyond) == "JJ"
        ends_list = before == "and" and at > 1 and tag(words[at - 2]) == "JJ"
        return not (describes or in_list or ends_list or before in _BEFORE_COLOURS)
    if lemma in _ALSO_VERBS:
        has_subject = not _SUBJECTS.isdisjoint(_singular_forms(before)) and tag(after) in _AFTER_VERBS
        is_infinitive = before == "to" and not word.endswith("s") and words[at - 2] in _BEFORE_INFINITIVES
        if has_subject or is_infinitive:
            return False
    if known:
        return True
    if tag(word) in ("VB", "VBP"):  # "a drink"
        return before in ("a", "an", "the") or tag(before) in ("JJ", "PRP$")
    is_verb = word.endswith("s") and tag(before) == "NN" and tag(after) in ("DT", "PRP$")  # "a man rides a horse"
    return tag(word).startswith("NN") and not is_verb
