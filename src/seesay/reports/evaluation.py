"""Files of results and references, read, matched and scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from seesay import datasets
from seesay.datasets import CaptionedPicture, Result
from seesay.datasets.text import counted, some_of
from seesay.errors import SetupError, UsageError
from seesay.metrics import Evaluator, Scores
from seesay.metrics.meteor import meteor_command


@dataclass(frozen=True)
class System:
    name: str
    results: Sequence[Result]
    scores: Scores

    @property
    def seconds(self) -> float | None:
        """The mean over the pictures that were timed."""
        timed = [result.seconds for result in self.results if result.seconds is not None]
        return fmean(timed) if timed else None


@dataclass(frozen=True)
class Evaluation:
    pictures: Sequence[CaptionedPicture]
    systems: Sequence[System]
    left_out: Sequence[str]
    notes: Sequence[str]
    """What a reader must know to trust the figures."""


def evaluate_files(
    results: Sequence[Path],
    references: Path,
    *,
    names: Sequence[str] | None = None,
    images: Path | None = None,
    split: str | None = None,
    subset: bool = False,
    objects: Sequence[Path] = (),
    synonyms: Path | None = None,
    meteor: bool | None = None,
) -> Evaluation:
    """`meteor` is None to compute METEOR if it is installed, True to insist on it, False to leave it out."""
    names = names or _system_names(results)
    if len(set(names) - {""}) != len(names) or len(names) != len(results):
        raise UsageError(f"--names needs {len(results)} different names, with commas between them")
    if synonyms and not objects:
        raise UsageError("--synonyms needs --objects, the file that says which objects each picture holds")
    read = [(path, datasets.read_results(path)) for path in results]
    matched = datasets.match_results(datasets.read_dataset(references, images=images, split=split), read, subset=subset)

    notes = list(matched.notes)
    for path, system in zip(results, matched.systems, strict=True):
        notes += _notes_on_results(path, system)
    if len(matched.pictures) == 1:
        notes.append("CIDEr-D was left out: it weighs words by their rarity among pictures, so it needs two or more.")
    if objects and not synonyms:
        notes.append(
            "Without --synonyms only the labels' own names count ('man' is not 'person'), "
            "so CHAIR and recall do not compare with published figures."
        )
    if meteor is None:
        try:
            meteor = bool(meteor_command())
        except SetupError as error:
            notes.append(f"METEOR was left out. {error}")

    evaluator = Evaluator(
        [picture.captions for picture in matched.pictures],
        objects=datasets.read_objects(objects, matched.pictures) if objects else None,
        synonyms=datasets.read_synonyms(synonyms) if synonyms else None,
        meteor=bool(meteor),
    )
    scores = evaluator.score_many([[result.caption for result in system] for system in matched.systems])
    return Evaluation(matched.pictures, list(map(System, names, matched.systems, scores)), matched.left_out, notes)


def _notes_on_results(path: Path, results: Sequence[Result]) -> list[str]:
    notes = []
    if empty := [result.name for result in results if not result.caption]:
        notes.append(f"{path}: no caption for {counted(len(empty), 'picture')} ({some_of(empty)}). Each scores 0.")
    signatures = [result.signature for result in results if result.signature]
    if any(signature != signatures[0] for signature in signatures):
        notes.append(f"{path}: its lines have different signatures, so they come from several models or options.")
    return notes


def _system_names(paths: Sequence[Path]) -> list[str]:
    """The shortest spelling that tells the files apart."""
    for names in ([path.stem for path in paths], [f"{path.absolute().parent.name}/{path.name}" for path in paths]):
        if len(set(names)) == len(names):
            return names
    return [f"{path.stem} ({number})" for number, path in enumerate(paths, 1)]
