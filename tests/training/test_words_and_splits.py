"""What `seesay train` makes of a dataset, a recipe and a file of vectors. None of it needs PyTorch."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seesay import UsageError
from seesay.datasets import CaptionedPicture, read_dataset
from seesay.models.lstm.cleaning import words_of
from seesay.training.lstm.corpus import Vocabulary, split_up
from seesay.training.lstm.embeddings import first_embeddings
from seesay.training.lstm.recipes import RECIPES, Recipe, find_recipe


def pictures(count, split=None, caption="a dog"):
    return [CaptionedPicture(f"{split}{at}", f"{split}{at}.jpg", None, (caption,), split) for at in range(count)]


def test_captions_lose_case_punctuation_numbers_and_hashtags():
    said = 'The dog \'s 2 T-shirts, "no. 4x4" #cute - in a Caf\u00e9 !'
    assert words_of(said) == ["the", "dog's", "t-shirts", "no", "in", "a", "caf\u00e9"]


@given(st.integers(3, 300), st.integers(0, 9))
def test_without_official_splits_each_picture_is_in_one_of_80_10_10_whatever_the_order(count, seed):
    dataset = pictures(count)
    splits = split_up(dataset, seed)
    assert sorted(one.id for part in splits for one in part) == sorted(one.id for one in dataset)
    assert all(part and abs(len(part) - count / 10) < 1 for part in splits[1:])
    assert splits == split_up(dataset[::-1], seed)


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ({"train": 20, "restval": 5, "val": 3, "test": 4, None: 9}, [25, 3, 4]),
        ({"train": 20, "val": 6}, [20, 3, 3]),
        ({"train": 20, "test": 6}, [18, 2, 6]),
        ({None: 20, "test": 6}, [18, 2, 6]),
        ({"val": 20}, [16, 2, 2]),
    ],
)
def test_official_splits_are_kept_and_missing_ones_drawn(sizes, expected):
    splits = split_up([one for split, count in sizes.items() for one in pictures(count, split)])
    assert list(map(len, splits)) == expected
    assert "test" not in {one.split for one in splits.training + splits.validation}


def test_a_limit_keeps_the_shares():
    assert list(map(len, split_up(pictures(1000), limit=100))) == [80, 10, 10]


def test_flickr8k_has_its_official_lists(data):
    splits = split_up(read_dataset(data / "flickr8k"))
    assert list(map(len, splits)) == [6000, 1000, 1000]
    assert {one.name for one in splits.test} == set((data / "flickr8k/Flickr_8k.testImages.txt").read_text().split())


def test_rare_and_unseen_words_share_one_number():
    vocabulary = Vocabulary(pictures(3, caption="A dog, a cat.") + pictures(1, caption="a newt"), least_count=2)
    assert vocabulary.words == [".", "a", "cat", "dog"]
    assert vocabulary.encode("A newt, a zebra dog") == [1, 4, 1, 4, 3, 0]


def test_two_files_start_the_same_words_at_one_width_and_keep_their_meaning(vector_file):
    training = pictures(5, caption="a dog puppy car newt")
    wide = {"dog": [1, 0, 0, 0, 0.1, 0], "puppy": [1, 0.1, 0, 0, 0, 0], "car": [0, 0, 0, 1, 0, 0], "a": [1] * 6}
    narrow = {"dog": [1, 0, 0, 0], "puppy": [0, 1, 0, 0], "car": [1, 0, 0.1, 0], "newt": [1] * 4}
    wide, narrow = str(vector_file("wide.txt", wide)), str(vector_file("narrow.txt", narrow))
    vocabulary = Vocabulary(training, 1)
    random, _ = first_embeddings(vocabulary, training, Recipe(embedding=4))
    dog, puppy, car = map(vocabulary.words.index, ("dog", "puppy", "car"))
    for own, other, near, far in ((wide, narrow, puppy, car), (narrow, wide, car, puppy)):
        table, coverage = first_embeddings(vocabulary, training, Recipe(vectors=own, only_words_in=other, embedding=4))
        assert coverage == (3, 0.6)
        assert set(np.flatnonzero((table != random).any(axis=1))) == {dog, puppy, car}
        assert np.linalg.norm((table[dog] - table[near])[:3]) < np.linalg.norm((table[dog] - table[far])[:3]) / 4


def test_word2vec_is_trained_on_the_captions_and_covers_them():
    training = pictures(5, caption="a dog runs")
    table, coverage = first_embeddings(Vocabulary(training, 5), training, RECIPES["resnet50-word2vec"])
    assert (table.shape, coverage) == ((5, 256), (3, 1.0))


@pytest.mark.parametrize(("vectors", "fault"), [("file", "Name their file with --vectors"), ("no.txt", "no such file")])
def test_missing_vectors_are_never_replaced_by_random_ones(vectors, fault):
    with pytest.raises(UsageError, match=fault):
        first_embeddings(Vocabulary(pictures(5), 1), pictures(5), Recipe(vectors=vectors))


def test_a_recipe_file_builds_on_a_named_one_and_options_win(tmp_path):
    (tmp_path / "mine.toml").write_bytes(b'\xef\xbb\xbfbase = "attention"\r\n\r\nhidden = 64\r\nepochs = 2\r\n')
    found = find_recipe(str(tmp_path / "mine.toml"), epochs=3, encoder=None)
    assert found == replace(RECIPES["attention"], hidden=64, epochs=3)


@pytest.mark.parametrize(
    "line", ["epoch = 2", "epochs = 0", "dropout = 'x'", "decoder = 'gru'", "base = []", "batch_norm = 1", "side ="]
)
def test_a_wrong_recipe_is_named(tmp_path, line):
    (tmp_path / "mine.toml").write_text(line)
    with pytest.raises(UsageError, match=r"mine\.toml: "):
        find_recipe(str(tmp_path / "mine.toml"))
