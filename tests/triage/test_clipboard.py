import json
import shutil
import subprocess
import time

import pytest

from seesay.clipboard import copied_pictures
from seesay.errors import PictureError, SetupError, UsageError
from seesay.pictures import read_picture

pytestmark = pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xclip")), reason="needs Xvfb and xclip")
XCLIP = ["xclip", "-selection", "clipboard"]


@pytest.fixture
def screen(monkeypatch):
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "64x64x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        yield
        server.terminate()


def copy(content, kind):
    subprocess.run([*XCLIP, "-t", kind], input=content, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    for _ in range(200):  # xclip takes the clipboard over in the background.
        if subprocess.run([*XCLIP, "-o", "-t", "TARGETS"], capture_output=True).returncode == 0:
            break
        time.sleep(0.05)


def test_a_copied_picture(screen, photos):
    copy((photos / "chelsea.png").read_bytes(), "image/png")
    (image,) = copied_pictures()
    assert read_picture(image).image.tobytes() == read_picture(photos / "chelsea.png").image.tobytes()


def test_the_command_describes_what_was_copied(screen, run, blank):
    copy(blank.read_bytes(), "image/png")
    done = run("--clipboard", "--json")
    record = json.loads(done.stdout)
    assert (done.returncode, done.stderr, record["path"], record["kind"]) == (0, "", "<clipboard>", "blank")


def test_an_empty_clipboard_and_copied_text(screen):
    with pytest.raises(UsageError, match="no picture"):
        copied_pictures()
    copy(b"Some words", "UTF8_STRING")
    with pytest.raises(UsageError, match="no picture"):
        copied_pictures()


def test_a_cut_off_picture(screen, photos):
    copy((photos / "chelsea.png").read_bytes()[:50_000], "image/png")
    with pytest.raises(PictureError, match="<clipboard>: damaged or cut off"):
        copied_pictures()


def test_no_screen_and_no_program(monkeypatch, tmp_path):
    monkeypatch.delenv("DISPLAY", raising=False)
    (tmp_path / "xclip").symlink_to(shutil.which("xclip"))
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match="cannot be read"):
        copied_pictures()
    (tmp_path / "xclip").unlink()
    with pytest.raises(SetupError, match="needs xclip"):
        copied_pictures()
