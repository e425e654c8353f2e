import csv
import io
import json
import shutil

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from seesay import SetupError, UsageError
from seesay.datasets import read_dataset
from seesay.folders import find_pictures
from seesay.reports.evaluation import evaluate_files
from seesay.writers import TABLES
from seesay.writers.tables import Row, _csv

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"


@pytest.mark.parametrize("format", ["jsonl", "csv", "coco", "hf"])
def test_evaluate_and_tune_read_a_table_after_its_folder_has_moved(album, add, write, made_up, tmp_path, format):
    names = ["-1.jpg", "a.jpg", "deep/COCO_val2014_000000000042.jpg", 'deep/a, "猫".jpg']
    add(*names)
    add("dark.png", colour="black")
    (album / "empty.jpg").touch()
    caption = 'A "big" cat, asleep; on a café chair.'
    write(format, made_up(caption))
    moved = album.rename(tmp_path / "moved")
    table = moved / TABLES[format]
    described = {picture.path: picture.captions for picture in read_dataset(table) if picture.captions}
    assert described == {moved / name: (caption,) for name in names}
    references = tmp_path / "references.jsonl"
    references.write_text("\n".join(json.dumps({"file_name": name, "caption": caption}) for name in names))
    [system] = evaluate_files([table], references, meteor=False, subset=True).systems
    assert [result.caption for result in system.results] == [caption] * 4


def test_pycocotools_loads_the_coco_results(album, add, write):
    coco = pytest.importorskip("pycocotools.coco").COCO()
    coco.dataset = {"info": {}, "images": [{"id": 42}], "annotations": []}
    coco.createIndex()
    add("000000000042.jpg")
    write("coco")
    assert coco.loadRes(str(album / "seesay-coco.json")).imgToAnns[42][0]["caption"] == "A cat."


def test_no_two_pictures_have_one_coco_id(album, add, write):
    add("a/202401011200.jpg", "b/202401011200.jpg")
    write("coco")
    assert len({item["image_id"] for item in json.loads((album / "seesay-coco.json").read_text())}) == 2


def test_a_table_follows_its_folder_and_describes_each_picture_once(album, add, write, made_up):
    add("a.jpg", "deep/b.jpg")
    write("txt")
    write("jsonl")
    add("c.jpg")
    (album / "a.jpg").unlink()
    captioner = made_up()
    write("jsonl", captioner, [album, album / "deep"], out=album / "seesay.jsonl")
    records = list(map(json.loads, (album / "seesay.jsonl").read_text().splitlines()))
    assert ([record["path"] for record in records], captioner.seen) == (["c.jpg", "deep/b.jpg"], ["c.jpg"])
    assert records[0] == json.loads(json.dumps(captioner.attempt(str(album / "c.jpg")).to_dict())) | {"path": "c.jpg"}


def test_a_persons_table_is_refused_before_the_slow_work(album, add, write, made_up):
    add("a.jpg")
    table = album / "metadata.jsonl"
    write("hf")
    table.write_text(edited := table.read_text().replace("cat", "tomcat"))
    captioner = made_up(beams=2)
    with pytest.raises(UsageError, match="--overwrite"):
        write("hf", captioner, refresh=True)
    assert (table.read_text(), captioner.seen) == (edited, [])
    write("hf", overwrite=True)
    with pytest.raises(UsageError, match="--overwrite"):
        write("hf", made_up(beams=3, meanwhile=lambda: table.write_text(edited)))
    assert table.read_text() == edited


def test_wrong_destinations(album, add, write):
    picture = add("a.jpg", "deep/b.jpg")
    for format, how, cause in [
        ("csv", {"paths": [picture]}, "--out seesay.csv"),
        ("csv", {"out": picture, "overwrite": True}, "must end in .csv"),
        ("hf", {"out": album / "deep/metadata.jsonl"}, "only the pictures under it"),
    ]:
        with pytest.raises(UsageError, match=cause):
            write(format, **how)
    (album / "seesay.csv").touch(0o444)
    with pytest.raises(SetupError, match="read-only"):
        write("csv", overwrite=True)


def test_no_cell_is_a_formula(album, add, write, made_up):
    add("=1+1.jpg")
    write("csv", made_up("\t=2+2"))
    with (album / "seesay.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert (row["file_name"], row["caption"], row["description"]) == ("./=1+1.jpg", "'=2+2", "'=2+2")


@given(st.lists(st.lists(st.text(';,"=+-@\uff1d \t\nA', min_size=1, max_size=8), min_size=3, max_size=3), max_size=3))
@example([["a.jpg", "It says: a;=1+1;", 'It says: a;"=1+1']])
def test_no_cell_is_a_formula_whether_split_at_commas_or_at_semicolons(texts):
    file = io.StringIO(newline="")
    _csv(file, [Row(name, json.dumps({"caption": caption, "error": error})) for name, caption, error in texts])
    for delimiter in ",;":
        for row in csv.reader(io.StringIO(file.getvalue(), newline=""), delimiter=delimiter):
            assert not any(cell.lstrip().startswith(tuple("=+-@\uff1d")) for cell in row)


def test_thumbnails_are_made_once_and_go_with_their_reason(album, add, write):
    pictures = {add(name) for name in ("a.tiff", "b.tiff", "c.jpg", "letter.tiff")}

    def thumbnails():
        return {(path, path.stat().st_ino) for path in album.glob(".seesay/*/*")}

    write("html", include_text=True)
    first = thumbnails()
    assert (len(first), set(find_pictures([album]))) == (3, pictures)
    (album / "b.tiff").unlink()
    write("html")
    assert len(thumbnails()) == len(thumbnails() & first) == 1


def test_the_gallery_in_a_browser(album, add, write, made_up):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not on the PATH")
    add('deep/#1 <i>"100%".jpg', "javascript:1.png", "letter.tiff", "note.tiff")
    (album / "zero.jpg").touch()
    markup = '</p><script>document.title = "ran"</script> &amp; a cat.'
    write("html", made_up(markup))
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=program, args=QUIET.split()).new_page()
        page.goto((album / "seesay.html").as_uri())
        page.wait_for_load_state("networkidle")
        assert [image.evaluate("image => image.naturalWidth") for image in page.locator("img").all()] == [32] * 3
        assert {link.evaluate("link => link.protocol") for link in page.locator("a").all()} == {"file:"}
        hedged = f"Not sure, but it may be this: {markup}"
        said = [markup, markup, "A picture of text.", hedged, "Failed: the file is empty"]
        assert page.locator("li p").all_text_contents() == said
