"""Why a caption won, in whole sentences with no tables or symbols, for a screen reader."""

from collections.abc import Sequence

from seesay.types import Candidate, Caption, Detections, Mention

_REASONS = {
    "likelihood": "the captioner finds it likelier",
    "agreement": "it agrees more with the other candidates",
    "confirmed": "it names more of the objects found",
    "unconfirmed": "it names fewer objects that were not found",
    "generalised": "it needed no general word",
    "risk": "the detector is surer of what it names",
}
_NOT_A_PHOTO = {"text": "mostly writing", "graphic": "a graphic", "blank": "blank", "unclear": "unclear"}


def explanation(result: Caption, select: str) -> list[str]:
    if result.kind != "photo":
        return [f"No candidates, because the picture is {_NOT_A_PHOTO[result.kind]}."]
    sureness = [] if result.confidence is None else [f"Confidence in the caption: {_percent(result.confidence)}."]
    return [*judgement(result.objects, result.candidates), _why(result.candidates, select), *sureness]


def judgement(objects: Detections, candidates: Sequence[Candidate]) -> list[str]:
    lines = [_objects(objects)]
    for number, candidate in enumerate(candidates, 1):
        parts = ", ".join(f"{name} {_number(amount)}" for name, amount in candidate.parts.items() if round(amount, 3))
        lines.append(f"Candidate {number} of {len(candidates)}: {candidate.caption}")
        lines.append(f"  Score {_number(candidate.score)}{f', from {parts}' if parts else ''}.")
        lines.append(f"  {' '.join(map(_verdict, candidate.mentions)) or 'It has no nouns.'}")
    return lines


def _objects(objects: Detections) -> str:
    confidences: dict[str, list[float]] = {}
    for seen in objects:
        confidences.setdefault(seen.label, []).append(seen.confidence)
    listed = [
        f"{label}{f', {len(sure)} times, up to' if len(sure) > 1 else ','} {_percent(max(sure))}"
        for label, sure in confidences.items()
    ]
    return f"Objects detected: {'; '.join(listed) or 'none'}."


def _verdict(mention: Mention) -> str:
    word = mention.word.capitalize()
    if mention.verdict == "unchecked":
        return f"{word}: unchecked."
    if mention.verdict == "unconfirmed":
        return f"{word}: unconfirmed, no {mention.label} was found with enough confidence."
    return f"{word}: confirmed{'' if mention.word.lower() == mention.label else f' as {mention.label}'}."


def _why(candidates: Sequence[Candidate], select: str) -> str:
    if len(candidates) == 1:
        return "Candidate 1 was the only one."
    best, second = candidates[:2]
    if best.score == second.score:
        return "Candidate 1 tied with candidate 2, and won as the likelier."
    if select == "paper":
        return "Candidate 1 won because its object nouns are nearest in meaning to the objects detected."
    return f"Candidate 1 won mainly because {_REASONS[max(best.parts, key=lambda n: best.parts[n] - second.parts[n])]}."


def _percent(share: float) -> str:
    return f"{min(99, round(100 * share))} percent"


def _number(amount: float) -> str:
    return f"{'minus ' if round(amount, 3) < 0 else ''}{abs(amount):.3f}"
