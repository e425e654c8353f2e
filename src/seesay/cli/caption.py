"""`seesay caption`, which is also what `seesay PATH...` runs."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from seesay.cli import shared
from seesay.errors import PictureError, UsageError
from seesay.options import Options, Precision, Select

if TYPE_CHECKING:
    from seesay.pictures import PictureSource
    from seesay.types import Caption, Failure

STDIN = "-"


def caption(
    paths: Annotated[list[str] | None, Argument(help="Pictures, folders, or - for standard input.")] = None,
    as_json: shared.JsonLines = False,
    explain: Annotated[
        bool, Option("--explain", help="Also give the objects, the candidates and why one won.")
    ] = False,
    select: Annotated[Select, Option(help="The rule that chooses among the candidates.")] = "checked",
    beams: Annotated[str, Option(metavar="WIDTHS", help="One beam width, or several.")] = "1,2,3",
    neutral: Annotated[bool, Option("--neutral", help="Say person, people and child; guess no gender.")] = False,
    clipboard: Annotated[bool, Option("--clipboard", help="Describe the copied picture or screenshot.")] = False,
    speak: Annotated[bool, Option("--speak", help="Read each description aloud.")] = False,
    wav: Annotated[Path | None, Option(metavar="FILE", help="Record the spoken descriptions in a WAV file.")] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="A captioner: a folder, or owner/name on the hub.")
    ] = None,
    detector: shared.Detector = None,
    vectors: shared.Vectors = None,
    threshold: shared.Threshold = None,
    device: shared.DeviceOption = "auto",
    precision: Annotated[Precision, Option(help="auto is int8 on a CPU and float32 on a GPU.")] = "auto",
) -> None:
    """Describe pictures."""
    from seesay import speech
    from seesay.files import check_destination
    from seesay.reports.explaining import explanation
    from seesay.types import Failure

    paths = paths or []
    if not paths and not clipboard:
        raise UsageError("Name a picture or a folder, or pass --clipboard.")
    if not re.fullmatch(r"\s*\d+(?:[,\s]+\d+)*[,\s]*", beams):
        raise UsageError(f"--beams takes whole numbers, such as 1,2,3, not {beams!r}")
    widths = tuple(map(int, re.findall(r"\d+", beams)))
    options = Options(model, detector, vectors, select, widths, threshold, neutral, device, precision)
    if wav:
        check_destination(wav, map(Path, paths), ".wav")

    is_alone = len(paths) + clipboard == 1 and not any(map(os.path.isdir, paths))
    count, failed, spoken = 0, 0, []
    for result in _results(_sources(paths, clipboard), options):
        count += 1
        if as_json:
            shared.show_record(result.to_dict())
        if isinstance(result, Failure):
            failed += 1
            said = f"{result.path}: {result.error}"
            shared.warn(f"seesay: {said}")
        else:
            said = result.description if is_alone else f"{result.path}: {result.description}"
            if not as_json:
                shared.show(said, *(explanation(result, select) if explain else ()))
        if speak:
            speech.speak(said)
        if wav:
            spoken.append(said)
    if not count:
        raise UsageError(f"{', '.join(paths)}: no pictures there")
    if wav:
        speech.write_speech("\n".join(spoken), wav)
    if failed:
        raise Exit(PictureError.exit_code)


def source_of(path: str) -> "PictureSource":
    return sys.stdin.buffer.read() if path == STDIN else path


def _sources(paths: list[str], clipboard: bool) -> Iterator["tuple[PictureSource, str] | PictureError"]:
    """Each picture with its name."""
    from seesay.clipboard import NAME, copied_pictures
    from seesay.folders import find_pictures

    for copied in copied_pictures() if clipboard else ():
        yield copied, str(copied) if isinstance(copied, Path) else NAME
    for path in paths:
        if path != STDIN and os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises where permission is lacking)
            yield from (item if isinstance(item, PictureError) else (item, str(item)) for item in find_pictures([path]))
        else:
            yield source_of(path), path


def _results(
    sources: Iterator["tuple[PictureSource, str] | PictureError"], options: Options
) -> Iterator["Caption | Failure"]:
    from seesay.captioner import Captioner
    from seesay.types import Failure

    captioner = Captioner(options)
    for source in sources:
        try:
            if isinstance(source, PictureError):
                raise source
            yield captioner.caption(*source)
        except PictureError as error:
            yield Failure(error.name, error.cause)
