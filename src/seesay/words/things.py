"""Matches a caption's nouns to the detector's labels, by a lexicon and, beyond it, by word vectors."""

import re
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

_MAKE_BELIEVE = re.compile(
    r"\b(?:toy|stuffed|plush|model|inflatable|cartoon|origami|gingerbread|roast(?:ed)?|grilled) "
    r"(?:(?!(?:and|on|in|with|by|of|an?|the|\w+ing) )\w+ )?$",
    re.IGNORECASE,
)
_DEPICTION = re.compile(
    r"\b(?:painting|drawing|sketch|illustration|mural|statue|sculpture|carving)s? of ", re.IGNORECASE
)
_DENIAL = re.compile(r"\b(?:no|without) (?:(?:an?|any|other|visible) )*(?:\w+ or (?:an? )?)?$", re.IGNORECASE)
_LIKENESS = re.compile(r"[- ](?:shaped|themed|dyed?)\b|-like\b", re.IGNORECASE)
_AFTER_VERBS = {"IN", "RB", "RP", "TO", "JJ", "DT"}


class Claim(NamedTuple):
    noun: Noun
    labels: tuple[str, ...]
    """Any of them would confirm it."""
    binding: bool
    """Whether it is wrong without one of them."""
    likely: bool = False
    """Whether it may well be."""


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
        own_names = {label.lower(): (label,) for label in labels if label not in self._may_name}
        self.names: dict[str, tuple[str, ...]] = {**own_names, **_labels_by_word(lexicon["names"], labels)}
        self._senses = lexicon["senses"]
        self._heads, self._describers, self._kindred, self._other_animals, self._likely = (
            frozenset(lexicon["other"][name]) for name in ("heads", "describers", "kindred", "animals", "likely")
        )
        self._general = {label: word for word, kin in lexicon["kin"].items() for label in kin}
        self._known = {*self.names, *self._may_name, *self._other_animals, *lexicon["other"]["things"]}
        self._find_nouns = NounFinder(self._known)
        self._vectors = vectors
        # A phrase's vector lies near each of its words, and wine is no wine glass.
        self._single_words = sorted(word for word in self._known if " " not in word)
        self._table = vectors.table(self._single_words)
        self._meaning = lru_cache(50_000)(self._nearest_known)
        self.claims = lru_cache(256)(self._claims)

    def _claims(self, text: str) -> list[Claim]:
        nouns, words = self._find_nouns(text), set(tokens_of(text))
        has_animal = any(self._is_animal(noun.lemma) for noun in nouns)
        depiction = _DEPICTION.search(text)
        claims = []
        for noun, following in zip(nouns, [*nouns[1:], None], strict=False):
            before = text[max(0, noun.start - 48) : noun.start]
            if self._only_describes(text, noun, following) or _DENIAL.search(before):
                claims.append(Claim(noun, (), False))
                continue
            meaning = self._meaning(noun.lemma)
            labels = self.names.get(meaning, ()) + self._may_name.get(meaning, ())
            binding = (
                meaning in self.names
                or not words.isdisjoint(self._senses.get(meaning, ()))
                or (meaning in self._kindred and not has_animal)
            )
            # Vectors also join things that merely go together, so they bind only a name's unusual spellings.
            is_guess = meaning != noun.lemma and in_dictionary(noun.lemma)
            is_likeness = _MAKE_BELIEVE.search(before) or (depiction and depiction.end() <= noun.start)
            is_meant = bool(labels) and not is_guess and not is_likeness
            claims.append(Claim(noun, labels, is_meant and binding, is_meant and meaning in self._likely))
        return claims

    def labels_begun_by(self, start: str) -> list[str]:
        """The labels of the names that begin so."""
        return [label for name, labels in self.names.items() if name.startswith(start) for label in labels]

    def general_word(self, label: str) -> str | None:
        """The word that covers `label` and its near kin."""
        return self._general.get(label)

    def _is_animal(self, word: str) -> bool:
        labels = self.names.get(word) or self._may_name.get(word, ())
        return word in self._other_animals or "animal" in map(self.general_word, labels)

    def _only_describes(self, text: str, noun: Noun, following: Noun | None) -> bool:
        """English puts the thing itself last: a baby elephant is no baby, and a train station no train."""
        rest = text[noun.end : noun.end + 32]
        if _LIKENESS.match(rest):
            return True
        if following is None or (noun.lemma, following.lemma) == ("clock", "tower"):
            return False
        between = text[noun.end : following.start].strip(" -")
        if between in ("'", "'s", "\u2019", "\u2019s") or (noun.plural and not between):
            return following.lemma in self._heads and (bool(between) or following.lemma == "market")
        after = [*tokens_of(text[following.end : following.end + 24]), ""][0]
        # "A man stands" and "a girl surfing" only look like two nouns.
        is_verb = following.lemma.endswith("ing") or (following.plural and tag(after) in _AFTER_VERBS)
        if between or (is_verb and not self._is_animal(following.lemma)):
            return False
        return following.lemma in self.names or following.lemma in self._heads or noun.lemma in self._describers

    def _nearest_known(self, word: str) -> str:
        if word in self._known or (vector := self._vectors.vector(word)) is None:
            return word
        similarities = self._table @ vector
        nearest = self._single_words[similarities.argmax()]
        is_part = word in nearest  # A neck is no necktie, nor toast a toaster.
        return nearest if similarities.max() >= SAME_THING and not is_part else word
