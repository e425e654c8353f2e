import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seesay import ngrams
from seesay.errors import UsageError
from seesay.metrics import Evaluator, tokenize

OVERLAP = ("bleu1", "bleu2", "bleu3", "bleu4", "rouge_l", "cider")
REFERENCES = [["A dog runs on grass.", "A brown dog plays."], ["Two cats sleep on a couch."], ["A red bus in town."]]


def assert_equals_pycocoevalcap(references, captions):
    pytest.importorskip("pycocoevalcap")
    from pycocoevalcap.bleu.bleu import Bleu
    from pycocoevalcap.cider.cider import Cider
    from pycocoevalcap.rouge.rouge import Rouge

    truth = {at: [" ".join(tokenize(text)) for text in texts] for at, texts in enumerate(references)}
    said = {at: [" ".join(tokenize(text))] for at, text in enumerate(captions)}
    theirs = [*zip(*Bleu().compute_score(truth, said, verbose=0), strict=True)]
    theirs += [Rouge().compute_score(truth, said), Cider().compute_score(truth, said)]
    scores = Evaluator(references).score(captions)
    for metric, (corpus, each) in zip(OVERLAP, theirs, strict=True):
        assert scores.corpus()[metric] / 100 == pytest.approx(corpus, abs=1e-9), metric
        np.testing.assert_allclose(scores.per_picture()[metric] / 100, each, rtol=0, atol=1e-9, err_msg=metric)


def test_the_example_equals_pycocoevalcap_for_each_picture(example):
    assert_equals_pycocoevalcap(*example)


def sentences(fewest_words):
    return st.lists(st.sampled_from(["a", "dog", "cat", "on", "red"]), min_size=fewest_words, max_size=12).map(" ".join)


@given(st.lists(st.tuples(st.lists(sentences(1), min_size=1, max_size=4), sentences(0)), min_size=2, max_size=6))
def test_any_small_corpus_equals_pycocoevalcap(pictures):
    assert_equals_pycocoevalcap(*zip(*pictures, strict=True))


def test_the_example_gives_its_published_scores(example):
    references, captions = example
    scores = Evaluator(references).score(captions).corpus()
    assert [round(scores[metric], 1) for metric in OVERLAP] == [57.9, 40.4, 27.9, 19.1, 39.6, 60.0]


@pytest.mark.parametrize("nothing", [None, "", " ... "])
def test_an_empty_caption_scores_zero(nothing):
    scores = Evaluator(REFERENCES).score([nothing, "Two cats sleep on a couch.", nothing])
    for metric in OVERLAP:
        first, second, _ = scores.per_picture()[metric]
        assert (first, second > 99) == (0, True)
    assert set(Evaluator(REFERENCES).score([nothing] * 3).corpus().values()) == {0}


def test_a_line_break_in_a_caption_does_not_shift_the_rows():
    captions = ["A dog runs.", "Two cats sleep.", "A red bus."]
    broken = Evaluator([[text.replace(" ", "\r\n") for text in texts] for texts in REFERENCES])
    expected = Evaluator(REFERENCES).score(captions)
    assert np.array_equal(broken.score([text.replace(" ", "\n") for text in captions]).rows, expected.rows)


def test_one_picture_has_no_cider():
    scores = Evaluator(REFERENCES[:1]).score(["A dog runs."])
    assert "cider" not in scores.corpus()
    assert scores.corpus().keys() == scores.signatures.keys()


def test_lists_of_unequal_length_are_refused():
    with pytest.raises(UsageError, match="2 captions for 3 pictures"):
        Evaluator(REFERENCES).score(["A dog.", "A cat."])


@pytest.mark.parametrize("references", [[], [[]], ["A dog.", "A cat."]])
def test_each_picture_needs_a_list_of_references(references):
    with pytest.raises(UsageError, match="list of one reference"):
        Evaluator(references)


def test_the_signature_follows_the_references_but_not_their_order():
    signatures = Evaluator(REFERENCES).signatures
    assert Evaluator([texts[::-1] for texts in REFERENCES[::-1]]).signatures == signatures
    assert Evaluator([texts[:1] for texts in REFERENCES]).signatures["cider"] != signatures["cider"]


def test_likeness_runs_from_zero_to_one():
    even = ngrams.Rarity({}, 1.0)
    dog, cat = (ngrams.weigh(text.split(), even) for text in ("a dog runs on grass", "two cats sleep"))
    assert ngrams.likeness(dog, dog, even) == pytest.approx(1)
    assert ngrams.likeness(dog, cat, even) == 0
