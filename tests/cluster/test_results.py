"""All that needs no running Ray."""

import json
import os
import sys
from dataclasses import asdict, fields
from unittest.mock import Mock

import pytest

from seesay import Candidate, Caption, Detection, Mention, Options, SetupError, UsageError, cluster

parquet = pytest.importorskip("pyarrow.parquet", reason="needs the ray extra")

from seesay.cluster.results import SCHEMA, Results, alone_in, spelled  # noqa: E402
from seesay.cluster.workers import Job, Worker  # noqa: E402

CAT = (Mention("cat", "cat", "confirmed"), Mention("mat", None, "unchecked"))
PHOTO = Caption(
    "/p/é\udcff.jpg",
    "photo",
    "A cat.",
    "Not sure, but it may be this: A cat.",
    0.4,
    (Detection("cat", 0.9, (1, 2, 3, 4)),),
    CAT,
    (Candidate("A cat.", 1.5, {"agreement": 1.5}, CAT, -0.3),),
    signature={"format": 1},
)
RECORD = json.loads(json.dumps(PHOTO.to_dict()))
FAILURE = {"path": "/p/b.jpg", "error": "the file is empty"}


@pytest.fixture
def pictures(tmp_path, monkeypatch):
    def never(address):
        pytest.fail("Ray was about to start")

    monkeypatch.setattr("seesay.cluster.session.ray_session", never)
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "pictures").mkdir()
    (tmp_path / "pictures/a.jpg").write_bytes(b"x")
    return tmp_path / "pictures"


def test_parquet_holds_every_field(tmp_path):
    assert SCHEMA.names == [*(field.name for field in fields(Caption)), "error"]
    Results(str(tmp_path), "parquet", {}).add([RECORD, FAILURE])
    failed, photo = parquet.read_table(tmp_path).to_pylist(maps_as_pydicts="strict")
    assert photo == RECORD | {"path": "/p/é\\udcff.jpg", "signature": '{"format": 1}', "error": None}
    assert {name: value for name, value in failed.items() if value} == FAILURE


@pytest.mark.parametrize("kind", ["parquet", "jsonl"])
def test_a_rerun_keeps_what_was_described_and_forgets_failures(tmp_path, kind):
    Results(str(tmp_path), kind, {}).add([RECORD, FAILURE])
    (tmp_path / f".seesay-{'0' * 32}.{kind}").write_text("half of a part")
    assert Results(str(tmp_path), kind, {}).resume(["/p"]) == {spelled(PHOTO.path)}
    assert not list(tmp_path.glob("failed*"))

    with pytest.raises(UsageError, match="other options"):
        Results(str(tmp_path), kind, {"include_text": True})
    part = next(tmp_path.glob("part*"))
    part.write_bytes(part.read_bytes()[:-9])
    with pytest.raises(SetupError, match=f"{part.name}: cannot be read"):
        Results(str(tmp_path), kind, {}).resume(["/p"])


@pytest.mark.parametrize("kind", ["parquet", "jsonl"])
def test_a_run_on_other_inputs_keeps_the_earlier_failures(tmp_path, kind):
    others = ["/p2/a.jpg", "/q/b.jpg", "s3://bucket/input/a.jpg"]
    failed = [*others, "/p", "/p/deep/é\udcff.jpg", "/q/a.jpg", "s3://bucket/in/a.jpg"]
    Results(str(tmp_path), kind, {}).add([FAILURE | {"path": path} for path in failed])
    results = Results(str(tmp_path), kind, {})
    assert results.resume(["/p", "/q/a.jpg", "s3://bucket/in"]) == set()
    [part] = tmp_path.glob("failed*")
    assert results._rows(str(part), "path", "error") == [FAILURE | {"path": path} for path in others]
    with pytest.raises(UsageError, match="other options"):
        Results(str(tmp_path), "jsonl" if kind == "parquet" else "parquet", {})


def test_what_was_described_is_stored_when_a_run_stops(tmp_path, monkeypatch):
    def records():
        yield RECORD
        monkeypatch.setattr("seesay.cluster.results._SECONDS_A_PART", -1)
        yield RECORD | {"path": "b"}
        monkeypatch.undo()
        yield RECORD | {"path": "c"}
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Results(str(tmp_path), "jsonl", {}).store(records(), 9)
    assert sorted(len(part.read_text().splitlines()) for part in tmp_path.glob("part*")) == [1, 2]


@pytest.mark.parametrize(
    ("path", "out", "cause"),
    [
        ("absent", "out", "absent: no such file or folder"),
        ("empty", "out", "empty: no pictures there"),
        ("gs://bucket/in", "out", "name a folder or s3://"),
        ("pictures", "", "name a folder or s3://"),
        ("pictures", "pictures", "holds other files"),
        ("pictures", "pictures/a.jpg", "is a file"),
        ("pictures", "pictures/a.jpg/out", "cannot be written"),
    ],
)
def test_mistakes_are_found_before_ray_starts(pictures, path, out, cause):
    with pytest.raises((UsageError, SetupError), match=cause):
        cluster.caption_on_ray(path, out)
    assert [file.read_bytes() for file in pictures.iterdir()] == [b"x"]


@pytest.mark.parametrize("is_read_only", [False, True])
def test_a_second_run_into_one_folder_is_refused(pictures, tmp_path, monkeypatch, is_read_only):
    (tmp_path / "cache").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    if is_read_only:  # Permissions would not stop the administrator.
        monkeypatch.setattr("os.access", lambda path, mode: mode != os.W_OK)
    with alone_in(str(tmp_path / "out")), pytest.raises(UsageError, match="another run"):
        assert any((tmp_path / "cache").iterdir()) != is_read_only
        cluster.caption_on_ray(pictures, "out")


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not UTF-8")
def test_a_run_resumes_with_names_that_are_not_utf8(pictures, tmp_path):
    picture, out = str((pictures / "a.jpg").rename(pictures / "\udce9.jpg")), str(tmp_path / "\udce9")
    Results(out, "parquet", {"options": asdict(Options(device="cpu")), "include_text": False}).add(
        [RECORD | {"path": picture}, FAILURE | {"path": picture}]
    )
    assert cluster.caption_on_ray(picture, out) == cluster.Summary(0, 1, ())


def test_a_worker_tells_each_cause_and_stops_at_a_fault_of_its_set_up(monkeypatch):
    def records(error):
        monkeypatch.setattr("seesay.captioner.Captioner", loading := Mock(side_effect=error))
        answer = Worker(Job(Options(), False, 1))({"item": ['"a"', '"b"']})
        return list(map(json.loads, answer["record"])), loading.call_count

    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # The worker sets it, and so it is put back.
    assert records(SetupError("no network")) == ([{"stop": "no network"}], 1)
    failures, _ = records(ImportError("no libGL"))
    assert failures == [{"path": name, "error": "its worker failed: ImportError: no libGL"} for name in "ab"]


def test_a_missing_extra_gives_its_command(pictures, monkeypatch):
    monkeypatch.setattr(cluster, "find_spec", lambda name: None)
    with pytest.raises(SetupError, match=r"\[ray\]"):
        cluster.caption_on_ray(pictures, "out")
