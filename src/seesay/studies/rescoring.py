"""Misawa, Morizumi and Yamashita (2023): does rescoring by detected objects improve the captions?"""

from collections.abc import Sequence
from dataclasses import astuple
from importlib.metadata import version
from pathlib import Path

from seesay.choosing import Chooser
from seesay.datasets import CaptionedPicture
from seesay.decoding import Draft, distinct, search
from seesay.metrics import Evaluator
from seesay.models.loading import load_detector, load_vectors
from seesay.options import Options
from seesay.pictures import read_picture
from seesay.reports.comparison import Column
from seesay.runtime import uses_int8
from seesay.studies.bench import Bench
from seesay.studies.tables import METRIC_TITLES, as_text, cell, cells, contrast, table
from seesay.training.lstm.recipes import Recipe
from seesay.training.preparing import look_at, paths_of
from seesay.triage import SIDE
from seesay.types import Detection, Detections

Widths = tuple[int, ...]
Searches = dict[int, list[Draft]]
"""One picture's drafts, by beam width."""

THRESHOLDS = [hundredths / 100 for hundredths in range(40, 81, 5)]
_THEIR_THRESHOLD = 0.6
_BASE, _UNION = (3,), (1, 2, 3)
# Their Tables 1 to 3, on COCO. 92.8 is as printed.
_THEIR_BASELINE = "70.3 53.2 39.6 29.6 24.6 52.0 93.6"
_THEIRS: dict[Widths, str] = {
    _BASE: "70.7 53.6 39.9 29.8 24.6 52.1 94.3",
    (5,): "68.6 51.3 38.0 28.2 23.8 50.6 91.2",
    (10,): "66.0 48.5 35.3 25.8 22.6 48.5 84.3",
    (20,): "92.8 45.2 32.4 23.5 20.8 45.8 76.6",
    _UNION: "71.1 54.1 40.3 30.0 24.7 52.4 95.8",
    (1, 2, 3, 4): "71.1 53.9 40.2 30.0 24.6 52.2 95.5",
    (1, 2, 3, 4, 5): "71.0 53.8 40.1 29.9 24.6 52.1 95.2",
}


def rescoring_study(bench: Bench, recipe: Recipe, word2vec: Path, detector_name: str | None = None) -> str:
    """The tables, as Markdown."""
    from seesay.training.lstm.encoders import FeatureStore, read_features

    vectors, _ = load_vectors(str(word2vec))
    detector, detector_name = load_detector(detector_name, bench.engine, uses_int8("auto", bench.engine))
    validation, test = bench.splits.validation, bench.splits.test
    store = FeatureStore(recipe, bench.device)
    look_at(test, store.add)
    model = bench.model("attention", recipe)
    origin = bench.origin("attention")
    # The engine decides the detector's precision.
    detected_by = detector_name, bench.engine, version("seesay")

    def detect(path: Path) -> list[object]:
        picture = read_picture(path, SIDE)
        return list(map(astuple, detector.detect(picture.image, picture.size)))

    def detections(pictures: Sequence[CaptionedPicture]) -> list[Detections]:
        stored = bench.each("detecting", detected_by, pictures, detect)
        return [tuple(Detection(label, sure, tuple(box)) for label, sure, box in objects) for objects in stored]

    def searches(pictures: Sequence[CaptionedPicture], widths: Sequence[int]) -> list[Searches]:
        def work(path: Path) -> list[list[Draft]]:
            features = read_features(store.add(path))
            return [search(model, model.start_from(features), [width]) for width in widths]

        stored = bench.each("searching", (origin, widths), pictures, work)
        return [{at: [Draft(*one) for one in found] for at, found in zip(widths, row, strict=True)} for row in stored]

    def paper(threshold: float) -> Chooser:
        return Chooser(detector.labels, vectors, Options(select="paper", threshold=threshold))

    held, held_objects = searches(validation, _BASE), detections(validation)
    tried = [_likeliest(held, _BASE), *(_rescored(paper(at), held, held_objects, [_BASE])[0] for at in THRESHOLDS)]
    threshold, sweep = _sweep(validation, tried)

    found, objects = searches(test, sorted({width for widths in _THEIRS for width in widths})), detections(test)
    systems: dict[str, list[str | None]] = {}
    for widths, captions in zip(_THEIRS, _rescored(paper(threshold), found, objects, list(_THEIRS)), strict=True):
        systems |= {_name("likelihood", widths): _likeliest(found, widths), _name("paper", widths): captions}
    [systems["paper-3-their-threshold"]] = _rescored(paper(_THEIR_THRESHOLD), found, objects, [_BASE])

    own_vectors, own_name = load_vectors(None)
    checker, seen = Chooser(detector.labels, own_vectors, Options()), dict(zip(paths_of(test), objects, strict=True))

    def check(path: Path) -> str | None:
        drafts = search(model, model.start_from(read_features(store.add(path))), _UNION, checker.rule(seen[path]))
        return next((candidate.caption for candidate in checker.rank(drafts, seen[path])), None)

    systems[_name("checked", _UNION)] = bench.each("checking", (origin, detected_by, own_name), test, check)
    shown = [_name("likelihood", _BASE), _name("paper", _BASE), _name("paper", _UNION), _name("checked", _UNION)]
    columns = bench.compare({name: [(text, None) for text in texts] for name, texts in systems.items()}, shown)
    facts = model.manifest.training
    return bench.report(
        f"Encoder {as_text(facts['encoder'])}, detector {as_text(detector_name)}, vectors {as_text(word2vec.name)}. "
        f"Trained on {facts['pictures']:,} pictures for {len(facts['history'])} epochs ({facts['cpu_seconds']:,.0f} "
        f"CPU seconds), keeping epoch {facts['best_epoch']}. {len(test):,} test pictures; threshold {threshold:.2f}. "
        "Finished captions are ranked by their mean log probability a token. In brackets, 95% intervals.",
        _against_baseline(columns, threshold),
        _by_width("Table 2: wider beams", columns, [widths for widths in _THEIRS if len(widths) == 1]),
        _by_width("Table 3: unions of widths", columns, [widths for widths in _THEIRS if len(widths) > 1]),
        sweep,
    )


