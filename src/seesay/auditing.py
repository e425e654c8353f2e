"""Finds the captions of a dataset that name things the detector cannot find."""

from collections.abc import Sequence
from dataclasses import dataclass

from seesay.captioner import Captioner
from seesay.datasets import CaptionedPicture
from seesay.errors import PictureError, UsageError
from seesay.progress import progress
from seesay.types import Failure


@dataclass(frozen=True)
class Suspect:
    path: str
    id: str
    caption: str
    unconfirmed: tuple[str, ...]
    score: float


def audit(captioner: Captioner, pictures: Sequence[CaptionedPicture]) -> tuple[list[Suspect], list[Failure]]:
    """The suspect captions, worst first, and the pictures that could not be checked."""
    if not any(picture.path for picture in pictures):
        raise UsageError("None of the dataset's pictures was found. Name their folder with --images.")
    suspects, failures = [], []
    for picture in progress([picture for picture in pictures if picture.captions], "Checking pictures"):
        name = str(picture.path or picture.file_name or picture.id)
        try:
            if picture.path is None:
                raise PictureError(name, "not found")
            candidates = captioner.check(picture.path, picture.captions)
        except (PictureError, UsageError) as error:
            failures.append(Failure(name, error.cause if isinstance(error, PictureError) else str(error)))
            continue
        for candidate in candidates:
            if words := tuple(mention.word for mention in candidate.mentions if mention.verdict == "unconfirmed"):
                suspects.append(Suspect(name, picture.id, candidate.caption, words, candidate.score))
    return sorted(suspects, key=lambda suspect: suspect.score), failures
