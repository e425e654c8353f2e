"""The way of a picture, from its bytes to a checked caption."""

import os
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any, Self

from seesay.choosing import Chooser
from seesay.choosing.doubt import confidence_in, with_doubt
from seesay.decoding import search
from seesay.errors import PictureError, UsageError
from seesay.models.loading import find_captioner, load_captioner, load_detector, load_vectors
from seesay.models.reading import RapidReader
from seesay.options import Options
from seesay.pictures import Picture, PictureSource, read_picture
from seesay.runtime import pick_device, uses_int8
from seesay.triage import SIDE, Triage
from seesay.types import RECORD_FORMAT, Candidate, Caption, CaptionModel, Detections, Failure

MOST_CHARACTERS = 10_000
_NOTHING_TO_SAY = "Seesay cannot make out what this picture shows."


class Captioner:
    """Threads may share one. The model that writes captions loads with the first photo, since `check` needs none."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self._device = pick_device(options.device)
        self._base, self._adapter = find_captioner(options.model)
        self._int8 = uses_int8(options.precision, self._device)
        vectors, vectors_name = load_vectors(options.vectors)
        self._detector, detector = load_detector(options.detector, self._device, self._int8)
        self._chooser = Chooser(self._detector.labels, vectors, options)
        self._triage = Triage(RapidReader())
        self._model: CaptionModel | None = None
        self._loading = threading.Lock()
        adapter = self._adapter and self._adapter.digest
        models = {"captioner": str(self._base), "adapter": adapter, "detector": detector, "vectors": vectors_name}
        precision = "int8" if self._int8 else "float32"
        used = {"device": self._device, "precision": precision, "threshold": self._chooser.threshold}
        self.signature: dict[str, Any] = {"format": RECORD_FORMAT, "models": models, "options": asdict(options) | used}

    @classmethod
    def load(cls, options: Options | None = None, **changes: Any) -> Self:
        """`Captioner.load(select="paper")` is short for `Captioner.load(Options(select="paper"))`."""
        return cls(replace(options or Options(), **changes))

    def caption(self, source: PictureSource, name: str | None = None) -> Caption:
        """Raises `PictureError` for a picture that cannot be read. `name` is what the result calls it."""
        began = time.perf_counter()
        picture = read_picture(source, SIDE, name)
        finding = self._triage.look(picture)
        if finding.kind == "photo":
            loading = time.perf_counter()
            model = self.prepare()
            began += time.perf_counter() - loading
            result = self._describe(model, picture, finding.description)
        else:
            result = Caption(picture.name, finding.kind, finding.caption, finding.description or "")
        return replace(
            result, text=finding.text, signature=self.signature, seconds=round(time.perf_counter() - began, 3)
        )

    def caption_many(self, sources: Iterable[PictureSource]) -> Iterator[Caption | Failure]:
        """Lazy and in order. A picture that cannot be read gives a `Failure`, and the rest go on."""
        for source in [sources] if isinstance(sources, str | bytes | os.PathLike) else sources:
            yield self.attempt(source)

    def attempt(self, source: PictureSource, name: str | None = None) -> Caption | Failure:
        """`caption`, with a `Failure` in place of the error."""
        try:
            return self.caption(source, name)
        except PictureError as error:
            return Failure(error.name, error.cause)

    def check(self, source: PictureSource, captions: Sequence[str]) -> list[Candidate]:
        """Anyone's captions of a picture, best first, with a verdict on each noun."""
        return self.judge(captions, self.detect(source))

    def detect(self, source: PictureSource, name: str | None = None) -> Detections:
        picture = read_picture(source, SIDE, name)
        return self._detector.detect(picture.image, picture.size)

    def judge(self, captions: Sequence[str], objects: Detections) -> list[Candidate]:
        """`check`, for objects that were detected already."""
        captions = [captions] if isinstance(captions, str) else list(captions)
        if self.options.select == "likelihood":
            raise UsageError("Captions written elsewhere have no likelihood. Select checked or paper.")
        if any(len(caption) > MOST_CHARACTERS for caption in captions):
            raise UsageError(f"A caption may have {MOST_CHARACTERS:,} characters at most.")
        return self._chooser.judge(captions, objects)

    def prepare(self) -> CaptionModel:
        """Load the model that writes captions now, and not with the first photo."""
        with self._loading:
            self._model = self._model or load_captioner(self._base, self._adapter, self._int8, self._device)
            return self._model

    def _describe(self, model: CaptionModel, picture: Picture, writing: str | None) -> Caption:
        objects = self._detector.detect(picture.image, picture.size)
        drafts = search(model, model.start(picture.image, objects), self.options.beams, self._chooser.rule(objects))
        candidates = tuple(self._chooser.rank(drafts, objects))
        if not candidates:
            return Caption(picture.name, "unclear", None, f"{_NOTHING_TO_SAY} {writing or ''}".strip(), objects=objects)
        best = candidates[0]
        confidence = confidence_in(best)
        description = f"{with_doubt(best.caption, confidence)} {writing or ''}".strip()
        return Caption(picture.name, "photo", best.caption, description, confidence, objects, best.mentions, candidates)
