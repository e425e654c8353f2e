"""Reports how well triage tells photos from other pictures, how well it reads, and what it costs.

python benchmarks/triage.py DATA --split val --seed 4
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path

from not_photos import generate
from rapidfuzz.distance import Levenshtein

from seesay.models.reading import RapidReader
from seesay.pictures import read_picture
from seesay.triage import SIDE, Triage

CLEAN_PRINT = "button", "logo", "document", "two_columns", "receipt", "web_page", "phone_screen"


def report_generated(triage, seed, photos):
    tallies = defaultdict(Counter)
    for sample in generate(seed, photos):
        finding = triage.look(read_picture(sample.file, SIDE))
        tally = Counter(pictures=1, right=finding.kind == sample.kind, captioned=finding.kind == "photo")
        if sample.text is not None:
            true, read = (" ".join(text.split()) for text in (sample.text, finding.text or ""))
            tally.update(characters=len(true), errors=Levenshtein.distance(true, read))
        groups = [sample.family, "ALL hard photos" if sample.kind == "photo" else "ALL not photos"]
        for group in groups + ["ALL clean print"] * (sample.family in CLEAN_PRINT):
            tallies[group].update(tally)
        if not tally["right"] or tally["errors"] > 0.02 * tally["characters"]:
            print(f"{sample.name}: {finding.kind}, {(finding.text or '')[:60]!r}", flush=True)
    print("| Family | Pictures | Right kind | Taken for photos | Character errors |\n| --- | --- | --- | --- | --- |")
    for group, tally in sorted(tallies.items(), key=lambda item: item[0].startswith("ALL")):
        errors = f"{tally['errors']} in {tally['characters']}" if "errors" in tally else ""
        print(f"| {group} | {tally['pictures']} | {int(tally['right'])} | {int(tally['captioned'])} | {errors} |")


def report_photos(triage, title, paths):
    others, with_writing, processor, wall = [], 0, 0.0, 0.0
    for path in paths:
        picture = read_picture(path, SIDE)
        started = time.process_time(), time.perf_counter()
        finding = triage.look(picture)
        processor += time.process_time() - started[0]
        wall += time.perf_counter() - started[1]
        with_writing += finding.text is not None
        if finding.kind != "photo":
            others.append(f"{path.name} ({finding.kind})")
    print(f"{title}: {len(others)} of {len(paths)} not taken for photos {others}; writing read in {with_writing}")
    print(f"  mean {1000 * processor / len(paths):.0f} ms of processor time, {1000 * wall / len(paths):.0f} ms elapsed")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds coco/ and flickr8k/")
    parser.add_argument("--split", choices=["train", "val"], default="train", help="train to tune, val to report")
    parser.add_argument("--seed", type=int, default=1, help="the rules were tuned with seeds 1 to 3")
    options = parser.parse_args()
    coco = sorted((options.data / "coco" / options.split).glob("*.jpg"))
    listed = options.data / "flickr8k" / f"Flickr_8k.{'test' if options.split == 'val' else 'train'}Images.txt"
    triage = Triage(RapidReader())
    report_generated(triage, options.seed, coco)
    report_photos(triage, "COCO", coco)
    report_photos(triage, "Flickr8k", [listed.parent / "images" / name for name in listed.read_text().split()])


if __name__ == "__main__":
    main()
