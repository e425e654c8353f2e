from itertools import product

import numpy as np
import pytest

from seesay.metrics import Evaluator, Scores, intervals, paired_test
from seesay.metrics.scores import averaged


def scores_of(values):
    return Scores([averaged("cider", values, scale=1)], {}, [])


def test_identical_systems_give_p_of_one():
    evaluator = Evaluator([["A dog runs on grass."], ["Two cats sleep."], ["A red bus."]])
    first, second = evaluator.score_many([["A dog runs.", None, "A bus."]] * 2)
    assert paired_test(first, second) == dict.fromkeys(first.corpus(), 1)


def test_p_is_near_the_exact_one_from_every_possible_swap():
    first, second = np.random.default_rng(1).random((2, 10)) + np.array([[0], [0.15]])
    gaps = np.abs(np.array(list(product([1, -1], repeat=10))) @ (second - first))
    exact = np.mean(gaps >= gaps[0] - 1e-12)
    assert 0.02 < exact < 0.9
    assert paired_test(scores_of(first), scores_of(second), resamples=10_000)["cider"] == pytest.approx(exact, abs=0.02)


def test_one_picture_proves_nothing():
    assert paired_test(scores_of([0]), scores_of([1])) == {"cider": 1}


def test_the_interval_of_a_mean_is_near_the_textbooks_and_repeats():
    values = np.random.default_rng(0).normal(50, 10, 2500)
    margin = 1.96 * values.std() / 50
    found = intervals(scores_of(values))
    assert found["cider"] == pytest.approx((values.mean() - margin, values.mean() + margin), abs=margin / 8)
    assert intervals(scores_of(values)) == found
