"""Int8 against float32, end to end, on the 1,500 photos of coco/val and Flickr8k's test list."""

import argparse
import csv
import subprocess
import sys
from pathlib import Path

from seesay.datasets import read_dataset
from seesay.files import replacing


def seesay(*arguments, **streams):
    subprocess.run([sys.executable, "-m", "seesay", *arguments], check=True, **streams)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds coco/, flickr8k/ and metrics/")
    parser.add_argument("out", type=Path, help="for the captions, which are made only if they are not there")
    arguments = parser.parse_args()
    data, out = arguments.data.absolute(), arguments.out
    coco = data / "coco/captions_val.json"
    photos = [*read_dataset(coco), *read_dataset(data / "flickr8k", split="test")]
    out.mkdir(exist_ok=True)
    with (out / "references.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ((photo.path, caption) for photo in photos for caption in photo.captions)
        csv.writer(file).writerows([("image", "caption"), *rows])
    results = [out / f"{precision}.jsonl" for precision in ("float32", "int8")]
    for path in results:
        if not path.exists():
            with replacing(path) as draft, draft.open("wb") as file:
                seesay("--json", "--precision", path.stem, *(photo.path for photo in photos), stdout=file)
    seesay("compare", "--no-report", *results, out / "references.csv")
    chair = ["--objects", data / "coco/objects_val.json", "--synonyms", data / "metrics/chair_synonyms.txt"]
    seesay("compare", "--no-report", "--subset", *results, coco, *chair)


if __name__ == "__main__":
    main()
