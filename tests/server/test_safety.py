import http.client
import io
import json
import runpy
import struct
import tempfile
import urllib.request
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from seesay.errors import UsageError
from seesay.server.access import Access

GUARDED = ["POST /caption", "POST /check", "GET /v1/models", "POST /v1/chat/completions", "GET /api/tags"]
GUARDED += ["POST /api/chat", "POST /api/generate", "POST /api/show", "GET /api/version"]
GUARDED += ["GET /v1/models/{model}"]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.168.1.20", "laptop.local", "localhost.example"])
def test_an_address_beyond_loopback_needs_a_key(host):
    with pytest.raises(UsageError, match="needs an API key"):
        Access(host)
    assert not Access(host, key="k").is_local


@pytest.mark.parametrize(
    "bad", [{"host": ""}, {"key": ""}, {"key": "é"}, {"allowed_hosts": ["*"]}, {"allowed_hosts": [""]}]
)
def test_settings_that_would_leave_it_open_or_useless(bad):
    with pytest.raises(UsageError):
        Access(**bad)


@pytest.mark.parametrize("typed", ["nas.local", "NAS.local:7337", " http://nas.local:7337/ ", "a.local, nas.local"])
def test_a_host_as_people_type_it(typed):
    assert Access(allowed_hosts=[typed]).allows_host("nas.local:80")


def test_hosts_and_origins(start):
    server = start(allowed_hosts=["nas.local"])

    def status(**headers):
        return server.http.get("/v1/models", headers=headers).status_code

    for host in ("localhost", f"LOCALHOST:{server.port}", "[::1]:80", "nas.local:7337"):
        assert status(Host=host) == 200
    for host in ("other.example", "localhost.example", "x.nas.local", "other.example@localhost", "0.0.0.0", "[", ""):
        assert status(Host=host) == 403
    for origin in (server.url, "https://nas.local"):
        assert status(Origin=origin) == 200
    for origin in ("null", "", "http://other.example", "http://127.0.0.1:1", "http://nas.local.example"):
        assert status(Origin=origin) == 403
    assert "--allow-host phone.local" in server.http.get("/", headers={"Host": "phone.local:1"}).json()["error"]

    for origin, allowed in [("http://nas.local:8", "http://nas.local:8"), ("http://nas.local.example", None)]:
        asked = server.http.options("/caption", headers={"Origin": origin, "Access-Control-Request-Method": "POST"})
        assert asked.headers.get("access-control-allow-origin") == allowed


def test_the_key_guards_all_but_the_page_the_docs_and_health(start):
    server = start(key="sesame")
    paths = server.http.get("/openapi.json").json()["paths"]
    assert {f"{verb.upper()} {path}" for path in paths for verb in paths[path]} == {*GUARDED, "GET /health"}
    for route in GUARDED:
        for sent in (b"", b"Bearer", b"Bearer sesam", b"Bearer sesame1", b"Basic sesame", b"Bearer \xff"):
            assert server.http.request(*route.split(), headers={"Authorization": sent}).status_code == 401
        assert server.http.request(*route.split(), headers={"Authorization": "bearer sesame"}).status_code in (200, 400)
    assert [server.http.get(path).status_code for path in ("/", "/page/page.js", "/docs")] == [200] * 3
    assert server.http.get("/health").json()["needs_key"] is True


