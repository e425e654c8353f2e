"""Whatever befalls the command, it gives a right result or one clear line."""

import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from seesay import SetupError
from seesay.models import vectors

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices and signals")
BUFFERED = {"PYTHONUNBUFFERED": ""}
ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
EXTRAS = ("accelerate", "fastapi", "matplotlib", "peft", "ray", "timm", "torch", "torchvision", "transformers")


def test_a_full_disk_behind_standard_output(run, blank):
    with Path("/dev/full").open("w") as full:
        for argument in (blank, "--version"):
            done = run(argument, stdout=full, env=BUFFERED)
            assert (done.returncode, done.stderr) == (2, "seesay: Input or output failed: No space left on device\n")


def test_a_full_cache_is_not_blamed_on_the_file_of_vectors(tmp_path, monkeypatch):
    (tmp_path / "glove.txt").write_text("cat 1 0\n")
    copy = vectors._regular_copy
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path))
    monkeypatch.setattr(vectors, "_regular_copy", lambda lines, _: copy(lines, Path("/dev/full")))
    with pytest.raises(SetupError, match="cannot write to the cache: No space left"):
        vectors.FileVectors(tmp_path / "glove.txt")


def test_a_closed_pipe_ends_the_run_quietly(run):
    reading, writing = os.pipe()
    os.close(reading)
    done = run("--version", stdout=writing, env=BUFFERED)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, "")


def test_closed_streams_put_no_message_among_the_results(blank):
    Image.open(blank).save(tiff := blank.with_suffix(".tif"))
    command = ["sh", "-c", '"$@" <&- 2>&-', "sh", sys.executable, "-m", "seesay", "--json", "-", tiff]
    nothing, picture = map(json.loads, subprocess.run(command, stdout=subprocess.PIPE).stdout.splitlines())
    assert (nothing["error"], picture["kind"]) == ("the file is empty", "blank")


def test_ctrl_c_ends_the_run_quietly(blank):
    command = [sys.executable, "-m", "seesay", blank, "-"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A shell's background job ignores the signal, and so would its children.
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes) as running:
        assert b"Blank" in running.stdout.readline()
        running.send_signal(signal.SIGINT)
        assert (running.communicate()[1], running.returncode) == (b"", 130)


@pytest.mark.parametrize("module", ["dataclasses", "typer"])
def test_ctrl_c_while_the_command_starts(tmp_path, run, module):
    (tmp_path / f"{module}.py").write_text("raise KeyboardInterrupt")
    done = run("--version", env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, done.stderr) == (130, "")


def test_too_little_memory(tmp_path):
    (dataset := tmp_path / "captions.csv").touch()
    os.truncate(dataset, 2 * 10**9)
    command = ["sh", "-c", 'ulimit -d 1000000; "$@"', "sh", sys.executable, "-m", "seesay", "check", dataset]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert "not enough free memory" in line


def test_an_ascii_locale(run, blank):
    blank.rename(blank.with_name("café.png"))
    (page := blank.with_name("page.html")).write_text('<p>Olé <img src="café.png">', encoding="utf-8")
    assert ".png: this locale cannot spell its name. Set PYTHONUTF8=1" in run("alt", page, env=ASCII).stderr
    assert "café.png: blank." in run("alt", page, env=ASCII | {"PYTHONUTF8": "1"}).stderr


@pytest.mark.parametrize(
    ("arguments", "extra"),
    [
        ("serve", "server"),
        ("cluster . --out results", "ray"),
        ("tune captions.csv --out model", "train"),
        ("train attention captions.csv --out model", "train"),
        ("black.png --detector fasterrcnn_resnet50_fpn", "train"),
    ],
)
def test_a_missing_extra_is_answered_with_its_install_command(blank, arguments, extra):
    blank.with_name("captions.csv").write_text("image,caption\n" + "".join(f"{n}.png,A dog.\n" for n in range(20)))
    for number in range(20):
        blank.with_name(f"{number}.png").symlink_to(blank)
    program = f"import sys; sys.modules.update(dict.fromkeys({EXTRAS})); import seesay.__main__"
    done = subprocess.run([sys.executable, "-c", program, *arguments.split()], cwd=blank.parent, capture_output=True)
    (line,) = done.stderr.decode().splitlines()
    assert done.returncode == 2
    assert line.endswith(f'pip install ".[{extra}]"')


def test_pictures_of_next_to_no_width_and_cut_off_ones(run, tmp_path):
    random = np.random.default_rng(0)
    for shape in ((1, 1), (1, 200_000), (70_000, 2), (2, 3)):
        Image.new("RGB", shape, "teal").save(tmp_path / f"thin {shape}.png")
    for suffix in ("jpg", "png", "webp", "gif", "tif", "bmp", "avif"):
        noise, file = Image.fromarray(random.integers(256, size=(64, 64, 3), dtype=np.uint8)), io.BytesIO()
        noise.save(file, Image.registered_extensions()[f".{suffix}"])
        (tmp_path / f"cut.{suffix}").write_bytes(file.getvalue()[: file.tell() // 2])
    done = run(tmp_path, "--json")
    answers = [record.get("kind") or record["error"][:18] for record in map(json.loads, done.stdout.splitlines())]
    assert answers == ["damaged or cut off"] * 7 + ["blank"] * 4
    assert (done.returncode, done.stderr.count("\n")) == (1, 7 + 1)
