"""BLEU, ROUGE-L and CIDEr-D, with the conventions of COCO's evaluation code."""

from collections.abc import Sequence

import numpy as np

from seesay import ngrams
from seesay.metrics.scores import Numbers, Statistics, averaged

Words = Sequence[str]

ROUGE_BETA = 1.2
_CIDER_SCALE = 10
# COCO's BLEU adds these to each ratio. They decide the score of a picture that matches no n-gram of some order.
_TINY, _SMALL = 1e-15, 1e-9


def overlap_statistics(
    captions: Sequence[Words], references: Sequence[Sequence[Words]], rarity: ngrams.Rarity
) -> list[Statistics]:
    bleu, rouge, cider = [], [], []
    for words, sentences in zip(captions, references, strict=True):
        caption = ngrams.weigh(words, rarity)
        weighed = [ngrams.weigh(sentence, rarity) for sentence in sentences]
        bleu.append(_bleu_counts(caption, weighed))
        rouge.append(_rouge_l(words, sentences))
        cider.append(_CIDER_SCALE * sum(ngrams.likeness(caption, other, rarity) for other in weighed) / len(weighed))
    statistics = [Statistics(np.array(bleu, dtype=float), _bleu), averaged("rouge_l", rouge)]
    # With one picture every n-gram is in every document, so all weigh 0 and the score would say nothing.
    return [*statistics, averaged("cider", cider)] if len(references) > 1 else statistics


def _bleu_counts(caption: ngrams.Weighed, references: Sequence[ngrams.Weighed]) -> list[int]:
    """The caption's length, the closest reference's, the n-grams matched by order, and those offered."""
    closest = min((abs(other.length - caption.length), other.length) for other in references)[1]
    matched = []
    for order, ours in enumerate(caption.counts):
        theirs = [other.counts[order] for other in references]
        shared = set().union(*[ours.keys() & counts.keys() for counts in theirs])
        # An n-gram counts no more often than one reference has it.
        repeats = [min(ours[n], max(counts.get(n, 0) for counts in theirs)) - 1 for n in shared if ours[n] > 1]
        matched.append(len(shared) + sum(repeats))
    return [caption.length, closest, *matched, *(max(0, caption.length - order) for order in range(ngrams.LONGEST))]


def _bleu(sums: Numbers) -> dict[str, Numbers]:
    length, closest, matched, offered = np.split(sums, [1, 2, 2 + ngrams.LONGEST], axis=-1)
    orders = np.arange(1, ngrams.LONGEST + 1)
    precision = np.cumprod((matched + _TINY) / (offered + _SMALL), axis=-1) ** (1 / orders)
    brevity = np.exp(np.minimum(0, 1 - (closest + _SMALL) / (length + _TINY)))
    return {f"bleu{order}": 100 * (precision * brevity)[..., order - 1] for order in orders}


def _rouge_l(words: Words, references: Sequence[Words]) -> float:
    """The F-measure of the best precision and the best recall, which may come from different references."""
    common = longest_common_subsequences(words, references)
    if not any(common):
        return 0.0
    precision = max(common) / len(words)
    recall = max(length / len(other) for length, other in zip(common, references, strict=True) if length)
    return (1 + ROUGE_BETA**2) * precision * recall / (recall + ROUGE_BETA**2 * precision)


def longest_common_subsequences(words: Words, references: Sequence[Words]) -> list[int]:
    """A row of the usual table is kept as the bits of one integer, so a word costs one step, not one for each cell."""
    places: dict[str, int] = {}
    for position, word in enumerate(words):
        places[word] = places.get(word, 0) | 1 << position
    everywhere = (1 << len(words)) - 1
    lengths = []
    for reference in references:
        row = everywhere
        for place in filter(None, map(places.get, reference)):
            matches = row & place
            row = ((row + matches) | (row - matches)) & everywhere
        lengths.append(len(words) - row.bit_count())
    return lengths