def begin(server, headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.putrequest("POST", "/api/generate")
    for header in headers.items():
        connection.putheader(*header)
    connection.endheaders()
    return closing(connection)


def test_too_large_an_upload_is_refused_before_it_ends(server, monkeypatch):
    with begin(server, {"Content-Length": 250_000_001}) as connection:
        answer = connection.getresponse()
        assert (answer.status, json.load(answer)["error"]) == (413, "The upload is larger than the limit of 250 MB.")
    monkeypatch.setattr("seesay.server.guard.MOST_BYTES", 4095)
    with begin(server, {"Transfer-Encoding": "chunked"}) as connection:
        connection.send(b"1000\r\n" + b" " * 4096 + b"\r\n")
        assert connection.getresponse().status == 413


def test_large_uploads_fill_the_queue_sooner(server, until):
    large = {"Content-Length": 250_000_000, "Expect": "100-continue"}
    with ExitStack() as uploads:
        for _ in range(4):
            uploads.enter_context(begin(server, large))
        until(lambda: server.queue.taken == 4)
        assert uploads.enter_context(begin(server, large)).getresponse().status == 503
    until(lambda: server.queue.taken == 0)
    assert server.http.post("/api/show", json={}).status_code == 200


def test_an_upload_of_no_declared_size_fills_the_queue_too(server, monkeypatch, until):
    monkeypatch.setattr("seesay.server.queue._MOST_BYTES_HELD", 6000)
    with begin(server, {"Content-Length": 4000}):
        until(lambda: server.queue._bytes == 4000)
        chunked = server.http.post("/api/generate", content=iter([b" " * 1500, b" " * 1500, b"{}"]))
        assert (chunked.status_code, chunked.headers.get("retry-after")) == (503, "2")
    until(lambda: server.queue.taken == 0)
    assert server.http.post("/api/generate", content=iter([b" " * 5000, b"{}"])).status_code == 200


@pytest.mark.parametrize(
    ("route", "body", "status", "said"),
    [
        ("/api/generate", b'{"images": [%b0]}' % (b"137," * 5_000_000), 413, "Send pictures in base64"),
        ("/v1/responses", bytes(20_000_000), 404, "/docs lists the routes"),
        ("/health", bytes(20_000_000), 405, "/docs lists the routes"),
    ],
    ids=["a picture as numbers", "an unknown route", "a wrong method"],
)
def test_a_client_that_sends_all_before_it_reads_gets_its_error(server, route, body, status, said):
    with pytest.raises(urllib.error.HTTPError) as refused:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(server.url + route, body)
    assert refused.value.code == status and said in str(json.load(refused.value)["error"])


def test_a_stalled_upload_gives_up_its_place(server, monkeypatch, until):
    monkeypatch.setattr("seesay.server.guard._SILENT_SECONDS", 0.05)
    with begin(server, {"Content-Length": 10}) as connection:
        assert connection.getresponse().status == 408
        until(lambda: server.queue.taken == 0)


def test_too_many_pixels_are_refused_from_the_header(server, picture):
    small = picture("A dog.")
    header = b"IHDR" + struct.pack(">II", 20_000, 20_000) + small[24:29]
    huge = small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]
    answer = server.http.post("/caption", files={"picture": ("a.png", huge)})
    error = "20000 x 20000 pixels is more than the limit of 250 megapixels"
    assert (answer.status_code, answer.json()) == (422, {"path": "a.png", "error": error})


def test_a_full_queue_and_a_shutdown(start, picture, until):
    server = start(places=2)
    server.captioner.gate.clear()
    with ThreadPoolExecutor() as pool:
        running = [pool.submit(server.http.post, "/caption", files={"picture": picture(says)}) for says in "AB"]
        until(lambda: server.http.get("/health").json()["requests"] == 2)
        busy = server.http.post("/v1/chat/completions", json={})
        assert (busy.status_code, busy.headers["retry-after"], busy.json()["error"]["type"]) == (
            503,
            "2",
            "server_error",
        )
        with pytest.raises(urllib.error.HTTPError, match="503"):  # As screen readers' add-ons send it.
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            direct.open(f"{server.url}/api/chat", bytes(20_000_000))

        stopping = pool.submit(server.stop)
        until(lambda: server.uvicorn.should_exit and not server.uvicorn.servers[0].is_serving())
        server.captioner.gate.set()
        assert [answer.result().json()["description"] for answer in running] == ["A", "B"]
        stopping.result()


def test_no_work_is_done_for_a_client_that_has_left(start, picture, encoded, until):
    server = start()
    server.captioner.gate.clear()
    body = json.dumps({"images": [encoded("Left.")]}).encode()
    with ThreadPoolExecutor() as pool:
        pool.submit(server.http.post, "/caption", files={"picture": picture("Stayed.")})
        until(lambda: server.captioner.seen)
        with begin(server, {"Content-Length": len(body)}) as connection:
            connection.send(body)
            until(lambda: server.queue.taken == 2)
            connections = len(server.uvicorn.server_state.connections)
        until(lambda: len(server.uvicorn.server_state.connections) < connections)
        server.captioner.gate.set()
    until(lambda: server.queue.taken == 0)
    assert server.captioner.seen == ["Stayed."]


def test_nothing_is_stored_or_logged_even_in_a_crash(start, picture, monkeypatch, capfd, caplog):
    made = []
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: made.append("file") or io.BytesIO())
    server = start()
    large = server.http.post("/caption", files={"picture": ("private.png", picture("Private.") + bytes(3_000_000))})
    assert (large.json()["description"], large.headers["cache-control"], made) == ("Private.", "no-store", [])

    crashed = server.http.post("/caption", files={"picture": ("private.png", picture("Crash in private."))})
    assert (crashed.status_code, server.http.get("/health").json()["requests"]) == (500, 0)
    logged = "".join(capfd.readouterr()) + caplog.text
    assert "RuntimeError" in logged and "private" not in (logged + crashed.text).lower()


def test_32_clients_each_get_their_own_answer(start):
    pytest.importorskip("psutil")
    mixed_load = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "server.py"))["mixed_load"]
    server = start()
    statuses, wrong, healths, _ = mixed_load(server.url, clients=32, count=160, memory=int)
    del statuses[503]
    assert (wrong, set(statuses), statuses.total()) == ([], {200, 400, 403, 422}, 160)
    assert healths and server.http.get("/health").json()["requests"] == 0
