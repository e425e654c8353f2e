"""Tisha, Rahaman and Rivas: which matters, the encoder or the embeddings?"""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from seesay.decoding import search
from seesay.errors import UsageError
from seesay.pictures import read_picture
from seesay.reports.comparison import Column
from seesay.studies.bench import Bench
from seesay.studies.tables import METRIC_TITLES, as_text, cells, contrast, table
from seesay.training.lstm.embeddings import open_vectors
from seesay.training.lstm.recipes import RANDOM, RECIPES, Recipe
from seesay.training.preparing import look_at, paths_of
from seesay.triage import SIDE

ENCODERS = [RECIPES[name].encoder for name in ("resnet50-word2vec", "inceptionv3-glove", "inception-resnet-v2")]
_WIDTHS = (3,)
_TIMED = 20
_SINGLE_PICTURES = 3


def encoder_study(bench: Bench, recipe: Recipe, word2vec: Path, glove: Path, encoders: Sequence[str] = ENCODERS) -> str:
    """The tables, as Markdown. The first two encoders make the 2 x 2, and each further one adds a row with GloVe."""
    from seesay.training.lstm.encoders import find_encoder

    labels = [Path(name).name.partition("@")[0] for name in encoders]
    if len(set(labels)) != len(labels) or len(labels) < 2:
        raise UsageError("This study needs two encoders or more, of different names. Give --encoder for each.")
    for name in encoders:
        find_encoder(name).file("model.safetensors")
    # A vector's width is that of a table's row, whether or not the file knows the word.
    width = min(open_vectors(str(path)).table(["the"]).shape[1] for path in (word2vec, glove))
    embeddings = {
        "word2vec": replace(recipe, embedding=width, vectors=str(word2vec), only_words_in=str(glove)),
        "glove": replace(recipe, embedding=width, vectors=str(glove), only_words_in=str(word2vec)),
        "random": replace(recipe, embedding=width, vectors=RANDOM),
    }
    plan = [(0, "word2vec"), (0, "glove"), (0, "random"), (1, "word2vec"), (1, "glove")]
    plan += [(further, "glove") for further in range(2, len(encoders))]
    said, facts = {}, {}
    for encoder, kind in plan:
        name = f"{labels[encoder]}-{kind}"
        said[name], facts[name] = _run(bench, name, replace(embeddings[kind], encoder=encoders[encoder]))

    columns = bench.compare(said, list(said))
    first = next(iter(facts.values()))
    rows = (
        [
            as_text(name),
            *cells(column),
            f"{facts[name]['best_epoch']} of {len(facts[name]['history'])}",
            f"{facts[name]['cpu_seconds']:,.0f}",
            f"{column.system.seconds or 0:.2f}",
        ]
        for name, column in columns.items()
    )
    return bench.report(
        f"Trained on {first['pictures']:,} pictures; {len(bench.splits.test):,} test pictures; beam width 3. Both "
        f"files start the same {first['coverage']['words']:,} words ({first['coverage']['running']:.1%} of the running "
        f"text), at width {width}. Times are CPU seconds. In brackets, 95% intervals.",
        table("Systems", ["System", *METRIC_TITLES, "Epoch kept", "Training", "A picture"], rows),
        _effects(list(columns.values()), *map(as_text, labels[:2])),
        _single_pictures(bench, columns),
    )


def _run(bench: Bench, name: str, recipe: Recipe) -> tuple[list[Any], dict[str, Any]]:
    """Each test picture's caption, with seconds for the few that are encoded anew; and how the model was made."""
    from seesay.training.lstm.encoders import FeatureStore, read_features

    store = FeatureStore(recipe, bench.device)
    look_at(bench.splits.test, store.add)
    model, timed = bench.model(name, recipe), paths_of(bench.splits.test[:_TIMED])

    def describe(path: Path) -> tuple[str | None, float | None]:
        began = time.process_time()
        if path in timed:
            started = model.start(read_picture(path, SIDE).image)
        else:
            started = model.start_from(read_features(store.add(path)))
        caption = next((draft.text for draft in search(model, started, _WIDTHS)), None)
        return caption, round(time.process_time() - began, 4) if path in timed else None

    return bench.each("captioning", bench.origin(name), bench.splits.test, describe), model.manifest.training


def _effects(columns: Sequence[Column], first: str, second: str) -> str:
    weights: dict[str, tuple[float, ...]] = {
        "Their model 2 minus their model 1": (-1, 0, 0, 0, 1),
        f"Encoder: {second} minus {first}": (-0.5, -0.5, 0, 0.5, 0.5),
        "Embeddings: GloVe minus word2vec": (-0.5, 0.5, 0, -0.5, 0.5),
        "Interaction: GloVe's lead with the second encoder, minus with the first": (1, -1, 0, -1, 1),
        f"Either file minus random, with {first}": (0.5, 0.5, -1, 0, 0),
    }
    for further, column in enumerate(columns[5:]):
        weights[f"{as_text(column.system.name)} minus their model 2"] = (0, 0, 0, 0, -1, *[0] * further, 1)
    rows = ([title, *contrast(*zip(row, columns, strict=False))] for title, row in weights.items())
    return table("Effects", ["Difference", "BLEU-4", "CIDEr-D"], rows)


def _single_pictures(bench: Bench, columns: dict[str, Column]) -> str:
    """The first in the seeded order, so nobody picks them. The papers' own systems alone."""
    papers = [column for at, column in enumerate(columns.values()) if at == 0 or at >= 4]
    scores = [column.system.scores.per_picture() for column in papers]
    rows = (
        [
            as_text(picture.name),
            as_text(column.system.name),
            as_text(column.system.results[at].caption or ""),
            *(f"{own[metric][at]:.0f}" for metric in ("bleu1", "bleu4")),
        ]
        for at, picture in enumerate(bench.splits.test[:_SINGLE_PICTURES])
        for column, own in zip(papers, scores, strict=True)
    )
    return table("Single pictures", ["Picture", "System", "Caption", "BLEU-1", "BLEU-4"], rows)
