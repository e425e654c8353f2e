"""The cache, and the network: used once, then never."""

import os
import re
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from seesay import SetupError, hub
from seesay.files import made_once
from seesay.models.detr import Detr
from seesay.models.vectors import EncoderVectors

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
    _announcement, error = done.stderr.splitlines()  # Each retry would add a line.
    assert "first use needs a connection" in error


def test_a_model_behind_a_gate_is_not_called_absent(run, blank, tmp_path):
    class Gate(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(403)
            self.send_header("X-Error-Code", "GatedRepo")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Gate) as gate:
        threading.Thread(target=gate.serve_forever, args=[0.01]).start()
        env = {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_ENDPOINT": f"http://127.0.0.1:{gate.server_port}"}
        done = run(blank, "--model", "owner/name", env=env)
        gate.shutdown()
    assert done.stderr.endswith("seesay: owner/name: its owner must grant you access on the hub. Then set HF_TOKEN.\n")


def test_a_damaged_download_names_the_folder_that_holds_its_bytes(cache, tmp_path, monkeypatch):
    detector, vectors = map(hub.find_source, (hub.DETECTOR, hub.VECTORS))
    config = detector.file("config.json").read_text()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    for source, use in ((detector, Detr), (vectors, lambda source: EncoderVectors(source).vector("dog"))):
        folder = tmp_path / f"models--{source.name.replace('/', '--')}"
        (folder / "snapshots" / source.revision / "onnx").mkdir(parents=True)
        for name in ("config.json", "model.safetensors", "tokenizer.json", "onnx/model.onnx"):
            (folder / "snapshots" / source.revision / name).write_text(config)
        with pytest.raises(SetupError, match=re.escape(f"delete {folder} ")):
            use(source)


def test_a_users_own_model_is_never_to_be_deleted(tmp_path):
    (tmp_path / "onnx").mkdir()
    (tmp_path / "onnx" / "model.onnx").touch()
    shutil.copyfile(hub.find_source(hub.VECTORS).file("tokenizer.json"), tmp_path / "tokenizer.json")
    with pytest.raises(SetupError, match="cannot be loaded") as refusal:
        EncoderVectors(hub.find_source(str(tmp_path))).vector("dog")
    assert "delete" not in str(refusal.value).lower()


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
