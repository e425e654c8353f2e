import sys

import numpy as np
import pytest

from seesay.errors import SetupError
from seesay.metrics import Evaluator, meteor, tokenize

AWKWARD = {
    "": ["a dog runs"],
    "a dog runs": ["a dog runs", "a cat"],
    "un café\ncrème": ["un café crème"],
    "a cat ||| a dog | a bird": ["a cat and a bird"],
}


@pytest.fixture(scope="module")
def scored(java, example):
    """One run for all the tests, in a locale that writes decimal commas."""
    references, captions = example
    references, captions = [*references, *AWKWARD.values()], [*captions, *AWKWARD]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAVA_TOOL_OPTIONS", "-Duser.language=de -Duser.country=DE -Dfile.encoding=US-ASCII")
        return references, captions, Evaluator(references, meteor=True).score_many([captions, [None] * len(captions)])


def test_the_example_gives_its_published_score(scored):
    scores = scored[2][0]
    assert round(float(scores.from_sums(scores.rows[:1000].sum(axis=0))["meteor"]), 1) == 19.5


def test_equals_the_programs_own_scores(scored):
    from pycocoevalcap.meteor.meteor import Meteor

    references, captions, (scores, _) = scored
    chosen = [*range(150), 1001]  # The last matches its reference whole, which the corpus's sum treats apart.
    corpus, each = Meteor().compute_score(
        {at: [" ".join(tokenize(text)) for text in references[at]] for at in chosen},
        {at: [" ".join(tokenize(captions[at]))] for at in chosen},
    )
    np.testing.assert_allclose(scores.per_picture()["meteor"][chosen] / 100, each, rtol=0, atol=1e-9)
    assert scores.from_sums(scores.rows[chosen].sum(axis=0))["meteor"] / 100 == pytest.approx(corpus, abs=1e-9)


def test_awkward_captions_keep_their_rows(scored):
    said, silent = scored[2]
    empty, same, accented, barred = said.per_picture()["meteor"][1000:]
    assert [empty, same, accented] == pytest.approx([0, 100, 100])
    assert 20 < barred < 100
    assert not silent.per_picture()["meteor"].any()


def test_a_program_that_hangs_is_stopped(monkeypatch):
    monkeypatch.setattr(meteor, "SECONDS_TO_START", 0.1)
    with pytest.raises(SetupError, match="did not finish"):
        meteor.meteor_statistics([sys.executable, "-c", "import time; time.sleep(60)"], [[["a"]]], [[["a"]]])


def test_a_program_that_fails_is_quoted():
    with pytest.raises(SetupError, match="METEOR failed: no heap"):
        meteor.meteor_statistics([sys.executable, "-c", "raise SystemExit('no heap')"], [[["a"]]], [[["a"]]])


def test_without_the_extra_the_remedy_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pycocoevalcap", None)
    with pytest.raises(SetupError, match=r"pip install .*\[meteor\]"):
        Evaluator([["A dog."]], meteor=True)
