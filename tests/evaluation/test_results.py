import unicodedata
from pathlib import Path

import pytest

from seesay.datasets import CaptionedPicture, Result, match_results, read_results
from seesay.errors import UsageError

PICTURES = [
    CaptionedPicture(identifier, file_name, captions=("A thing.",))
    for identifier, file_name in [("42", ""), ("7", "café.jpg"), ("8", "cats/1.jpg"), ("9", "dogs/1.jpg")]
]


def match(*systems, subset=False):
    """Each system is a list of ids."""
    named = [(Path(f"{at}.json"), [Result(key, "", "A thing.") for key in ids]) for at, ids in enumerate(systems)]
    return match_results(PICTURES, named, subset=subset)


def test_our_own_lines(write):
    lines = '{"path": "a.jpg", "caption": "A dog.", "text": "STOP", "seconds": 0.5, "signature": {"format": 1}}\n'
    lines += '{"path": "b.jpg", "caption": null, "description": "A blank picture."}\n{"path": "c.jpg", "error": "cut"}'
    assert read_results(write("results.jsonl", lines)) == [
        Result("", "a.jpg", "A dog.", 0.5, {"format": 1}),
        Result("", "b.jpg", None),
        Result("", "c.jpg", None),
    ]


def test_coco_results_and_tables(write):
    assert read_results(write("coco.json", [{"id": 1, "image_id": 42, "caption": "A"}])) == [Result("42", "", "A")]
    assert read_results(write("table.csv", "image_id;caption;seconds\n42.0;A;0,5")) == [Result("42", "", "A", 0.5)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"path": "a.jpg", "caption": "A", "signature": {"format": 2}}, "line 1: is in format 2.*Upgrade Seesay"),
        ({"path": "a.jpg", "caption": "A", "seconds": -1}, "'seconds' must be a number"),
        ({"path": "a.jpg", "caption": ["A", "B"]}, "has 2 captions"),
        ({"path": "a.jpg"}, "has no 'caption'"),
        ({"images": [], "annotations": []}, "is a dataset, not results"),
        ([], "holds no results"),
    ],
)
def test_bad_results_are_explained(write, content, cause):
    with pytest.raises(UsageError, match=f"results.json: .*{cause}"):
        read_results(write("results.json", content))


@pytest.mark.parametrize(
    ("identifier", "file_name", "expected"),
    [
        ("42", "", "42"),
        ("", "val2014/COCO_val2014_000000000042.jpg", "42"),
        ("café", "", "7"),
        ("", unicodedata.normalize("NFD", "/photos/CAFÉ.JPG"), "7"),
        ("", "C:\\photos\\dogs\\1.jpg", "9"),
    ],
)
def test_results_find_their_picture_by_id_or_name(identifier, file_name, expected):
    matched = match_results(PICTURES, [(Path("results"), [Result(identifier, file_name, "A")])], subset=True)
    assert [picture.id for picture in matched.pictures] == [expected]


def test_results_take_the_order_of_the_references():
    assert [result.id for result in match(["9", "42", "8", "7"]).systems[0]] == ["42", "7", "8", "9"]


@pytest.mark.parametrize(
    ("ids", "subset", "message"),
    [
        (["42", "8", "9"], False, r"no result for 1 picture \(café.jpg\).*--subset"),
        (["42", "7", "8", "9", "500"], False, r"no reference for 1 picture \(500\)"),
        (["7", "café.jpg"], True, r"more than one result for 1 picture \(café.jpg\)"),
        (["1.jpg"], True, "1.jpg fits 2 pictures"),
        (list("abcdefg"), True, "a, b, c, d, e and 2 more"),
    ],
)
def test_missing_extra_and_doubled_ids_are_named(ids, subset, message):
    with pytest.raises(UsageError, match=message):
        match(ids, subset=subset)


def test_a_subset_is_what_all_systems_share_and_names_the_rest():
    matched = match(["42", "7", "8", "500"], ["42", "7", "9"], subset=True)
    assert [picture.id for picture in matched.pictures] == ["42", "7"]
    assert matched.left_out == ["500", "dogs/1.jpg", "cats/1.jpg"]
    assert len(matched.notes) == 2
    with pytest.raises(UsageError, match="no picture is in all"):
        match(["42"], ["7"], subset=True)
