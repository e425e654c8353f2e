"""`seesay tune`: from a dataset to a model folder."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib.util import find_spec
from pathlib import Path

from safetensors.numpy import load_file, save

from seesay import hub
from seesay.datasets import CaptionedPicture
from seesay.errors import UsageError, missing_extra
from seesay.files import replacing
from seesay.models.loading import find_captioner, is_smolvlm
from seesay.models.smolvlm.adapter import WEIGHTS, Manifest, Prompt
from seesay.progress import note
from seesay.runtime import uses_int8
from seesay.training.examples import as_sentence, examples_of, set_aside
from seesay.training.features import FeatureCache
from seesay.training.output import CHECKPOINT, finishing, prepare_folder
from seesay.training.preparing import engine_for, look_at
from seesay.training.recipe import Recipe
from seesay.words.sentences import is_one_sentence

_RANK = 8
_FEW_STEPS = 30
_TAUGHT_FROM = 0.9
"""Training lists less sure labels too, so that the model meets the detector's real mistakes."""
_PROMPT = Prompt(side=384, question="Objects: {objects}. A short image caption:", opening="")


def tune(pictures: Sequence[CaptionedPicture], out: Path, recipe: Recipe, device: str = "auto") -> None:
    """Adapt `recipe.model`, by default Seesay's own captioner, and write a folder that `model=` takes."""
    if not all(map(find_spec, ("accelerate", "peft", "torch", "transformers"))):
        raise missing_extra("train", "Tuning")
    training, validation = set_aside(_captioned(pictures), recipe)
    prepare_folder(out)
    steps_an_epoch = math.ceil(len(training) / recipe.batch)
    if steps_an_epoch * recipe.epochs < _FEW_STEPS:
        note(f"So short a run may change little. Try --epochs {math.ceil(_FEW_STEPS / steps_an_epoch)}.")
    base, start = find_captioner(recipe.model)
    if not is_smolvlm(base):
        raise UsageError(f"{base.name}: only SmolVLM and its adapters can be tuned")
    prompt = start.manifest.prompt if start else replace(_PROMPT, side=recipe.side or _PROMPT.side)
    weights = load_file(start.weights) if start else {}
    rank = next((len(matrix) for name, matrix in weights.items() if name.endswith(".down")), recipe.rank or _RANK)
    if (recipe.rank or rank, recipe.side or prompt.side) != (rank, prompt.side):
        raise UsageError(f"An adapter keeps its rank and side. For others, start from --model {hub.CAPTIONER}")
    recipe = replace(recipe, rank=rank, side=prompt.side)
    prompt = replace(prompt, least_confidence=recipe.least_confidence or prompt.least_confidence)

    import torch

    from seesay.models.pytorch import check_device

    check_device(device)
    detector = hub.find_source(recipe.detector or hub.DETECTOR)
    engine = engine_for(device)
    cache = FeatureCache(base, detector, prompt.side, uses_int8("auto", engine), engine)
    entries = look_at([*training, *validation], cache.add)
    taught = replace(prompt, least_confidence=min(prompt.least_confidence, _TAUGHT_FROM))
    examples = examples_of(training, entries[: len(training)], taught, recipe)
    held = examples_of(validation, entries[len(training) :], taught, recipe)
    lessons = [(example.entry.name, example.captions) for example in examples]
    job = hashlib.sha256(ascii((recipe, base.revision, start and start.digest, lessons)).encode()).hexdigest()

    from seesay.training.adapting import fit
    from seesay.training.learner import Learner

    torch.manual_seed(recipe.seed)
    learner = Learner(base, prompt, rank, recipe.layers)
    if start:
        learner.begin_from(weights)
    loss = fit(learner, examples, held, recipe, out / CHECKPOINT, job, device)

    facts = {"recipe": asdict(recipe), "detector": str(detector), "pictures": len(examples), "validation_loss": loss}
    manifest = Manifest(str(base.folder.resolve() if base.folder else base), prompt, facts)
    with finishing(out, manifest.to_json()), replacing(out / WEIGHTS) as draft:
        draft.write_bytes(save(learner.adapter()))


def _captioned(pictures: Sequence[CaptionedPicture]) -> list[CaptionedPicture]:
    cleaned = [
        replace(one, captions=tuple(text for text in one.captions if text.strip(" .,\t\r\n"))) for one in pictures
    ]
    captioned = [picture for picture in cleaned if picture.captions]
    if not captioned:
        raise UsageError("The dataset has no captions.")
    if len(captioned) < len(pictures):
        note(f"Leaving out {len(pictures) - len(captioned)} pictures that have no caption.")
    texts = [as_sentence(text) for picture in captioned for text in picture.captions]
    if unfit := [text for text in texts if not is_one_sentence(text)]:
        fault = f"{len(unfit)} of {len(texts)} captions are not one plain sentence, the only kind that Seesay writes"
        if len(unfit) > len(texts) / 2:
            raise UsageError(f"{fault}. The first is: {unfit[0][:200]}")
        note(f"{fault}. They are learned from, but cannot be written as they stand.")
    return captioned
