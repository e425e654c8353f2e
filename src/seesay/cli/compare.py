"""`seesay compare`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from seesay.cli.evaluate import AsJson, Meteor, Objects, References, Subset, Synonyms
from seesay.cli.shared import Images, Split, warn


def compare(
    results: Annotated[list[Path], Argument(help="A file for each system. The others are tested against the first.")],
    references: References,
    names: Annotated[str | None, Option(metavar="A,B", help="The systems' names. By default, the files'.")] = None,
    split: Split = None,
    subset: Subset = False,
    objects: Objects = None,
    synonyms: Synonyms = None,
    meteor: Meteor = None,
    report: Annotated[Path, Option(metavar="FILE", help="Where to write the HTML report.")] = Path("comparison.html"),
    no_report: Annotated[bool, Option("--no-report", help="Print the figures only.")] = False,
    images: Images = None,
    pictures: Annotated[int, Option(min=0, metavar="N", help="The most pictures that the report shows.")] = 500,
    resamples: Annotated[int, Option(min=100, max=100_000, metavar="N", help="For the intervals and the test.")] = 2000,
    seed: Annotated[int, Option(min=0, metavar="N", help="Of the resampling.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Set several systems' captions side by side, as a table and an HTML report."""
    from seesay.files import check_destination, save_text
    from seesay.reports.comparison import compare_systems
    from seesay.reports.evaluation import evaluate_files
    from seesay.reports.page import comparison_page
    from seesay.reports.summaries import comparison_json, comparison_table

    objects = objects or []
    if not no_report:
        check_destination(report, [*results, references, synonyms, *objects], ".html", ".htm")
    evaluation = evaluate_files(
        results,
        references,
        names=[name.strip() for name in names.split(",")] if names else None,
        images=images,
        split=split,
        subset=subset,
        objects=objects,
        synonyms=synonyms,
        meteor=meteor,
    )
    for note in evaluation.notes:
        warn(note)
    columns = compare_systems(evaluation, resamples=resamples, seed=seed)
    if as_json:
        print(json.dumps(comparison_json(evaluation, columns, resamples, seed)))
    else:
        print(comparison_table(evaluation, columns))
    if not no_report:
        save_text(report, comparison_page(evaluation, columns, most_pictures=pictures, resamples=resamples))
        warn(f"Wrote {report}")
