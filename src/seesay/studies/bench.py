"""A study's folder: its models, the work done on each picture, and the results. All of it survives a kill."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from seesay import hub
from seesay.datasets import CaptionedPicture, Result
from seesay.errors import SetupError, UsageError
from seesay.files import save_text
from seesay.metrics import Evaluator
from seesay.metrics.meteor import meteor_command
from seesay.models.converting import cache_key
from seesay.models.lstm import Lstm
from seesay.models.lstm.folder import DECODER
from seesay.models.smolvlm.adapter import MANIFEST
from seesay.progress import note, progress
from seesay.reports.comparison import Column, compare_systems
from seesay.reports.evaluation import Evaluation, System
from seesay.reports.page import comparison_page
from seesay.training.lstm.corpus import Splits
from seesay.training.lstm.recipes import Recipe
from seesay.training.lstm.training import digest_of, need_extra, train
from seesay.training.output import make_folder
from seesay.training.preparing import content_key, engine_for, paths_of

_WORK_FORMAT = 1
_RESAMPLES = 2000
_PICTURES_SHOWN = 200


@dataclass(frozen=True)
class Bench:
    splits: Splits
    out: Path
    device: str = "auto"
    meteor: bool | None = None
    """None computes METEOR if it is installed."""

    def __post_init__(self) -> None:
        need_extra()
        paths_of([picture for part in self.splits for picture in part])
        if min(len(self.splits.validation), len(self.splits.test)) < 2:
            raise UsageError("A study needs two pictures or more to validate on, and as many to test on.")
        if self.meteor:
            meteor_command()
        for name in ("work", "results"):
            make_folder(self.out / name)

    @property
    def engine(self) -> str:
        return engine_for(self.device)

    def model(self, name: str, recipe: Recipe) -> Lstm:
        """The model of this name, which is trained if it is not there."""
        folder = self.out / name
        if not (folder / MANIFEST).exists():
            note(f"Training {name}.")
            train(self.splits, folder, recipe, self.device)
        model = Lstm(folder, self.engine)
        facts = model.manifest.training
        made_with = facts.get("recipe"), facts.get("gain", 1), facts.get("data")
        if made_with != (asdict(recipe), recipe.gain, digest_of(self.splits)):
            raise UsageError(f"{folder}: was trained with other data or settings. Name another --out.")
        return model

    def origin(self, name: str) -> tuple[str, str]:
        """What the captions of the model of this name depend on."""
        return hub.fingerprint(self.out / name / DECODER), version("seesay")

    def each(
        self, what: str, depends_on: object, pictures: Sequence[CaptionedPicture], work: Callable[[Path], Any]
    ) -> list[Any]:
        """What `work` gives for each picture, as JSON gives it back. It is done once for each `depends_on`."""
        journal = self.out / "work" / f"{what.replace(' ', '-')}-{cache_key(_WORK_FORMAT, depends_on)}.jsonl"
        done: dict[str, Any] = {}
        results = []
        try:
            with journal.open("a+", encoding="utf-8") as file:
                file.seek(0)
                for line in file:
                    with suppress(ValueError):  # A kill may have cut a line short.
                        done |= json.loads(line)
                for path in progress(paths_of(pictures), what.capitalize()):
                    if (key := content_key(path)) not in done:
                        line = json.dumps({key: work(path)})
                        print(f"\n{line}", end="", file=file, flush=True)
                        done |= json.loads(line)
                    results.append(done[key])
        except OSError as error:
            raise SetupError(f"{error.filename or journal}: {error.strerror}") from error
        return results

    def compare(
        self, systems: Mapping[str, Sequence[tuple[str | None, float | None]]], shown: Sequence[str]
    ) -> dict[str, Column]:
        """Score each system's captions of the test split, and write what `seesay compare` reads and makes."""
        pictures, meteor = self.splits.test, self.meteor
        if meteor is None:
            try:
                meteor = bool(meteor_command())
            except SetupError as error:
                note(f"METEOR is left out. {error}")
        results = []
        for name, said in systems.items():
            results.append([Result(one.id, one.file_name, *pair) for one, pair in zip(pictures, said, strict=True)])
            rows = (
                {"image_id": one.id, "file_name": one.file_name, "caption": one.caption, "seconds": one.seconds}
                for one in results[-1]
            )
            save_text(self.out / "results" / f"{name}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        evaluator = Evaluator([picture.captions for picture in pictures], meteor=bool(meteor))
        scores = evaluator.score_many([[result.caption for result in system] for system in results])
        everything = Evaluation(pictures, list(map(System, systems, results, scores)), [], [])
        columns = dict(zip(systems, compare_systems(everything, resamples=_RESAMPLES, seed=0), strict=True))
        page = comparison_page(
            Evaluation(pictures, [columns[name].system for name in shown], [], []),
            [columns[name] for name in shown],
            most_pictures=_PICTURES_SHOWN,
            resamples=_RESAMPLES,
        )
        save_text(self.out / "comparison.html", page)
        return columns

    def report(self, *sections: str) -> str:
        text = "\n\n".join(sections) + "\n"
        save_text(self.out / "tables.md", text)
        return text
