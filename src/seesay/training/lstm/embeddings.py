"""The embeddings that training begins with."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seesay.errors import UsageError
from seesay.models.lstm.cleaning import words_of
from seesay.models.vectors import FileVectors
from seesay.training.lstm.corpus import Pictures, Vocabulary
from seesay.training.lstm.recipes import A_FILE, CAPTIONS, RANDOM, Recipe
from seesay.types import Floats

_SPREAD = 0.3
_USUAL_WIDTH = 256


class Coverage(NamedTuple):
    words: int
    """Of the vocabulary, those that begin from a vector."""
    running: float
    """Their share of all the words in the training captions."""


def first_embeddings(vocabulary: Vocabulary, training: Pictures, recipe: Recipe) -> tuple[Floats, Coverage]:
    """A row for each number. Rows from vectors and random rows have the same spread, so only their meaning differs."""
    look_up = _source(training, recipe)
    wanted = filter(_holder(recipe.only_words_in), vocabulary.words[1:])
    found = {word: vector for word in wanted if (vector := look_up(word)) is not None}
    if len(found) < 2 and recipe.vectors != RANDOM:
        raise UsageError(f"{recipe.vectors}: has vectors for {len(found)} of the captions' words. Name other vectors.")
    width = recipe.embedding or next(map(len, found.values()), _USUAL_WIDTH)
    table = np.random.default_rng(recipe.seed).normal(0, _SPREAD, (len(vocabulary.words) + 1, width))
    if found:
        vectors = _principal_parts(np.stack(list(found.values())), width)
        rows = [number for number, word in enumerate(vocabulary.words) if word in found]
        table[rows, : vectors.shape[1]] = vectors * _SPREAD / (vectors.std() or 1)
    running = sum(vocabulary.counts[word] for word in found) / vocabulary.counts.total()
    return table.astype(np.float32), Coverage(len(found), round(running, 4))


def _principal_parts(vectors: Floats, width: int) -> Floats:
    centred = vectors - vectors.mean(axis=0)
    return np.asarray(centred @ np.linalg.svd(centred, full_matrices=False).Vh[:width].T)


def _source(training: Pictures, recipe: Recipe) -> Callable[[str], Floats | None]:
    if recipe.vectors == A_FILE:
        raise UsageError("This recipe begins from GloVe vectors. Name their file with --vectors.")
    if recipe.vectors == RANDOM:
        return lambda _: None
    if recipe.vectors != CAPTIONS:
        return open_vectors(recipe.vectors).vector
    from gensim.models import Word2Vec

    sentences = [words_of(text) for picture in training for text in picture.captions]
    width = recipe.embedding or _USUAL_WIDTH
    # With more than one worker, the same seed would give other vectors.
    trained = Word2Vec(sentences, vector_size=width, min_count=recipe.least_count, sg=1, seed=recipe.seed, workers=1)
    return lambda word: trained.wv.get_vector(word, norm=True)


def _holder(name: str | None) -> Callable[[str], bool]:
    vectors = open_vectors(name) if name else None
    return lambda word: vectors is None or vectors.vector(word) is not None


def open_vectors(name: str) -> FileVectors:
    if not Path(name).is_file():
        raise UsageError(f"{name}: no such file")
    return FileVectors(Path(name))
