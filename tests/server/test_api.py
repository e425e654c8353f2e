"""Our own API and the command, with the real models."""

import base64
import io
import json
import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest
from PIL import Image

httpx = pytest.importorskip("httpx")
pytest.importorskip("fastapi", reason="the server extra is absent")


def as_json(value):
    return json.loads(json.dumps(value))


def test_caption_and_check_give_the_librarys_records(start, captioner, photos):
    server, cat = start(captioner), (photos / "chelsea.png").read_bytes()
    record = server.http.post("/caption", files={"picture": ("chat é.png", cat)}).json()
    result = captioner.caption(cat, "chat é.png")
    assert record | {"seconds": 0} == as_json(result.to_dict()) | {"seconds": 0}
    assert "cat" in record["description"]

    captions = ["A dog.", "A cat."]
    checked = server.http.post("/check", files={"picture": ("a.png", cat)}, data={"caption": captions}).json()
    candidates = as_json(list(map(asdict, captioner.judge(captions, result.objects))))
    same = {name: record[name] for name in ("objects", "signature")}
    assert checked == same | {"path": "a.png", "candidates": candidates}
    assert [each["mentions"][0]["verdict"] for each in checked["candidates"]] == ["confirmed", "unconfirmed"]


@pytest.mark.parametrize("route", ["/caption", "/check"])
def test_a_second_picture_is_refused_and_not_taken_for_the_first(server, picture, route):
    answer = server.http.post(route, files=[("picture", picture(says)) for says in "AB"], data={"caption": "A."})
    assert (answer.status_code, answer.json()) == (400, {"error": "Send one picture a request."})


def test_check_has_limits(server, picture):
    for captions in ([], ["A dog."] * 101):
        answer = server.http.post("/check", files={"picture": picture("A")}, data={"caption": captions})
        assert (answer.status_code, answer.json()["error"].split(":")[0]) == (400, "body.caption")


@pytest.mark.parametrize(("size", "shown"), [((1600, 1200), (600, 800)), ((70_000, 2), (1, 3200))])
def test_a_preview_is_small_and_upright(server, size, shown):
    file, sideways = io.BytesIO(), Image.Exif()
    sideways[0x0112] = 6
    Image.new("RGB", size).save(file, "PNG", exif=sideways)
    preview = server.http.post("/caption", files={"picture": file.getvalue()}, data={"preview": True}).json()["preview"]
    assert (preview["height"], preview["width"]) == size
    assert Image.open(io.BytesIO(base64.b64decode(preview["url"].partition(",")[2]))).size == shown


def test_the_command_listens_on_loopback_and_finishes_its_work_when_stopped(photos, until):
    psutil = pytest.importorskip("psutil")
    command = [sys.executable, "-m", "seesay", "serve", "--port", "0", "--neutral"]
    files = {"picture": (photos / "chelsea.png").read_bytes()}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"SEESAY_API_KEY": "sesame"}, **pipes) as process:
        try:
            url = re.search(r"http://\S+", process.stdout.readline())[0]
            assert {each.laddr.ip for each in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as http, ThreadPoolExecutor() as pool:
                assert http.post("/caption", files=files).status_code == 401
                answer = pool.submit(http.post, "/caption", files=files, headers={"Authorization": "Bearer sesame"})
                until(lambda: http.get("/health").json()["requests"])
                process.send_signal(signal.SIGTERM)
                record = answer.result().json()
                assert "cat" in record["description"] and record["signature"]["options"]["neutral"]
            assert (process.communicate(timeout=60), process.returncode) == (("", ""), 0)
        finally:
            process.kill()


def test_the_command_refuses_in_one_line(run, tmp_path):
    (tmp_path / "uvicorn.py").write_text("raise ImportError")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for options, env, said in [
            (["--host", "0.0.0.0"], {"SEESAY_API_KEY": ""}, "needs an API key"),
            ([], {}, f"Cannot listen on 127.0.0.1, port {port}: Address already in use"),
            ([], {"PYTHONPATH": str(tmp_path)}, 'pip install ".[server]"'),
        ]:
            done = run("serve", "--port", port, *options, env=env, timeout=120)
            assert (done.returncode, done.stderr.count("\n"), said in done.stderr) == (2, 1, True)


def test_schemathesis_finds_no_fault(server, tmp_path):
    pytest.importorskip("schemathesis")
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = f"--checks {checks} --phases fuzzing --max-examples 15 --generation-deterministic --no-shrink"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", *options.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"no_proxy": "*"})
    assert (done.returncode, "Tested: 11" in done.stdout) == (0, True), done.stdout
