"""How far a detection can be trusted. benchmarks/calibrate.py fits these figures on training photos."""

import math
from collections.abc import Sequence

FOUND = 0.8
"""The confidence from which an object counts as found, but for the classes below."""
_OTHER_LEVELS = {
    0.7: "person, motorcycle, airplane, train, skis, sports ball, tennis racket, dining table, laptop",
    0.9: "truck, traffic light, fire hydrant, stop sign, parking meter, bench, dog, sheep, cow, elephant, zebra, "
    "backpack, umbrella, tie, suitcase, snowboard, kite, bottle, cup, apple, sandwich, orange, broccoli, "
    "pizza, donut, potted plant, tv, mouse, keyboard, cell phone, microwave, sink, refrigerator, clock, vase, "
    "teddy bear",
}
_FOUND_BY_CLASS = {label: level for level, labels in _OTHER_LEVELS.items() for label in labels.split(", ")}
WEIGHTS = {"margin": 0.82, "second": 0.44}
_NAMED = 1.2
"""The captioner is a second witness: what it names is absent about a third as often."""
_SUREST = 0.9995


def found_from(label: str) -> float:
    return _FOUND_BY_CLASS.get(label, FOUND)


def logit(chance: float) -> float:
    chance = min(max(chance, 1 - _SUREST), _SUREST)
    return math.log(chance / (1 - chance))


def signs_of(label: str, confidences: Sequence[float]) -> dict[str, float]:
    """`confidences` are those of the label's detections, surest first. A second one makes the first likelier."""
    second = max(0.0, logit(confidences[1]) + 1) if len(confidences) > 1 else 0.0
    return {"margin": logit(confidences[0]) - logit(found_from(label)), "second": second}


def chance_absent(label: str, confidences: Sequence[float]) -> float:
    """Of an object that a caption names. DETR is too sure of itself: at 0.93, one class in four is not there."""
    log_odds = sum(WEIGHTS[name] * amount for name, amount in signs_of(label, confidences).items())
    return 1 / (1 + math.exp(log_odds + _NAMED))
