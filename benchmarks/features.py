"""Each other feature through the command, from cold, on a small input and on a large one: a Markdown table."""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path

from alt import SECTIONS
from measuring import from_cold, grainy
from PIL import Image
from writers import STAND_IN, album, own_cache

from seesay.datasets import read_dataset


class Jobs:
    """Each job makes its input in the current folder, and gives the arguments of the Python that is timed."""

    def __init__(self, data):
        self.data = data

    @cached_property
    def photos(self):
        return read_dataset(self.data / "coco/captions_train.json")

    def table(self, count):
        with Path("captions.csv").open("w", newline="") as file:
            rows = ((one.path, caption) for one in self.photos[:count] for caption in one.captions)
            csv.writer(file).writerows([("image", "caption"), *rows])
        return "captions.csv"

    def check(self, photos):
        return "-m", "seesay", "check", self.table(photos)

    def text(self, pages):
        with Image.open(self.data / "not-photos/letter.png") as page:
            whole = Image.new(page.mode, (page.width, page.height * pages))
            for number in range(pages):
                whole.paste(page, (0, page.height * number))
        whole.save("text.png")
        return "-m", "seesay", "text.png"

    def heic(self, megapixels):
        grainy(self.photos[0].path, megapixels * 1e6).save("photo.jpg", quality=92)
        encode = ["heif-enc", "-p", "preset=ultrafast", "-o", "photo.heic", "photo.jpg"]
        subprocess.run(encode, check=True, capture_output=True)
        return "-m", "seesay", "photo.heic"

    def scored(self, pictures):
        """Two systems and their references. Words are swapped at random, so that no caption repeats."""
        chance, files = random.Random(0), {"a.json": [], "b.json": [], "references.json": []}
        for number, photo in enumerate(islice(cycle(self.photos), pictures)):
            for name, caption in zip(["a.json", "b.json", *["references.json"] * 5], cycle(photo.captions)):
                words = caption.split()
                words[chance.randrange(len(words))] = chance.choice(chance.choice(self.photos).captions[0].split())
                files[name].append({"image_id": number, "caption": " ".join(words)})
        for name, rows in files.items():
            Path(name).write_text(json.dumps(rows))

    def evaluate(self, pictures):
        self.scored(pictures)
        return "-m", "seesay", "evaluate", "a.json", "references.json", "--no-meteor"

    def compare(self, pictures):
        self.scored(pictures)
        return "-m", "seesay", "compare", "a.json", "b.json", "references.json", "--no-meteor", "--report", "c.html"

    def alt(self, pages):
        with Image.open(self.photos[0].path) as photo:
            photo.save("a.png")
        for number, (suffix, section) in enumerate(islice(cycle(SECTIONS.items()), pages)):
            Path(f"{number}{suffix}").write_text(section * 5)
        return "-m", "seesay", "alt", ".", "--write"

    def xmp(self, pictures):
        album(Path("album"), [one.path for one in self.photos[:20]], pictures)
        return "-c", STAND_IN, "album", "--write", "xmp", "log"

    def train(self, pictures):
        dataset = self.data / "flickr8k"
        return "-m", "seesay", "train", "resnet50-word2vec", dataset, "--out", "m", "--epochs", 1, "--limit", pictures

    def tune(self, photos):
        return "-m", "seesay", "tune", self.table(photos), "--out", "m"

    def conversion(self, _):
        os.environ["SEESAY_CACHE"] = str(Path("empty").absolute())
        return "-m", "seesay", self.photos[0].path


ROWS = {
    "check": ("`check`, photos with five captions", 1, 100),
    "text": ("A screenshot of text, pages long", 1, 10),
    "heic": ("A HEIC photo, megapixels", 12, 120),
    "evaluate": ("`evaluate`, pictures", 500, 50_000),
    "compare": ("`compare` with a report, pictures", 500, 50_000),
    "alt": ("`alt --write`, pages that show one photo", 10, 2_000),
    "xmp": ("`--write xmp` with the models left out, pictures", 10, 200),
    "train": ("`train`, one epoch with features cached, pictures", 80, 8_000),
    "tune": ("`tune`, one epoch, photos", 4, 40),
    "conversion": ("A first run with the models downloaded, photos", 1),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds coco/, flickr8k/ and not-photos/")
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS))
    arguments = parser.parse_args()
    jobs, home = Jobs(arguments.data.absolute()), Path.cwd()
    print("| Job | Small | Seconds | MB | Large | Seconds | MB |\n|" + " --- |" * 7)
    with tempfile.TemporaryDirectory() as scratch:
        own_cache(Path(scratch, "cache"))
        for name in filter(arguments.only.__contains__, ROWS):
            title, *sizes = ROWS[name]
            print(f"| {title} |", end="")
            for size in sizes:
                os.chdir(tempfile.mkdtemp(dir=scratch))
                seconds, megabytes = from_cold(sys.executable, *getattr(jobs, name)(size))
                print(f" {size:,} | {seconds:.1f} | {megabytes:,.0f} |", end="", flush=True)
            print(" | | |" * (2 - len(sizes)))
        os.chdir(home)


if __name__ == "__main__":
    main()
