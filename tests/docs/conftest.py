"""The pages of the manual, and a folder that holds the files which their examples name."""

import json
import random
import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

CAPTIONS = {"cat.png": "A cat looks up.", "cup.png": "A cup on a table."}
WRITING = {
    "screenshot.png": "The update could not be installed.",
    "letter.png": "Your parcel arrives on Tuesday.",
    "label.png": "Take with water",
    "scan.png": "Paid in full",
    **{f"{site}/button.png": "Download now" for site in ("site", "blog", "shop")},
}


@pytest.fixture(params=PAGES, ids=lambda page: page.stem)
def page(request):
    return request.param


@pytest.fixture(scope="session")
def named_files(tmp_path_factory, photos):
    folder = tmp_path_factory.mktemp("named")

    def place(name):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        return folder / name

    cat, cup = (Image.open(photos / name).convert("RGB") for name in ("chelsea.png", "coffee.png"))
    for name in ("photo.jpg", "beach.jpg", "cat.png", "holiday/a.jpg", "dataset/a.jpg", "inbox/a.jpg", "inbox/b.jpg"):
        cat.save(place(name))
    for parent in ("photos", "unseen", "DATA/coco/train", "DATA/coco/val"):
        cat.save(place(f"{parent}/cat.png"))
        cup.save(place(f"{parent}/cup.png"))
    shutil.copy(photos / "coffee.png", place(".venv/lib/python3/site-packages/skimage/data/coffee.png"))
    Image.new("RGB", (99, 99)).save(place("inbox/dark.jpg"))
    Image.new("1", (20_000, 13_000)).save(place("huge.png"))
    for name, words in WRITING.items():
        note = Image.new("RGB", (40 + 16 * len(words), 90), "white")
        ImageDraw.Draw(note).text((20, 25), words, "black", font_size=30)
        note.save(place(name))

    coco = {
        "images": [{"id": number, "file_name": name} for number, name in enumerate(CAPTIONS)],
        "annotations": [{"image_id": number, "caption": text} for number, text in enumerate(CAPTIONS.values())],
    }
    chance, words = random.Random(0), ["a", "cat", "cup", "dog", "looks", "on", "table", "up"]
    vectors = "".join(f"{word} {' '.join(str(chance.random()) for _ in range(100))}\n" for word in words)
    lessons = [(f"{number}.jpg", cat if number % 2 else cup) for number in range(20)]
    for name, picture in lessons:
        picture.resize((64, 64)).save(place(f"DATA/flickr8k/images/{name}"))
    texts = {
        **dict.fromkeys(("empty.jpg", "inbox/empty.jpg"), ""),
        "inbox/b.txt": "Our cat.",
        **{f"{site}/index.html": '<a href="/get"><img src="button.png"></a>\n' for site in ("site", "blog", "shop")},
        **dict.fromkeys(("captions.json", "captions_val.json", "DATA/coco/captions_train.json"), json.dumps(coco)),
        **dict.fromkeys(
            ("captions.csv", "unseen.csv"), "\n".join(map(",".join, [("image", "caption"), *CAPTIONS.items()]))
        ),
        "results.jsonl": "".join(json.dumps({"path": name, "caption": "A cat."}) + "\n" for name in CAPTIONS),
        "instances_val.json": json.dumps({"cat.png": ["cat"], "cup.png": ["cup"]}),
        "synonyms.txt": "cat, kitten\ncup\ndog, puppy\n",
        "glove.6B.100d.txt": vectors,
        "GoogleNews.bin": f"{len(words)} 100\n{vectors}",
        "DATA/flickr8k/Flickr8k.token.txt": "".join(
            f"{name}#0\t{CAPTIONS['cat.png' if picture is cat else 'cup.png']}\n" for name, picture in lessons
        ),
        **{
            f"DATA/flickr8k/{split}.txt": "\n".join(name for name, _ in part)
            for split, part in {"train": lessons[:16], "val": lessons[16:18], "test": lessons[18:]}.items()
        },
        "alsa.conf": 'pcm.default { type file slave.pcm { type null } file "heard.raw" }',
    }
    for name, text in texts.items():
        place(name).write_text(text)
    shutil.copytree(ROOT / "recipes", folder / "recipes")
    return folder


@pytest.fixture
def scratch(named_files, tmp_path, monkeypatch):
    """A copy of those files as the current folder, with a sound device that writes a file."""
    shutil.copytree(named_files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
    return tmp_path


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    timm = pytest.importorskip("timm", reason="needs the train extra")
    import torch
    from timm.models._hub import save_for_hf

    folder = tmp_path_factory.mktemp("encoder")
    torch.manual_seed(0)
    save_for_hf(timm.create_model("test_resnet"), folder, safe_serialization=True)
    return folder
