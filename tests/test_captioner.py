"""The library, on the real models."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from seesay import Captioner, Failure, Options, PictureError, SetupError, UsageError
from seesay.models.detr import Detr
from seesay.models.smolvlm import LanguageModel


@pytest.fixture(scope="module")
def cat(captioner, photos):
    return captioner.caption(photos / "chelsea.png")


def test_a_cat_is_a_cat(cat):
    assert re.fullmatch(r"[A-Z][\w ,]+\.", cat.caption)
    assert (cat.kind, cat.description, cat.text) == ("photo", cat.caption, None)
    assert ("cat", "confirmed") in [(mention.label, mention.verdict) for mention in cat.mentions]
    assert cat.objects[0].label == "cat"
    assert cat.candidates[0].caption == cat.caption
    assert [one.score for one in cat.candidates] == sorted((one.score for one in cat.candidates), reverse=True)
    assert all(one.score == pytest.approx(sum(one.parts.values()), abs=1e-4) for one in cat.candidates)


@pytest.mark.parametrize(
    ("name", "words"),
    [("coffee.png", "coffee"), ("motorcycle_left.png", "motorcycle"), ("rocket.jpg", "rocket|shuttle")],
)
def test_the_subject_is_named_whether_or_not_the_detector_knows_it(captioner, photos, name, words):
    assert re.search(words, captioner.caption(photos / name).caption)


def test_every_kind_of_source_gives_the_same_result_from_any_thread(captioner, photos, cat):
    image = Image.open(photos / "chelsea.png")
    with ThreadPoolExecutor(3) as pool:
        results = pool.map(captioner.caption, [(photos / "chelsea.png").read_bytes(), image, np.asarray(image)])
    assert [replace(result, path=cat.path) for result in results] == [cat] * 3


def test_boxes_are_in_pixels_of_the_upright_picture(captioner, photos, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(photos / "chelsea.png").resize((1804, 1200)).rotate(90, expand=True).save(tmp_path / "c.jpg", exif=exif)
    _, _, right, bottom = captioner.detect(tmp_path / "c.jpg")[0].box
    assert 1500 < right <= 1804
    assert 1100 < bottom <= 1200


def test_many_is_lazy_and_a_failure_is_an_item(captioner, photos, cat):
    def sources():
        yield from ("missing.jpg", photos / "chelsea.png")
        pytest.fail("asked for more than was wanted")

    results = captioner.caption_many(sources())
    assert [next(results), next(results)] == [Failure("missing.jpg", "no such file or directory"), cat]
    with pytest.raises(PictureError, match=r"missing\.jpg"):
        captioner.caption("missing.jpg")


def test_check_ranks_anyones_captions(captioner, photos):
    ranked = captioner.check(photos / "chelsea.png", ["A man with a frisbee.", "a kitten", "A guitar."])
    assert [one.caption for one in ranked] == ["a kitten", "A guitar.", "A man with a frisbee."]


def test_a_captioner_sure_of_a_cat_and_a_detector_sure_of_a_dog(captioner, photos, sure, monkeypatch):
    monkeypatch.setattr(Detr, "detect", lambda *_: sure("dog"))
    prefill = LanguageModel.prefill
    monkeypatch.setattr(LanguageModel, "prefill", lambda self, features, _: prefill(self, features, sure("cat")))
    assert "animal" in captioner.caption(photos / "chelsea.png").caption


@pytest.mark.parametrize("name", ["chelsea.png", "astronaut.png", "motorcycle_left.png"])
def test_what_the_detector_missed_is_in_no_candidate(captioner, photos, monkeypatch, name):
    monkeypatch.setattr(Detr, "detect", lambda *_: ())
    result = captioner.caption(photos / name)
    assert result.candidates
    for candidate in result.candidates:
        assert not re.search(r"\b(cat|kitten|woman|man|person|motorcycle|bike)s?\b", candidate.caption)
        assert len(candidate.caption.split()) >= 3


def test_a_blank_picture_gets_no_caption_and_a_page_is_read(captioner, photos):
    blank = captioner.caption(Image.new("RGB", (800, 600), "white"))
    assert (blank.kind, blank.caption, blank.objects) == ("blank", None, ())
    page = captioner.caption(photos / "page.png")
    assert page.kind == "text"
    assert "segmentation" in page.text
    assert "segmentation" in page.description
    assert "segmentation" not in page.caption


@pytest.mark.parametrize(
    "wrong",
    [{"select": "best"}, {"beams": ()}, {"beams": (0,)}, {"beams": (101,)}, {"threshold": 2}, {"device": "tpu"}],
)
def test_wrong_options_are_refused(wrong):
    with pytest.raises(UsageError, match=next(iter(wrong))):
        Options(**wrong)


def test_cuda_is_refused_where_the_engine_lacks_it(monkeypatch):
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(SetupError, match="onnxruntime-gpu"):
        Captioner.load(device="cuda")
