"""What one picture's detections say about a caption's words."""

from collections.abc import Iterable

from seesay.choosing.trust import chance_absent, found_from
from seesay.decoding import Standing
from seesay.types import Detections, Mention
from seesay.words.nouns import tag, tokens_of
from seesay.words.phrases import with_general_word
from seesay.words.sentences import is_finished, quotes_writing
from seesay.words.things import Claim, Things

SHAKY = 0.05
"""From this risk, the search also looks for sentences without the word."""
_RISK_OF_LIKELY = 0.25
_LEAVES_OPEN = {"and", "or", ",", "'s", "'", "of"}


class Evidence:
    def __init__(self, things: Things, objects: Detections) -> None:
        self._things = things
        glimpsed: dict[str, list[float]] = {}
        for seen in sorted(objects, key=lambda seen: -seen.confidence):
            glimpsed.setdefault(seen.label, []).append(seen.confidence)
        self._glimpsed = set(glimpsed)
        self.found = {label: sure[0] for label, sure in glimpsed.items() if sure[0] >= found_from(label)}
        self._absent = {label: chance_absent(label, glimpsed[label]) for label in self.found}

    def mentions(self, text: str) -> tuple[Mention, ...]:
        return tuple(self._mention(text, claim) for claim in self._things.claims(text))

    def standing(self, text: str) -> Standing:
        """The search's rule: name nothing that the detector knows of and did not find."""
        if quotes_writing(text):
            return Standing.BARRED
        claims = self._things.claims(text)
        for claim in self._unconfirmed(claims):
            if not self._generalise(text, claim, claims):
                # What follows may still change its meaning: "man" to "mannequin", "orange and" to "orange and white".
                is_open = _LEAVES_OPEN.issuperset(tokens_of(text[claim.noun.end :]))
                return Standing.RISKY if is_open else Standing.BARRED
        if not is_finished(text) and self._heads_for_trouble(text):
            return Standing.RISKY
        return Standing.SHAKY if any(self._risk(claim) >= SHAKY for claim in claims) else Standing.FINE

    def risk(self, text: str) -> float:
        """How many absent things `text` can be expected to name."""
        rising = sorted((self._risk(claim), claim.labels) for claim in self._things.claims(text))
        return sum({labels: risk for risk, labels in rising}.values())

    def generalised(self, text: str) -> str:
        """With the general word for each thing that the detector saw only faintly, or took for its near kin."""
        claims = self._things.claims(text)
        for claim in reversed(self._unconfirmed(claims)):
            text = self._generalise(text, claim, claims) or text
        return text

    def _mention(self, text: str, claim: Claim) -> Mention:
        word = text[claim.noun.start : claim.noun.end]
        if labels := self._found_among(claim.labels):
            return Mention(word, max(labels, key=self.found.__getitem__), "confirmed")
        return Mention(word, claim.labels[0], "unconfirmed") if claim.binding else Mention(word, None, "unchecked")

    def _risk(self, claim: Claim) -> float:
        unbacked = 1.0 if claim.binding else _RISK_OF_LIKELY * claim.likely
        return min([unbacked, *(self._absent[label] for label in self._found_among(claim.labels))])

    def _found_among(self, labels: Iterable[str]) -> list[str]:
        return [label for label in labels if label in self.found]

    def _unconfirmed(self, claims: list[Claim]) -> list[Claim]:
        return [claim for claim in claims if claim.binding and not self._found_among(claim.labels)]

    def _generalise(self, text: str, claim: Claim, claims: list[Claim]) -> str | None:
        """A detection backs one noun only: one dog is not "an animal and a dog", nor "an animal and an animal"."""
        general = self._things.general_word
        word = general(claim.labels[0])
        spare = self._glimpsed - {label for other in claims if other != claim for label in other.labels}
        rivals = [other for other in self._unconfirmed(claims) if general(other.labels[0]) == word]
        if word and word in map(general, spare) and len(rivals) == 1:
            return with_general_word(text, claim.noun, word)
        return None

    def _heads_for_trouble(self, text: str) -> bool:
        """Whether the text ends in the start of an absent thing's name, like "fris" or "tennis"."""
        last = tokens_of(text)[-1:]
        if not last or not tag(last[0]).startswith(("NN", "JJ", "VB")) or last[0] in self._things.names:
            return False
        begun = self._things.labels_begun_by(last[0])
        return bool(begun) and not self._found_among(begun)
