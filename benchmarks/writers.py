"""Whole collections: the time of a rerun, memory as a folder grows, and kills at random moments."""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from seesay import Captioner, Options
from seesay.files import cache_folder
from seesay.folders import find_pictures
from seesay.writers import Writing
from seesay.writers.collection import write_captions
from seesay.writers.ledger import Place, open_ledger, stamp_of
from seesay.writers.xmp import XmpWriter

# Run in a small process of its own, since a child's peak memory starts from its parent's.
MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
done = subprocess.run(sys.argv[1:], check=True, capture_output=True, text=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
print(f"{time.perf_counter() - began:.2f} s, {used.ru_utime + used.ru_stime:.2f} s of processor, peak {peak:.0f} MB;",
      done.stderr.splitlines()[-1])
"""


def command(folder, format):
    return [sys.executable, "-m", "seesay", str(folder), "--write", format]


def measure(label, folder, format):
    print(f"{label}: ", end="", flush=True)
    subprocess.run([sys.executable, "-c", MEASURE, *command(folder, format)], check=True)


def album(folder, photos, count):
    """Links to the photos, again and again, a thousand to a folder."""
    links = [folder / str(number // 1000) / f"{number}.jpg" for number in range(count)]
    for link, photo in zip(links, cycle(photos)):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(photo.absolute())
    return links


def rerun(folder, photos, count):
    """The first run is given one real result for every picture, and copies of one real XMP sidecar."""
    first, *others = album(folder, photos, count)
    result = Captioner.load().caption(first)

    class Same:
        options = Options()

        def attempt(self, source):
            return replace(result, path=source)

    list(write_captions(folder, Writing("txt"), Same()))
    list(write_captions(first, Writing("xmp"), Same()))
    writer = XmpWriter(Writing("xmp"))
    with open_ledger("") as ledger:
        for picture in map(str, others):
            shutil.copyfile(f"{first}.xmp", f"{picture}.xmp")
            stamps = " ".join(map(stamp_of, writer.files(picture)[:2]))
            ledger.note_place(ledger.key(picture), writer.name, Place(stamp_of(picture), stamps, "seesay"))
    for format in ("txt", "xmp", "jsonl", "csv", "html"):
        measure(f"{count:,} finished pictures, {format}", folder, format)
    print(f"Ledger: {sum(path.stat().st_size for path in folder.parent.glob('cache/collections-*/*')) / 1e6:.0f} MB")


def memory(folder, photos, count):
    for size in (count // 10, count):
        album(folder / str(size), photos, size)
        measure(f"{size:,} new pictures, txt", folder / str(size), "txt")


def kills(folder, photos, count):
    """Each kill comes within two seconds of a run's first caption. The sidecars must equal an unbroken run's."""
    chance, sidecars, said = random.Random(0), [], []
    for name in ("unbroken", "killed"):
        album(folder / name, photos, 6 * count)
    for _ in range(count):
        with subprocess.Popen(command(folder / "killed", "txt"), stdout=subprocess.PIPE, text=True) as run:
            said.append(run.stdout.readline())
            time.sleep(chance.uniform(0, 2))
            run.kill()
            said += run.stdout.readlines()
    for name in ("unbroken", "killed"):
        done = subprocess.run(command(folder / name, "txt"), check=True, capture_output=True, text=True)
        sidecars.append({path.name: path.read_text() for path in (folder / name).glob("*/*") if not path.is_symlink()})
    said = [line for line in said + done.stdout.splitlines(keepends=True) if line]
    differing = {name for name, _ in sidecars[0].items() ^ sidecars[1].items()}
    twice = len(said) - len(set(said))
    print(f"{count} kills: {len(sidecars[1])} sidecars, {len(differing)} lost or different, {twice} described twice")


def main():
    tests = {"rerun": (rerun, 50_000), "memory": (memory, 5_000), "kills": (kills, 20)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="JPEG photos, such as DATA/coco/val")
    parser.add_argument("test", choices=tests)
    parser.add_argument("--count", type=int, help="pictures or kills")
    arguments = parser.parse_args()
    test, count = tests[arguments.test]
    with tempfile.TemporaryDirectory() as scratch:
        own_cache(Path(scratch, "cache"))
        test(Path(scratch, "album"), list(find_pictures([arguments.folder])), arguments.count or count)


def own_cache(folder):
    """An empty ledger, beside links to the models that were converted already."""
    folder.mkdir()
    for entry in cache_folder().glob("*"):
        if entry.is_dir() and not entry.name.startswith("collections-"):
            (folder / entry.name).symlink_to(entry.absolute())
    os.environ["SEESAY_CACHE"] = str(folder)


if __name__ == "__main__":
    main()
