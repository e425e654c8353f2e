import base64
import io
import threading
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
from PIL import Image, PngImagePlugin

from seesay.pictures import read_picture
from seesay.types import Candidate, Caption, Detection, Mention


class StandIn:
    """Reads a picture as Seesay does, and says what its PNG text chunk says. It waits while `gate` is shut."""

    signature = {"format": 1}  # noqa: RUF012

    def __init__(self):
        self.gate, self.seen = threading.Event(), []
        self.gate.set()

    def caption(self, data, name):
        objects = self.detect(data, name)
        says = Image.open(io.BytesIO(data)).info.get("says", "A picture.")
        self.seen.append(says)
        assert self.gate.wait(60)
        if says.startswith("Crash"):
            raise RuntimeError(says)
        candidates = tuple(self.judge([says, f"Or: {says}"], objects))
        return Caption(
            name, "photo", says, says, 0.9, objects, candidates[0].mentions, candidates, says, self.signature
        )

    def detect(self, data, name):
        width, height = read_picture(data, 64, name).size
        return (Detection("dog", 0.97, (width // 2, 0, width, height // 4)),)

    def judge(self, captions, objects):
        verdicts = [("puppy", "dog", "confirmed"), ("cat", "cat", "unconfirmed"), ("lawn", None, "unchecked")]
        return [Candidate(caption, 0.0, {}, tuple(Mention(*each) for each in verdicts)) for caption in captions]


@contextmanager
def serving(captioner=None, places=32, **access):
    """The real server on a free loopback port."""
    httpx = pytest.importorskip("httpx")
    pytest.importorskip("fastapi", reason="the server extra is absent")
    from seesay.server.access import Access
    from seesay.server.app import create_app
    from seesay.server.running import addresses, listen, server_for

    captioner, access = captioner or StandIn(), Access(**access)
    with listen(access, 0) as listener:
        [url], port = addresses(access, listener), listener.getsockname()[1]
        app = create_app(captioner, access, places)
        server = server_for(app)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()

        def stop():
            server.should_exit = True
            thread.join(60)
            assert not thread.is_alive()

        with httpx.Client(base_url=url, timeout=120, trust_env=False, verify=False) as http:
            http.get("/health")
            try:
                yield SimpleNamespace(
                    url=url, port=port, http=http, captioner=captioner, queue=app.state.queue, uvicorn=server, stop=stop
                )
            finally:
                if isinstance(captioner, StandIn):
                    captioner.gate.set()
                stop()


@pytest.fixture
def start():
    with ExitStack() as servers:
        yield lambda *arguments, **keywords: servers.enter_context(serving(*arguments, **keywords))


@pytest.fixture(scope="module")
def server():
    with serving() as server:
        yield server


@pytest.fixture(scope="session")
def picture():
    def picture(says, size=(400, 300)):
        chunk, file = PngImagePlugin.PngInfo(), io.BytesIO()
        chunk.add_itxt("says", says)
        Image.new("RGB", size, "teal").save(file, "PNG", pnginfo=chunk)
        return file.getvalue()

    return picture


@pytest.fixture(scope="session")
def encoded(picture):
    return lambda says: base64.b64encode(picture(says)).decode()


@pytest.fixture(scope="session")
def until():
    def until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return until
