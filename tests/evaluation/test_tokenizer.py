import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seesay.datasets import read_dataset, read_results
from seesay.metrics import tokenize

AWKWARD = [
    "A café's naïve crème brûlée, 3.5 in. tall (really) [so] {x} <b>bold</b> & more &amp; less",
    "don't can't won't cannot gonna I'm they're we've he'd dogs' o'clock rock 'n' roll the '90s 1950's",
    "\u201ccurly\u201d \u2018single\u2019 it\u2019s \u2014 dash \u2026 ellipsis -- two --- three",
    "Mr. Smith on St. Paul St. in the U.S. at 5 p.m. or 10:30, etc. vs. No. 5 no. Dr. J. Doe a T.V. set",
    "$5 50% #1 @home a+b =SUM(A1) 1/2 and/or w/ b/w 1,000 3x4 2-3 t-shirt a_b a*b wow!! what?! AT&T at&t",
    "a dog.A cat,a bird;x:y www.example.com me@example.org ready to bat., plan B. The end",
    "½ cup £5 €3 20° 猫が好き 😀 ok :) 5\" 6' x",
    "'em 'til ma'am y'all d'oeuvres O'Neil -5 +3 .5 5. 3rd 2.5-inch a--b word.. e.g. black-and-white/red",
]


def stanford(captions):
    from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

    return [line.split() for line in PTBTokenizer().tokenize({0: [{"caption": text} for text in captions]})[0]]


def test_awkward_captions_get_stanfords_tokens(java):
    assert [tokenize(caption) for caption in AWKWARD] == stanford(AWKWARD)


def test_agrees_with_stanford_on_the_public_captions(java, data):
    sources = ("coco", "flickr8k", "metrics/fakecap_references.json")
    captions = [text for source in sources for picture in read_dataset(data / source) for text in picture.captions]
    captions += [result.caption for result in read_results(data / "metrics" / "fakecap_results.json")]
    differing = [text for text, theirs in zip(captions, stanford(captions), strict=True) if tokenize(text) != theirs]
    assert len(captions) > 58_000
    assert len(differing) <= len(captions) / 1000, differing[:10]


@pytest.mark.parametrize("space", ["\n", "\r\n", "\r", "\t", "\u00a0", "\u2028", "\x85", "\u200b"])
def test_any_space_separates_words(space):
    assert tokenize(f"A dog{space}runs.") == ["a", "dog", "runs"]


def test_accents_give_one_token_however_they_are_spelled():
    assert tokenize(unicodedata.normalize("NFD", "Crème brûlée.")) == ["crème", "brûlée"]


def test_vowel_signs_stay_in_their_word():
    assert tokenize("एक कुत्ता.") == ["एक", "कुत्ता"]


@given(st.text() | st.text("aN'ot.,-1/&( "))
def test_any_text_gives_printable_tokens_without_spaces(text):
    tokens = tokenize(text)
    assert " ".join(tokens).split() == tokens
    assert "".join(tokens).isprintable()
