"""Word vectors, from a sentence encoder or from a word2vec or GloVe file."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from seesay.errors import UsageError, gist_of
from seesay.files import DISK_FULL, made_once
from seesay.hub import Source, fingerprint
from seesay.models.converting import cache_key, damage_reported
from seesay.progress import note
from seesay.runtime import Graph
from seesay.types import Floats

_LONGEST_WORD = 48


def _unit(vector: Floats) -> Floats:
    return vector / max(np.linalg.norm(vector), np.float32(1e-12))


class EncoderVectors:
    """A BERT-like encoder's mean over a phrase's tokens. The encoder loads when the first new word comes."""

    threshold = 0.7

    def __init__(self, source: Source) -> None:
        self._source = source
        self._files = source.file("tokenizer.json"), source.file("onnx/model.onnx")
        self.vector = lru_cache(50_000)(self._encode)

    def table(self, phrases: Sequence[str]) -> Floats:
        def make(folder: Path) -> None:
            np.save(folder / "table.npy", np.stack([self._encode(phrase) for phrase in phrases]))

        folder = made_once(f"phrases-{cache_key(self._source.revision, list(phrases))}", make)
        with damage_reported(folder):
            return np.asarray(np.load(folder / "table.npy"), np.float32)

    @cached_property
    def _encoder(self) -> tuple[Tokenizer, Graph]:
        try:
            return Tokenizer.from_file(str(self._files[0])), Graph(self._files[1])
        except Exception as error:  # The tokenizer raises bare Exceptions.
            cause = gist_of(error.__cause__ or error)
            raise self._source.damaged(f"{self._source.name}: its encoder cannot be loaded ({cause})") from error

    def _encode(self, phrase: str) -> Floats:
        tokenizer, graph = self._encoder
        encoded = tokenizer.encode(phrase[:_LONGEST_WORD])
        ids = np.array([encoded.ids[: sum(encoded.attention_mask)]], np.int64)  # Without padding.
        states = graph({"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)})
        return _unit(states[0][0].mean(axis=0))


class FileVectors:
    """Converted once to arrays that are memory-mapped and searched in place, so a run reads only what it looks up."""

    threshold = 0.6

    def __init__(self, path: Path) -> None:
        folder = made_once(f"vectors-{cache_key(fingerprint(path))}", lambda folder: _convert(path, folder))
        with damage_reported(folder):
            self._words, self._rows, self._vectors = (
                np.load(folder / f"{name}.npy", mmap_mode="r") for name in ("words", "rows", "vectors")
            )

    def vector(self, phrase: str) -> Floats | None:
        """A phrase's own entry, else the mean of its words' entries if it has them all."""
        if (own := self._entry(phrase.replace(" ", "_"))) is not None:
            return own
        parts = [vector for word in phrase.split() if (vector := self._entry(word)) is not None]
        return _unit(np.sum(parts, axis=0)) if parts and len(parts) == len(phrase.split()) else None

    def table(self, phrases: Sequence[str]) -> Floats:
        unknown = np.zeros(self._vectors.shape[1], np.float32)
        return np.stack([unknown if (vector := self.vector(phrase)) is None else vector for phrase in phrases])

    def _entry(self, word: str) -> Floats | None:
        for spelling in (word, word.title(), word.upper()):
            key = spelling.encode(errors="replace")
            if len(key) <= _LONGEST_WORD:  # A longer key would have NumPy copy the whole array to compare it.
                at = self._words.searchsorted(np.array(key, self._words.dtype))
                if at < len(self._words) and self._words[at] == key:
                    return _unit(np.array(self._vectors[self._rows[at]]))
        return None


def _regular_copy(lines: Iterable[bytes], target: Path) -> Path:
    """gensim fails on empty lines, and on keys that hold spaces, such as ". . ."."""
    width = 0
    with target.open("wb") as copy:
        for fields in filter(None, map(bytes.split, lines)):
            width = width or len(fields) - 1
            if len(fields) <= width:
                raise ValueError(f"the line of {fields[0].decode(errors='replace')} has fewer than {width} numbers")
            copy.write(b"_".join(fields[:-width]) + b" " + b" ".join(fields[-width:]) + b"\n")
    return target


def _convert(path: Path, folder: Path) -> None:
    from gensim.models import KeyedVectors
    from gensim.utils import open as open_unpacked

    note(f"Preparing {path}, once.")
    name = str(path.resolve())  # Absolute, so that gensim cannot take it for a URL.
    try:
        with open_unpacked(name, "rb") as file:
            first, second = file.readline(100_000), file.read(4096)
        has_header = re.fullmatch(rb"(?:\xef\xbb\xbf)?\d+ \d+\s*", first) is not None
        is_binary = has_header and re.match(rb"\S+(?: [-+.\deE]+)+ *(?:\r?\n|\Z)", second) is None
        if not is_binary:
            with open_unpacked(name, "rb") as file:
                name = str(_regular_copy(islice(file, has_header, None), folder / "regular.txt"))
        loaded = KeyedVectors.load_word2vec_format(
            name, binary=is_binary, no_header=not is_binary, unicode_errors="replace"
        )
        (folder / "regular.txt").unlink(missing_ok=True)
        if not loaded.vectors.size or not np.isfinite(loaded.vectors.sum()):
            raise ValueError("it holds no numbers, or some that are not finite")
    except Exception as error:  # gensim and the decompressors raise many kinds.
        if isinstance(error, OSError) and error.errno in DISK_FULL:
            raise  # The cache is at fault, not the file.
        raise UsageError(f"{path}: cannot be read as a word2vec or GloVe file: {gist_of(error, 160)}") from error
    keys = [(word or "").removeprefix("\ufeff").encode() for word in loaded.index_to_key]
    words = np.array([key if len(key) <= _LONGEST_WORD else b"" for key in keys], f"S{_LONGEST_WORD}")
    rows = words.argsort(kind="stable")
    for stem, array in (("words", words[rows]), ("rows", rows), ("vectors", loaded.vectors)):
        np.save(folder / f"{stem}.npy", array)
