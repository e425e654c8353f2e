"""Beam search at several widths at once. A prefix that several widths hold is computed once."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from seesay.types import CaptionModel, Floats
from seesay.words.sentences import can_go, is_finished, tidy, whole_beginnings

MOST_TOKENS = 48
_CHOICES = 24

Tokens = tuple[int, ...]


class Standing(Enum):
    FINE = auto()
    SHAKY = auto()
    """Allowed, but it may be wrong, so one more lane looks for sentences that do without it."""
    RISKY = auto()
    """It may turn out barred, so it rides along without taking a safe beam's place."""
    BARRED = auto()


Rule = Callable[[str], Standing]
"""Judges the text so far, so that no way of splitting a word into tokens gets past it."""


_ALLOWED = frozenset({Standing.FINE, Standing.SHAKY})


class Draft(NamedTuple):
    text: str
    likelihood: float
    """Mean log probability of a token."""


class _Beam(NamedTuple):
    log_probability: float
    tokens: Tokens

    @property
    def likelihood(self) -> float:
        return self.log_probability / len(self.tokens)


@dataclass
class _Lane:
    """The search at one width. Each finished sentence takes up one of its places for good."""

    width: int
    allowed: Container[Standing] = _ALLOWED
    beams: list[_Beam] = field(default_factory=lambda: [_Beam(0.0, ())])
    finished: list[_Beam] = field(default_factory=list)
    stopped: list[_Beam] = field(default_factory=list)
    """Those that led all others when they were barred."""

    def advance(self, choices: Mapping[Tokens, list[_Beam]], judge: Callable[[Tokens], tuple[Standing, bool]]) -> None:
        longer = [
            _Beam(beam.log_probability + more, tokens) for beam in self.beams for more, tokens in choices[beam.tokens]
        ]
        safe: list[_Beam] = []
        risky: list[_Beam] = []
        for place, beam in enumerate(sorted(longer, reverse=True)):
            if len(safe) + len(self.finished) == self.width:
                break
            standing, ends = judge(beam.tokens)
            if standing in self.allowed:
                (self.finished if ends else safe).append(beam)
            elif standing is Standing.RISKY and not ends:
                risky.append(beam)
            elif place == 0:
                self.stopped.append(beam)
        self.beams = safe + risky[: self.width] if len(self.finished) < self.width else []


def search(
    model: CaptionModel, started: tuple[Any, Floats], widths: Sequence[int], rule: Rule | None = None
) -> list[Draft]:
    """The distinct sentences that the widths find, likeliest first. `started` is what `model.start` gave."""

    @cache
    def judge(tokens: Tokens) -> tuple[Standing, bool]:
        text = model.text(tokens)
        if not can_go(text):
            return Standing.BARRED, False
        return rule(text) if rule else Standing.FINE, is_finished(text)

    state, log_probabilities = started
    lanes = [_Lane(width) for width in widths] + ([_Lane(max(widths), {Standing.FINE})] if rule else [])
    rows: list[Tokens] = [()]
    unfinished: list[_Beam] = []
    for _ in range(MOST_TOKENS):
        choices = {tokens: _likeliest(tokens, row) for tokens, row in zip(rows, log_probabilities, strict=True)}
        for lane in lanes:
            lane.advance(choices, judge)
        live = sorted({beam for lane in lanes for beam in lane.beams})
        if not live:
            break
        unfinished, parents = live, [rows.index(beam.tokens[:-1]) for beam in live]
        rows = [beam.tokens for beam in live]
        log_probabilities = model.step(state, [tokens[-1] for tokens in rows], parents)

    drafts = [Draft(tidy(model.text(beam.tokens)), beam.likelihood) for lane in lanes for beam in lane.finished]
    # Kept from the word that it wants, a model tends to make up another. Ending before that phrase is often truer.
    stopped = [(beam, lane.allowed) for lane in lanes for beam in lane.stopped if can_go(model.text(beam.tokens))]
    for beam, allowed in stopped + ([] if drafts else [(beam, _ALLOWED) for beam in unfinished]):
        beginnings = filter(can_go, whole_beginnings(model.text(beam.tokens)))
        if text := next((text for text in beginnings if not rule or rule(text) in allowed), None):
            drafts.append(Draft(text, beam.likelihood))
    return distinct(drafts)


def distinct(drafts: Sequence[Draft]) -> list[Draft]:
    """The likeliest draft of each text, likeliest first."""
    best: dict[str, Draft] = {}
    for draft in sorted(drafts, key=lambda draft: -draft.likelihood):
        best.setdefault(draft.text, draft)
    return list(best.values())


def _likeliest(tokens: Tokens, log_probabilities: Floats) -> list[_Beam]:
    count = min(_CHOICES, len(log_probabilities))
    best = np.argpartition(log_probabilities, -count)[-count:]
    return [_Beam(float(log_probabilities[token]), (*tokens, int(token))) for token in best]
