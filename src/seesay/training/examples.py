"""From a dataset to weighted examples, and what each is told of its objects."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from seesay.datasets import CaptionedPicture
from seesay.models.smolvlm.adapter import Prompt
from seesay.ngrams import Rarity, likeness, rarity_among, weigh
from seesay.training.features import read_entry
from seesay.training.recipe import Recipe
from seesay.words.nouns import tokens_of
from seesay.words.sentences import tidy
from seesay.words.things import kin_of

MOST_CAPTIONS = 10

Objects = list[tuple[str, int]]


@dataclass(frozen=True)
class Example:
    entry: Path
    objects: Objects
    captions: tuple[str, ...]
    weights: tuple[float, ...]


def set_aside(
    pictures: Sequence[CaptionedPicture], recipe: Recipe
) -> tuple[list[CaptionedPicture], list[CaptionedPicture]]:
    """The pictures to train on, and those to validate on."""
    shuffled = sorted(pictures, key=lambda picture: (picture.file_name or "", picture.id))
    random.Random(recipe.seed).shuffle(shuffled)
    shuffled = shuffled[: recipe.limit]
    held = int(len(shuffled) * recipe.validation)
    return shuffled[held:], shuffled[:held]


def as_sentence(caption: str) -> str:
    return tidy(" ".join(caption.split()).rstrip("!?"))


def examples_of(
    pictures: Sequence[CaptionedPicture], entries: Sequence[Path], prompt: Prompt, recipe: Recipe
) -> list[Example]:
    if not pictures:
        return []
    captions = [tuple(as_sentence(text) for text in picture.captions[:MOST_CAPTIONS]) for picture in pictures]
    rarity = rarity_among(map(tokens_of, texts) for texts in captions)
    objects = [prompt.objects(read_entry(entry)[1]) for entry in entries]
    subjects = [labels[0][0] if labels else "" for labels in objects]
    frequency = Counter(subjects)
    shares = [frequency[subject] ** -recipe.balance for subject in subjects]
    mean_share = fmean(shares)
    return [
        Example(entry, labels, texts, tuple(share / mean_share * weight for weight in _typical(texts, rarity, recipe)))
        for entry, labels, texts, share in zip(entries, objects, captions, shares, strict=True)
    ]


def _typical(captions: Sequence[str], rarity: Rarity, recipe: Recipe) -> list[float]:
    """Weights with a mean of 1 that favour what several people said over what only one did."""
    weighed = [weigh(tokens_of(caption), rarity) for caption in captions]
    agreement = [sum(likeness(own, other, rarity) for other in weighed if other is not own) for own in weighed]
    mean = fmean(agreement)
    return [1 + recipe.consensus * (amount / mean - 1) if mean else 1.0 for amount in agreement]


def with_noise(objects: Objects, noise: float, chance: random.Random) -> Objects:
    """A detector misses things, and calls a lion a cat. The model must learn to trust its own eyes first."""
    if not objects or chance.random() >= noise:
        return objects
    at = chance.randrange(len(objects))
    label, count = objects[at]
    mistaken = [(chance.choice(kin), count)] if (kin := kin_of(label)) and chance.random() < 0.7 else []
    return [] if chance.random() < 0.4 else [*objects[:at], *mistaken, *objects[at + 1 :]]
