"""Whole collections: the time of a rerun, memory as a folder grows, and kills at random moments."""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import cycle
from pathlib import Path
from typing import get_args

from seesay import Captioner, Options
from seesay.files import cache_folder, stamp_of
from seesay.folders import find_pictures
from seesay.writers import TABLES, Format, Writing
from seesay.writers.collection import write_captions
from seesay.writers.ledger import open_ledger, settings_of
from seesay.writers.txt import TextWriter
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
# The command, with the models on every so many pictures. The others are read, and given a copy of the last result.
SOME_REAL = """
import copy, dataclasses, itertools, sys
from seesay import Captioner
from seesay.cli import main
from seesay.pictures import read_picture
from seesay.triage import SIDE

every, numbers, real = int(sys.argv.pop()), itertools.count(), Captioner.attempt
def attempt(self, source):
    if next(numbers) % every == 0 or not hasattr(self, "last"):
        self.last = real(self, source)
    read_picture(source, SIDE)
    return dataclasses.replace(copy.deepcopy(self.last), path=source)
Captioner.attempt = attempt
main()
"""
# The command, in which loading a model would be an error.
NO_MODELS = """
import sys
sys.modules["onnxruntime"] = sys.modules["seesay.captioner"] = None
from seesay.cli import main
main()
"""
# The command, with no models: a picture is read, noted in a log, and given a digest of its pixels for a caption.
STAND_IN = """
import sys, types, zlib
from seesay import Caption
from seesay.cli import main
from seesay.pictures import read_picture

log = open(sys.argv.pop(), "a", buffering=1)
def attempt(source):
    print(source, file=log)
    caption = f"Pixels {zlib.crc32(read_picture(source, 640).image.tobytes())}."
    return Caption(source, "photo", caption, caption)
captioner = types.SimpleNamespace(attempt=attempt, prepare=lambda: None)
sys.modules["seesay.captioner"] = types.SimpleNamespace(Captioner=lambda _: captioner)
main()
"""
# For each way of writing: about the seconds that a few pictures take, and enough pictures for each kill.
KILLED = {"txt": (0.05, 15), "jsonl": (0.05, 15), "xmp --embed": (0.5, 3)}


def command(script, folder, *how):
    return [sys.executable, "-c", script, str(folder), "--write", *map(str, how)]


def measure(label, command):
    print(f"{label}: ", end="", flush=True)
    subprocess.run([sys.executable, "-c", MEASURE, *command], check=True)


def album(folder, photos, count):
    """Hard links to copies of the photos, again and again, a thousand to a folder."""
    folder.mkdir(parents=True)
    copies = {photo: shutil.copyfile(photo, folder.parent / photo.name) for photo in set(photos[:count])}
    links = [folder / f"{number // 1000:03}" / f"{number:06}.jpg" for number in range(count)]
    for link, photo in zip(links, cycle(photos)):
        link.parent.mkdir(exist_ok=True)
        link.hardlink_to(copies[photo])
    return links


def rerun(folder, photos, arguments):
    """One picture is really described and written. The others are given its sidecars and its entries in the ledger."""
    began, count = time.perf_counter(), arguments.count or 50_000
    first, *others = map(str, album(folder, photos, count))
    captioner = Captioner.load()
    for format in ("txt", "xmp"):
        list(write_captions(first, Writing(format), captioner))
    copy = "INSERT INTO results SELECT ?, settings, ?, kind, error, brief, whole FROM results WHERE picture = ?"
    with open_ledger(settings_of(Options()), False, folder) as ledger, ledger.at_once():
        for picture in others:
            ledger._run(copy, (ledger.key(picture), stamp_of(picture), ledger.key(first)))
        for writer in (TextWriter(Writing("txt"), ledger), XmpWriter(Writing("xmp"))):
            place, content = ledger.place(ledger.key(first), writer.name), Path(writer.files(first)[0]).read_bytes()
            for picture in others:
                sidecars = [file for file in writer.files(picture) if file != picture]
                Path(sidecars[0]).write_bytes(content)
                stamps = {"stamp": stamp_of(picture), "stamps": " ".join(map(stamp_of, sidecars))}
                ledger.note_place(ledger.key(picture), writer.name, place._replace(**stamps))
    size = sum(path.stat().st_size for path in cache_folder().glob("collections-*/*"))
    print(f"Set up in {time.perf_counter() - began:.0f} s. The ledger holds {size / 1e6:.0f} MB.")
    for format in get_args(Format):
        if format in TABLES:  # A rerun also has to know the old table for its own.
            subprocess.run(command(NO_MODELS, folder, format), check=True, capture_output=True)
        measure(f"{count:,} finished pictures, {format}", command(NO_MODELS, folder, format))


