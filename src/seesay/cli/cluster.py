"""`seesay cluster`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from seesay.cli import shared
from seesay.errors import PictureError
from seesay.options import Device, Options


def cluster(
    paths: Annotated[list[str], Argument(help="Pictures, folders, or s3://bucket/prefix.")],
    out: Annotated[str, Option(metavar="DIR", help="A folder or s3:// prefix for the results. A rerun resumes.")],
    format: Annotated[Literal["parquet", "jsonl"], Option(help="The kind of file to write.")] = "parquet",
    workers: Annotated[int | None, Option(min=1, metavar="N", help="How many. By default, as many as fit.")] = None,
    threads: Annotated[int, Option(min=1, metavar="N", help="Cores for each worker.")] = 1,
    address: Annotated[
        str | None, Option(metavar="HOST:PORT", help="A running Ray to join, or auto. Without it, this machine.")
    ] = None,
    include_text: shared.IncludeText = False,
    select: shared.SelectOption = "checked",
    beams: shared.Beams = "1,2,3",
    neutral: shared.Neutral = False,
    model: shared.Model = None,
    detector: shared.Detector = None,
    vectors: shared.Vectors = None,
    threshold: shared.Threshold = None,
    device: Annotated[Device, Option(help="cuda gives each worker a GPU; auto is cpu.")] = "auto",
    precision: shared.PrecisionOption = "auto",
) -> None:
    """Describe a large collection on Ray, to Parquet or JSON lines."""
    from seesay.cluster import caption_on_ray

    options = Options(model, detector, vectors, select, shared.widths_of(beams), threshold, neutral, device, precision)
    with redirect_stdout(sys.stderr):  # Ray prints its messages there.
        summary = caption_on_ray(
            paths,
            out,
            options,
            format=format,
            include_text=include_text,
            workers=workers,
            threads=threads,
            address=address,
        )
    for failure in summary.failures:
        shared.warn(f"seesay: {failure.path}: {failure.error}")
    shared.warn(f"{summary.described:,} described, {summary.skipped:,} done before, {len(summary.failures):,} failed.")
    if summary.failures:
        raise Exit(PictureError.exit_code)
