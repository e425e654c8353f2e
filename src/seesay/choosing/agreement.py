"""How far candidates say the same."""

from collections.abc import Sequence
from statistics import fmean

from seesay.ngrams import Rarity, likeness, weigh
from seesay.words.nouns import tokens_of

_ALL_ALIKE = Rarity({}, 1.0)


def agreements(sentences: Sequence[str]) -> list[float]:
    """Each sentence's mean likeness to the others, from 0 to 1."""
    weighed = [weigh(tokens_of(sentence.removesuffix(".")), _ALL_ALIKE) for sentence in sentences]
    return [
        fmean([likeness(own, other, _ALL_ALIKE) for other in weighed if other is not own] or [1.0]) for own in weighed
    ]
