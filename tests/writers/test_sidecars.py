"""Runs over a folder, and text sidecars."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from seesay import Caption, Options, SetupError, UsageError
from seesay.datasets import read_dataset
from seesay.writers import Writing
from seesay.writers.outcomes import Outcome, Tally
from seesay.writers.wording import one_line, shortened, without_writing

DONE, KEPT = "skipped: done before", "skipped: with a person's words"


def texts(album):
    return {path.name: path.read_text("utf-8") for path in album.rglob("*.txt")}


def test_a_second_run_does_nothing_until_a_file_changes(album, add, write, made_up):
    add("a.jpg", "deep/b.png", ".thumbnails/c.png", "@eaDir/d.jpg", "._a.jpg")
    add("dark.png", colour="black")
    (album / "empty.jpg").touch()
    (album / "loop").symlink_to(album)
    rest = {"dark.png": "skipped: blank", "empty.jpg": "failed: the file is empty"}
    assert write("txt") == {"a.jpg": "described", "b.png": "described", **rest}
    assert texts(album) == {"a.txt": "A cat.\n", "b.txt": "A cat.\n"}
    unloadable = made_up()
    assert write("txt", unloadable, album / "loop") == {"a.jpg": DONE, "b.png": DONE, **rest}
    assert unloadable.seen == []

    add("dark.png", "empty.jpg", "deep/b.png", colour="red")
    add("a.jpg", colour="black")
    write("txt", made_up("A dog."))
    assert texts(album) == dict.fromkeys(["b.txt", "dark.txt", "empty.txt"], "A dog.\n")


def test_a_finished_run_loads_no_model_and_a_deleted_sidecar_comes_back(album, add, write, made_up):
    add("a.jpg", "b.jpg")
    write("txt", made_up(model="nowhere"))
    (album / "a.txt").unlink()
    (album / "c.jpg").symlink_to("gone")
    outcomes = write("txt", Options(model="nowhere"))
    assert outcomes == {"a.jpg": "described", "b.jpg": DONE, "c.jpg": "failed: no such file or directory"}
    (album / "c.jpg").unlink()
    assert [picture.captions for picture in read_dataset(album)] == [("A cat.",)] * 2


def test_copies_bins_and_other_programs_libraries_are_left_alone(album, add, write):
    picture = add("a.jpg", "Photos Library.photoslibrary/originals/b.jpg", "$Recycle.Bin/c.jpg", "my_original/d.jpg")
    for name in ("a.jpg_original", "a.jpg~", "a.bak", "a.THM"):
        shutil.copy(picture, album / name)
    assert write("txt") == {"a.jpg": "described", "d.jpg": "described"}


def test_seesays_text_is_known_after_a_move(album, add, write, made_up, tmp_path):
    add("a.jpg", "b.jpg")
    write("txt")
    write("csv")
    (album / "b.txt").write_text("My cat\n")
    moved = album.rename(tmp_path / "moved")
    assert write("txt", paths=moved) == {"a.jpg": DONE, "b.jpg": KEPT}
    assert write("txt", made_up("A dog."), moved, refresh=True) == {"a.jpg": "described", "b.jpg": KEPT}
    assert write("csv", paths=moved)["a.jpg"] == DONE


def test_a_sidecar_that_came_and_went_during_a_run_is_not_remembered(album, add, write, made_up):
    add("a.jpg", "b.jpg")
    assert write("txt", made_up(meanwhile=lambda: (album / "b.txt").write_text("Tom")))["b.jpg"] == KEPT
    (album / "b.txt").unlink()
    assert write("txt")["b.jpg"] == "described"


def test_include_text_describes_again_only_the_pictures_with_writing(add, write, made_up):
    add("a.jpg", "letter.png")
    write("jsonl")
    captioner = made_up()
    write("jsonl", captioner, include_text=True)
    assert captioner.seen == ["letter.png"]


def test_a_failure_of_the_computer_is_not_remembered(album, add, write, monkeypatch):
    add("a.jpg")
    with monkeypatch.context() as patch:
        patch.setattr("seesay.pictures.decode", lambda *_: bytearray(2**62))
        assert "memory" in write("txt")["a.jpg"]
    assert write("txt") == {"a.jpg": "described"}


def test_only_overwrite_replaces_a_persons_words(album, add, write, made_up):
    add("ours.jpg", "edited.jpg", "resaved.jpg", "theirs.jpg", "wide.jpg", "capital.jpg", "empty.jpg")
    (album / "theirs.txt").write_text("A cat.")
    (album / "wide.txt").write_text("Tom", "utf-16")
    (album / "capital.TXT").write_text("Tom")
    (album / "empty.txt").write_text(" \n")
    write("txt")
    (album / "edited.txt").write_text("A cat, Tom.\n")
    (album / "resaved.txt").write_bytes(b"\xef\xbb\xbfA cat.\r\n\r\n")
    theirs = dict.fromkeys(["edited.jpg", "theirs.jpg", "wide.jpg", "capital.jpg"], KEPT)
    ours = ["ours.jpg", "resaved.jpg", "empty.jpg"]
    otherwise = dict.fromkeys(["ours.jpg", "empty.jpg"], f"{DONE} with other settings, and kept without --refresh")
    assert write("txt", made_up("A dog.", beams=2)) == theirs | otherwise | {"resaved.jpg": DONE}
    for expected in ("described", DONE):
        assert write("txt", made_up("A dog.", beams=2), refresh=True) == theirs | dict.fromkeys(ours, expected)
    assert [(album / name).read_text() for name in ("ours.txt", "edited.txt")] == ["A dog.\n", "A cat, Tom.\n"]
    write("txt", made_up("A dog.", beams=2), overwrite=True)
    assert {path.read_text() for path in album.glob("*.[tT]*")} == {"A dog.\n"}


def test_words_typed_while_the_models_run_are_kept(album, add, write, made_up):
    add("a.jpg")
    assert write("txt", made_up(meanwhile=lambda: (album / "a.txt").write_text("Tom"))) == {"a.jpg": KEPT}
    assert texts(album) == {"a.txt": "Tom"}


def test_a_blank_picture_never_costs_a_person_their_words(album, add, write):
    add("a.jpg", colour="black")
    (album / "a.txt").write_text("Night")
    assert write("txt", overwrite=True) == {"a.jpg": "skipped: blank"}
    assert texts(album) == {"a.txt": "Night"}


def test_pictures_that_would_share_a_sidecar_are_reported(album, add, write):
    shutil.copy(add("pair.jpg", "a.jpg", "a.png", "live.jpg"), album / "pair.NEF")
    (album / "live.mov").write_bytes(b"\0\0\0\x14ftypqt  ")
    assert write("txt", overwrite=True) == {
        "a.jpg": "failed: would share a sidecar (a.txt, with a.png)",
        "a.png": "failed: would share a sidecar (a.txt, with a.jpg)",
        "live.jpg": "described",
        "pair.jpg": "described",
        "pair.NEF": "skipped: with a twin that has the sidecar (pair.jpg)",
    }
    assert "share" in write("txt", paths=[album / "a.png"])["a.png"]
    assert "not text" in write("txt", extension="mov", overwrite=True)["live.jpg"]
    assert texts(album).keys() == {"live.txt", "pair.txt"}


def test_odd_sidecars_fail_alone(album, add, write, tmp_path):
    add("folder.jpg", "link.jpg", "locked.jpg", "pipe.jpg", "x" * 251 + ".jpg", "z.jpg")
    (album / "folder.caption").mkdir()
    (album / "link.caption").symlink_to(tmp_path / "elsewhere")
    (album / "locked.caption").touch(0o444)
    os.mkfifo(album / "pipe.caption")
    outcomes = write("txt", extension=".caption", overwrite=True)
    assert [outcome.partition(":")[0] for outcome in outcomes.values()] == ["failed"] * 5 + ["described"]
    assert not (tmp_path / "elsewhere").exists()


def test_prefix_extension_and_one_bare_line(album, add, write, made_up):
    add("note.jpg")
    write("txt", made_up("A café\ncat."), prefix="ohwx,", extension="caption")
    assert (album / "note.caption").read_bytes() == "ohwx, A café cat.\n".encode()


@pytest.mark.parametrize("format", ["txt", "xmp", "jsonl", "csv", "coco", "hf", "html"])
def test_writing_is_stored_only_on_request(album, add, write, tmp_path, request, format):
    if format == "xmp":
        request.getfixturevalue("exiftool")
    add("letter.png", "note.jpg")

    def mentions(folder):
        return sum(path.read_bytes().count(b"4711") for path in folder.rglob("*") if path.is_file())

    write(format)
    assert mentions(album) == 0
    with closing(sqlite3.connect(next(tmp_path.rglob("ledger.sqlite")))) as ledger:
        assert "PIN" not in "".join(ledger.iterdump())
    write(format, include_text=True, refresh=True)
    assert mentions(album) >= 2
    write(format, refresh=True)
    assert mentions(album) == 0


def test_real_results_lose_their_writing_and_keep_the_rest(captioner, photos):
    sign = Image.open(photos / "chelsea.png")
    ImageDraw.Draw(sign).text((20, 230), "Room 4711", "white", font_size=44, stroke_width=3, stroke_fill="black")
    result = captioner.caption(sign)
    bare = without_writing(result)
    assert "4711" in result.text
    assert result.description == f"{bare.description} Writing in it says: {result.text}"
    unclear = Caption("a", "unclear", None, "Cannot make it out. Writing in it says: 4711", text="4711")
    assert without_writing(unclear).description == "Cannot make it out."


@given(st.text(max_size=400), st.integers(31, 250))
def test_any_text_becomes_one_short_line(text, most):
    line = shortened(one_line(text), most)
    assert len(line) <= most
    assert len(line.splitlines()) <= 1
    assert one_line(text).startswith(line.removesuffix("…"))


@pytest.fixture
def mount():
    """Puts a tiny disk at a folder. Permissions would not stop the administrator."""
    mounted = []

    def mount(folder):
        folder.mkdir(exist_ok=True)
        command = ["mount", "-t", "tmpfs", "-o", "size=64k", "tmpfs", folder]
        if subprocess.run(command, capture_output=True).returncode:
            pytest.skip("needs the right to mount a tmpfs")
        mounted.append(folder)
        return folder

    yield mount
    for folder in mounted:
        subprocess.run(["umount", folder], check=True)


def make_read_only(disk):
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)


def fill(disk):
    with pytest.raises(OSError, match="No space"):
        (disk / "filler").write_bytes(bytes(100_000))


@pytest.mark.parametrize(("format", "how"), [("txt", {}), ("csv", {}), ("xmp", {"embed": True})])
def test_a_full_disk_loses_nothing(album, mount, add, write, made_up, exiftool, format, how):
    tiny_disk = mount(album)
    before = add("a.jpg").read_bytes()
    early, midway, after = made_up(), made_up(meanwhile=lambda: fill(tiny_disk)), made_up()
    fill(tiny_disk)
    for captioner in (early, midway):
        with pytest.raises(SetupError, match="cannot be written: No space left"):
            write(format, captioner, **how)
        (tiny_disk / "filler").unlink()
        assert {path.name: path.read_bytes() for path in tiny_disk.iterdir()} == {"a.jpg": before}
    write(format, after, **how)
    assert (early.seen, midway.seen, after.seen) == ([], ["a.jpg"], [])
    assert any(b"A cat." in path.read_bytes() for path in tiny_disk.iterdir())


def test_a_read_only_disk_is_found_before_the_slow_work(album, mount, add, write, made_up):
    mount(album)
    add("a.jpg")
    make_read_only(album)
    captioner = made_up()
    for format in ("txt", "jsonl"):
        with pytest.raises(SetupError, match="Read-only file system"):
            write(format, captioner)
    assert captioner.seen == []


def test_one_read_only_folder_does_not_stop_the_others(album, mount, add, write, made_up):
    mount(album / "archive")
    add("archive/a.jpg", "new/b.jpg")
    make_read_only(album / "archive")
    captioner = made_up()
    assert write("txt", captioner) == {
        "a.jpg": "failed: cannot be written: read-only file system",
        "b.jpg": "described",
    }
    assert captioner.seen == ["b.jpg"]


@pytest.mark.parametrize("was_used", [False, True])
def test_a_run_resumes_with_a_read_only_cache(album, mount, add, write, made_up, ledger_folder, was_used):
    mount(ledger_folder)
    if was_used:
        (ledger_folder / "collections-1").mkdir()
    make_read_only(ledger_folder)
    add("a.jpg")
    assert [write("txt"), write("txt"), write("csv")] == [{"a.jpg": "described"}, {"a.jpg": DONE}, {"a.jpg": DONE}]
    assert {path.name for path in album.iterdir()} == {"a.jpg", "a.txt", "seesay.csv", ".seesay"}


def test_a_damaged_ledger_names_its_remedy_and_a_lost_one_harms_nothing(album, add, write, ledger_folder):
    add("a.jpg")
    write("txt")
    next(ledger_folder.rglob("ledger.sqlite")).write_text("damaged" * 99)
    with pytest.raises(SetupError, match="delete that folder"):
        write("txt")
    shutil.rmtree(ledger_folder)
    assert write("txt", refresh=True) == {"a.jpg": KEPT}


@pytest.mark.parametrize(
    ("format", "how", "cause"),
    [
        ("txt", {"extension": ".JPG"}, "another kind of file"),
        ("txt", {"extension": "/../a"}, "such as .txt"),
        ("txt", {"embed": True}, "--embed is for --write xmp"),
        ("xmp", {"out": "a.xmp"}, "--out is for"),
        ("doc", {}, "format must be"),
    ],
)
def test_wrong_use(add, write, format, how, cause):
    add("a.jpg")
    with pytest.raises(UsageError, match=cause):
        write(format, **how)
    assert Writing("txt", extension="cap").extension == ".cap"


def test_the_closing_count_groups_reasons():
    tally = Tally()
    for status, reason in [("described", ""), ("failed", "damaged (3 bytes)"), ("failed", "damaged (9 bytes)")]:
        tally.add(Outcome("a", status, reason))
    assert str(tally) == "1 described, 0 skipped, 2 failed (2 damaged)"
