"""A round of preference: the model's own candidates, each with a reward for being good and true."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean

from seesay.choosing.evidence import Evidence
from seesay.decoding import search
from seesay.files import made_once, save_text
from seesay.hub import Source
from seesay.models.converting import cache_key, damage_reported
from seesay.models.smolvlm import LanguageModel
from seesay.models.smolvlm.adapter import Adapter
from seesay.ngrams import Rarity, likeness, rarity_among, weigh
from seesay.progress import progress
from seesay.training.examples import Example
from seesay.training.features import read_entry
from seesay.types import Detection, Detections
from seesay.words.nouns import tokens_of
from seesay.words.things import Things

_WIDTHS = (1, 5)
_REWARDS = {"likeness": 10.0, "risk": -3.0, "confirmed": 0.1}
"""Ten times the likeness is CIDEr-D, where a typical caption has about 1."""


def with_drafts(
    examples: Sequence[Example], base: Source, adapter: Adapter, things: Things, preference: float
) -> list[Example]:
    """One of each picture's captions stays, weighed by 1 - `preference`, so that the model keeps its English."""
    folder = made_once(f"drafts-{cache_key(base.revision, adapter.digest, adapter.manifest.prompt)}", lambda _: None)
    writer = cache(lambda: LanguageModel(base, adapter, int8=True))
    rarity = rarity_among(map(_words, example.captions) for example in examples)
    drafted = []
    for example in progress(examples, "Writing candidates"):
        features, objects = read_entry(example.entry)
        kept = folder / f"{example.entry.parent.name}-{example.entry.stem}.json"
        if not kept.exists():
            found = search(writer(), writer().prefill(features, objects), _WIDTHS, Evidence(things, objects).standing)
            save_text(kept, json.dumps([draft.text for draft in found]))
        with damage_reported(folder):
            drafts = tuple(json.loads(kept.read_bytes()))
        rewards = rewards_of(drafts, example.captions, objects, things, rarity)
        weight = (1 - preference) * fmean(example.weights)
        drafted.append(
            replace(example, captions=example.captions[:1], weights=(weight,), drafts=drafts, rewards=rewards)
        )
    return drafted


def rewards_of(
    drafts: Sequence[str], captions: Sequence[str], objects: Detections, things: Things, rarity: Rarity
) -> tuple[float, ...]:
    """What the dataset's captions name counts as surely there, whatever the detector found."""
    named = {claim.labels[0] for caption in captions for claim in things.claims(caption) if claim.binding}
    evidence = Evidence(things, (*(Detection(label, 1.0, (0, 0, 0, 0)) for label in named), *objects))
    references = [weigh(_words(caption), rarity) for caption in captions]

    def reward(draft: str) -> float:
        own = weigh(_words(draft), rarity)
        amounts = {
            "likeness": fmean(likeness(own, reference, rarity) for reference in references),
            "risk": evidence.risk(draft),
            "confirmed": len({one.label for one in evidence.mentions(draft) if one.verdict == "confirmed"}),
        }
        return sum(_REWARDS[name] * amount for name, amount in amounts.items())

    return tuple(map(reward, drafts))


def _words(sentence: str) -> list[str]:
    return [token for token in tokens_of(sentence) if token not in ".,"]
