"""Matches a caption's nouns to the detector's labels, by a lexicon and, beyond it, by word vectors."""

import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from seesay.types import WordVectors
from seesay.words.nouns import Noun, NounFinder, in_dictionary, tag, tokens_of

SAME_THING = 0.8
"""From this similarity, a word outside the lexicon means what its nearest word inside does."""

_MAKE_BELIEVE = {"toy", "stuffed", "plush", "model", "inflatable", "cartoon", "origami"}
# A clock tower has a clock, and a banana tree or a pizza box may well show none.
_STILL_THERE = {("clock", "tower")}


class Claim(NamedTuple):
    noun: Noun
    labels: tuple[str, ...]
    """Any of them would confirm it."""
    binding: bool
    """Whether it is wrong without one of them."""


@cache
def _lexicon() -> dict[str, dict[str, list[str]]]:
    tables: dict[str, Any] = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text(encoding="utf-8"))
    return {
        name: {key: [word.strip() for word in words.split(",")] for key, words in table.items()}
        for name, table in tables.items()
    }


def kin_of(label: str) -> list[str]:
    return [other for kin in _lexicon()["kin"].values() if label in kin for other in kin if other != label]


def _labels_by_word(table: Mapping[str, list[str]], labels: Sequence[str]) -> dict[str, tuple[str, ...]]:
    by_word: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for label in labels:
        for word in table.get(label, ()):
            by_word[word] += (label,)
    return dict(by_word)


class Things:
    def __init__(self, labels: Sequence[str], vectors: WordVectors) -> None:
        lexicon = _lexicon()
        self._may_name = _labels_by_word(lexicon["may_name"], labels)
        self.names = {label.lower(): (label,) for label in labels if label not in self._may_name}
        self.names |= _labels_by_word(lexicon["names"], labels)
        self._senses = lexicon["senses"]
        self._heads = frozenset(lexicon["other"]["heads"])
        self._general = {label: word for word, kin in lexicon["kin"].items() for label in kin}
        self._known = {*self.names, *self._may_name, *lexicon["other"]["things"]}
        self._find_nouns = NounFinder(self._known)
        self._vectors = vectors
        # A phrase's vector lies near each of its words, and wine is no wine glass.
        self._single_words = sorted(word for word in self._known if " " not in word)
        self._table = vectors.table(self._single_words)
        self._meaning = lru_cache(50_000)(self._nearest_known)

    def claims(self, text: str) -> list[Claim]:
        nouns, words = self._find_nouns(text), set(tokens_of(text))
        claims = []
        for noun, following in zip(nouns, [*nouns[1:], None], strict=False):
            meaning = self._meaning(noun.lemma)
            before = tokens_of(text[max(0, noun.start - 24) : noun.start])[-2:]
            if self._only_describes(text, noun, following) or "no" in before[-1:] or "without" in before:
                claims.append(Claim(noun, (), False))
                continue
            binding = meaning in self.names or not words.isdisjoint(self._senses.get(meaning, ()))
            # Vectors also join things that merely go together, so they bind only a name's unusual spellings.
            binding = binding and (meaning == noun.lemma or not in_dictionary(noun.lemma))
            labels = self.names.get(meaning) or self._may_name.get(meaning, ())
            claims.append(Claim(noun, labels, binding and bool(labels) and _MAKE_BELIEVE.isdisjoint(before[-1:])))
        return claims

    def labels_begun_by(self, start: str) -> list[str]:
        """The labels of the names that begin so."""
        return [label for name, labels in self.names.items() if name.startswith(start) for label in labels]

    def general_word(self, label: str) -> str | None:
        """The word that covers `label` and its near kin."""
        return self._general.get(label)

    def _only_describes(self, text: str, noun: Noun, following: Noun | None) -> bool:
        """English puts the thing itself last: a baby elephant is no baby, and a train station no train."""
        if noun.plural:
            return False
        rest = text[noun.end : noun.end + 32]
        word, after = [*tokens_of(rest), "", ""][:2]
        if following and not text[noun.end : following.start].strip(" -"):
            if following.lemma in self.names or following.lemma == "animal":
                return True
            # "A man stands" and "a dog runs" only look like plurals.
            word = following.lemma if not following.plural or tag(after) not in ("IN", "RB", "RP", "TO", "JJ") else ""
        if word == "like" and not rest.startswith("-"):
            return False
        is_person = "person" in self.names.get(noun.lemma, ())
        return word in self._heads and not is_person and (noun.lemma, word) not in _STILL_THERE

    def _nearest_known(self, word: str) -> str:
        if word in self._known or (vector := self._vectors.vector(word)) is None:
            return word
        similarities = self._table @ vector
        nearest = self._single_words[similarities.argmax()]
        is_part = word in nearest  # A neck is no necktie, nor toast a toaster.
        return nearest if similarities.max() >= SAME_THING and not is_part else word
