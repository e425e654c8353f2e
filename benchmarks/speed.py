"""Seesay's checked caption beside transformers' unchecked greedy one, photo by photo in one run."""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean, median

from seesay import Captioner, hub
from seesay.folders import find_pictures
from seesay.pictures import read_picture
from seesay.triage import SIDE

NEW_TOKENS = 12
# Run in a small process of its own, since a child's peak memory starts from its parent's.
MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run([sys.executable, "-m", "seesay", *sys.argv[1:]], check=True, capture_output=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(f"{time.perf_counter() - began:.2f} s, peak {peak / 1e6:.0f} MB")
"""


def transformers_captioner(precision):
    import torch
    from PIL import Image
    from transformers import AutoModelForImageTextToText, AutoProcessor

    source, dtype = hub.find_source(hub.CAPTIONER), getattr(torch, precision)
    processor = AutoProcessor.from_pretrained(source.name, revision=source.revision)
    model = AutoModelForImageTextToText.from_pretrained(source.name, revision=source.revision, dtype=dtype)
    question = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": "A short image caption:"}]}]
    prompt = processor.apply_chat_template(question, add_generation_prompt=True) + " A"
    one_tile = {"do_image_splitting": False, "size": {"longest_edge": 512}}

    def caption(path):
        inputs = processor(text=prompt, images=[Image.open(path).convert("RGB")], return_tensors="pt", **one_tile)
        with torch.inference_mode():
            return processor.decode(model.generate(**inputs.to(dtype), max_new_tokens=NEW_TOKENS, do_sample=False)[0])

    return caption


def faster_precision():
    """Found on one product, since a whole caption in bfloat16 takes minutes on a processor without it."""
    import torch

    def cost(precision):
        matrix = torch.ones(768, 768, dtype=getattr(torch, precision))
        return min(seconds(lambda x: torch.nn.functional.linear(x, x), matrix) for _ in range(3))

    return min(("float32", "bfloat16"), key=cost)


def seconds(function, argument):
    began = time.perf_counter()
    function(argument)
    return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of photos")
    parser.add_argument("--photos", type=int, default=20)
    arguments = parser.parse_args()
    first, *paths = list(find_pictures([arguments.folder]))[: arguments.photos + 1]
    captioner, precision = Captioner.load(), faster_precision()
    systems = {
        f"transformers, {precision}, one tile, greedy, {NEW_TOKENS} tokens": transformers_captioner(precision),
        "Seesay, default settings": captioner.caption,
        "of which reading and triage": lambda path: captioner._triage.look(read_picture(path, SIDE)),
    }
    for system in systems.values():
        system(first)
    columns = list(zip(*([seconds(system, path) for system in systems.values()] for path in paths), strict=True))
    for name, times in zip(systems, columns, strict=True):
        print(f"{name}: mean {mean(times):.3f} s, median {median(times):.3f} s")
    print(f"Seesay is {mean(columns[0]) / mean(columns[1]):.2f} times as fast, on {len(paths)} photos.")
    for name, command in {"--help": ["--help"], "one photo, cold": [first], "ten photos": paths[:10]}.items():
        print(f"seesay, {name}: ", end="", flush=True)
        subprocess.run([sys.executable, "-c", MEASURE, *map(str, command)], check=True)


if __name__ == "__main__":
    main()
