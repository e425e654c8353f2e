"""CHAIR (Rohrbach et al. 2018): how often captions name objects that are not in the picture."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Protocol

import numpy as np

from seesay.metrics.scores import Numbers, Span, Statistics, share

# A hyphenated word is one word, as in the published code: a "cat-shaped" clock is no cat.
_WORD_OR_SIGN = re.compile(r"\w+(?:[-/]\w+)*|\S")
_ANIMALS = ("bird", "cat", "dog", "horse", "sheep", "cow", "elephant", "bear", "zebra", "giraffe", "animal", "cub")
# The published pairs in which one word alone would name the wrong thing, and what each pair stands for.
_PAIRS = {
    **{f"{age} {animal}": animal for age in ("baby", "adult") for animal in _ANIMALS},
    **{f"passenger {vehicle}": vehicle for vehicle in ("jet", "train")},
    "bow tie": "tie",
    "toilet seat": "toilet",
    "home plate": "home plate",
    "train track": "train track",
}


class TrueObjects(Protocol):
    """What `seesay.datasets.read_objects` returns."""

    @property
    def present(self) -> Sequence[Iterable[str]]: ...

    @property
    def labels(self) -> Iterable[str]: ...


def _plain(name: str) -> str:
    return " ".join(name.lower().replace("_", " ").split())


class ObjectWords:
    """Finds the objects that a caption names. Without `synonyms`, only the labels' own names count."""

    def __init__(self, labels: Iterable[str], synonyms: Mapping[str, str] | None = None) -> None:
        # Imported here because TextBlob loads NLTK, which takes longer than scoring a thousand pictures.
        from textblob.en.inflect import singularize

        self._label_of = {name: name for name in map(_plain, labels) if name}
        self._label_of |= {_plain(word): _plain(label) for word, label in (synonyms or {}).items() if _plain(word)}
        phrases = {pair: self._label_of.get(meaning) for pair, meaning in _PAIRS.items()} | self._label_of
        self._phrases = {tuple(_WORD_OR_SIGN.findall(phrase)): label for phrase, label in phrases.items()}
        self._longest = max(map(len, self._phrases))
        self._first_words = {phrase[0] for phrase in self._phrases}
        known = {word for phrase in self._phrases for word in phrase}

        @cache
        def singular(word: str) -> str:
            # The inflector alone turns "bus" into "bu" and "ties" into "ty".
            word = word.lower()
            return next((form for form in (word, singularize(word), word.removesuffix("s")) if form in known), word)

        self._singular = singular
        digest = hashlib.sha256(repr(sorted(self._label_of.items())).encode()).hexdigest()[:8]
        self.signature = f"words:{'synonyms' if synonyms else 'labels-only'}-{digest}"

    def label(self, name: str) -> str:
        return self._label_of.get(_plain(name), _plain(name))

    def mentions(self, caption: str) -> list[Span]:
        found = list(_WORD_OR_SIGN.finditer(caption))
        words = tuple(self._singular(word[0]) for word in found)
        ignored = ("seat",) if "toilet" in words else None  # Beside a toilet, a seat is no chair.
        mentions = []
        free = 0
        for start, word in enumerate(words):
            if start < free or word not in self._first_words:
                continue
            for end in range(min(len(words), start + self._longest), start, -1):
                if (phrase := words[start:end]) in self._phrases:
                    if (label := self._phrases[phrase]) and phrase != ignored:
                        mentions.append(Span(found[start].start(), found[end - 1].end(), label))
                    free = end
                    break
        return mentions


class Chair:
    def __init__(self, words: ObjectWords, present: Sequence[Iterable[str]], references: Sequence[Sequence[str]]):
        """An object is in a picture if it is labelled there, or if a reference names it."""
        self.words = words
        self.present = [
            {*map(words.label, labels), *(mention.label for text in texts for mention in words.mentions(text))}
            for labels, texts in zip(present, references, strict=True)
        ]

    def statistics(self, captions: Sequence[str]) -> tuple[Statistics, list[list[Span]]]:
        """The statistics, and each caption's invented objects."""
        rows, invented = [], []
        for caption, present in zip(captions, self.present, strict=True):
            mentions = self.words.mentions(caption)
            absent = [mention for mention in mentions if mention.label not in present]
            recalled = present.intersection(mention.label for mention in mentions)
            rows.append([bool(absent), 1, len(absent), len(mentions), len(recalled), len(present)])
            invented.append(absent)
        return Statistics(np.array(rows, dtype=float), _shares), invented


def _shares(sums: Numbers) -> dict[str, Numbers]:
    names = ("chair_s", "chair_i", "recall")
    return {name: 100 * share(sums[..., 2 * at], sums[..., 2 * at + 1]) for at, name in enumerate(names)}