def _name(rule: str, widths: Widths) -> str:
    return "-".join(map(str, (rule, *widths)))


def _likeliest(found: Sequence[Searches], widths: Widths) -> list[str | None]:
    unions = (distinct([draft for width in widths for draft in drafts[width]]) for drafts in found)
    return [drafts[0].text if drafts else None for drafts in unions]


def _rescored(
    chooser: Chooser, found: Sequence[Searches], objects: Sequence[Detections], unions: Sequence[Widths]
) -> list[list[str | None]]:
    """For each union, each picture's winner. The paper scores a caption by itself, so one ranking serves them all."""
    winners: list[list[str | None]] = [[] for _ in unions]
    for drafts, seen in zip(found, objects, strict=True):
        ranked = chooser.rank([draft for widths in unions for width in widths for draft in drafts[width]], seen)
        for widths, captions in zip(unions, winners, strict=True):
            texts = {draft.text for width in widths for draft in drafts[width]}
            captions.append(next((one.caption for one in ranked if one.caption in texts), None))
    return winners


def _changed(before: Sequence[object], after: Sequence[object]) -> int:
    return sum(one != other for one, other in zip(before, after, strict=True))


def _sweep(pictures: Sequence[CaptionedPicture], tried: Sequence[Sequence[str | None]]) -> tuple[float, str]:
    """`tried` is the baseline's captions, then each threshold's. The best CIDEr wins; of equals, the nearest theirs."""
    scores = [one.corpus() for one in Evaluator([picture.captions for picture in pictures]).score_many(tried)]
    ciders = {threshold: one["cider"] for threshold, one in zip(THRESHOLDS, scores[1:], strict=True)}
    rows: list[Sequence[object]] = [
        ["BLEU-4", *(f"{one['bleu4']:.1f}" for one in scores)],
        ["CIDEr-D", *(f"{one['cider']:.1f}" for one in scores)],
        ["Changed", *(_changed(tried[0], captions) for captions in tried)],
    ]
    head = ["Threshold", "Baseline", *(f"{threshold:.2f}" for threshold in THRESHOLDS)]
    best = max(THRESHOLDS, key=lambda threshold: (ciders[threshold], -abs(threshold - _THEIR_THRESHOLD)))
    return best, table(f"The threshold, on {len(pictures):,} validation pictures", head, rows)


def _against_baseline(columns: dict[str, Column], threshold: float) -> str:
    baseline = columns[_name("likelihood", _BASE)]
    others = {f"Rescored, threshold {threshold:.2f}": _name("paper", _BASE)}
    others |= {f"Rescored, threshold {_THEIR_THRESHOLD:.2f}": "paper-3-their-threshold"}
    others |= {"`checked`, widths 1-3": _name("checked", _UNION)}
    rows: list[Sequence[object]] = [["Baseline, width 3", *cells(baseline), "", ""]]
    for title, name in others.items():
        _, gain = contrast((1, columns[name]), (-1, baseline))
        rows.append([title, *cells(columns[name]), gain, columns[name].captions_differing])
    rows.append(["Published baseline, COCO", *_THEIR_BASELINE.split(), "", ""])
    rows.append(["Published rescored, COCO", *_THEIRS[_BASE].split(), "+0.7", "1,090 of 5,000"])
    return table("Table 1: baseline against rescoring", ["System", *METRIC_TITLES, "CIDEr-D gain", "Changed"], rows)


def _by_width(title: str, columns: dict[str, Column], unions: Sequence[Widths]) -> str:
    rows: list[Sequence[object]] = []
    for widths in unions:
        rescored, plain = columns[_name("paper", widths)], columns[_name("likelihood", widths)]
        name = "-".join(map(str, sorted({widths[0], widths[-1]})))
        changed = _changed(plain.system.results, rescored.system.results)
        _, gain = contrast((1, rescored), (-1, plain))
        rows.append([name, *cells(rescored), cell(plain, "cider"), gain, changed])
    rows += [[f"{row[0]}, published", *_THEIRS[one].split(), "", "", ""] for row, one in zip(rows, unions, strict=True)]
    return table(title, ["Width", *METRIC_TITLES, "CIDEr-D, not rescored", "Gain", "Changed"], rows)
