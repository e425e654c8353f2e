"""Every metric for a system's captions, against one set of references."""

import hashlib
from collections.abc import Mapping, Sequence
from importlib.metadata import version

from seesay import ngrams
from seesay.errors import UsageError
from seesay.metrics.chair import Chair, ObjectWords, TrueObjects
from seesay.metrics.meteor import meteor_command, meteor_statistics
from seesay.metrics.overlap import ROUGE_BETA, overlap_statistics
from seesay.metrics.scores import Scores, Span, averaged
from seesay.metrics.tokenizer import tokenize


class Evaluator:
    """Prepares the references once, then scores any number of systems.

    `references` holds each picture's captions. `objects` adds CHAIR and recall; `meteor` adds METEOR, with Java.
    """

    def __init__(
        self,
        references: Sequence[Sequence[str]],
        *,
        objects: TrueObjects | None = None,
        synonyms: Mapping[str, str] | None = None,
        meteor: bool = False,
    ) -> None:
        if not references or any(isinstance(texts, str) or not texts for texts in references):
            raise UsageError("scoring needs one picture or more, each with a list of one reference caption or more")
        self._meteor = meteor_command() if meteor else None
        self._references = [[tokenize(text) for text in texts] for texts in references]
        self._rarity = ngrams.rarity_among(self._references)
        self._chair = None
        if objects is not None:
            self._chair = Chair(ObjectWords(objects.labels, synonyms), objects.present, references)
        self.signatures = self._signatures()

    def score(self, captions: Sequence[str | None]) -> Scores:
        """Score one caption for each picture, in the references' order. None and "" score 0."""
        return self.score_many([captions])[0]

    def score_many(self, systems: Sequence[Sequence[str | None]]) -> list[Scores]:
        for captions in systems:
            if len(captions) != len(self._references):
                raise UsageError(f"there are {len(captions):,} captions for {len(self._references):,} pictures")
        texts = [[caption or "" for caption in captions] for captions in systems]
        tokens = [[tokenize(caption) for caption in captions] for captions in texts]
        meteor = meteor_statistics(self._meteor, tokens, self._references) if self._meteor else []
        scores = []
        for at, words in enumerate(tokens):
            statistics = overlap_statistics(words, self._references, self._rarity) + meteor[at : at + 1]
            statistics.append(averaged("length", list(map(len, words)), scale=1))
            invented: list[list[Span]] = [[] for _ in words]
            if self._chair:
                chair, invented = self._chair.statistics(texts[at])
                statistics.append(chair)
            scores.append(Scores(statistics, self.signatures, invented))
        return scores

    def _signatures(self) -> dict[str, str]:
        methods = {f"bleu{order}": f"n:{order}|length:closest|tok:ptb" for order in range(1, ngrams.LONGEST + 1)}
        methods |= {"rouge_l": f"beta:{ROUGE_BETA}|tok:ptb", "length": "tok:ptb"}
        if len(self._references) > 1:
            methods["cider"] = f"variant:D|n:{ngrams.LONGEST}|sigma:{ngrams.LENGTH_SIGMA:g}|idf:references|tok:ptb"
        if self._meteor:
            methods["meteor"] = "program:1.5|lang:en|norm:yes|tok:ptb"
        if self._chair:
            present = _digest([" / ".join(sorted(labels)) for labels in self._chair.present])
            method = f"{self._chair.words.signature}|objects:{present}"
            methods |= dict.fromkeys(("chair_s", "chair_i", "recall"), method)
        references = _digest([" / ".join(sorted(map(" ".join, sentences))) for sentences in self._references])
        shared = f"pictures:{len(self._references)}|refs:{references}|seesay:{version('seesay')}"
        return {metric: f"{method}|{shared}" for metric, method in methods.items()}


def _digest(lines: list[str]) -> str:
    """The same for the same lines in any order."""
    return hashlib.sha256("\n".join(sorted(lines)).encode(errors="replace")).hexdigest()[:8]
