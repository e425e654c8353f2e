"""Counting word n-grams, and CIDEr-D's likeness of two sentences."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat
from operator import add, mul
from typing import NamedTuple

LONGEST = 4
LENGTH_SIGMA = 6.0

Ngram = str
"""Its words, with spaces between them. Unlike a tuple, a string is hashed only once."""
Counts = list[dict[Ngram, int]]
"""One table for each order: single words first."""


def ngrams_by_order(words: Sequence[str]) -> list[Sequence[Ngram]]:
    spaced = [f" {word}" for word in words]
    orders = [words]
    for start in range(1, LONGEST):
        orders.append(list(map(add, orders[-1], spaced[start:])))
    return orders


def count_ngrams(words: Sequence[str]) -> Counts:
    counts = []
    for ngrams in ngrams_by_order(words):
        once = dict.fromkeys(ngrams, 1)  # Much quicker than a Counter, and few captions repeat more than a word.
        counts.append(once if len(once) == len(ngrams) else Counter(ngrams))
    return counts


class Rarity(NamedTuple):
    """The weight of each n-gram. `Rarity({}, 1.0)` weighs all alike."""

    weights: Mapping[Ngram, float]
    default: float


def rarity_among(pictures: Iterable[Iterable[Sequence[str]]]) -> Rarity:
    """Inverse document frequency, where a document is all the sentences about one picture."""
    frequency: Counter[Ngram] = Counter()
    total = 0
    for sentences in pictures:
        frequency.update(set(chain.from_iterable(chain.from_iterable(map(ngrams_by_order, sentences)))))
        total += 1
    # An n-gram seen once weighs the same as one never seen, so most need no entry.
    return Rarity({ngram: math.log(total / seen) for ngram, seen in frequency.items() if seen > 1}, math.log(total))


class Weighed(NamedTuple):
    """A sentence's counts, with the Euclidean length of each order's weighted vector."""

    counts: Counts
    norms: list[float]
    length: int


def weigh(words: Sequence[str], rarity: Rarity) -> Weighed:
    counts = count_ngrams(words)
    weight, default = rarity.weights.get, repeat(rarity.default)
    norms = [math.hypot(*map(mul, order.values(), map(weight, order, default))) for order in counts]
    return Weighed(counts, norms, len(words))


def likeness(sentence: Weighed, reference: Weighed, rarity: Rarity) -> float:
    """From 0 to 1: the clipped cosine, averaged over the orders and lowered where the lengths differ."""
    total = 0.0
    for ours, our_norm, theirs, their_norm in zip(
        sentence.counts, sentence.norms, reference.counts, reference.norms, strict=True
    ):
        shared = ours.keys() & theirs.keys()
        if not shared:
            break
        if our_norm and their_norm:
            # fsum, because a set's order changes from run to run and the score must not.
            total += math.fsum(
                [min(ours[n], theirs[n]) * theirs[n] * rarity.weights.get(n, rarity.default) ** 2 for n in shared]
            ) / (our_norm * their_norm)
    return total / LONGEST * math.exp(-((sentence.length - reference.length) ** 2) / (2 * LENGTH_SIGMA**2))
