"""Other published captioners, run by transformers and driven by our own search."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL.Image import Image

from seesay.errors import SeesayError, SetupError, gist_of, missing_extra
from seesay.hub import Source
from seesay.models.smolvlm.adapter import Prompt
from seesay.types import Detections, Floats

try:
    import torch
    import transformers

    from seesay.models.pytorch import check_device
except ImportError as error:
    raise missing_extra("train", "A captioner that runs on PyTorch") from error

_UNPROMPTED = {"blip", "git", "vision-encoder-decoder"}
_SETTINGS_SUFFIXES = (".jinja", ".json", ".model", ".txt")
_LOCAL: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
_FAMILIES = "Seesay runs VisionEncoderDecoder, BLIP, GIT and vision-language models that have a chat template"
_PROMPT = Prompt()
# WordPiece sets every mark apart: "a man ' s t - shirt".
_SPACE_AT_MARK = re.compile(r" (?=[.,'-])|(?<=-) |(?<=') (?=(?:s|t|d|m|re|ll|ve)\b)")


@dataclass
class State:
    decoder: Any
    """The part of the model that writes."""
    tokens: torch.Tensor
    """[rows, length]"""
    arguments: dict[str, Any]
    """The cache, which has a row for each beam, and one row of all else: the encoded picture, masks, positions."""


class Pretrained:
    def __init__(self, source: Source, device: str) -> None:
        check_device(device)
        transformers.logging.set_verbosity(logging.CRITICAL)
        transformers.logging.disable_progress_bar()
        self._name = source.name
        kind = source.settings().get("model_type")
        self._chats = kind not in _UNPROMPTED
        unsupported = SetupError(f"{source.name}: cannot caption with this model of type {kind}. {_FAMILIES}.")
        if kind not in transformers.models.auto.modeling_auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES:
            raise unsupported
        weights = _weight_files(source)
        # Given a folder rather than a name, transformers asks the hub for nothing.
        folder = _fetch(source, [name for name in source.names() if name.endswith(_SETTINGS_SUFFIXES)])
        with self._failure_reported():
            reader: Any = transformers.AutoProcessor if self._chats else transformers.AutoImageProcessor
            self._processor = reader.from_pretrained(folder, **_LOCAL)
            if self._chats and not getattr(self._processor, "chat_template", None):
                raise unsupported
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder, **_LOCAL)
            self._model = _load_model(_fetch(source, weights), device)
        if self._chats and hasattr(self._processor.image_processor, "do_image_splitting"):
            self._processor.image_processor.do_image_splitting = False  # One tile, as for the default captioner.

        ends = self._model.generation_config.eos_token_id
        self._ends = set(ends if isinstance(ends, list) else [ends])
        self._ends |= {self._tokenizer.eos_token_id, self._tokenizer.sep_token_id}  # BLIP ends on the separator.
        self._opening = self._encode(_PROMPT.opening.strip()) if self._chats else []
        self._sets_marks_apart = " - " in self._tokenizer.decode(self._encode("a-a"))

    @torch.inference_mode()
    def start(self, image: Image, objects: Detections) -> tuple[State, Floats]:
        with self._failure_reported():
            inputs = self._inputs(image).to(self._model.device, self._model.dtype)
            # Each family's `generate` knows how to encode the picture and what to begin with. We take over its loop.
            state = self._model.generate(
                **inputs,
                custom_generate=_take_over,
                num_beams=1,
                num_return_sequences=1,
                max_new_tokens=1,
                use_cache=True,
                cache_implementation="dynamic",
            )
            return state, _advance(state, is_first_iteration=True)

    @torch.inference_mode()
    def step(self, state: State, tokens: Sequence[int], parents: Sequence[int]) -> Floats:
        with self._failure_reported():
            rows = state.tokens.new_tensor(parents)
            state.arguments["cache"].reorder_cache(rows)
            state.tokens = torch.column_stack([state.tokens[rows], state.tokens.new_tensor(tokens)])
            return _advance(state, next_sequence_length=1)

    def text(self, tokens: Sequence[int]) -> str:
        end = next((i for i, token in enumerate(tokens) if token in self._ends), len(tokens))
        # Decoders of BART's kind write their start mark themselves. Other marks stay, so that the search bars them.
        begin = int(end > 0 and tokens[0] == self._tokenizer.bos_token_id)
        spelled: str = self._tokenizer.decode([*self._opening, *tokens[begin:end]]).lstrip(" ")
        if self._sets_marks_apart:
            spelled = _SPACE_AT_MARK.sub("", spelled)
        return f"{spelled.rstrip()}." if end < len(tokens) else spelled

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _inputs(self, image: Image) -> Any:
        if not self._chats:
            return self._processor(images=image, return_tensors="pt")
        question = [{"type": "image", "image": image}, {"type": "text", "text": _PROMPT.question}]
        answer = [{"type": "text", "text": _PROMPT.opening.strip()}]
        chat = [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
        return self._processor.apply_chat_template(
            chat, continue_final_message=True, tokenize=True, return_dict=True, return_tensors="pt"
        )

    @contextmanager
    def _failure_reported(self) -> Iterator[None]:
        try:
            yield
        except SeesayError:
            raise
        except Exception as error:  # The errors of transformers and PyTorch share no base class.
            cause = f"{type(error).__name__}: {gist_of(error)}"
            raise SetupError(f"{self._name}: transformers cannot run it: {cause}") from error


def _weight_files(source: Source) -> list[str]:
    """Even when told to use safetensors, transformers opens a pickle that an index, a config or an adapter names."""
    names, index = source.names(), "model.safetensors.index.json"
    if "adapter_config.json" in names or "transformers_weights" in source.settings():
        raise SetupError(f"{source.name}: it names weights beside its own. Merge them into model.safetensors.")
    if "model.safetensors" in names:
        return ["model.safetensors"]
    shards = set(source.settings(index).get("weight_map", {}).values()) if index in names else set()
    if not shards or not all(shard.endswith(".safetensors") for shard in shards):
        raise SetupError(f"{source.name}: it has no safetensors weights. Seesay opens no pickle, as one can run code.")
    return sorted(shards)


def _fetch(source: Source, names: Sequence[str]) -> Path:
    """The folder that now holds the files."""
    for name in names:
        source.file(name)
    return source.file("config.json").parent


def _load_model(folder: Path, device: str) -> Any:
    loader: Any = transformers.AutoModelForImageTextToText
    model, report = loader.from_pretrained(
        folder,
        use_safetensors=True,
        dtype="auto" if device == "cuda" else torch.float32,
        attn_implementation=None,  # A config could name a kernel to download here.
        output_loading_info=True,
        **_LOCAL,
    )
    if missing := report["missing_keys"]:  # They would be filled with random numbers.
        raise ValueError(f"its weights lack {min(missing)}")
    return model.to(device)


def _take_over(
    model: Any,
    input_ids: torch.Tensor,
    logits_processor: object,
    stopping_criteria: object,
    generation_config: object,
    **model_kwargs: Any,
) -> State:
    """Stands in for the loop of `generate`, which tells its parameters by their names."""
    return State(model, input_ids, model_kwargs)


def _advance(state: State, **stage: int) -> Floats:
    decoder = state.decoder
    arguments = {name: _repeated(value, len(state.tokens)) for name, value in state.arguments.items()}
    outputs = decoder(**decoder.prepare_inputs_for_generation(state.tokens, **stage, **arguments), return_dict=True)
    state.arguments = decoder._update_model_kwargs_for_generation(
        outputs, state.arguments, is_encoder_decoder=decoder.config.is_encoder_decoder
    )
    log_probabilities: Floats = outputs.logits[:, -1].float().log_softmax(-1).cpu().numpy()
    return log_probabilities


def _repeated(value: Any, rows: int) -> Any:
    """The same for each row, without a copy."""
    if isinstance(value, transformers.utils.generic.ModelOutput):
        return type(value)(**{name: _repeated(part, rows) for name, part in value.items()})
    if not isinstance(value, torch.Tensor) or 1 not in value.shape[:2]:
        return value
    # Rows are the first axis, but the second in Qwen-VL's positions.
    return value.expand(rows, *value.shape[1:]) if len(value) == 1 else value.expand(-1, rows, *value.shape[2:])
