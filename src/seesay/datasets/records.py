"""What the readers return."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True, slots=True)
class CaptionedPicture:
    id: str
    """The dataset's own id, as text; the file name where it has none."""
    file_name: str
    """As the dataset spells it; empty where it gives only an id."""
    path: Path | None = None
    """None where the picture is not on this computer."""
    captions: tuple[str, ...] = ()
    split: str | None = None

    @property
    def name(self) -> str:
        return self.file_name or self.id


@dataclass(frozen=True, slots=True)
class Result:
    """What one captioner said about one picture. It has an id, a file name or both."""

    id: str
    file_name: str
    caption: str | None
    seconds: float | None = None
    signature: Mapping[str, Any] | None = None

    @property
    def name(self) -> str:
        return self.file_name or self.id
