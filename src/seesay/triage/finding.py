"""What triage found, and its words for a person."""

from dataclasses import dataclass

from seesay.triage.order import in_reading_order
from seesay.triage.writing import Line
from seesay.types import Kind

_CAPTIONS: dict[Kind, str] = {"text": "A picture of text.", "graphic": "A graphic, such as a chart, diagram or icon."}


@dataclass(frozen=True)
class Finding:
    kind: Kind
    text: str | None = None
    """The writing that was read, a line for each row."""
    description: str | None = None
    """For a person. For a photo, only the sentence about its writing, to follow the caption."""

    @property
    def caption(self) -> str | None:
        """The bare sentence for text or a graphic, which quotes nothing."""
        return _CAPTIONS.get(self.kind)


def photo_with(lines: list[Line]) -> Finding:
    text = in_reading_order(lines)
    return Finding("photo", text, f"Writing in it says: {_spoken(text)}")


def written(kind: Kind, read: list[Line], unread: list[Line]) -> Finding:
    text = in_reading_order(read) or None
    sentences = [_CAPTIONS[kind]]
    if unread:
        share = "Some of its" if text else "Its"
        sentences.append(
            f"{share} writing cannot be read: it may be unclear, or in a script that Seesay does not know."
        )
    if text:
        sentences.append(f"{'The rest' if unread else 'It'} says: {_spoken(text)}")
    return Finding(kind, text, " ".join(sentences))


def _spoken(text: str) -> str:
    """On one line, since plain output gives each picture one."""
    return " ".join(text.split())
