"""Seesay's checked caption beside transformers' unchecked one, in one run: a Markdown table."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

import httpx
import peer
import torch
from PIL import Image
from server import served

from seesay import Captioner
from seesay.folders import find_pictures

BATCHES = (4, 8)
# Run in a small process of its own, since a child's peak memory starts from its parent's.
MEASURE = """
import os, resource, subprocess, sys, time
began = time.perf_counter()
os.environ["HF_HUB_OFFLINE"] = "1"
subprocess.run([sys.executable, *sys.argv[1:]], check=True, capture_output=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - began, peak / 1e6)
"""


def seconds(function, argument):
    began = time.perf_counter()
    function(argument)
    return time.perf_counter() - began


def in_turn(systems, inputs):
    """Each system's mean seconds. The first input only warms them up."""
    return [mean(times[1:]) for times in zip(*([seconds(one, x) for one in systems] for x in inputs), strict=True)]


def from_cold(*arguments):
    """A new process's seconds, and its peak memory in MB."""
    done = subprocess.run([sys.executable, "-c", MEASURE, *map(str, arguments)], check=True, stdout=subprocess.PIPE)
    return tuple(map(float, done.stdout.split()))


def faster_precision():
    """Found on one product, since a whole caption in bfloat16 takes minutes on a processor without it."""

    def cost(precision):
        matrix = torch.ones(768, 768, dtype=getattr(torch, precision))
        return min(seconds(lambda x: torch.nn.functional.linear(x, x), matrix) for _ in range(3))

    return min(("float32", "bfloat16"), key=cost)


def at_two_sizes(path, folder):
    """The photo as a 640-pixel JPEG, and as one of 12 megapixels with a sensor's grain."""
    with Image.open(path) as image:
        scale = (12e6 / (image.width * image.height)) ** 0.5
        large = image.convert("RGB").resize((round(image.width * scale), round(image.height * scale)))
    large = Image.blend(large, Image.effect_noise(large.size, 64).convert("RGB"), 0.06)
    large.save(folder / f"large-{path.stem}.jpg", quality=92)
    large.thumbnail((640, 640))
    large.save(folder / f"small-{path.stem}.jpg", quality=92)
    return folder / f"small-{path.stem}.jpg", folder / f"large-{path.stem}.jpg"


def row(what, ours, theirs):
    print(f"| {what} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.2f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of photos")
    parser.add_argument("--photos", type=int, default=16)
    arguments = parser.parse_args()
    first, *paths = list(find_pictures([arguments.folder]))[: arguments.photos + 1]
    captioner, precision = Captioner.load(), faster_precision()
    theirs = peer.load(precision)
    print(f"| Seconds a photo | Seesay | transformers, {precision} | Ratio |\n| --- | --- | --- | --- |")

    with served() as (_, url), httpx.Client(base_url=url, timeout=None, trust_env=False) as client:

        def ask(path):
            client.post("/caption", files={"picture": path.read_bytes()}).raise_for_status()

        library, server, alone = in_turn([captioner.caption, ask, lambda path: theirs([path])], [first, *paths])
    row("The library, warm", library, alone)
    row("The server, warm", server, alone)

    batched = {1: alone} | {size: seconds(theirs, paths[:size]) / len(paths[:size]) for size in BATCHES}
    best = min(batched, key=batched.get)
    cold, _ = from_cold("-m", "seesay", first)
    whole, peak = from_cold("-m", "seesay", first, *paths)
    row(f"The command, each further photo; the peer in batches of {best}", (whole - cold) / len(paths), batched[best])
    peer_cold, peer_peak = from_cold(peer.__file__, precision, first)
    row("The command from cold, one photo", cold, peer_cold)

    with tempfile.TemporaryDirectory() as folder:
        pairs = [at_two_sizes(path, Path(folder)) for path in paths[:7]]
        small, large = in_turn([lambda pair, at=at: captioner.caption(pair[at]) for at in (0, 1)], pairs)
    print(f"\nA 12-megapixel JPEG takes {large / small:.2f} times as long as a 640-pixel one.")
    print(f"Peak memory: Seesay {peak:.0f} MB, transformers {peer_peak:.0f} MB.")


if __name__ == "__main__":
    main()
