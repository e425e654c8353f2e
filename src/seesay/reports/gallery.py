"""The pictures of the HTML report, with what each system said about them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean

import numpy as np

from seesay.datasets import CaptionedPicture
from seesay.errors import PictureError
from seesay.metrics import tokenize
from seesay.metrics.scores import Span
from seesay.pictures import read_picture
from seesay.reports.evaluation import Evaluation

_THUMBNAIL_SIDE = 320


@dataclass(frozen=True)
class Line:
    pieces: list[tuple[str, str | None]]
    """The caption in order; a piece that names an absent object comes with that object's label."""
    score: float


@dataclass(frozen=True)
class Card:
    picture: CaptionedPicture
    lines: list[Line]
    thumbnail: str | None
    why_no_thumbnail: str | None
    orders: dict[str, float]
    """The numbers that the page sorts by, largest first."""


def gallery(evaluation: Evaluation, metric: str, most: int) -> list[Card]:
    """The pictures on which the systems' scores lie furthest apart; among equals, the lowest scores first."""
    systems = evaluation.systems
    scores = np.array([system.scores.per_picture()[metric] for system in systems])
    spread, mean = np.ptp(scores, axis=0), scores.mean(axis=0)
    cards = []
    for at in np.lexsort((mean, -spread))[:most].tolist():
        picture = evaluation.pictures[at]
        captions = [system.results[at].caption or "" for system in systems]
        invented = [system.scores.invented[at] for system in systems]
        lines = list(map(Line, map(_pieces, captions, invented), scores[:, at].tolist()))
        orders = {
            "score": spread[at],
            "wording": _wording_distance(captions),
            "invented": sum(map(len, invented)),
            "lowest": -mean[at],
            "dataset": -at,
        }
        named = [Path(system.results[at].file_name) for system in systems]
        cards.append(
            Card(picture, lines, *_thumbnail(picture.path or next(filter(os.path.isfile, named), None)), orders)
        )
    return cards


def _pieces(caption: str, invented: Sequence[Span]) -> list[tuple[str, str | None]]:
    pieces: list[tuple[str, str | None]] = []
    done = 0
    for start, end, label in invented:
        pieces += [(caption[done:start], None), (caption[start:end], label)]
        done = end
    return [piece for piece in [*pieces, (caption[done:], None)] if piece[0]]


def _wording_distance(captions: Sequence[str]) -> float:
    """The share of words that only one of two captions uses, averaged over the pairs."""
    pairs = combinations([set(tokenize(caption)) for caption in captions], 2)
    return fmean([len(one ^ other) / max(1, len(one | other)) for one, other in pairs] or [0])


def _thumbnail(path: Path | None) -> tuple[str | None, str | None]:
    """A data address, or the reason that there is none."""
    if path is None:
        return None, "it was not found; --images names its folder"
    try:
        return read_picture(path, longest_side=_THUMBNAIL_SIDE).data_uri(quality=70), None
    except PictureError as error:
        return None, error.cause
