"""Gives each candidate a score with named parts, by one of three rules."""

from collections.abc import Mapping, Sequence

from seesay.choosing.agreement import agreements
from seesay.choosing.evidence import Evidence
from seesay.choosing.paper import PaperScore
from seesay.decoding import Draft, Rule, distinct
from seesay.options import Options
from seesay.types import Candidate, Detections, WordVectors
from seesay.words.neutral import neutral
from seesay.words.things import Things

WEIGHTS = {"likelihood": 1.0, "agreement": 0.25, "generalised": -0.1, "risk": -2.0, "confirmed": 0.2, "unconfirmed": -1}
"""For our own candidates. Without its reward for a confirmed object, the risk would favour naming nothing."""
_CHECK_WEIGHTS = {"confirmed": 0.05, "unconfirmed": -1.0}


class Chooser:
    def __init__(self, labels: Sequence[str], vectors: WordVectors, options: Options) -> None:
        self._options = options
        self._things = Things(labels, vectors)
        self.threshold = vectors.threshold if options.threshold is None else options.threshold
        self._paper = PaperScore(labels, vectors, self.threshold) if options.select == "paper" else None

    def rule(self, objects: Detections) -> Rule | None:
        """What the search must keep to."""
        return Evidence(self._things, objects).standing if self._options.select == "checked" else None

    def rank(self, drafts: Sequence[Draft], objects: Detections) -> list[Candidate]:
        """Our own drafts, best first. Ties go to the likelier."""
        evidence = Evidence(self._things, objects)
        if self._options.select == "checked":
            candidates = self._checked(drafts, evidence)
        else:
            candidates = [
                _candidate(text, self._paper(text, objects) if self._paper else {"likelihood": mean}, evidence, mean)
                for text, mean in distinct(drafts)
            ]
        candidates.sort(key=lambda candidate: -candidate.score)
        return _neutral(candidates, evidence) if self._options.neutral else candidates

    def judge(self, captions: Sequence[str], objects: Detections) -> list[Candidate]:
        """Anyone's captions, unchanged, best first. Ties keep their order."""
        evidence = Evidence(self._things, objects)
        candidates = []
        for text in captions:
            parts = self._paper(text, objects) if self._paper else _weighed(_counts(text, evidence), _CHECK_WEIGHTS)
            candidates.append(_candidate(text, parts, evidence))
        return sorted(candidates, key=lambda candidate: -candidate.score)

    def _checked(self, drafts: Sequence[Draft], evidence: Evidence) -> list[Candidate]:
        as_written = {draft.text for draft in drafts}
        drafts = distinct([Draft(evidence.generalised(text), mean) for text, mean in drafts])
        candidates = []
        for (text, mean), agreement in zip(drafts, agreements([draft.text for draft in drafts]), strict=True):
            amounts = {"likelihood": mean, "agreement": agreement, "generalised": text not in as_written}
            amounts |= {"risk": evidence.risk(text), **_counts(text, evidence)}
            candidates.append(_candidate(text, _weighed(amounts, WEIGHTS), evidence, mean))
        return candidates


def _counts(text: str, evidence: Evidence) -> dict[str, float]:
    """Each object counts once, however often it is named. An unchecked noun counts for nothing."""
    objects = {(mention.label, mention.verdict) for mention in evidence.mentions(text)}
    return {kind: sum(verdict == kind for _, verdict in objects) for kind in ("confirmed", "unconfirmed")}


def _weighed(amounts: Mapping[str, float], weights: Mapping[str, float]) -> dict[str, float]:
    return {name: weights[name] * amount + 0.0 for name, amount in amounts.items()}


def _candidate(text: str, parts: dict[str, float], evidence: Evidence, likelihood: float | None = None) -> Candidate:
    # Rounded, so that scores which differ only by the order of a sum are ties.
    rounded = {name: round(amount, 6) for name, amount in parts.items()}
    mean = None if likelihood is None else round(likelihood, 6)
    return Candidate(text, round(float(sum(parts.values())), 6), rounded, evidence.mentions(text), mean)


def _neutral(candidates: Sequence[Candidate], evidence: Evidence) -> list[Candidate]:
    reworded: dict[str, Candidate] = {}
    for candidate in candidates:
        text = neutral(candidate.caption)
        reworded.setdefault(text, _candidate(text, dict(candidate.parts), evidence, candidate.likelihood))
    return list(reworded.values())
