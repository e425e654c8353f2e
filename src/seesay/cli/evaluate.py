"""`seesay evaluate`, and the options that it shares with `seesay compare`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from seesay.cli.shared import Split, warn

References = Annotated[Path, Argument(help="A dataset: a COCO, Karpathy, Flickr, CSV or JSON lines file, or a folder.")]
Subset = Annotated[
    bool, Option("--subset", help="Score the pictures that have both a result and references, and name the rest.")
]
Objects = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Add CHAIR and recall, from a COCO instances or id-to-labels file. May be repeated."),
]
Synonyms = Annotated[Path | None, Option(metavar="FILE", help="CHAIR's published list of words for each object.")]
Meteor = Annotated[
    bool | None,
    Option("--meteor/--no-meteor", help="Insist on METEOR, or leave it out. By default it runs if it is installed."),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]


def evaluate(
    results: Annotated[Path, Argument(help="Captions to score: Seesay's JSON lines, COCO results or a table.")],
    references: References,
    split: Split = None,
    subset: Subset = False,
    objects: Objects = None,
    synonyms: Synonyms = None,
    meteor: Meteor = None,
    per_picture: Annotated[
        Path | None, Option(metavar="FILE", help="Write each picture's scores to a .csv, .tsv or .jsonl file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score captions against references: BLEU, METEOR, ROUGE-L, CIDEr-D and CHAIR."""
    from seesay.files import check_destination, save_text
    from seesay.reports.evaluation import evaluate_files
    from seesay.reports.per_picture import SEPARATORS, per_picture_text
    from seesay.reports.summaries import evaluation_json, evaluation_table

    objects = objects or []
    if per_picture:
        check_destination(per_picture, [results, references, synonyms, *objects], *SEPARATORS)
    evaluation = evaluate_files(
        [results], references, split=split, subset=subset, objects=objects, synonyms=synonyms, meteor=meteor
    )
    for note in evaluation.notes:
        warn(note)
    print(json.dumps(evaluation_json(evaluation)) if as_json else evaluation_table(evaluation))
    if per_picture:
        save_text(per_picture, per_picture_text(evaluation, per_picture))
