"""Fits the detector's thresholds and the confidence on training photos, or reports on the confidence of results."""

import json
from pathlib import Path

import coco
import numpy as np

from seesay import Options, hub
from seesay.choosing import Chooser, trust
from seesay.choosing.doubt import DOUBTFUL, signs_of
from seesay.datasets import read_objects
from seesay.decoding import search
from seesay.models.detr import Detr
from seesay.models.loading import find_captioner, load_vectors
from seesay.models.smolvlm import LanguageModel

LEVELS = np.array([0.7, 0.8, 0.9])
TRUE_AT_THRESHOLD = 0.6
LEAST_CIDER = 20


def logit(chance):
    return np.log(chance / (1 - chance))


def logistic_fit(inputs, truths, ridge):
    weights = np.zeros(inputs.shape[1])
    for _ in range(30):
        chances = 1 / (1 + np.exp(-inputs @ weights))
        curvature = inputs.T * (chances * (1 - chances)) @ inputs + np.diag(ridge)
        weights += np.linalg.solve(curvature, inputs.T @ (truths - chances) - ridge * weights)
    return weights


def thresholds(data, labels):
    """The weights of the risk, and each class's level nearest to that at which it is true six times in ten."""
    photos = coco.load(data, "trained")
    present = read_objects(data / "coco/objects_train.json", photos.pictures).present
    inputs, signs, truths = [], [], []
    for (_, objects), there in zip(photos.seen, present, strict=True):
        for label in {seen.label for seen in objects}:
            confidences = [seen.confidence for seen in objects if seen.label == label]
            inputs.append([logit(min(confidences[0], 0.999)), 1, *(label == other for other in labels)])
            signs.append(list(trust.signs_of(label, confidences).values()))
            truths.append(label in there)
    weights = logistic_fit(np.array(signs), np.array(truths), np.zeros(len(trust.WEIGHTS)))
    print(dict(zip(trust.WEIGHTS, weights.round(2).tolist(), strict=True)))
    slope, base, *offsets = logistic_fit(np.array(inputs), np.array(truths), np.array([0, 0] + [2] * len(labels)))
    wanted = (logit(TRUE_AT_THRESHOLD) - base - np.array(offsets)) / slope
    nearest = LEVELS[np.abs(wanted[:, None] - logit(LEVELS)).argmin(axis=1)]
    for level in LEVELS:
        print(f"{level}: {', '.join(label for label, own in zip(labels, nearest, strict=True) if own == level)}")


def faults(photos, captions):
    """Which captions name an absent object, and which are wrong: those, and any far from all references."""
    scores = photos.evaluator.score(captions).per_picture()
    return scores["chair_s"] > 0, (scores["chair_s"] > 0) | (scores["cider"] < LEAST_CIDER)


def confidence(data, labels):
    photos, options = coco.load(data, "held"), Options()
    model, chooser = LanguageModel(*find_captioner(None), int8=True), Chooser(labels, load_vectors(None)[0], options)
    ranked = [
        chooser.rank(search(model, model.prefill(features, objects), options.beams, chooser.rule(objects)), objects)
        for features, objects in photos.seen
    ]
    captions = [candidates[0].caption for candidates in ranked]
    signs = [signs_of(candidates[0]) for candidates in ranked]
    inputs = np.array([list(one.values()) for one in signs])
    weights = logistic_fit(inputs, ~faults(photos, captions)[1], np.full(inputs.shape[1], 0.1))
    print(photos.evaluator.score(captions).corpus())
    print(dict(zip(signs[0], weights.round(2).tolist(), strict=True)))
    print("The least sure 5% and 10% lie below", np.percentile(1 / (1 + np.exp(-inputs @ weights)), [5, 10]).round(2))


def report(data, results):
    photos = coco.load(data, "val")
    by_name = {Path(record["path"]).name: record for record in map(json.loads, results.read_text().splitlines())}
    records = [by_name[picture.path.name] for picture in photos.pictures]
    invents, wrong = faults(photos, [record["caption"] for record in records])
    confidences = np.array([record["confidence"] for record in records], float)
    print("| Confidence | Photos | Expected wrong | Wrong | Names an absent object |\n| --- | --- | --- | --- | --- |")
    for low, high in [(0, DOUBTFUL), (DOUBTFUL, 0.8), (0.8, 0.9), (0.9, 1)]:
        among = (low <= confidences) & (confidences < high)
        shares = [1 - confidences[among].mean(), wrong[among].mean(), invents[among].mean()]
        print(f"| {low} to {high} | {among.sum()} | {' | '.join(f'{share:.0%}' for share in shares)} |")


def main():
    parser = coco.parser(__doc__)
    parser.add_argument("job", choices=["thresholds", "confidence", "report"])
    parser.add_argument("results", type=Path, nargs="?", help="for report: the output of `seesay coco/val --json`")
    arguments = parser.parse_args()
    if arguments.job == "report":
        report(arguments.data, arguments.results)
    else:
        fit = thresholds if arguments.job == "thresholds" else confidence
        fit(arguments.data, Detr(hub.find_source(hub.DETECTOR), int8=True).labels)


if __name__ == "__main__":
    main()
