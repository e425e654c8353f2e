"""Puts captions where other tools look. `collection.write_captions` does the work; this file is light to import."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal, get_args

from seesay.errors import UsageError

Format = Literal["txt", "xmp", "jsonl", "csv", "coco", "hf", "html"]
XmpName = Literal["long", "short"]

TABLES: dict[Format, str] = {
    # Not captions.csv and its like, which `tune` and `evaluate` would take for a dataset's own captions.
    "jsonl": "seesay.jsonl",
    "csv": "seesay.csv",
    "coco": "seesay-coco.json",
    "hf": "metadata.jsonl",
    "html": "seesay.html",
}
"""The formats that are one file for all pictures, with that file's usual name."""
_ONLY_FOR = {
    "out": tuple(TABLES),
    **dict.fromkeys(("extension", "prefix"), ("txt",)),
    **dict.fromkeys(("xmp_name", "embed", "keywords"), ("xmp",)),
}


@dataclass(frozen=True)
class Writing:
    """What to write. docs/collections.md describes each field, as the command's option of that name."""

    format: Format
    out: Path | None = None
    extension: str = ".txt"
    prefix: str = ""
    xmp_name: XmpName = "long"
    embed: bool = False
    keywords: bool = False
    include_text: bool = False
    refresh: bool = False
    overwrite: bool = False

    def __post_init__(self) -> None:
        for name, allowed in (("format", get_args(Format)), ("xmp_name", get_args(XmpName))):
            if getattr(self, name) not in allowed:
                raise UsageError(f"{name} must be one of {', '.join(allowed)}, not {getattr(self, name)!r}")
        for field in fields(self):
            formats = _ONLY_FOR.get(field.name)
            if formats and self.format not in formats and getattr(self, field.name) != field.default:
                raise UsageError(f"--{field.name.replace('_', '-')} is for --write {', '.join(formats)}")
        if not re.fullmatch(r"\.?\w+", self.extension):
            raise UsageError(f"--extension takes one such as .txt or .caption, not {self.extension!r}")
        object.__setattr__(self, "extension", f".{self.extension.lstrip('.')}")
        object.__setattr__(self, "out", self.out and Path(self.out))

    def table(self, paths: Sequence[str]) -> Path | None:
        """The one file to write for these pictures and folders, if the format is such."""
        if self.out or self.format not in TABLES:
            return self.out
        if len(paths) != 1 or not Path(paths[0]).is_dir():
            raise UsageError(f"Name one folder that exists, or the file to write: --out {TABLES[self.format]}")
        return Path(paths[0], TABLES[self.format])
