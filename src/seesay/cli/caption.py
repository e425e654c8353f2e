"""`seesay caption`, which is also what `seesay PATH...` runs."""

import os
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from seesay.cli import shared
from seesay.errors import PictureError, SeesayError, UsageError
from seesay.options import Options
from seesay.writers import Format, Writing, XmpName

if TYPE_CHECKING:
    from seesay.writers.outcomes import Outcome

STDIN = "-"
_SKIPPED_NAMED = 20


def caption(
    paths: Annotated[list[str] | None, Argument(help="Pictures, folders, or - for standard input.")] = None,
    as_json: shared.JsonLines = False,
    explain: Annotated[
        bool, Option("--explain", help="Also give the objects, the candidates and why one won.")
    ] = False,
    select: shared.SelectOption = "checked",
    beams: shared.Beams = "1,2,3",
    neutral: shared.Neutral = False,
    clipboard: Annotated[bool, Option("--clipboard", help="Describe the copied picture or screenshot.")] = False,
    speak: Annotated[bool, Option("--speak", help="Read each description aloud.")] = False,
    wav: Annotated[Path | None, Option(metavar="FILE", help="Record the spoken descriptions in a WAV file.")] = None,
    write: Annotated[
        list[Format] | None,
        Option(help="Write the captions beside the pictures, or in one file. A stopped run resumes."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="The one file, if not in the pictures' folder.")] = None,
    extension: Annotated[str, Option(metavar="EXT", help="With txt: the sidecars' extension.")] = ".txt",
    prefix: Annotated[str, Option(metavar="TEXT", help="With txt: words to put before each caption.")] = "",
    xmp_name: Annotated[XmpName, Option(help="With xmp: long is a.jpg.xmp; short is a.xmp, for Lightroom.")] = "long",
    embed: Annotated[bool, Option("--embed", help="With xmp: write into the pictures themselves.")] = False,
    keywords: Annotated[bool, Option("--keywords", help="With xmp: add the detected objects as keywords.")] = False,
    include_text: shared.IncludeText = False,
    refresh: Annotated[bool, Option("--refresh", help="Replace Seesay's own unedited captions.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a person's words too.")] = False,
    model: shared.Model = None,
    detector: shared.Detector = None,
    vectors: shared.Vectors = None,
    threshold: shared.Threshold = None,
    device: shared.DeviceOption = "auto",
    precision: shared.PrecisionOption = "auto",
) -> None:
    """Describe pictures."""
    from seesay import speech
    from seesay.files import check_destination
    from seesay.reports.explaining import explanation
    from seesay.writers.collection import write_captions
    from seesay.writers.outcomes import DONE_BEFORE, Tally

    paths = paths or []
    if not paths and not clipboard:
        raise UsageError("Name a picture or a folder, or pass --clipboard.")
    options = Options(model, detector, vectors, select, shared.widths_of(beams), threshold, neutral, device, precision)
    if wav:
        check_destination(wav, map(Path, paths), ".wav")

    how = (out, extension, prefix, xmp_name, embed, keywords, include_text, refresh, overwrite)
    writing = _writing(write or [], how)
    if writing and (clipboard or STDIN in paths):
        raise UsageError("--write needs files or folders, not the clipboard or standard input.")

    has_folder = any(map(os.path.isdir, paths))
    is_alone = len(paths) + clipboard == 1 and not has_folder
    tally, spoken = Tally(), []
    outcomes = write_captions(paths, writing, options) if writing else _described(paths, clipboard, options)
    with closing(outcomes):  # Stops the pictures that were begun.
        for outcome in _with_error_spoken(outcomes) if speak else outcomes:
            tally.add(outcome)
            if outcome.status == "failed":
                said = str(outcome)
                if as_json:
                    shared.show_record({"path": outcome.path, "error": outcome.why})
                shared.warn(f"seesay: {said}")
            elif result := outcome.result:
                said = result.description if is_alone else f"{result.path}: {result.description}"
                if as_json:
                    shared.show_record(result.to_dict())
                else:
                    shared.show(said, *(explanation(result, select) if explain else ()))
            else:
                is_news = outcome.status == "skipped" and not outcome.reason.startswith(DONE_BEFORE)
                if is_news and tally.reasons["skipped"][outcome.reason] <= _SKIPPED_NAMED:
                    shared.warn(f"seesay: {outcome.path}: skipped, {outcome.why}")
                continue
            if speak:
                speech.speak(said)
            if wav:
                spoken.append(said)
    if writing or has_folder:
        table = writing and writing.table(paths)
        shared.warn(f"seesay: {tally}{f'. Wrote {table}' if table else ''}")
    if wav and spoken:
        speech.write_speech("\n".join(spoken), wav)
    if tally.reasons["failed"]:
        raise Exit(PictureError.exit_code)


def source_of(path: str) -> str | bytes:
    return sys.stdin.buffer.read() if path == STDIN else path


def _writing(formats: list[Format], how: tuple[Any, ...]) -> Writing | None:
    if len(formats) > 1:
        raise UsageError("Give one --write at a time. The next run uses the same captions, and is quick.")
    if formats:
        return Writing(formats[0], *how)
    for field, value in zip(fields(Writing)[1:], how, strict=True):
        if value != field.default:
            raise UsageError(f"--{field.name.replace('_', '-')} needs --write")
    return None


def _with_error_spoken(outcomes: Iterable["Outcome"]) -> Iterator["Outcome"]:
    """A listener may have started Seesay with a key, and have no terminal to read."""
    from seesay.speech import speak

    try:
        yield from outcomes
    except SeesayError as error:
        with suppress(SeesayError):
            speak(str(error))
        raise


def _described(paths: list[str], clipboard: bool, options: Options) -> Generator["Outcome"]:
    from seesay.clipboard import NAME, copied_pictures
    from seesay.folders import find_names
    from seesay.lanes import Lanes
    from seesay.progress import progress
    from seesay.writers.outcomes import Outcome

    copies = copied_pictures() if clipboard else []  # Before the models load, in case something else is copied next.
    found = [item for path in paths for item in ([path] if path == STDIN else find_names([path]))]
    if not found and not clipboard:
        raise UsageError(f"{', '.join(paths)}: no pictures there")
    with Lanes(options) as lanes:
        lanes.expect([item for item in found if isinstance(item, str) and item != STDIN])
        for copied in copies:
            yield Outcome.of(replace(lanes.attempt(copied), path=str(copied) if isinstance(copied, Path) else NAME))
        # On a terminal, the results themselves show the progress.
        for item in found if len(found) < 2 or sys.stdout.isatty() else progress(found, "Describing"):
            if isinstance(item, PictureError):
                yield Outcome(item.name, "failed", item.cause)
            else:
                yield Outcome.of(replace(lanes.attempt(source_of(item) if STDIN in paths else item), path=item))
