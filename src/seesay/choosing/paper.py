"""The score of Misawa, Morizumi and Yamashita (2023), sections 2.5 and 2.6."""

from collections.abc import Sequence

from seesay.types import Detections, WordVectors
from seesay.words.nouns import NounFinder


class PaperScore:
    def __init__(self, labels: Sequence[str], vectors: WordVectors, threshold: float) -> None:
        self._labels = list(labels)
        self._find_nouns = NounFinder(label.lower() for label in labels)
        self._vectors = vectors
        self._table = vectors.table([label.lower() for label in labels])
        self._threshold = threshold

    def __call__(self, text: str, objects: Detections) -> dict[str, float]:
        """Each object noun's best similarity to a detected label, as its share of the mean."""
        best: list[tuple[str, float]] = []
        for noun in self._find_nouns(text):
            similarity = self._similarities(noun.lemma)
            if max(similarity.values()) >= self._threshold:
                best.append((noun.lemma, max((similarity[seen.label] for seen in objects), default=0.0)))
        parts = dict.fromkeys((word for word, _ in best), 0.0)
        for word, value in best:
            parts[word] += value / len(best)
        return parts

    def _similarities(self, word: str) -> dict[str, float]:
        """A label matches itself even where the vectors lack it."""
        vector = self._vectors.vector(word)
        cosines = [0.0] * len(self._labels) if vector is None else (self._table @ vector).tolist()
        return {label: 1.0 if label.lower() == word else cos for label, cos in zip(self._labels, cosines, strict=True)}
