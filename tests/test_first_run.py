"""The cache, and the network: used once, then never."""

import os
import shutil
import socket
import subprocess
import sys

import pytest

from seesay import SetupError, hub
from seesay.files import made_once
from seesay.models.detr import Detr

MAKER = """
import os, time
from seesay.files import made_once
def make(folder):
    print("making", flush=True)
    (folder / "a").write_text("a")
    {between}
    (folder / "b").write_text("b")
assert sorted(path.name for path in made_once("thing", make).iterdir()) == ["a", "b"]
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SEESAY_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def maker(between):
    return subprocess.Popen([sys.executable, "-c", MAKER.format(between=between)], stdout=subprocess.PIPE, text=True)


def test_runs_at_once_make_a_thing_once(cache):
    runs = [maker("time.sleep(0.5)") for _ in range(3)]
    assert sorted(run.communicate()[0] for run in runs) == ["", "", "making\n"]
    assert [run.returncode for run in runs] == [0, 0, 0]


def test_a_killed_run_leaves_nothing_that_the_next_would_use(cache):
    assert maker("os._exit(9)").wait() == 9
    assert not (cache / "thing").exists()
    assert maker("pass").wait() == 0


def test_a_cache_that_cannot_be_written_is_a_clear_error(cache):
    cache.write_text("a file in the folder's place")
    with pytest.raises(SetupError, match="SEESAY_CACHE"):
        made_once("thing", print)


def test_a_model_may_be_a_folder_and_a_damaged_cache_names_its_remedy(cache, tmp_path, photos):
    from PIL import Image

    folder = tmp_path / "my detector"
    folder.mkdir()
    for name in ("config.json", "model.safetensors"):
        with pytest.raises(SetupError, match=f"has no {name}"):
            Detr(hub.find_source(str(folder)))
        shutil.copyfile(hub.find_source(hub.DETECTOR).file(name), folder / name)
    cat = Image.open(photos / "chelsea.png").convert("RGB")
    assert Detr(hub.find_source(str(folder))).detect(cat, cat.size)[0].label == "cat"
    os.truncate(next(cache.glob("detector-*/detector.data")), 1000)
    with pytest.raises(SetupError, match="Delete its folder"):
        Detr(hub.find_source(str(folder)))


def test_no_network_on_first_use_is_a_clear_error(run, cache, tmp_path, photos):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        hub_address = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        done = run(photos / "chelsea.png", env={"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_ENDPOINT": hub_address})
    assert done.returncode == 2
    assert "first use needs a connection" in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_a_warm_run_opens_no_connection_and_loads_no_pytorch(captioner, photos, tmp_path):
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    captioner.caption(photos / "chelsea.png")
    plain = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    trace = ["strace", "--seccomp-bpf", "-f", "-o", tmp_path / "calls", "-e", "trace=connect,sendto,sendmmsg,openat"]
    subprocess.run([*trace, sys.executable, "-m", "seesay", photos / "chelsea.png"], env=plain, check=True)
    calls = (tmp_path / "calls").read_text()
    assert "text.onnx" in calls
    assert "AF_INET" not in calls
    assert "/torch/" not in calls