def memory(folder, photos, arguments):
    """The same photos go through the models at both sizes, evenly spread, so that only the size differs."""
    count = arguments.count or 5_000
    for size in (count // 10, count):
        every = max(1, size // arguments.real)
        chosen = [photos[(number if number % every else number // every) % len(photos)] for number in range(size)]
        album(folder / str(size), chosen, size)
        label = f"{size:,} new pictures, {len(chosen[::every]):,} through the models"
        measure(label, command(SOME_REAL, folder / str(size), "txt", every))


def kills(folder, photos, arguments):
    """Each kill comes at a random time after a run's first caption. Every file must end as in an unbroken run."""
    count, chance = arguments.count or 20, random.Random(0)
    for how, (longest, pictures) in KILLED.items():
        unbroken, killed = (folder / how / name for name in ("unbroken", "killed"))
        runs = {place: command(STAND_IN, place, *how.split(), f"{place}.log") for place in (unbroken, killed)}
        for place in runs:
            album(place, photos, pictures * count)
        struck, said = 0, []
        for _ in range(count):
            with subprocess.Popen(runs[killed], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
                said.append(run.stdout.readline())
                time.sleep(chance.uniform(0, longest))
                run.kill()
                said += run.stdout.readlines()
            struck += run.returncode == -signal.SIGKILL and bool(said[-1])
        subprocess.run(runs[unbroken], check=True, capture_output=True)
        said += subprocess.run(runs[killed], check=True, capture_output=True).stdout.splitlines(keepends=True)
        differing = {name for name, _ in contents(unbroken) ^ contents(killed)}
        twice = sum(times > 1 for line, times in Counter(said).items() if line)
        again = len(Path(f"{killed}.log").read_text().splitlines()) - pictures * count
        print(
            f"{how}, {pictures * count} pictures, {struck} kills in mid-run: {len(differing)} files lost, different or "
            f"left over; {twice} pictures finished twice; {again} cut short and begun again"
        )


def contents(folder):
    return {(path.relative_to(folder), path.read_bytes()) for path in folder.rglob("*") if path.is_file()}


def main():
    tests = {"rerun": rerun, "memory": memory, "kills": kills}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="JPEG photos, such as DATA/coco/val")
    parser.add_argument("test", choices=tests)
    parser.add_argument("--count", type=int, help="pictures or kills")
    parser.add_argument("--real", type=int, default=10, help="with memory: how many pictures go through the models")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        own_cache(Path(scratch, "cache"))
        os.environ["TMPDIR"] = scratch  # For what the killed runs leave.
        tests[arguments.test](Path(scratch, "album"), list(find_pictures([arguments.folder])), arguments)


def own_cache(folder):
    """An empty ledger, beside links to the models that were converted already."""
    folder.mkdir()
    for entry in cache_folder().glob("*"):
        if entry.is_dir() and not entry.name.startswith("collections-"):
            (folder / entry.name).symlink_to(entry.absolute())
    os.environ["SEESAY_CACHE"] = str(folder)


if __name__ == "__main__":
    main()
