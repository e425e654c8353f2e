"""A dataset's three splits, and the words of its captions."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from seesay.datasets import CaptionedPicture
from seesay.decoding import MOST_TOKENS
from seesay.errors import UsageError
from seesay.models.lstm.cleaning import words_of
from seesay.models.lstm.folder import END
from seesay.progress import note

Pictures = list[CaptionedPicture]


class Splits(NamedTuple):
    training: Pictures
    validation: Pictures
    test: Pictures


def split_up(pictures: Sequence[CaptionedPicture], seed: int = 0, limit: int | None = None) -> Splits:
    """The dataset's own splits. Those that it lacks are drawn by the seed: 80 / 10 / 10 where it has none."""
    usable = [replace(one, captions=texts) for one in pictures if (texts := tuple(filter(words_of, one.captions)))]
    if len(usable) < len(pictures):
        note(f"Leaving out {len(pictures) - len(usable):,} pictures that have no caption.")
    usable.sort(key=lambda picture: (picture.file_name, picture.id))
    random.Random(seed).shuffle(usable)

    def named(*names: str | None) -> Pictures:
        return [picture for picture in usable if picture.split in names]

    training, validation, test = named("train", "restval") or named(None), named("val"), named("test")
    if not training or not (validation or test):
        training = training or usable
        tenth = max(1, round(len(training) / 10))
        training, validation, test = training[2 * tenth :], training[:tenth], training[tenth : 2 * tenth]
    elif not validation:
        tenth = max(1, round(len(training) / 10))
        training, validation = training[tenth:], training[:tenth]
    elif not test:
        validation, test = validation[::2], validation[1::2]
    if not training:
        raise UsageError("Training needs three pictures with captions, or more.")
    total = len(training) + len(validation) + len(test)
    if total < len(usable):
        note(f"Leaving out {len(usable) - total:,} pictures that are in none of the dataset's three splits.")
    share = min(1, (limit or total) / total)
    return Splits(*(part[: max(1, round(len(part) * share))] for part in (training, validation, test)))


class Vocabulary:
    """The end mark, the words from the commonest down, and one more number for every other word."""

    def __init__(self, training: Pictures, least_count: int) -> None:
        self.counts = Counter(word for picture in training for text in picture.captions for word in words_of(text))
        common = sorted((-count, word) for word, count in self.counts.items() if count >= least_count)
        if len(common) < 2:
            raise UsageError(f"Too few words occur {least_count} times in the training captions. Lower --least-count.")
        self.words = [".", *(word for _, word in common)]
        self._numbers = {word: number for number, word in enumerate(self.words)}

    def encode(self, caption: str) -> list[int]:
        """With an end mark, unless the caption is longer than the search can write."""
        return [*(self._numbers.get(word, len(self.words)) for word in words_of(caption)), END][:MOST_TOKENS]
