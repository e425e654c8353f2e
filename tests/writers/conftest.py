import json
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from seesay import Caption, Detection, Failure, Options, PictureError
from seesay.pictures import read_picture
from seesay.writers import Writing
from seesay.writers.collection import write_captions

SECRET = "PIN 4711"
OBJECTS = (
    Detection("cat", 0.99, (0, 0, 9, 9)),
    Detection("bed", 0.95, (0, 0, 9, 9)),
    Detection("tie", 0.6, (0, 0, 9, 9)),
)


class MadeUp:
    """Reads the picture, and then makes up a result from its name. A black picture is blank."""

    def __init__(self, caption="A cat.", objects=OBJECTS, meanwhile=None, **options):
        self.options, self.seen = Options(**options), []
        self._caption, self._objects, self._meanwhile = caption, objects, meanwhile

    def attempt(self, source, name=None):
        self.seen.append(Path(source).name)
        try:
            image = read_picture(source, 64).image
        except PictureError as error:
            return Failure(error.name, error.cause)
        if self._meanwhile:
            self._meanwhile()
        if not image.getbbox():
            return Caption(source, "blank", None, "Blank: all black.")
        if "letter" in Path(source).name:
            return Caption(source, "text", "A picture of text.", f"A picture of text. It says: {SECRET}", text=SECRET)
        if "note" in Path(source).name:
            description = f"Not sure, but it may be this: {self._caption} Writing in it says: {SECRET}"
            return Caption(source, "photo", self._caption, description, 0.4, self._objects, text=SECRET)
        return Caption(source, "photo", self._caption, self._caption, 0.9, self._objects)


@pytest.fixture
def made_up():
    return MadeUp


@pytest.fixture(autouse=True)
def ledger_folder(tmp_path, monkeypatch):
    """The ledger alone moves, so that the converted models are still found."""
    monkeypatch.setattr("seesay.writers.ledger.cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def album(tmp_path):
    (tmp_path / "album").mkdir()
    return tmp_path / "album"


@pytest.fixture
def add(album):
    def add(*names, colour="teal"):
        for name in names:
            (album / name).parent.mkdir(parents=True, exist_ok=True)
            Image.new("RGB", (32, 24), colour).save(album / name)
        return album / names[0]

    return add


@pytest.fixture
def write(album):
    """What became of each picture, by name."""

    def write(format, captioner=None, paths=None, **how):
        outcomes = write_captions(paths or album, Writing(format, **how), captioner or MadeUp())
        return {Path(one.path).name: f"{one.status}: {one.why}" if one.reason else one.status for one in outcomes}

    return write


@pytest.fixture(scope="session")
def exiftool():
    """Sets tags, given as arguments, or reads them all, with no help from Seesay's configuration.

    Of a folder, it gives each file's tags by path.
    """
    if not shutil.which("exiftool"):
        pytest.skip("needs ExifTool")

    def exiftool(path, *assignments):
        arguments = (
            ["-overwrite_original", *assignments] if assignments else ["-json", "-G1", "-a", "-n", "--System:all"]
        )
        output = subprocess.run(["exiftool", *arguments, path], check=True, capture_output=True).stdout
        if assignments:
            return None
        files = {Path(tags["SourceFile"]): tags for tags in json.loads(output)}
        return files if path.is_dir() else files[path]

    return exiftool
