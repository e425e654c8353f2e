"""An adapter: LoRA weights for the language model, and the way of asking that they were trained with.

Its folder holds `seesay.json` and `adapter.safetensors`; docs/tuning.md describes both.
"""

import hashlib
import json
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from seesay.errors import SetupError
from seesay.types import Detections

FORMAT = 1
MANIFEST = "seesay.json"
WEIGHTS = "adapter.safetensors"


@dataclass(frozen=True)
class Prompt:
    """How the model is shown a picture and asked about it. The defaults suit the model as published."""

    side: int = 512
    question: str = "A short image caption:"
    """`{objects}` stands for the detected objects."""
    opening: str = " A"
    """The answer's first words. Without them the published model chats."""
    least_confidence: float = 0.9
    most_labels: int = 6

    def objects(self, detections: Detections) -> list[tuple[str, int]]:
        """Labels with their counts, the one that covers most of the picture first."""
        sure = [detection for detection in detections if detection.confidence >= self.least_confidence]
        areas: Counter[str] = Counter()
        for detection in sure:
            areas[detection.label] += detection.area
        counts = Counter(detection.label for detection in sure)
        return [(label, counts[label]) for label, _ in areas.most_common(self.most_labels)]

    def around_picture(self, objects: list[tuple[str, int]]) -> tuple[str, str]:
        """The text before and after the picture's embeddings, in SmolVLM's chat format."""
        listed = ", ".join(label if count == 1 else f"{min(count, 9)} {label}" for label, count in objects)
        question = self.question.replace("{objects}", listed)
        return (
            "<|im_start|>User:<fake_token_around_image><global-img>",
            f"<fake_token_around_image>{question}<end_of_utterance>\nAssistant:{self.opening}",
        )


@dataclass(frozen=True)
class Manifest:
    base: str
    """The base model: `owner/name@revision`, or a folder."""
    prompt: Prompt
    training: dict[str, Any] = field(default_factory=dict)
    """How it was made, for people to read."""

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, "type": "adapter", **asdict(self)}, indent=2) + "\n"


@dataclass(frozen=True)
class Adapter:
    manifest: Manifest
    weights: Path
    """`NAME.up` [outputs, rank] and `NAME.down` [rank, inputs], whose product is added to the layer NAME."""
    digest: str


def read_adapter(folder: Path) -> Adapter:
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
        if stored["format"] > FORMAT:
            raise SetupError(f"{folder}: made by a newer Seesay (format {stored['format']}). Upgrade Seesay.")
        manifest = Manifest(stored["base"], Prompt(**stored["prompt"]), stored["training"])
        digest = hashlib.sha256((folder / WEIGHTS).read_bytes() + ascii(manifest.prompt).encode()).hexdigest()[:16]
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise SetupError(f"{folder}: not a whole Seesay model folder: {type(error).__name__}: {error}") from error
    return Adapter(manifest, folder / WEIGHTS, digest)
