"""A real Ray, which runs only in a network namespace that has loopback alone. This process never imports it."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HOME
from PIL import Image, ImageDraw

from seesay.files import cache_folder

# With a namespace for processes too, none outlives the test.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
STRACE = ["strace", "-f", "--seccomp-bpf", "-qq", "-s", "200", "-e", "trace=connect,bind,sendto,execve", "-o", "trace"]


@pytest.fixture
def scene(tmp_path, photos):
    if absent := [name for name in ("ray", "moto", "flask", "psutil") if not find_spec(name)]:
        pytest.skip(f"needs the ray and test extras: {', '.join(absent)}")
    if not all(map(shutil.which, ("unshare", "strace"))) or subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("needs strace, and an unshare that may make a network namespace")
    (tmp_path / "pictures/inner").mkdir(parents=True)
    shutil.copy(photos / "chelsea.png", tmp_path / "pictures/cat.png")

    def scene(name):
        with tempfile.TemporaryDirectory() as home:  # Short, since it holds Ray's sockets.
            # Should Ray's API server start after all, this file keeps it from asking any metadata address.
            Path(home, "ray_bootstrap_config.yaml").write_text("{}")
            env = {key: value for key, value in os.environ.items() if not re.match("(?i)RAY_|AWS_|.*_proxy$", key)}
            env |= {"HOME": home, "RAY_TMPDIR": home, "HF_HUB_OFFLINE": "1"}
            env |= {"HF_HOME": HF_HOME, "SEESAY_CACHE": str(cache_folder())}
            env.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each worker compiles Ray anew.
            command = [*UNSHARE, *STRACE, sys.executable, Path(__file__).with_name("confined.py"), name]
            done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=500)
        assert done.returncode == 0, done.stderr
        assert_stayed_on_loopback((tmp_path / "trace").read_text())
        return json.loads((tmp_path / "report.json").read_text())

    return scene


def assert_stayed_on_loopback(trace):
    assert "gcs_server" in trace
    assert "dashboard/dashboard.py" not in trace
    addresses = set(re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', trace))
    assert addresses and addresses <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    assert "htons(53)" not in trace


def test_each_picture_stands_once_though_a_worker_is_killed(scene, tmp_path, photos, captioner):
    from pyarrow import parquet

    expected = captioner.caption(photos / "chelsea.png")  # This also fills the cache, which the scene cannot.
    pictures, upload = tmp_path / "pictures", tmp_path / "upload"
    upload.mkdir()
    blanks = [*(pictures / f"inner/{number}.png" for number in range(36)), upload / "a b%20+é?.png", upload / "z.png"]
    for path in blanks:
        Image.new("RGB", (64, 64)).save(path)
    note = Image.new("RGB", (420, 90), "white")
    ImageDraw.Draw(note).text((10, 25), "Password: marmalade", "black", font_size=36)
    note.save(pictures / "note.png")
    shutil.copy(photos / "chelsea.png", upload / "fatal.png")
    (pictures / "broken.jpg").write_text("not a picture")
    (upload / "notes.txt").write_text("not a picture")
    names = [str(path) for path in pictures.rglob("*.*")]
    names += [f"s3://bucket/in/{path.name}" for path in upload.glob("*.png")]
    (upload / "@eaDir").mkdir()
    shutil.copy(upload / "z.png", upload / "@eaDir")

    report = scene("killed_worker")

    assert report["killed"] == [{"was_worker": True, "workers": 2}]
    assert not any("metadata" in path for path in report["requests"])
    said = report["first"]["said"]
    assert (report["first"]["status"], report["first"]["out"]) == (1, ""), said
    assert said.endswith("41 described, 0 done before, 1 failed.\n") and not re.search(r"Traceback|Warning|\.cc:", said)
    table = parquet.read_table(tmp_path / "out").to_pylist()
    assert sorted(row["path"] for row in table) == sorted(names)
    rows = {Path(row["path"]).name: row for row in table}
    assert rows["cat.png"]["caption"] == rows["fatal.png"]["caption"] == expected.caption
    assert rows["z.png"]["kind"] == "blank" and rows["z.png"]["caption"] is None
    assert rows["note.png"]["kind"] == "text" and "marmalade" not in str(rows["note.png"])
    assert rows["broken.jpg"]["error"].startswith("not a picture")

    assert report["again"] == {"status": 0, "out": "", "said": "0 described, 41 done before, 0 failed.\n"}
    assert not any(name.startswith("failed") for name in report["after"])
    assert report["no_bucket"] == {"status": 2, "out": "", "said": "seesay: s3://absent/in: no pictures there\n"}


def test_a_picture_that_kills_workers_costs_only_its_own_record(scene):
    report = scene("deadly_picture")
    assert sorted(int(record["path"]) for record in report["records"]) == list(range(32))
    assert [record["path"] for record in report["records"] if "error" in record] == ["7"]
    assert report["too_many"].endswith("not for 10,000.")
    assert report["joined"]["status"] == 2
    said = report["joined"]["said"]
    assert re.fullmatch(r"seesay: no model: no such folder.*\n", said)
