"""Each step of a caption beside the least time that its products take at this machine's peak: a Markdown table."""

import argparse
import tempfile
import time
import timeit
from collections import Counter
from pathlib import Path

import numpy as np

from seesay import Captioner
from seesay.decoding import search
from seesay.folders import find_pictures
from seesay.models.building import building
from seesay.pictures import read_picture
from seesay.runtime import Graph
from seesay.triage import SIDE

# Multiplications and additions, in int8 and in float32, from the models' sizes.
PATCHES, CELLS, QUERIES = 24 * 24, 20 * 15, 100
VISION = (2 * PATCHES * 12 * (4 * 768 + 2 * 3072) * 768, 2 * PATCHES * (12 * 2 * PATCHES + 768) * 768)
RESNET_STEM, RESNET_BLOCKS = (2 * count * 640 * 480 / 224**2 for count in (118e6, 3970e6))
DETR_ENCODER = 2 * 6 * CELLS * (4 * 256 + 2 * 2048 + 2 * CELLS) * 256
DETR_DECODER = 2 * 6 * (QUERIES * (6 * 256 + 2 * 2048 + 2 * (QUERIES + CELLS)) + CELLS * 2 * 256) * 256
DETECTOR = (RESNET_BLOCKS, RESNET_STEM + 2 * CELLS * 2048 * 256 + DETR_ENCODER + DETR_DECODER)
TEXT_WEIGHTS, VOCABULARY_WEIGHTS = 30 * (960 + 576 + 3 * 1536) * 576, 49_280 * 576


def products_a_second(int8, rows, inputs, outputs):
    """The engine's best rate on one product."""
    with tempfile.TemporaryDirectory() as folder:
        with building(Path(folder, "peak.onnx"), int8=int8) as graph:
            graph.output(*graph.products(graph.input("x", [1, rows, inputs]), np.ones((outputs, inputs), np.float32)))
        run, x = Graph(Path(folder, "peak.onnx")), np.ones((1, rows, inputs), np.float32)
        return rows * inputs * outputs / min(timeit.repeat(lambda: run({"x": x}), number=1, repeat=8))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of photos")
    parser.add_argument("--photos", type=int, default=16)
    arguments = parser.parse_args()
    paths = list(find_pictures([arguments.folder]))[: arguments.photos]
    int8, float32 = (2 * products_a_second(int8, 1024, 4096, 4096) for int8 in (True, False))
    memory = products_a_second(True, 1, 4096, 40_960)  # A byte for each weight, far more than a cache holds.

    captioner = Captioner.load()
    list(captioner.caption_many(paths[:2]))
    model, took, least = captioner.prepare(), Counter(), Counter()

    def timed(name, function, *inputs, products=(0, 0)):
        began = time.perf_counter()
        result = function(*inputs)
        took[name] += time.perf_counter() - began
        least[name] += products[0] / int8 + products[1] / float32
        return result

    for path in paths:
        picture = timed("Reading and triage", read_picture, path, SIDE)
        timed("Reading and triage", captioner._triage.look, picture)
        objects = timed("Detector", captioner._detector.detect, picture.image, picture.size, products=DETECTOR)
        features = timed("Vision tower", model.see, picture.image, products=VISION)
        state, first = timed("Prompt", model.prefill, features, objects)
        prompt = state.sees.shape[1]
        least["Prompt"] += 2 * prompt * TEXT_WEIGHTS / int8
        timed("Search", search, model, (state, first), captioner.options.beams, captioner._chooser.rule(objects))
        steps, rows = state.sees[0].sum() - prompt, state.sees.shape[1] - prompt
        least["Search"] += (TEXT_WEIGHTS + VOCABULARY_WEIGHTS) * max(steps / memory, 2 * rows / int8)

    print(f"Peaks: {int8 / 1e9:.0f} GOP/s in int8, {float32 / 1e9:.0f} in float32; memory {memory / 1e9:.0f} GB/s.\n")
    print("| Step | Seconds a photo | At the peak | Ratio |\n| --- | --- | --- | --- |")
    took["All"], least["All"] = took.total(), least.total()
    for name, seconds in took.items():
        limit = f"{least[name] / len(paths):.2f} | {seconds / least[name]:.1f}" if least[name] else " | "
        print(f"| {name} | {seconds / len(paths):.2f} | {limit} |")


if __name__ == "__main__":
    main()
