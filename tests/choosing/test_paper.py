"""Misawa, Morizumi and Yamashita (2023), with the vectors that they used."""

import pytest

from seesay import Options
from seesay.choosing import Chooser
from seesay.decoding import Draft
from seesay.models.vectors import FileVectors


@pytest.fixture(scope="module")
def paper(data, labels):
    return Chooser(labels, FileVectors(data / "vectors/googlenews-300-slice.bin"), Options(select="paper"))


@pytest.mark.parametrize(
    ("detected", "caption", "score"),
    [
        ("cat couch", "a white cat laying on top of a suitcase", 0.6628656),
        ("cat couch", "a white cat laying on top of a blue chair", 0.7119198),
        ("cat couch", "a white cat laying on top of a blue bag", 0.6418425),
        ("oven person dog bottle", "a man holding a small child in a cage", 0),
        ("oven person dog bottle", "a man holding a small child in a kitchen", 0),
        ("oven person dog bottle", "a man holding a cat in a kitchen", 0.76094574),
    ],
)
def test_figure_4(paper, sure, detected, caption, score):
    assert paper.judge([caption], sure(*detected.split()))[0].score == pytest.approx(score, abs=1e-5)


def test_nouns_as_the_rule_sees_them(paper, sure):
    def parts(caption, *detected):
        return paper.judge([caption], sure(*detected))[0].parts

    assert parts("two dogs", "dog") == {"dog": 1}
    assert parts("an orange cat", "cat") == {"cat": 1}
    assert parts("hot dogs", "hot dog") == {"hot dog": 1}
    assert parts("a hot dog", "dog")["hot dog"] < 0.9
    assert parts("teddy bears", "teddy bear") == {"teddy bear": 1}
    assert parts("a fire hydrant", "fire hydrant") == {"fire hydrant": 1}  # The vectors lack "hydrant".
    assert parts("a zxqvy", "dog") == {}
    assert parts("a dog") == {"dog": 0}


def test_ties_go_to_the_likelier(paper, sure):
    drafts = [Draft("A dog on a road.", -2.0), Draft("A dog in a park.", -1.0), Draft("A road.", -0.1)]
    assert [one.likelihood for one in paper.rank(drafts, sure("dog"))] == [-1.0, -2.0, -0.1]


def test_the_paper_fails_on_its_figure_5_d(paper, sure):
    captions = [f"a young man sitting on a couch with a {thing}" for thing in ("guitar", "remote")]
    assert paper.judge(captions, sure("handbag", "book", "bed", "bottle", "person"))[0].parts.keys() == {"couch"}
    assert paper.judge(captions[1:], sure("bed"))[0].parts.keys() == {"couch", "remote"}


def test_the_threshold_decides_what_is_an_object(labels, vectors, sure):
    def nouns(threshold):
        chooser = Chooser(labels, vectors, Options(select="paper", threshold=threshold))
        return set(chooser.judge(["A puppy in a meadow."], sure("dog"))[0].parts)

    assert (nouns(0.1), nouns(None), nouns(0.99)) == ({"puppy", "meadow"}, {"puppy"}, set())
