"""The records that Seesay hands out, and the three protocols that models fill."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

Floats = NDArray[np.float32]

RECORD_FORMAT = 1

Kind = Literal["photo", "text", "graphic", "blank", "unclear"]
Verdict = Literal["confirmed", "unconfirmed", "unchecked"]


@dataclass(frozen=True)
class Detection:
    label: str
    confidence: float
    box: tuple[int, int, int, int]
    """Left, top, right and bottom, in pixels of the upright picture."""

    @property
    def area(self) -> int:
        left, top, right, bottom = self.box
        return (right - left) * (bottom - top)


Detections = tuple[Detection, ...]
"""Surest first."""


@dataclass(frozen=True)
class Mention:
    """A noun of a caption, and what the detector makes of it."""

    word: str
    label: str | None
    verdict: Verdict


@dataclass(frozen=True)
class Candidate:
    caption: str
    score: float
    parts: Mapping[str, float]
    """Named amounts that add up to `score`."""
    mentions: tuple[Mention, ...]
    likelihood: float | None = None
    """Mean log probability of a token; None for a caption written elsewhere."""


@dataclass(frozen=True)
class Caption:
    """All that Seesay has to say about one picture. docs/output.md describes each field."""

    path: str
    kind: Kind
    caption: str | None
    description: str
    confidence: float | None = None
    objects: Detections = ()
    mentions: tuple[Mention, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    text: str | None = None
    signature: Mapping[str, Any] = field(default_factory=dict)
    seconds: float = field(default=0.0, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Failure:
    """Stands in the place of a picture that could not be read."""

    path: str
    error: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class CaptionModel(Protocol):
    """Writes a token at a time. All state belongs to the call, so threads can share one model."""

    def start(self, image: Image, objects: Detections) -> tuple[Any, Floats]:
        """A new state, and the first token's log probabilities: [1, vocabulary]."""

    def step(self, state: Any, tokens: Sequence[int], parents: Sequence[int]) -> Floats:
        """Append `tokens[i]` to row `parents[i]` of the last answer. Gives [len(tokens), vocabulary]."""

    def text(self, tokens: Sequence[int]) -> str:
        """What the tokens spell. The model's own end mark spells a full stop."""


class Detector(Protocol):
    @property
    def labels(self) -> tuple[str, ...]:
        """Every kind of object that it can find."""

    def detect(self, image: Image, size: tuple[int, int]) -> Detections:
        """The objects in `image`, with boxes on a picture of `size`."""


class WordVectors(Protocol):
    @property
    def threshold(self) -> float:
        """The similarity to a label from which the paper's rule takes a noun for an object."""

    def vector(self, phrase: str) -> Floats | None:
        """Of unit length; None for an unknown word."""

    def table(self, phrases: Sequence[str]) -> Floats:
        """The vectors of a fixed list, with zeros for unknown words."""
