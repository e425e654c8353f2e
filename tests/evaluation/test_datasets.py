import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from seesay.datasets import read_dataset, text
from seesay.errors import UsageError

DOG, CAFE, CAT = 'A dog, "Rex", runs; fast.', "Un café.", "=A <b>cat</b>"
QUOTED = '"A dog, ""Rex"", runs; fast."'
LAYOUTS = {
    "coco.json": {
        "images": [{"id": 1, "file_name": "a.jpg"}, {"id": 2, "file_name": "b.jpg"}],
        "annotations": [{"image_id": key, "caption": text} for key, text in [(1, DOG), ("2", CAT), (1.0, CAFE)]],
    },
    "karpathy.json": {
        "images": [
            {"filename": "a.jpg", "imgid": 0, "sentences": [{"raw": DOG}, {"raw": CAFE}]},
            {"filename": "b.jpg", "imgid": 1, "sentences": [{"raw": CAT}]},
        ]
    },
    "list.json": [{"image": "a.jpg", "captions": [DOG, CAFE]}, {"image": "b.jpg", "caption": CAT}],
    "metadata.jsonl": f'{{"file_name": "a.jpg", "text": ["A dog, \\"Rex\\", runs; fast.", "{CAFE}"]}}\r\n\r\n'
    f'{{"file_name": "b.jpg", "text": "{CAT}"}}',
    "flickr.token": f"a.jpg#0\t{DOG}\na.jpg#1\t{CAFE}\nb.jpg#0\t{CAT}\n",
    "kaggle.txt": f"image,caption\na.jpg,{QUOTED}\na.jpg,{CAFE}\nb.jpg,{CAT}\n",
    "kaggle30k.csv": f"image_name| comment_number| comment\na.jpg| 0| {DOG}\na.jpg| 1   {CAFE}\nb.jpg| 0| {CAT}\n",
    "excel.csv": f"\ufeffMy photos;\r\n;\r\nFile Name;CAPTION;\r\na.jpg;{QUOTED};\r\n;;\r\na.jpg;{CAFE}\r\nb.jpg;{CAT}",
    "typed.csv": f"image, caption\n# dogs\na.jpg, {DOG}\n\n a.jpg , {CAFE}\nimage, caption\nb.jpg,{CAT}\n",
    "headerless.csv": f"a.jpg,{DOG}\na.jpg,{CAFE}\nb.jpg,{CAT}\n",
    "numbered.csv": f"id,caption,image\n1,{QUOTED},a.jpg\n2,{CAFE},a.jpg\n3,{CAT},b.jpg\n",
    "wide.tsv": f"photo\tcaption 1\tcaption 2\na.jpg\t{DOG}\t{CAFE}\nb.jpg\t{CAT}\n",
    "line-break.csv": f'image,caption\na.jpg,{QUOTED}\na.jpg,"Un\r\ncafé."\nb.jpg,{CAT}\n',
}


def captions_by_name(path, **options):
    return {picture.name: picture.captions for picture in read_dataset(path, **options)}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_captions(write, name):
    assert captions_by_name(write(name, LAYOUTS[name])) == {"a.jpg": (DOG, CAFE), "b.jpg": (CAT,)}


def test_stray_quotes_do_not_swallow_rows(write):
    path = write("flickr.token", 'a.jpg#0\t" Stop\nb.jpg#0\tA sign says stop "\nc.jpg#0\t" Go " it says\n')
    assert captions_by_name(path) == {
        "a.jpg": ('" Stop',),
        "b.jpg": ('A sign says stop "',),
        "c.jpg": ('" Go " it says',),
    }


def test_a_cell_may_hold_a_json_list(write):
    path = write("hub.csv", 'raw,filename\n"[""A dog."", ""A pup.""]",a.jpg\n')
    assert captions_by_name(path) == {"a.jpg": ("A dog.", "A pup.")}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text("aé \"',;|\t\n=#").filter(str.strip), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_saves_is_read_back(write, captions, separator):
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([("image", "caption"), *(("a.jpg", text) for text in captions)])
    expected = tuple(" ".join(text.split()) for text in captions)
    assert captions_by_name(write("any.csv", table.getvalue())) == {"a.jpg": expected}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.csv", " \n", "is empty"),
        ("header.csv", "image,caption\n", "holds no captions"),
        ("columns.csv", "bild,satz\na.jpg,Ein Hund\n", "no header names a picture column"),
        ("short.csv", "image,caption\na.jpg,A dog\nb.jpg\n", "line 3: has no caption"),
        ("long.csv", "caption,image\nA dog, a cat,a.jpg\n", "line 2: has 3 cells, not 2"),
        ("unnamed.tsv", "a.jpg\t0\tA dog\n", "line 1: has 3 cells, not 2"),
        ("splits.csv", "image,caption,split\na.jpg,A,train\na.jpg,B,test\n", "line 3: a.jpg has 'test' here"),
        ("cut.jsonl", '{"file_name": "a.jpg", "text": "A dog"}\n{"file_name": "b', "line 2, column 15: bad JSON"),
        pytest.param("deep.json", "[" * 100_000, "nested too deeply", id="deep"),
        ("numbers.json", [1, 2], "item 1: must be a JSON object"),
        ("nameless.json", [{"caption": "A dog"}], "names no picture"),
        ("number.json", [{"image": "a.jpg", "caption": 5}], "must be text"),
        ("huge.json", [{"image": "a.jpg", "caption": "a " * 10_001}], "longer than the limit"),
        ("doubled.json", {"images": [{"id": 7}, {"id": "7"}], "annotations": []}, "more than once: 7"),
        ("instances.json", {"annotations": [{"image_id": 1, "category_id": 2}]}, "has no 'caption'"),
    ],
)
def test_bad_files_get_one_line_with_the_file_and_the_cause(write, name, content, cause):
    with pytest.raises(UsageError, match=f"{name}: .*{cause}") as raised:
        read_dataset(write(name, content))
    assert "\n" not in str(raised.value)


