"""A CNN + LSTM captioner from `seesay train`, run without PyTorch. It mirrors training/lstm/network.py."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image
from safetensors import SafetensorError
from safetensors.numpy import load_file

from seesay.models.lstm.encoder import ENCODER, Encoder, evened, pooled
from seesay.models.lstm.folder import DECODER, END, not_whole, read_manifest
from seesay.types import Detections, Floats


@dataclass
class State:
    values: Floats
    """[cells, dense]"""
    keys: Floats | None
    hidden: Floats
    """[rows, hidden]"""
    memory: Floats
    context: Floats
    """[rows, dense]: what each row last saw of the picture."""
    attention: Floats
    """[rows, cells]"""


class Lstm:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.manifest = read_manifest(folder)
        try:
            (folder / ENCODER).stat()
            self._weights = load_file(folder / DECODER)
            self._gates_of_words = self._dense("from_word", self._weights["embedding.weight"])
            if len(self._weights["output.bias"]) != len(self.manifest.words):
                raise ValueError("its words and its weights are of different models")
        except (OSError, KeyError, SafetensorError, ValueError) as error:
            raise not_whole(folder, error) from error
        self.attends = "key.weight" in self._weights
        self._encoder = Encoder(folder, self.manifest.side, device)

    def start(self, image: Image, objects: Detections = ()) -> tuple[State, Floats]:
        grid = self._encoder(image)
        return self.start_from(grid if self.attends else pooled(grid))

    def start_from(self, features: NDArray[np.float16]) -> tuple[State, Floats]:
        """`start`, for a picture that is encoded already."""
        values = np.maximum(self._dense("picture", evened(features)), 0)
        mean = values.mean(axis=0, keepdims=True)
        hidden, memory = np.split(np.tanh(self._dense("opening", mean)), 2, axis=1)
        keys = self._dense("key", values) if self.attends else None
        state = State(values, keys, hidden, memory, mean, np.ones((1, 1), np.float32))
        return state, self.step(state, [END], [0])

    def step(self, state: State, tokens: Sequence[int], parents: Sequence[int]) -> Floats:
        rows = list(parents)
        state.context = state.context[rows]
        gates = self._gates_of_words[list(tokens)] + self._dense("from_context", state.context)
        enter, keep, show, news = np.split(gates + self._dense("from_hidden", state.hidden[rows]), 4, axis=1)
        state.memory = _sigmoid(keep) * state.memory[rows] + _sigmoid(enter) * np.tanh(news)
        state.hidden = _sigmoid(show) * np.tanh(state.memory)
        if state.keys is not None:
            scores = self._dense("score", np.tanh(state.keys + self._dense("query", state.hidden)[:, None]))
            state.attention = np.exp(_log_softmax(scores[..., 0]))
            state.context = _sigmoid(self._dense("gate", state.hidden)) * (state.attention @ state.values)
        merged = np.maximum(self._dense("merge", np.hstack([state.hidden, state.context])), 0)
        return _log_softmax(self._dense("output", merged))

    def text(self, tokens: Sequence[int]) -> str:
        return "".join("." if token == END else f" {self.manifest.words[token]}" for token in tokens).lstrip()

    def attention(self, started: tuple[State, Floats], words: Sequence[str]) -> Floats:
        """[words, cells]: where the model looks as it is about to write each word."""
        numbers = {word: number for number, word in enumerate(self.manifest.words)}
        state, rows = started[0], []
        for word in words:
            rows.append(state.attention[0])
            self.step(state, [numbers.get(word, len(numbers))], [0])
        return np.stack(rows)

    def _dense(self, name: str, inputs: Floats) -> Floats:
        product: Floats = inputs @ self._weights[f"{name}.weight"].T + self._weights.get(f"{name}.bias", 0)
        return product


def _sigmoid(x: Floats) -> Floats:
    return np.asarray((1 + np.tanh(x / 2)) / 2)


def _log_softmax(x: Floats) -> Floats:
    shifted = x - x.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))
