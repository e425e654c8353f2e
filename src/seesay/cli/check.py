"""`seesay check`: one picture's captions, or a whole dataset's."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from seesay.cli import shared
from seesay.cli.caption import source_of
from seesay.errors import PictureError, UsageError
from seesay.options import Options
from seesay.progress import note

if TYPE_CHECKING:
    from seesay.datasets import CaptionedPicture


def check(
    path: Annotated[str, Argument(metavar="PICTURE|DATASET", help="A picture, or - for standard input; or a dataset.")],
    captions: Annotated[list[str] | None, Argument(help="The picture's captions, each in quotes.")] = None,
    as_json: shared.JsonLines = False,
    select: Annotated[
        Literal["checked", "paper"], Option(help="The rule that ranks a picture's captions.")
    ] = "checked",
    images: shared.Images = None,
    split: shared.Split = None,
    detector: shared.Detector = None,
    vectors: shared.Vectors = None,
    threshold: shared.Threshold = None,
    device: shared.DeviceOption = "auto",
) -> None:
    """Judge captions written elsewhere, word by word.

    Given a dataset, list its captions that name things the detector cannot find, worst first.
    """
    from seesay.datasets import read_dataset
    from seesay.pictures.formats import SUFFIX

    options = Options(detector=detector, vectors=vectors, select=select, threshold=threshold, device=device)
    if captions:
        _check_picture(path, captions, options, as_json)
    elif SUFFIX.fullmatch(Path(path).suffix) or path == "-":
        raise UsageError(f'{path}: give its captions too: seesay check PICTURE "A caption."')
    else:
        _audit(read_dataset(Path(path), images=images, split=split), options, as_json)


def _check_picture(path: str, captions: list[str], options: Options, as_json: bool) -> None:
    from dataclasses import asdict

    from seesay.captioner import Captioner
    from seesay.reports.explaining import judgement
    from seesay.types import Failure

    captioner = Captioner(options)
    try:
        objects = captioner.detect(source_of(path), path)
    except PictureError as error:
        if as_json:
            shared.show_record(Failure(error.name, error.cause).to_dict())
        raise
    candidates = captioner.judge(captions, objects)
    if as_json:
        record = {"path": path, "objects": list(map(asdict, objects)), "candidates": list(map(asdict, candidates))}
        shared.show_record(record | {"signature": captioner.signature})
    else:
        shared.show(*judgement(objects, candidates))


def _audit(pictures: "list[CaptionedPicture]", options: Options, as_json: bool) -> None:
    from dataclasses import asdict

    from seesay.auditing import audit
    from seesay.captioner import Captioner

    captioner = Captioner(options)
    suspects, failures = audit(captioner, pictures)
    for suspect in suspects:
        if as_json:
            shared.show_record(asdict(suspect) | {"signature": captioner.signature})
        else:
            shared.show(f"{suspect.path}: not found: {', '.join(suspect.unconfirmed)}. Caption: {suspect.caption}")
    for failure in failures:
        if as_json:
            shared.show_record(failure.to_dict())
        shared.warn(f"seesay: {failure.path}: {failure.error}")
    total = sum(len(picture.captions) for picture in pictures)
    note(
        f"Captions: {total}. Naming something that was not found: {len(suspects)}. Pictures not read: {len(failures)}."
    )
    if failures:
        raise Exit(PictureError.exit_code)
