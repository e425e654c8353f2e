"""Two pictures at once."""

import json
import shutil
import threading
import time
from pathlib import Path

import pytest
from PIL import Image

from seesay import Caption, Options
from seesay.lanes import Lanes
from seesay.runtime import SHARE
from seesay.writers import Writing
from seesay.writers.collection import write_captions


@pytest.fixture
def seen(monkeypatch, tmp_path):
    """What a stand-in captioner on four cores was shown, each with the threads that a graph would have had."""
    seen = []

    class Sizing:
        def __init__(self, options):
            pass

        def prepare(self):
            pass

        def attempt(self, source):
            with Image.open(source) as image:
                said = f"{Path(source).stem} is {image.width} wide."
            seen.append((Path(source).name, SHARE.get().threads if SHARE.get() else 4))
            return Caption(str(source), "photo", said, said)

    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    monkeypatch.setattr("seesay.captioner.Captioner", Sizing)
    monkeypatch.setattr("seesay.writers.ledger.cache_folder", lambda: tmp_path / "cache")
    return seen


@pytest.fixture
def pictures(tmp_path):
    (tmp_path / "album").mkdir()
    paths = [tmp_path / "album" / f"{number:02}.png" for number in range(30)]
    for path in paths:
        Image.new("RGB", (9, 9)).save(path)
    return paths


def test_two_are_described_at_once_and_few_are_begun_early(seen, pictures, monkeypatch):
    from seesay.captioner import Captioner

    together, attempt = threading.Barrier(2, timeout=60), Captioner.attempt
    monkeypatch.setattr(
        Captioner, "attempt", lambda self, path: (path in pictures[:2] and together.wait(), attempt(self, path))[1]
    )
    with Lanes(Options()) as lanes:
        lanes.expect(pictures)
        assert lanes.attempt(pictures[0]).caption == "00 is 9 wide."
    assert 2 <= len(seen) <= 4
    assert {threads for _, threads in seen} == {2}


@pytest.mark.parametrize(("options", "count"), [(Options(), 7), (Options(detector="fasterrcnn_resnet50_fpn"), 30)])
def test_a_few_pictures_and_other_models_get_every_core(seen, pictures, options, count):
    with Lanes(options) as lanes:
        lanes.expect(pictures[:count])
        lanes.attempt(pictures[0])
    assert seen == [("00.png", 4)]


def test_a_picture_that_changes_after_it_was_begun_is_described_again(seen, pictures):
    with Lanes(Options()) as lanes:
        lanes.expect(pictures)
        lanes.attempt(pictures[0])
        lanes._begun[pictures[1]][1].result()
        Image.new("RGB", (500, 9)).save(pictures[1])
        assert lanes.attempt(pictures[1]).caption == "01 is 500 wide."


@pytest.mark.parametrize(("format", "needed"), [("txt", 20), ("csv", 25)])
def test_a_writing_run_begins_only_the_pictures_that_need_it(seen, pictures, format, needed):
    list(write_captions(pictures[10:15], Writing("txt")))
    for path in pictures[3:8]:
        path.with_suffix(".txt").write_text("Mine.")
    seen.clear()
    outcomes = list(write_captions(pictures[0].parent, Writing(format)))
    assert [outcome.path for outcome in outcomes] == list(map(str, pictures))
    assert all(one.result.caption == f"{Path(one.path).stem} is 9 wide." for one in outcomes if one.result)
    assert len(seen) == len(set(seen)) == needed
    assert {threads for _, threads in seen} == {2}


def test_a_run_that_resumes_near_the_end_of_a_batch_still_has_lanes(seen, pictures, monkeypatch):
    monkeypatch.setattr("seesay.writers.sidecars._READ_AHEAD", 12)
    list(write_captions(pictures[:10], Writing("txt")))
    seen.clear()
    list(write_captions(pictures, Writing("txt")))
    assert sorted(seen) == [(path.name, 2) for path in pictures[10:]]


def test_a_name_given_twice_costs_one_more_description(seen, pictures):
    names = [*pictures[:10], pictures[0], *pictures[10:]]
    with Lanes(Options()) as lanes:
        lanes.expect(names)
        assert [lanes.attempt(name).path for name in names] == list(map(str, names))
    assert len(seen) == len(names)


def test_leaving_stops_the_pictures_that_are_in_the_models(photos, blank, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    cats = [shutil.copy(photos / "chelsea.png", tmp_path / f"{number}.png") for number in range(8)]
    with Lanes(Options()) as lanes:
        lanes.expect([blank, *cats])
        assert lanes.attempt(blank).kind == "blank"
        _, cat = lanes._begun[cats[0]]
        while not cat.running() and not cat.done():
            time.sleep(0.001)
    assert "terminate" in str(cat.exception())


def test_a_picture_gets_the_same_record_among_others_as_alone(run, captioner, photos, tmp_path):
    for name in ("chelsea.png", "coffee.png", "page.png", "rocket.jpg"):
        shutil.copy(photos / name, tmp_path)
        Image.new("RGB", (99, 99)).save(tmp_path / f"{name}.tif")
        (tmp_path / f"{name}.gif").touch()
    done = run(tmp_path, "--json", env={"OMP_NUM_THREADS": "2"})
    records = [json.loads(line) | {"seconds": 0} for line in done.stdout.splitlines()]
    alone = [captioner.attempt(path).to_dict() | {"seconds": 0} for path in sorted(tmp_path.iterdir())]
    assert records == json.loads(json.dumps(alone))
    assert done.stderr.count(".gif: the file is empty") == 4
