"""SmolVLM's language model with LoRA, in PyTorch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from tokenizers import Tokenizer
from transformers import Idefics3ForConditionalGeneration
from transformers.utils import logging

from seesay.decoding import MOST_TOKENS
from seesay.hub import Source
from seesay.models.smolvlm.adapter import Prompt
from seesay.training.examples import Example
from seesay.training.features import read_entry

_LAYERS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
_SCALE = 2
_PROMPT, _PADDING = 0, -1


class Learner(torch.nn.Module):
    def __init__(self, base: Source, prompt: Prompt, rank: int) -> None:
        super().__init__()
        logging.disable_progress_bar()
        base.file("config.json")
        folder = base.file("model.safetensors").parent
        whole: Any = Idefics3ForConditionalGeneration.from_pretrained(folder, dtype=torch.float32, use_safetensors=True)
        whole.requires_grad_(False)
        lora = LoraConfig(r=rank, lora_alpha=_SCALE * rank, target_modules=_LAYERS)
        self.text_model: Any = inject_adapter_in_model(lora, whole.model.text_model)
        self.head = whole.lm_head
        self._tokenizer = Tokenizer.from_file(str(base.file("tokenizer.json")))
        self._prompt = prompt

    def trained(self) -> dict[str, torch.nn.Parameter]:
        """Under the names that they have in an adapter's file."""
        return {
            f"model.{name}".replace("lora_A.default.weight", "down").replace("lora_B.default.weight", "up"): parameter
            for name, parameter in self.named_parameters()
            if parameter.requires_grad
        }

    def adapter(self) -> dict[str, Any]:
        return {
            name: (parameter.detach() * _scale_of(name)).half().cpu().numpy()
            for name, parameter in self.trained().items()
        }

    @torch.no_grad()
    def begin_from(self, adapter: Mapping[str, Any]) -> None:
        for name, parameter in self.trained().items():
            parameter.copy_(torch.from_numpy(adapter[name]).float() / _scale_of(name))

    def forward(self, examples: Sequence[Example]) -> torch.Tensor:
        """The weighted loss a token. A picture's captions lie side by side behind one prompt, blind to each other."""
        device = self.head.weight.device
        rows, owners, positions, predictions = [], [], [], []
        for row, example in enumerate(examples):
            before, after = map(self._ids, self._prompt.around_picture(example.objects))
            features = torch.tensor(read_entry(example.entry)[0], device=device)
            prompt_length = len(before) + len(features) + len(after)
            owner, position = [_PROMPT] * prompt_length, list(range(prompt_length))
            for number, (caption, weight) in enumerate(zip(example.captions, example.weights, strict=True), 1):
                tokens = self._ids(f" {caption}")[:MOST_TOKENS]
                fed = len(tokens) - 1
                sources = [prompt_length - 1, *range(len(owner), len(owner) + fed)]
                predictions += [(row, source, token, weight) for source, token in zip(sources, tokens, strict=True)]
                after += tokens[:-1]
                owner += [number] * fed
                position += range(prompt_length, prompt_length + fed)
            embedded = (self.text_model.embed_tokens(torch.tensor(ids, device=device)) for ids in (before, after))
            rows.append(torch.cat([next(embedded), features, next(embedded)]))
            owners.append(torch.tensor(owner, device=device))
            positions.append(torch.tensor(position, device=device))

        pad = torch.nn.utils.rnn.pad_sequence
        owned = pad(owners, batch_first=True, padding_value=_PADDING)
        sees = ((owned[:, None] == owned[:, :, None]) | (owned[:, None] == _PROMPT)).tril()
        states = self.text_model(
            inputs_embeds=pad(rows, batch_first=True),
            position_ids=pad(positions, batch_first=True),
            attention_mask=sees[:, None],
            use_cache=False,
        ).last_hidden_state
        in_row, source_at, targets, weights = (
            torch.tensor(np.array(column), device=device) for column in zip(*predictions, strict=True)
        )
        losses = torch.nn.functional.cross_entropy(
            self.head(states[in_row, source_at]).float(), targets, reduction="none"
        )
        return (losses * weights.float()).mean()

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)


def _scale_of(name: str) -> int:
    """The file holds the product as it is added, so that reading it needs no LoRA settings."""
    return _SCALE if name.endswith(".up") else 1
