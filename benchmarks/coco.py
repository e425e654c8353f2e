"""The COCO photos on which captions are measured, with their cached features."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from seesay import hub
from seesay.datasets import read_dataset, read_objects, read_synonyms
from seesay.metrics import Evaluator
from seesay.progress import progress
from seesay.training.examples import set_aside
from seesay.training.features import FeatureCache, read_entry
from seesay.training.recipe import read_recipe

RECIPE = read_recipe(Path(__file__).parents[1] / "recipes" / "default.toml")


@dataclass
class Photos:
    pictures: list
    seen: list
    """Each picture's features and detections."""
    evaluator: Evaluator


def parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds coco/ and metrics/")
    return parser


def pictures_of(data, split):
    """`val` is for reporting. The adapter saw the `trained` part of `train`, and never the `held` part."""
    if split == "val":
        return read_dataset(data / "coco/captions_val.json")
    trained, held = set_aside(read_dataset(data / "coco/captions_train.json"), RECIPE)
    return held if split == "held" else trained


def load(data, split):
    name, pictures = "val" if split == "val" else "train", pictures_of(data, split)
    cache = FeatureCache(hub.find_source(hub.CAPTIONER), hub.find_source(hub.DETECTOR), RECIPE.side, int8=True)
    evaluator = Evaluator(
        [picture.captions for picture in pictures],
        objects=read_objects(data / f"coco/objects_{name}.json", pictures),
        synonyms=read_synonyms(data / "metrics/chair_synonyms.txt"),
    )
    return Photos(pictures, [read_entry(cache.add(one.path)) for one in progress(pictures, "Looking")], evaluator)