def test_absent_undecodable_and_oversized_files(tmp_path, monkeypatch):
    path = tmp_path / "captions.csv"
    with pytest.raises(UsageError, match="cannot be read"):
        read_dataset(path)
    path.write_text("image,caption\na.jpg,café", encoding="cp1252")
    with pytest.raises(UsageError, match="Save it as UTF-8"):
        read_dataset(path)
    monkeypatch.setattr(text, "LARGEST_FILE", 5)
    with pytest.raises(UsageError, match="larger than the limit"):
        read_dataset(path)


@pytest.mark.parametrize("folder", ["annotations", "val", "val2014", "images", "images/val2014"])
def test_pictures_are_found_in_the_usual_folders(write, folder):
    picture = write(f"{folder}/a.jpg", "")
    write("train2014/a.jpg", "")
    found = read_dataset(write("annotations/captions_val2014.json", LAYOUTS["coco.json"]))
    assert [(each.id, each.path, each.split) for each in found] == [("1", picture, "val"), ("2", None, "val")]


def test_a_named_folder_of_pictures_wins(write, tmp_path):
    captions, elsewhere = write("captions.json", LAYOUTS["coco.json"]), write("elsewhere/a.jpg", "")
    write("a.jpg", "")
    assert read_dataset(captions, images=elsewhere.parent)[0].path == elsewhere
    with pytest.raises(UsageError, match="is not a folder"):
        read_dataset(captions, images=tmp_path / "absent")


def test_karpathys_splits_ids_and_folders(write):
    shared = {"filepath": "val2014", "sentences": [{"raw": "A dog."}]}
    splits = enumerate(["train", "restval", "test"])
    images = [{"filename": f"{at}.jpg", "imgid": at, "cocoid": 70 + at, "split": name, **shared} for at, name in splits]
    path, picture = write("dataset_coco.json", {"images": images}), write("val2014/2.jpg", "")
    assert [(found.id, found.path) for found in read_dataset(path, split="Test")] == [("72", picture)]
    assert [found.id for found in read_dataset(path, split="train,restval")] == ["70", "71"]
    with pytest.raises(UsageError, match="its splits are restval, test, train"):
        read_dataset(path, split="val")


@pytest.mark.parametrize(("name", "line"), [("Flickr_8k.devImages.txt", "b.jpg\r\n"), ("val.txt", "b\n")])
def test_split_lists_beside_a_token_file(write, name, line):
    write(name, line)
    assert captions_by_name(write("flickr.token", LAYOUTS["flickr.token"]), split="validation") == {"b.jpg": (CAT,)}


def test_a_hub_folder_with_the_same_name_in_each_split(write, tmp_path):
    for split in ("test", "train"):
        write(f"{split}/1.jpg", "")
        write(f"{split}/metadata.jsonl", {"file_name": "1.jpg", "text": split})
    assert captions_by_name(tmp_path) == {"test/1.jpg": ("test",), "train/1.jpg": ("train",)}
    assert [picture.path for picture in read_dataset(tmp_path, split="train")] == [tmp_path / "train" / "1.jpg"]


def test_a_folder_with_two_files_about_the_same_pictures_is_refused(write, tmp_path):
    write("captions.txt", LAYOUTS["kaggle.txt"])
    write("flickr.token", LAYOUTS["flickr.token"])
    with pytest.raises(UsageError, match="Name the one file"):
        read_dataset(tmp_path)


def test_sidecars(write, tmp_path):
    with pytest.raises(UsageError, match=r"no \.txt files beside pictures"):
        read_dataset(tmp_path)
    for name in ("a.JPG", "pets/b.png", "undescribed.jpg", "._a.jpg"):
        write(name, "")
    write("a.TXT", f"\ufeff{DOG}\r\n\r\n{CAFE}\r\n")
    write("pets/b.png.txt", CAT)
    assert captions_by_name(tmp_path) == {"a.JPG": (DOG, CAFE), "pets/b.png": (CAT,), "undescribed.jpg": ()}


def test_the_public_datasets(data):
    coco = read_dataset(data / "coco" / "captions_train.json")
    assert len(coco) == 2000
    assert all(picture.path.parent.name == "train" and len(picture.captions) >= 5 for picture in coco)

    flickr = read_dataset(data / "flickr8k")
    assert [picture.name for picture in flickr if picture.path is None] == ["2258277193_586949ec62.jpg.1"]
    assert [sum(each.split == split for each in flickr) for split in ("train", "val", "test")] == [6000, 1000, 1000]
    assert {len(picture.captions) for picture in flickr} == {5}
    kaggle = read_dataset(data / "flickr8k" / "kaggle_captions_head.txt")
    assert kaggle == flickr[: len(kaggle)]


def test_a_quoted_cell_of_too_many_lines_is_refused(write):
    path = write("long.csv", 'image,caption\na.jpg,"' + "one, two\n" * 201 + '"\nb.jpg,A cat.\n')
    with pytest.raises(UsageError, match="line 2: a quoted cell may have 200 lines"):
        read_dataset(path)
