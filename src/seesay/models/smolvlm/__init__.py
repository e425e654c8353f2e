"""The default captioner: SmolVLM on one tile, with or without an adapter."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tokenizers import Tokenizer

from seesay.hub import Source
from seesay.models.converting import converted, damage_reported, read_config
from seesay.models.smolvlm.adapter import Adapter, Prompt
from seesay.runtime import Graph
from seesay.types import Detections, Floats


class VisionTower:
    def __init__(self, source: Source, side: int, int8: bool, device: str = "cpu") -> None:
        def convert(folder: Path) -> None:
            from seesay.models.building import Weights
            from seesay.models.smolvlm.graphs import write_vision

            write_vision(folder, Weights(source.file("model.safetensors")), source.settings(), side, int8)

        self._side = side
        self._graph = Graph(converted("vision tower", source, convert, side, int8) / "vision.onnx", device)

    def __call__(self, image: Image.Image) -> Floats:
        """[tokens, text width]"""
        pixels = np.asarray(image.resize((self._side, self._side), Image.Resampling.LANCZOS))
        features: Floats = self._graph({"pixels": pixels})[0][0]
        return features


@dataclass
class State:
    """All beams share one cache, to which tokens are only ever added."""

    cache: list[Floats]
    sees: NDArray[np.bool_]
    """[rows, cached tokens]: the prompt and each row's own tokens."""


class LanguageModel:
    def __init__(self, source: Source, adapter: Adapter | None, int8: bool, device: str = "cpu") -> None:
        def convert(folder: Path) -> None:
            from seesay.models.building import Weights
            from seesay.models.smolvlm.graphs import write_text

            weights = Weights(source.file("model.safetensors"))
            write_text(folder, weights, source.settings(), Weights(adapter.weights) if adapter else None, int8)
            shutil.copyfile(source.file("tokenizer.json"), folder / "tokenizer.json")

        self.prompt = adapter.manifest.prompt if adapter else Prompt()
        folder = converted("language model", source, convert, adapter and adapter.digest, int8)
        with damage_reported(folder):
            config = read_config(folder)["text_config"]
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        self._graph = Graph(folder / "text.onnx", device)
        nothing = np.zeros((1, config["num_key_value_heads"], 0, config["head_dim"]), np.float32)
        self._empty_cache = [nothing] * 2 * config["num_hidden_layers"]

    def prefill(self, features: Floats, objects: Detections) -> tuple[State, Floats]:
        before, after = (
            self._embeddings[self._tokenizer.encode(text, add_special_tokens=False).ids]
            for text in self.prompt.around_picture(self.prompt.objects(objects))
        )
        embeddings = np.concatenate([before, features, after])
        state = State(self._empty_cache, np.tri(len(embeddings), dtype=bool))
        log_probabilities = self._advance(state, embeddings, wanted=[len(embeddings) - 1])
        state.sees = state.sees[-1:]
        return state, log_probabilities

    def step(self, state: State, tokens: Sequence[int], parents: Sequence[int]) -> Floats:
        state.sees = np.hstack([state.sees[list(parents)], np.eye(len(tokens), dtype=bool)])
        return self._advance(state, self._embeddings[list(tokens)], wanted=range(len(tokens)))

    def text(self, tokens: Sequence[int]) -> str:
        spelled = self._tokenizer.decode(list(tokens), skip_special_tokens=False)
        return (self.prompt.opening + spelled.replace("<end_of_utterance>", ".")).lstrip(" ")

    def _advance(self, state: State, embeddings: Floats, wanted: Sequence[int]) -> Floats:
        inputs = {
            "embeddings": embeddings[None],
            "positions": state.sees.sum(axis=1, dtype=np.int64)[None] - 1,
            "mask": np.where(state.sees, np.float32(0), np.float32(-1e30)),
            "wanted": np.array(wanted, np.int64),
        }
        outputs, *state.cache = self._graph(inputs | {f"past{i}": past for i, past in enumerate(state.cache)})
        log_probabilities: Floats = outputs[0]
        return log_probabilities


class SmolVlm(LanguageModel):
    def __init__(self, source: Source, adapter: Adapter | None, int8: bool, device: str = "cpu") -> None:
        super().__init__(source, adapter, int8, device)
        self.see = VisionTower(source, self.prompt.side, int8, device)

    def start(self, image: Image.Image, objects: Detections) -> tuple[State, Floats]:
        return self.prefill(self.see(image), objects)
