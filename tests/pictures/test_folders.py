import os
from pathlib import Path

import pytest
from PIL import Image

from seesay.errors import PictureError
from seesay.folders import find_pictures

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and POSIX's limit on paths")


def add_pictures(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (4, 4)).save(folder / name, "PNG")


def found(folder):
    return [path.relative_to(folder).as_posix() for path in find_pictures([folder])]


def test_pictures_are_taken_by_bytes_or_suffix_in_order(tmp_path):
    add_pictures(tmp_path, "z.png", "b/no suffix", "b/a.dat", "b/._a.png", "a.jpg/in.png")
    (tmp_path / "empty.JPG").touch()
    (tmp_path / "notes.txt").write_text("BMW sells cars, and this is a note on them")
    (tmp_path / "film.mp4").write_bytes(b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom")
    assert found(tmp_path) == ["a.jpg/in.png", "b/a.dat", "b/no suffix", "empty.JPG", "z.png"]


def test_named_files_are_always_yielded_and_lazily():
    names = iter(["b.txt", "absent.jpg", "later"])
    paths = find_pictures(names)
    assert [next(paths), next(paths)] == [Path("b.txt"), Path("absent.jpg")]
    assert list(names) == ["later"]


@posix_only
def test_links_and_pipes(tmp_path):
    add_pictures(tmp_path, "album/a.png", "elsewhere/b.png")
    album = tmp_path / "album"
    for name, target in {"loop": ".", "self": "self", "more": "../elsewhere", "broken.jpg": "gone"}.items():
        (album / name).symlink_to(target)
    os.mkfifo(album / "pipe.jpg")
    assert found(album) == ["a.png", "broken.jpg", "more/b.png"]


@posix_only
def test_a_folder_that_cannot_be_listed_is_an_error_item(tmp_path, monkeypatch):
    add_pictures(tmp_path, "z.png")
    monkeypatch.chdir(tmp_path)
    for _ in range(20):  # A path too long to list stops the administrator too, as permissions would not.
        Path("d" * 250).mkdir()
        os.chdir("d" * 250)
    error, picture = find_pictures([tmp_path])
    assert isinstance(error, PictureError)
    assert "too long" in error.cause
    assert picture == tmp_path / "z.png"
