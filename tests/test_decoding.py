import zlib

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from seesay import Detection, Options
from seesay.choosing import Chooser
from seesay.decoding import search
from seesay.words.sentences import can_go, is_finished


class Scripted:
    """A model whose chances for the next piece are a function of the text so far."""

    def __init__(self, pieces, chances):
        self.pieces, self.chances, self.computed = pieces, chances, []

    def start(self):
        return [[()]], self.log_probabilities([()])

    def step(self, state, tokens, parents):
        state[0] = [(*state[0][parent], token) for token, parent in zip(tokens, parents, strict=True)]
        self.computed += state[0]
        return self.log_probabilities(state[0])

    def text(self, tokens):
        return "".join(self.pieces[token] for token in tokens).lstrip()

    def log_probabilities(self, rows):
        return np.log(np.array([self.chances(self.text(row)) for row in rows], np.float32) + 1e-9)


def of_sentences(weighted):
    """A model that says only these sentences, whose pieces are parted by bars."""
    split = [(sentence.split("|"), weight) for sentence, weight in weighted.items()]
    pieces = sorted({piece for parts, _ in split for piece in parts})

    def chances(text):
        mass = np.zeros(len(pieces))
        for parts, weight in split:
            for at, piece in enumerate(parts):
                mass[pieces.index(piece)] += weight * ("".join(parts[:at]) == text)
        return mass / max(mass.sum(), 1e-9)

    return Scripted(pieces, chances)


def babbling(seed):
    pieces = [" a", " dog", " cat", " sits", " on", " the", " red", " mat", " and", "."]

    def chances(text):
        leaning = [1] * 9 + [1 + text.count(" ") ** 2]  # The longer it is, the likelier it ends.
        return np.random.default_rng([seed, zlib.crc32(text.encode())]).dirichlet(leaning)

    return Scripted(pieces, chances)


def texts(model, widths, rule=None):
    return [draft.text for draft in search(model, model.start(), widths, rule)]


def test_a_wider_beam_finds_what_greed_misses():
    model = of_sentences({"A| dog| runs|.": 0.3, "A| dog| sits|.": 0.29, "A| cat| naps|.": 0.41})
    assert texts(model, [1]) == ["A dog runs."]
    assert texts(model, [2]) == ["A cat naps.", "A dog runs."]


@given(st.integers(0, 10_000))
def test_widths_together_give_their_union_and_compute_each_prefix_once(seed):
    model = babbling(seed)
    together = texts(model, [1, 2, 3])
    assert len(model.computed) == len(set(model.computed))
    assert set(together) == {text for width in (1, 2, 3) for text in texts(babbling(seed), [width])}
    for text in together:
        assert can_go(text)
        assert is_finished(text)
        assert text.split()[-1] not in ("a.", "the.", "and.")


def test_no_loop_and_no_sentence_that_hangs():
    looping = "A| dog| and| a| dog| and| a| dog|."
    model = of_sentences({looping: 0.6, "A| dog| with| a|.": 0.3, "A| dog| and| a| cat|.": 0.1})
    assert texts(model, [2])[0] == "A dog and a cat."


def test_where_no_beam_finishes_the_sentence_is_cut_after_a_noun():
    model = of_sentences({"A| dog| on| a| mat| with| a" + "".join(f"| {number}" for number in range(60)): 1})
    assert texts(model, [1]) == ["A dog on a mat."]


def test_a_model_that_can_say_nothing_gives_no_draft():
    assert texts(Scripted(["<", ">"], lambda _: [0.5, 0.5]), [1, 2]) == []


def test_an_absent_object_is_barred_however_it_is_split(labels, vectors, sure):
    spellings = [" frisbee", " fr|is|bee", " Fr|isbee", " F|R|I|S|B|E|E", " frisbee|s", " flying| disc"]
    weighted = {f"A| dog| with| a|{spelling}|.": 0.16 for spelling in spellings}
    model = of_sentences(weighted | {"A| dog| with| a| stick|.": 0.04})
    assert "frisbee" in texts(model, [1])[0].lower()
    rule = Chooser(labels, vectors, Options()).rule(sure("dog"))
    assert texts(model, [1], rule) == ["A dog with a stick."]


def test_ending_before_an_absent_object_beats_making_up_another(labels, vectors, sure):
    start = "A| room| with| a| couch|,| a| lamp| and| a"
    model = of_sentences({f"{start}| tv|.": 0.95, f"{start}| piano|.": 0.05})
    rule = Chooser(labels, vectors, Options()).rule(sure("couch"))
    assert texts(model, [1], rule)[0] == "A room with a couch and a lamp."


def test_a_word_that_only_begins_like_an_absent_object_gets_through(labels, vectors):
    model = of_sentences({"A| man|nequin| stands|.": 0.7, "A| statue| stands|.": 0.3})
    assert texts(model, [1], Chooser(labels, vectors, Options()).rule(())) == ["A mannequin stands."]


def test_a_shaky_object_may_be_named_but_a_sentence_without_it_is_offered_too(labels, vectors, sure):
    model = of_sentences({"A| dog| on| grass| with| a| frisbee|.": 1})
    chooser = Chooser(labels, vectors, Options())
    shaky = (*sure("dog"), Detection("frisbee", 0.82, (0, 0, 9, 9)))
    assert texts(model, [1], chooser.rule(sure("dog", "frisbee"))) == ["A dog on grass with a frisbee."]
    assert {"A dog on grass with a frisbee.", "A dog on grass."} <= {*texts(model, [1], chooser.rule(shaky))}


def test_the_wary_lane_costs_nothing_where_all_is_sure(labels, vectors, sure):
    sentences = {"A| dog| runs|.": 0.6, "A| dog| on| grass|.": 0.4}
    free, ruled = of_sentences(sentences), of_sentences(sentences)
    texts(free, [1, 2])
    texts(ruled, [1, 2], Chooser(labels, vectors, Options()).rule(sure("dog")))
    assert ruled.computed == free.computed
