"""ExifTool, as a process for each call: one that is kept open outlives a killed run, and waits for ever."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from seesay.errors import SetupError
from seesay.writers.outcomes import Obstacle

Tags = dict[str, list[str]]
"""The values of each tag, by a name such as `XMP-dc:Description`."""

_CONFIG = Path(__file__).with_name("exiftool.config")
_MOST_SECONDS = 600
_COPY_NUMBER = re.compile(r":(Copy\d+)?:")
_NEXT = "-- next file --"
# Older fields seldom name their character set. ExifTool would take all EXIF for UTF-8, and all IPTC for Windows' Latin.
_READING = (
    *("-charset", "filename=utf8", "-charset", "iptc=utf8"),
    *("-api", "Filter=utf8::decode(my $copy = $_) or $_ = $self->Decode($_, 'Latin')"),
)
_INSTALL = (
    "Run: sudo apt install libimage-exiftool-perl (Debian, Ubuntu), brew install exiftool (macOS), "
    "or winget install OliverBetz.ExifTool (Windows)"
)


def read_tags(files: Sequence[str], tags: Sequence[str]) -> list[Tags]:
    """Each file is a command of its own, since ExifTool's answers do not spell every name as it was given."""
    asked = ["-echo", _NEXT, "-json", "-G1:4", "-a", *_READING, "-Error", "-Warning", *(f"-{tag}" for tag in tags)]
    done = _run([word for file in files for word in ("-execute", *asked, _name(file))][1:])
    answers = done.stdout.decode(errors="replace").replace("\r\n", "\n").split(f"{_NEXT}\n")[1:]
    if len(answers) != len(files):
        raise Obstacle("ExifTool could not read its metadata", _complaint(done))
    return [_tags(answer) for answer in answers]


def with_tags(content: bytes, assignments: Sequence[str]) -> bytes:
    """A file's content with tags set. ExifTool sees no name, so it goes by the bytes and touches no file."""
    return _written(_run([*assignments, "-o", "-", "-"], content))


def copied_to_xmp(file: str, copies: Sequence[str]) -> bytes:
    """A sidecar's content, made from the file's own tags."""
    return _written(_run([*_READING, "-tagsFromFile", "@", *copies, "-o", "-.xmp", _name(file)]))


def _name(file: str) -> str:
    """No option begins so, and as UTF-8 it gives the disk's own bytes in any locale."""
    return os.fsencode(Path(file).absolute()).decode(errors="surrogateescape")


def _written(done: subprocess.CompletedProcess[bytes]) -> bytes:
    if done.returncode or not done.stdout:
        raise Obstacle("ExifTool could not write its metadata", _complaint(done))
    return done.stdout


def _run(arguments: Sequence[str], content: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """The arguments go in a private file: a command line is open to other users, and on Windows is not UTF-8."""
    with tempfile.TemporaryDirectory(prefix="seesay-") as folder:
        listed = Path(folder, "arguments")
        listed.write_bytes(b"".join(map(_line, arguments)))
        command = [_program(), "-config", str(_CONFIG), "-@", str(listed)]
        try:
            return subprocess.run(command, input=content, capture_output=True, timeout=_MOST_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise Obstacle(f"ExifTool took more than {_MOST_SECONDS} seconds") from error


def _program() -> str:
    if not (program := shutil.which("exiftool")):
        raise SetupError(f"Writing XMP needs ExifTool. {_INSTALL}")
    if not _knows_alt_text(program):
        raise SetupError(f"{program}: is too old to write alt text. Install a newer ExifTool.")
    return program


@cache
def _knows_alt_text(program: str) -> bool:
    command = [program, "-config", str(_CONFIG), "-listw", "-XMP-iptcCore:all"]
    return b"AltTextAccessibility" in subprocess.run(command, input=b"", capture_output=True).stdout


def _line(argument: str) -> bytes:
    if "\n" in argument or "\r" in argument:
        argument = "#[CSTR]" + argument.replace("\\", r"\\").replace("\n", r"\n").replace("\r", r"\r")
    return argument.encode(errors="surrogateescape") + os.linesep.encode()


def _tags(answer: str) -> Tags:
    if not answer.strip():
        return {"ExifTool:Error": ["the file cannot be opened"]}
    [found] = json.loads(answer, parse_int=str, parse_float=str, strict=False)
    tags: Tags = {}
    for name, value in found.items():  # Without its number, ExifTool would leave out a repeated tag or warning.
        values = tags.setdefault(_COPY_NUMBER.sub(":", name), [])
        values += [text for text in map(str, value if isinstance(value, list) else [value]) if text not in values]
    return tags


def fault_of(tags: Tags) -> str | None:
    """Of XMP that it cannot parse ExifTool only warns, and then it writes the file without that part."""
    broken = (warning for warning in tags.get("ExifTool:Warning", []) if "XMP format error" in warning)
    return next(chain(tags.get("ExifTool:Error", []), broken), None)


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    lines = done.stderr.decode(errors="replace").splitlines()
    errors = [line for line in lines if line.startswith("Error")] or lines or ["no reason given"]
    return errors[0].removeprefix("Error: ").removesuffix(" - -")
