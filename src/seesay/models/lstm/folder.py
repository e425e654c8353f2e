"""The folder that `seesay train` writes. docs/training.md describes its files."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from seesay.errors import SetupError
from seesay.models.smolvlm.adapter import MANIFEST

FORMAT = 1
DECODER = "decoder.safetensors"
END = 0
"""The number of the end mark, which also begins a caption."""
_TYPE = "lstm"


@dataclass(frozen=True)
class Manifest:
    side: int
    training: dict[str, Any]
    """How it was made."""
    words: list[str]
    """By their numbers."""

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, "type": _TYPE, **asdict(self)}, indent=2) + "\n"


def is_lstm(folder: Path | None) -> bool:
    try:
        return folder is not None and json.loads((folder / MANIFEST).read_bytes())["type"] == _TYPE
    except (OSError, KeyError, TypeError, ValueError):
        return False


def read_manifest(folder: Path) -> Manifest:
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
        if stored["format"] > FORMAT:
            raise SetupError(f"{folder}: made by a newer Seesay (format {stored['format']}). Upgrade Seesay.")
        return Manifest(int(stored["side"]), dict(stored["training"]), list(map(str, stored["words"])))
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise not_whole(folder, error) from error


def not_whole(folder: Path, error: Exception) -> SetupError:
    return SetupError(f"{folder}: not a whole Seesay model folder: {type(error).__name__}: {error}")
