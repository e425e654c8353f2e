"""What is written is read back by ExifTool itself."""

import os
import shutil
import sys
from xml.etree import ElementTree

import pytest
from PIL import Image

from seesay import Detection, SetupError
from seesay.pictures import read_picture

DONE, KEPT = "skipped: done before", "skipped: with a person's words"
DESCRIPTION, ALT_TEXT = "XMP-dc:Description", "XMP-iptcCore:AltTextAccessibility"
OURS = {DESCRIPTION, ALT_TEXT, "XMP-seesay:MachineWritten", "XMP-photoshop:CaptionWriter", "XMP-x:XMPToolkit"}
EDITED = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/" xmlns:darktable="http://darktable.sf.net/"
 xmp:Rating="4" crs:Exposure2012="+0.50" darktable:history_end="2">
<darktable:history><rdf:Seq><rdf:li darktable:operation="flip" darktable:params="ff00"/>
<rdf:li darktable:operation="crop" darktable:params="0e10"/></rdf:Seq></darktable:history>
<dc:subject><rdf:Bag><rdf:li>Tom</rdf:li><rdf:li>Bed</rdf:li></rdf:Bag></dc:subject>
{}</rdf:Description></rdf:RDF></x:xmpmeta>"""
LANGUAGES = """<dc:description><rdf:Alt><rdf:li xml:lang="x-default">Our Tom</rdf:li>
<rdf:li xml:lang="en">Our Tom</rdf:li><rdf:li xml:lang="de">Unser Tom</rdf:li></rdf:Alt></dc:description>"""
TWO_FAULTS = EDITED.format("").replace("xap/1.0/", "xap/1.0").replace("</dc:subject>", "")  # The first is harmless.

pytestmark = pytest.mark.usefixtures("exiftool")


def less(tags, names):
    return {name: value for name, value in tags.items() if name not in names}


def test_a_sidecar_holds_the_hedged_text_as_text(album, add, write, made_up, exiftool):
    name = "-note %f\n猫.jpg"
    before = add(name, "$a @b.jpg").read_bytes()
    caption = 'A <b> & "é" ${x} @ \\n &amp; -o\n' + "very " * 60 + "fat cat."
    assert set(write("xmp", made_up(caption)).values()) == {"described"}
    tags = exiftool(album / f"{name}.xmp")
    assert tags[DESCRIPTION] == "Not sure, but it may be this: " + caption.replace("\n", " ")
    assert 240 < len(tags[ALT_TEXT]) <= 250
    assert tags[DESCRIPTION].startswith(tags[ALT_TEXT].removesuffix("…") + " ")
    assert "machine-written" in tags["XMP-photoshop:CaptionWriter"]
    assert "XMP-dc:Subject" not in tags
    assert (album / name).read_bytes() == before
    assert set(write("xmp", made_up(beams=2), refresh=True).values()) == {"described"}


def test_an_existing_sidecar_keeps_its_ratings_edits_and_languages(album, add, write, exiftool):
    add("a.jpg", "b.jpg")
    (album / "a.jpg.xmp").write_text(EDITED.format(""))
    (album / "b.jpg.xmp").write_text(EDITED.format(LANGUAGES))
    before = exiftool(album)
    assert write("xmp") == write("xmp", refresh=True) | {"a.jpg": "described"} == {"a.jpg": "described", "b.jpg": KEPT}
    assert (album / "b.jpg.xmp").read_text() == EDITED.format(LANGUAGES)
    write("xmp", overwrite=True)
    after = exiftool(album)
    for name in ("a.jpg.xmp", "b.jpg.xmp"):
        old, new = before[album / name], after[album / name]
        assert new[DESCRIPTION] == "A cat."
        assert less(new, {*OURS, f"{DESCRIPTION}-en"}) == less(old, {*OURS, f"{DESCRIPTION}-en"})
        steps = ElementTree.parse(album / name).findall(".//{*}history//{*}li")
        assert ["".join("".join(step.itertext()).split()) for step in steps] == ["flipff00", "crop0e10"]


def test_a_description_anywhere_is_never_hidden(album, add, write, exiftool):
    places = ["EXIF:ImageDescription", "IPTC:Caption-Abstract", "XMP-dc:Description-de", ALT_TEXT]
    for number, (place, words) in enumerate(zip(places, ["MY DIGITAL CAMERA", "Tom", "Screenshot", "0"], strict=True)):
        exiftool(add(f"{number}.jpg"), f"-{place}={words}")
    exiftool(add("text.png"), "-PNG:Description=Our Tom")
    add("other.jpg")
    (album / "other.xmp").write_text(EDITED.format(LANGUAGES))
    before = {path: path.read_bytes() for path in album.iterdir()}
    for how in ({}, {"embed": True, "xmp_name": "short"}):
        assert set(write("xmp", refresh=True, **how).values()) == {KEPT}
    assert {path: path.read_bytes() for path in album.iterdir()} == before
    exiftool(add("camera.jpg"), "-EXIF:ImageDescription=OLYMPUS DIGITAL CAMERA    ")
    assert write("xmp")["camera.jpg"] == "described"


def test_refresh_knows_its_own_text_without_the_ledger(album, add, write, made_up, exiftool, ledger_folder):
    add("ours.jpg", "edited.jpg", "alt.jpg", "deleted.jpg")
    write("xmp")
    exiftool(album / "ours.jpg.xmp", "-Rating=5")
    for name, field in (("edited", "dc:description"), ("alt", "Iptc4xmpCore:AltTextAccessibility")):
        head, tag, rest = (sidecar := album / f"{name}.jpg.xmp").read_text("utf-8").partition(f"<{field}>")
        sidecar.write_text(head + tag + rest.replace("A cat.", "Our Tom", 1), "utf-8")
    exiftool(album / "deleted.jpg.xmp", "-Description=", "-AltTextAccessibility=")
    shutil.rmtree(ledger_folder)
    theirs = dict.fromkeys(["edited.jpg", "alt.jpg", "deleted.jpg"], KEPT)
    assert write("xmp") == theirs | {"ours.jpg": DONE}
    assert write("xmp", made_up("A dog."), refresh=True) == theirs | {"ours.jpg": "described"}
    assert exiftool(album / "ours.jpg.xmp").items() >= {DESCRIPTION: "A dog.", "XMP-xmp:Rating": 5}.items()
    add("ours.jpg", colour="black")
    assert write("xmp")["ours.jpg"] == "skipped: blank"
    assert exiftool(album / "ours.jpg.xmp").keys() & OURS == {"XMP-x:XMPToolkit"}


def test_a_new_sidecar_hides_no_rating_or_keyword(album, add, write, made_up, exiftool):
    exiftool(add("a.jpg", "b.jpg", "c.jpg"), "-XMP:Rating=3", "-IPTC:Keywords=Tom", "-IPTC:Keywords=Bed")
    (album / "b.xmp").write_text(EDITED.format(""))
    exiftool(album / "c.jpg", "-XMP:Rating=2", "-XMP:Subject=Tom", "-XMP:Subject=Bed")
    dog = (Detection("dog", 0.99, (0, 0, 9, 9)),)
    for captioner, keyword in ((made_up(), "cat"), (made_up(objects=dog, beams=2), "dog")):
        write("xmp", captioner, keywords=True, refresh=True)
        found = exiftool(album)
        for name, rating in {"a": 3, "b": 4, "c": 2}.items():
            tags = found[album / f"{name}.jpg.xmp"]
            assert tags["XMP-dc:Subject"] == tags["XMP-lr:HierarchicalSubject"] == ["Tom", "Bed", keyword]
            assert tags["XMP-xmp:Rating"] == rating
    assert (album / "b.xmp").read_text() == EDITED.format("")


def test_a_new_sidecar_hides_no_credit_place_or_face(album, add, write, exiftool):
    older = ["-EXIF:Artist=Ann", "-IPTC:CopyrightNotice=Ann's", "-IPTC:City=Ulm", "-IPTC:ObjectName=Old"]
    newer = ["-XMP:Title=Tom", "-XMP:Title-de=Kater", "-XMP:Headline=Home", "-RegionInfo={RegionList=[{Name=Bo}]}"]
    exiftool(add("a%f.jpg", "b.bmp"), *older, *newer, "-XMP-dc:Date=2001:01:01", "-XMP:CaptionWriter=Ann")
    assert set(write("xmp").values()) == {"described"}
    tags = exiftool(album / "a%f.jpg.xmp")
    assert {name: value for name, value in less(tags, OURS).items() if name.startswith("XMP")} == {
        "XMP-dc:Creator": "Ann",
        "XMP-dc:Rights": "Ann's",
        "XMP-dc:Title": "Tom",
        "XMP-dc:Title-de": "Kater",
        "XMP-photoshop:City": "Ulm",
        "XMP-photoshop:Headline": "Home",
        "XMP-mwg-rs:RegionName": "Bo",
    }
    assert "machine-written" in tags["XMP-photoshop:CaptionWriter"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_older_fields_keep_their_letters_in_either_character_set(album, add, write, exiftool, encoding):
    text = "© Jürgen\u2019s"
    fields = (f"-{name}={text}".encode(encoding) for name in ("EXIF:Copyright", "IPTC:City", "IPTC:Keywords"))
    exiftool(add("a.jpg"), "-charset", "iptc=utf8", *fields)  # So the bytes go in as they are, and unmarked.
    write("xmp", keywords=True)
    tags = exiftool(album / "a.jpg.xmp")
    assert tags["XMP-dc:Rights"] == tags["XMP-photoshop:City"] == text
    assert tags["XMP-dc:Subject"] == tags["XMP-lr:HierarchicalSubject"] == [text, "cat", "bed"]


def test_a_raws_sidecar_hides_no_description_in_its_jpeg(album, add, write, exiftool):
    shutil.copy(add("a.jpg"), album / "a.NEF")
    exiftool(album / "a.jpg", "-EXIF:ImageDescription=Our Tom")
    for embed in (False, True):
        assert write("xmp", xmp_name="short", embed=embed)["a.NEF"] == KEPT
    assert write("xmp") == {"a.NEF": "described", "a.jpg": KEPT}
    assert [path.name for path in album.glob("*.xmp")] == ["a.NEF.xmp"]


def test_for_lightroom_a_jpeg_is_embedded_and_its_raw_gets_the_short_name(album, add, write):
    before = shutil.copy(add("a.jpg"), album / "a.NEF").read_bytes()
    assert write("xmp", xmp_name="short") == {
        "a.NEF": "described",
        "a.jpg": "skipped: with a twin that has the sidecar (a.NEF)",
    }
    assert write("xmp", xmp_name="short", embed=True) == {"a.NEF": DONE, "a.jpg": "described"}
    assert sorted(os.listdir(album)) == ["a.NEF", "a.jpg", "a.xmp"]  # noqa: PTH208
    assert (album / "a.NEF").read_bytes() == before


def test_a_damaged_sidecar_is_left_alone(album, add, write):
    add("a.jpg", "b.jpg", "c.jpg", "d.jpg", "e.jpg")
    damaged = {"a.jpg.xmp": EDITED.format("")[:500], "b.jpg.xmp": "My notes", "c.jpg.xmp": TWO_FAULTS}
    damaged["d.jpg.xmp"] = '<?xml version="1.0" encoding="ISO-8859-1"?>' + EDITED.format("").replace("Tom", "Käse")
    for name, text in {**damaged, "e.jpg.xmp": ""}.items():
        (album / name).write_text(text, "latin-1")
    outcomes = [outcome.partition(" (")[0] for outcome in write("xmp", overwrite=True).values()]
    assert outcomes == ["failed: its sidecar is not sound XMP"] * 4 + ["described"]
    assert {name: (album / name).read_text("latin-1") for name in damaged} == damaged


def test_a_sidecar_may_end_in_a_zero(album, add, write):
    add("a.jpg")
    (album / "a.jpg.xmp").write_text(EDITED.format("") + "\0")
    assert write("xmp", overwrite=True) == {"a.jpg": "described"}


def test_damaged_xmp_in_a_picture_is_not_written_over(album, write):
    Image.new("RGB", (32, 24), "teal").save(picture := album / "a.jpg", xmp=TWO_FAULTS.encode())
    before = picture.read_bytes()
    assert "no closing tag for dc:subject" in write("xmp", embed=True, overwrite=True)["a.jpg"]
    assert picture.read_bytes() == before


def test_embedding_leaves_pixels_metadata_and_the_files_date(album, write, made_up, exiftool, data):
    names = "DSCN0010.jpg IMG_5195.HEIC Landscape_6.jpg kimono.rotate90.avif sugarshack.mpo transparent.png iptc.jpg"
    for name in [*names.split(), "hopper.webp", "multipage.tiff", "transparent.gif"]:
        shutil.copyfile(data / "formats" / name, album / name)
    Image.new("RGB", (9, 9), "red").save(album / "misnamed.jpg", "PNG")
    for path in album.iterdir():
        path.chmod(0o640)

    def state(path):
        return read_picture(path, 200).image.tobytes(), path.stat().st_mode, path.stat().st_mtime_ns

    before = {path: (state(path), tags) for path, tags in exiftool(album).items()}
    assert set(write("xmp", embed=True, overwrite=True).values()) == {"described"}
    assert set(album.iterdir()) == before.keys()
    for path, new in exiftool(album).items():
        old_state, old = before[path]
        assert (state(path), new[DESCRIPTION], new[ALT_TEXT]) == (old_state, "A cat.", "A cat.")
        moved = {name for name in old if name.endswith(("Offset", "Offsets", "Start", "MediaDataSize"))}
        changed = {name for name in less(old, OURS | moved) if new.get(name) != old[name]}
        assert changed <= {"File:FileType", "GIF:GIFVersion"}, path  # WebP and GIF need their extended forms.
    again = made_up()
    assert set(write("xmp", again, embed=True, overwrite=True).values()) == {DONE}
    write("csv", again)
    assert again.seen == []


def test_an_edit_that_keeps_the_size_and_date_is_seen(album, add, write, made_up):
    picture = add("a.jpg")
    write("xmp", embed=True)

    def edit():
        status = picture.stat()
        picture.write_bytes(picture.read_bytes().replace(b"A cat.", b"My Tom"))
        os.utime(picture, ns=(status.st_atime_ns, status.st_mtime_ns))

    os.utime(picture, (1, 1))
    assert write("xmp", made_up(beams=2, meanwhile=edit), embed=True, refresh=True) == {"a.jpg": KEPT}
    assert b"My Tom" in picture.read_bytes()


def test_metadata_that_cannot_be_read_is_not_hidden(album, add, write, monkeypatch):
    add("a.jpg")
    monkeypatch.setattr("seesay.writers.xmp.read_tags", lambda files, _: [{"ExifTool:Error": ["odd"]} for _ in files])
    assert write("xmp") == {"a.jpg": "failed: ExifTool could not read its metadata (odd)"}


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that differ only in case")
def test_names_that_differ_only_in_case_share_no_sidecar(add, write):
    add("a.jpg", "a.JPG", colour="black")
    assert set(write("xmp").values()) == {"skipped: blank"}


def test_a_read_only_picture_is_not_changed(add, write):
    add("a.jpg").chmod(0o444)
    assert write("xmp", embed=True) == {"a.jpg": "failed: the file to write is read-only (a.jpg)"}


def test_only_new_work_needs_exiftool(add, write, made_up, monkeypatch):
    add("a.jpg")
    write("xmp")
    monkeypatch.setenv("PATH", "")
    assert write("xmp") == {"a.jpg": DONE}
    add("b.jpg")
    captioner = made_up()
    with pytest.raises(SetupError, match="apt install libimage-exiftool-perl"):
        write("xmp", captioner)
    assert captioner.seen == []
