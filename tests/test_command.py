"""The command, as a process."""

import json
import re
import shutil
import subprocess
import sys
import wave

import pytest
from PIL import Image

FIELDS = {"path", "kind", "caption", "description", "confidence", "objects", "mentions", "candidates", "text"}


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_one_photo_gives_the_librarys_description_and_nothing_else(run, captioner, photos):
    expected = captioner.caption(photos / "chelsea.png").description
    done = run("-", input=(photos / "chelsea.png").read_bytes(), encoding=None)
    assert (done.returncode, done.stdout.decode().strip(), done.stderr) == (0, expected, b"")


def test_a_folder_goes_on_past_bad_files(run, photos, tmp_path):
    (tmp_path / "a empty.jpg").touch()
    (tmp_path / "b cut.jpg").write_bytes((photos / "rocket.jpg").read_bytes()[:9000])
    shutil.copy(photos / "chelsea.png", tmp_path / "c 猫.jpg")
    (tmp_path / "notes.txt").write_text("no picture")
    done = run(tmp_path, "--json")
    empty, cut, cat = records(done)
    assert done.returncode == 1
    assert empty.keys() == cut.keys() == {"path", "error"}
    assert cat.keys() == FIELDS | {"signature", "seconds"}
    assert cat["path"] == str(tmp_path / "c 猫.jpg")
    assert cat["signature"]["format"] == 1
    *errors, count = done.stderr.splitlines()
    assert [line.split(": ")[1] for line in errors] == [empty["path"], cut["path"]]
    assert count.startswith("seesay: 1 described, 0 skipped, 2 failed (1 the file is empty; 1 damaged")


def test_a_killed_run_resumes_and_a_finished_one_loads_no_model(run, photos, tmp_path):
    for name in "ab":
        shutil.copy(photos / "chelsea.png", tmp_path / f"{name}.png")
    Image.new("RGB", (99, 99)).save(tmp_path / "c.png")
    command = [sys.executable, "-m", "seesay", tmp_path, "--write", "txt", "--prefix", "tom,"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as killed:
        assert "a.png" in killed.stdout.readline()
        killed.kill()
    done = run(*command[3:])
    assert (done.returncode, done.stderr) == (0, "seesay: 1 described, 2 skipped (1 done before; 1 blank), 0 failed\n")
    assert [re.fullmatch(r"tom, .*cat.*\n", path.read_text()) is not None for path in tmp_path.glob("*.txt")] == [
        True
    ] * 2
    done = run(tmp_path, "--write", "hf", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "onnxruntime" not in done.stderr
    assert done.stderr.endswith(f"Wrote {tmp_path / 'metadata.jsonl'}\n")
    assert (tmp_path / "metadata.jsonl").read_text().count("\n") == 2


def test_explain_with_other_rules_and_options(run, photos):
    done = run("caption", photos / "camera.png", "--explain", "--select", "paper", "--beams", "2", "--neutral")
    lines = done.stdout.splitlines()
    assert "person" in lines[0].lower()
    assert " man " not in done.stdout
    assert lines[1].startswith("Objects detected: person")
    assert lines[2].startswith("Candidate 1 of")
    assert lines[-2].startswith("Candidate 1 ")


def test_check_judges_word_by_word(run, photos):
    arguments = ["check", photos / "chelsea.png", "A dog on a rug.", "A kitten."]
    (record,) = records(run(*arguments, "--json"))
    verdicts = [[mention["verdict"] for mention in one["mentions"]] for one in record["candidates"]]
    assert verdicts == [["confirmed"], ["unconfirmed", "unchecked"]]
    assert "Dog: unconfirmed, no dog was found" in run(*arguments).stdout


def test_check_audits_a_dataset_worst_first(run, photos, tmp_path):
    shutil.copy(photos / "chelsea.png", tmp_path)
    rows = ["chelsea.png,A cat.", "chelsea.png,A cat on a bus.", "chelsea.png,A man on a bus.", "gone.png,A cat."]
    (tmp_path / "captions.csv").write_text("\n".join(["image,caption", *rows]))
    done = run("check", tmp_path / "captions.csv", "--json")
    assert [record.get("unconfirmed") for record in records(done)] == [["man", "bus"], ["bus"], None]
    assert done.returncode == 1
    assert "gone.png: not found" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.jpg", "--beams", "x"], "--beams"),
        (["a.jpg", "--beams", "0"], "beams"),
        (["a.jpg", "--model", "nowhere"], "nowhere: no such folder"),
        (["a.jpg", "--wav", "no/such/folder.wav"], "cannot be written"),
        (["--wav", "a.jpg", "b.jpg"], "must end in .wav"),
        (["compare", "--report", "a.json", "b.json", "c.json"], "must end in .html"),
        (["a.jpg", "--model", ""], "model is empty"),
        (["a.jpg", "--overwrite"], "--overwrite needs --write"),
        (["-", "--write", "txt"], "--write needs files"),
        (["--json"], "Name a picture"),
        (["check", "a.jpg"], "give its captions"),
    ],
)
def test_wrong_use_is_one_line_and_exit_2(run, arguments, cause):
    done = run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such names")
def test_an_odd_name_stays_on_its_line_in_an_ascii_locale(run, tmp_path):
    Image.new("RGB", (99, 99)).save(tmp_path / "é\n\x1b[2J.png")
    done = run(tmp_path, env={"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stdout.count("\n")) == (0, 1)
    assert r"\xe9\n\x1b[2J.png: " in done.stdout


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_the_description_can_be_recorded(run, blank, tmp_path):
    assert run(blank, "--wav", tmp_path / "said.wav").returncode == 0
    with wave.open(str(tmp_path / "said.wav")) as sound:
        assert sound.getnframes() > sound.getframerate()


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "seesay", "--help"], capture_output=True, text=True
    )
    assert "caption" in done.stdout
    assert not [name for name in ("numpy", "onnxruntime", "PIL", "huggingface_hub") if name in done.stderr]
