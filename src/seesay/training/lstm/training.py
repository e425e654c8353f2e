"""`seesay train`: from a dataset's splits to a model folder."""

import hashlib
import os
import shutil
from dataclasses import asdict, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors.numpy import save

from seesay.errors import missing_extra
from seesay.files import replacing
from seesay.models.lstm.encoder import ENCODER
from seesay.models.lstm.folder import DECODER, Manifest
from seesay.progress import note
from seesay.training.lstm.corpus import Splits, Vocabulary
from seesay.training.lstm.embeddings import first_embeddings
from seesay.training.lstm.recipes import RANDOM, Recipe
from seesay.training.output import CHECKPOINT, finishing, prepare_folder
from seesay.training.preparing import look_at, paths_of

if TYPE_CHECKING:
    from seesay.training.lstm.encoders import FeatureStore
    from seesay.training.lstm.learning import Learning


def need_extra() -> None:
    if not all(map(find_spec, ("accelerate", "matplotlib", "onnxscript", "timm", "torch"))):
        raise missing_extra("train", "Training")


def train(splits: Splits, out: Path, recipe: Recipe, device: str = "auto") -> None:
    """Write a folder that `model=` takes. The test split is not looked at."""
    need_extra()
    pictures = [*splits.training, *splits.validation]
    paths_of(pictures)
    prepare_folder(out)
    vocabulary = Vocabulary(splits.training, recipe.least_count)
    embeddings, coverage = first_embeddings(vocabulary, splits.training, recipe)
    words = len(vocabulary.words) - 1
    note(f"{len(splits.training):,} pictures to train on, {len(splits.validation):,} to validate on; {words:,} words.")
    if recipe.vectors != RANDOM:
        note(
            f"The vectors cover {coverage.words:,} of those words ({coverage.words / words:.1%}), "
            f"and {coverage.running:.1%} of the running text."
        )

    import torch

    from seesay.training.fitting import accelerator_for
    from seesay.training.lstm.encoders import FeatureStore, read_features
    from seesay.training.lstm.learning import Learning, Lesson
    from seesay.training.lstm.network import Network

    # accelerate can choose between CPUs and GPUs by itself, but joins CPU processes only when told to use the CPU.
    on_cpus = device == "auto" and "WORLD_SIZE" in os.environ and not torch.cuda.is_available()
    accelerator = accelerator_for("cpu" if on_cpus else device)
    store = FeatureStore(recipe, device)
    # Each process begins at another picture, and later finds the others' work in the cache.
    first = len(pictures) * accelerator.process_index // accelerator.num_processes
    entries = look_at(pictures[first:] + pictures[:first], store.add)
    entries = entries[len(entries) - first :] + entries[: len(entries) - first]
    lessons = [
        Lesson(entry, list(map(vocabulary.encode, picture.captions)))
        for picture, entry in zip(pictures, entries, strict=True)
    ]
    # No step depends on how many epochs will follow, so a run may be resumed with another number.
    job = hashlib.sha256(ascii((replace(recipe, epochs=1), store.source.revision, vocabulary.words, coverage)).encode())
    for entry, captions in lessons:
        job.update(ascii((entry.name, captions)).encode())

    torch.manual_seed(recipe.seed)
    network = Network(read_features(entries[0]).shape[1], torch.from_numpy(embeddings), recipe)
    parts = lessons[: len(splits.training)], lessons[len(splits.training) :]
    learning = Learning(accelerator, network, parts, recipe, out / CHECKPOINT, job.hexdigest())
    learning.run(recipe.epochs, learning.steps_an_epoch)
    if accelerator.is_main_process:
        facts = {
            "recipe": asdict(recipe),
            "gain": recipe.gain,
            "encoder": str(store.source),
            "pictures": len(splits.training),
            "data": digest_of(splits),
            "coverage": coverage._asdict(),
        }
        _save_model(out, store, learning, vocabulary, facts)
        note(f"Kept the weights of epoch {learning.best_epoch}. Use them with: seesay --model {out} PICTURE")
    # A process that leaves at once may abort, while Gloo's thread still holds its last tensor.
    accelerator.wait_for_everyone()
    accelerator.end_training()


def _save_model(
    out: Path, store: "FeatureStore", learning: "Learning", vocabulary: Vocabulary, origin: dict[str, Any]
) -> None:
    from seesay.training.lstm.curves import CURVES, draw_curves

    facts = origin | {
        "best_epoch": learning.best_epoch,
        "processes": learning.accelerator.num_processes,
        "cpu_seconds": round(learning.notes["cpu_seconds"], 1),
        "history": learning.notes["history"],
    }
    with finishing(out, Manifest(store.side, facts, vocabulary.words).to_json()):
        with replacing(out / DECODER) as draft:
            draft.write_bytes(save(learning.best.served()))
        for part in store.graph_folder.glob(f"{ENCODER}*"):  # Above 1.5 GiB, the exporter puts the weights beside it.
            with replacing(out / part.name) as draft:
                shutil.copyfile(part, draft)
        draw_curves(learning.notes["history"], out / CURVES)


def digest_of(splits: Splits) -> str:
    """Tells whether a model was made from these splits."""
    digest = hashlib.sha256()
    for number, part in enumerate(splits):
        for picture in part:
            digest.update(ascii((number, picture.name, picture.captions)).encode())
    return digest.hexdigest()[:16]
