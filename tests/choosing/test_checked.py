import pytest
from hypothesis import given
from hypothesis import strategies as st

from seesay import Detection, Options
from seesay.choosing import Chooser
from seesay.choosing.trust import chance_absent
from seesay.decoding import Draft, Standing
from seesay.words.nouns import spans_of


@pytest.fixture(scope="module")
def chooser(labels, vectors):
    return Chooser(labels, vectors, Options())


FIGURE_5 = [
    (
        "surfboard person",
        "A man in a wet suit carrying a blue surfboard.",
        "A man in a wet suit holding a blue frisbee.",
    ),
    (
        "sink vase toothbrush person bottle",
        "A woman in a white shirt holding a toothbrush.",
        "A woman holding a tennis racket in her hand.",
    ),
    (
        "person chair",
        "A group of young men playing a game of baseball.",
        "A group of young men playing a game of frisbee.",
    ),
    (
        "handbag book bed bottle person",
        "A young man sitting on a couch with a guitar.",
        "A young man sitting on a couch with a remote.",
    ),
]


@pytest.mark.parametrize(("detected", "right", "wrong"), FIGURE_5)
def test_figure_5_of_the_paper_even_where_the_wrong_caption_is_likelier(chooser, sure, detected, right, wrong):
    objects = sure(*detected.split())
    assert chooser.rank([Draft(wrong, -0.6), Draft(right, -0.9)], objects)[0].caption == right
    assert chooser.judge([wrong, right], objects)[0].caption == right


def test_a_noun_that_the_detector_cannot_know_costs_nothing(chooser, sure):
    plain, more = chooser.judge(["A man.", "A man with a guitar and a hat."], sure("person"))
    assert plain.score == more.score
    verdicts = [(mention.word, mention.label, mention.verdict) for mention in more.mentions]
    assert verdicts == [("man", "person", "confirmed"), ("guitar", None, "unchecked"), ("hat", None, "unchecked")]


def test_a_faint_detection_backs_only_the_general_word(chooser):
    (ranked,) = chooser.rank([Draft("Two sheep in a barn.", -1)], (Detection("sheep", 0.6, (0, 0, 9, 9)),))
    assert ranked.caption == "Two animals in a barn."


def test_a_weak_detection_confirms_nothing(chooser):
    (judged,) = chooser.judge(["A dog."], (Detection("dog", 0.5, (0, 0, 9, 9)),))
    assert judged.mentions[0].verdict == "unconfirmed"
    assert judged.score == sum(judged.parts.values()) < 0


@pytest.mark.parametrize(
    ("detected", "caption", "expected"),
    [
        ("person dog", "A man holding a cat in a kitchen.", "A man holding an animal in a kitchen."),
        ("cat couch", "A white cat laying on a blue chair.", "A white cat laying on a blue seat."),
        ("cow", "Elephants by an old tree.", "Animals by an old tree."),
        ("cow", "A herd of sheep grazing.", "A herd of animals grazing."),
        ("cow", "A white sheep grazing.", "A white animal grazing."),
        ("bench", "An armchair outside.", "A seat outside."),
        ("truck", "A passenger train on the tracks.", "A vehicle on the tracks."),
        ("car", "A red double decker bus.", "A red vehicle."),
        ("dog", "A large polar bear.", "A large animal."),
        ("horse", "A black and white sheep in a field.", "A black and white animal in a field."),
        ("horse", "The sheep is grazing.", "The animal is grazing."),
        ("person horse", "A man feeding cows.", "A man feeding animals."),
    ],
)
def test_near_kin_get_the_general_word(chooser, sure, detected, caption, expected):
    objects = sure(*detected.split())
    assert chooser.rule(objects)(caption) is Standing.SHAKY
    assert chooser.rank([Draft(caption, -0.5)], objects)[0].caption == expected


@pytest.mark.parametrize(
    ("text", "standing"),
    [
        ("A dog with a", Standing.FINE),
        ("A dog with a fris", Standing.RISKY),
        ("A dog with a Frisbee", Standing.RISKY),
        ("A dog with a Frisbee in", Standing.BARRED),
        ("A dog with two frisbees.", Standing.BARRED),
        ("A dog and a man", Standing.RISKY),
        ("A dog and a mannequin", Standing.FINE),
        ("A dog at a train station.", Standing.FINE),
        ("A hot dog.", Standing.BARRED),
        ("A cat and a dog.", Standing.BARRED),
        ("A dog by a sign that says", Standing.BARRED),
    ],
)
def test_the_rule_of_the_search(chooser, sure, text, standing):
    assert chooser.rule(sure("dog"))(text) is standing


@pytest.mark.parametrize(
    ("detected", "caption"),
    [("dog", "A cat and a bird."), ("person laptop", "A man watching tv."), ("backpack", "A piece of luggage.")],
)
def test_no_general_word_where_it_would_be_wrong(chooser, sure, detected, caption):
    assert chooser.rule(sure(*detected.split()))(caption) is Standing.BARRED


@pytest.mark.parametrize(
    "caption",
    [
        "An orange and white cat on a rug.",
        "An orange, white and black flag.",
        "A baby monkey by a couple of trees.",
        "A bird's nest by a train station.",
        "A row of labeled jars.",
    ],
)
def test_no_beginning_of_a_true_caption_is_barred(chooser, sure, caption):
    rule = chooser.rule(sure("cat"))
    assert rule(caption) is Standing.FINE
    assert [span[0] for span in spans_of(caption) if rule(caption[: span.end()]) is Standing.BARRED] == []


WORDS = ["a", "an", "two", "and", "on", "baby", "orange", "passenger", "carrot", "cake", "cat", "dogs", "train", "tv"]


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=7), st.sets(st.sampled_from(["cow", "donut", "bus"])))
def test_what_the_rule_lets_through_ends_with_nothing_unconfirmed(chooser, sure, words, detected):
    text, objects = f"A {' '.join(words)}.", sure(*detected)
    if chooser.rule(objects)(text) in (Standing.FINE, Standing.SHAKY):
        for candidate in chooser.rank([Draft(text, -1.0)], objects):
            assert "unconfirmed" not in [mention.verdict for mention in candidate.mentions]


@pytest.mark.parametrize(("confidence", "named"), [(0.82, False), (0.999, True)])
def test_an_object_that_is_barely_found_is_left_out_where_another_caption_will_do(chooser, sure, confidence, named):
    objects = (*sure("dog"), Detection("frisbee", confidence, (0, 0, 9, 9)))
    best = chooser.rank([Draft("A dog with a frisbee.", -0.7), Draft("A dog on the grass.", -0.8)], objects)[0]
    assert ("frisbee" in best.caption) == named


@given(st.lists(st.floats(0.5, 1), min_size=3, max_size=3))
def test_a_surer_or_a_second_detection_never_raises_the_risk(confidences):
    low, middle, high = sorted(confidences)
    risks = [chance_absent("dog", seen) for seen in ([middle], [high], [high, low], [high, middle])]
    assert risks == sorted(risks, reverse=True)
    assert 0 < risks[-1] <= risks[0] < 1


@pytest.mark.parametrize(
    ("caption", "risky"),
    [("A red ball.", True), ("A plate of chicken.", False), ("A painting of a ship.", False), ("A toy ball.", False)],
)
def test_only_words_that_mostly_name_a_label_are_a_risk_without_it(chooser, caption, risky):
    assert (chooser.rank([Draft(caption, -1)], ())[0].parts["risk"] < 0) == risky
