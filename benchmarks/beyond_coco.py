"""Whether things outside COCO's classes are still named: Seesay beside the model as published, on Flickr8k."""

import argparse
import re
from pathlib import Path

from seesay import Captioner, hub
from seesay.datasets import read_dataset

THINGS = """guitar microphone violin drum camel deer goat rabbit fish tent trampoline hammock fountain waterfall balloon
flag sled wheelchair painting cliff swing slide camera cigarette bubble statue bridge rope raft sword mask pumpkin fire
graffiti newspaper cave sunset parachute stairs leaves piano sprinkler hose dolphin squirrel""".split()  # noqa: SIM905


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds flickr8k/")
    parser.add_argument("--each", type=int, default=2, help="photos for each thing")
    arguments = parser.parse_args()
    # Settings were chosen on photos of the training list.
    pictures = [one for one in read_dataset(arguments.data / "flickr8k") if one.path and one.split in ("val", "test")]
    systems = {"as published": Captioner.load(model=hub.CAPTIONER, select="likelihood"), "Seesay": Captioner.load()}
    named, total = dict.fromkeys(systems, 0), 0
    for thing in THINGS:
        names_it = re.compile(rf"\b{thing}s?\b", re.IGNORECASE).search
        agreed = [picture for picture in pictures if sum(bool(names_it(text)) for text in picture.captions) >= 3]
        for picture in agreed[: arguments.each]:
            total += 1
            for name, captioner in systems.items():
                caption = captioner.caption(picture.path).caption or ""
                named[name] += bool(names_it(caption))
                print(f"{thing}, {name}: {caption}", flush=True)
    print(f"Named, of {total}: {named}")


if __name__ == "__main__":
    main()
