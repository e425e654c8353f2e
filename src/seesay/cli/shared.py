"""Options and output that several commands share."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from seesay.errors import UsageError
from seesay.options import Device, Precision, Select
from seesay.progress import note

Model = Annotated[str | None, Option(metavar="NAME", help="A captioner: a folder, or owner/name on the hub.")]
Detector = Annotated[str | None, Option(metavar="NAME", help="A detector: a folder, or its name.")]
SelectOption = Annotated[Select, Option(help="The rule that chooses among the candidates.")]
Beams = Annotated[str, Option(metavar="WIDTHS", help="One beam width, or several.")]
Neutral = Annotated[bool, Option("--neutral", help="Say person, people and child; guess no gender.")]
PrecisionOption = Annotated[Precision, Option(help="auto is int8 on a CPU and float32 on a GPU.")]
IncludeText = Annotated[
    bool, Option("--include-text", help="Also write what documents and signs say, which may be private.")
]
Vectors = Annotated[str | None, Option(metavar="FILE", help="Word vectors: a word2vec or GloVe file, or an encoder.")]
Threshold = Annotated[
    float | None,
    Option(metavar="COSINE", help="With --select paper: the similarity to a label that makes a noun an object."),
]
DeviceOption = Annotated[Device, Option(help="auto takes CUDA where the engine has it.")]
Images = Annotated[Path | None, Option(metavar="DIR", help="The dataset's pictures, if they are not beside it.")]
Split = Annotated[str | None, Option(metavar="NAME", help="Use one split of the dataset, such as test.")]
JsonLines = Annotated[bool, Option("--json", help="Print JSON, a record a line.")]

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def widths_of(beams: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\s*\d+(?:[,\s]+\d+)*[,\s]*", beams):
        raise UsageError(f"--beams takes whole numbers, such as 1,2,3, not {beams!r}")
    return tuple(map(int, re.findall(r"\d+", beams)))


def printable(line: str) -> str:
    """A file's name or a caption must not break a line or command the terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], line)


def show(*lines: str) -> None:
    print(*map(printable, lines), sep="\n")


def warn(line: str) -> None:
    note(printable(line))


def show_record(record: dict[str, Any]) -> None:
    print(json.dumps(record))
