import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from PIL import Image

import seesay

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public test data, which is not part of the repository."""
    folder = Path(os.environ.get("SEESAY_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public test data is absent; SEESAY_DATA names its folder")
    return folder


@pytest.fixture(scope="session")
def photos():
    """The free photos that scikit-image ships."""
    import skimage.data

    return Path(skimage.data.data_dir)


@pytest.fixture
def blank(tmp_path):
    """A picture that the command answers without loading the captioner."""
    Image.new("RGB", (99, 99)).save(tmp_path / "black.png")
    return tmp_path / "black.png"


@pytest.fixture(scope="session")
def run():
    """Run the real command."""

    def run(*arguments, env=None, **keywords):
        command = [sys.executable, "-m", "seesay", *map(str, arguments)]
        keywords = {"encoding": "utf-8", "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **keywords}
        return subprocess.run(command, env={**os.environ, **(env or {})}, **keywords)

    return run


@pytest.fixture(scope="session")
def captioner():
    return seesay.Captioner.load()


@pytest.fixture(scope="session")
def labels():
    from seesay import hub
    from seesay.models.detr import Detr

    return Detr(hub.find_source(hub.DETECTOR), int8=True).labels


@pytest.fixture(scope="session")
def vectors():
    from seesay.models.loading import load_vectors

    return load_vectors(None)[0]


@pytest.fixture(scope="session")
def sure():
    """Detections of the given labels."""
    return lambda *labels: tuple(seesay.Detection(label, 0.999, (0, 0, 9, 9)) for label in labels)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    flags = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
    flags += " --use-fake-device-for-media-stream"
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("Chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=flags.split())


def pytest_sessionfinish(session):
    """In CI everything is installed, so a skipped test is a fault."""
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("SEESAY_SKIP_NONE"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
