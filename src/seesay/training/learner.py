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


class Learner(torch.nn.Module):
    def __init__(self, base: Source, prompt: Prompt, rank: int, layers: int | None = None) -> None:
        super().__init__()
        logging.disable_progress_bar()
        base.file("config.json")
        folder = base.file("model.safetensors").parent
        whole: Any = Idefics3ForConditionalGeneration.from_pretrained(folder, dtype=torch.float32, use_safetensors=True)
        whole.requires_grad_(False)
        lora = LoraConfig(r=rank, lora_alpha=_SCALE * rank, target_modules=_LAYERS)
        self.text_model: Any = inject_adapter_in_model(lora, whole.model.text_model)
        self._lora = {
            f"model.{name}".replace("lora_A.default.weight", "down").replace("lora_B.default.weight", "up"): parameter
            for name, parameter in self.named_parameters()
            if parameter.requires_grad
        }
        """Under the names that they have in an adapter's file."""
        whole.model.text_model.layers[: -layers if layers else 0].requires_grad_(False)
        self.head = whole.lm_head
        self._tokenizer = Tokenizer.from_file(str(base.file("tokenizer.json")))
        self._prompt = prompt

    def trained(self) -> dict[str, torch.nn.Parameter]:
        return {name: parameter for name, parameter in self._lora.items() if parameter.requires_grad}

    def adapter(self) -> dict[str, Any]:
        return {name: (value.detach() * _scale_of(name)).half().cpu().numpy() for name, value in self._lora.items()}

    @torch.no_grad()
    def begin_from(self, adapter: Mapping[str, Any]) -> None:
        for name, parameter in self._lora.items():
            parameter.copy_(torch.from_numpy(adapter[name]).float() / _scale_of(name))

    def forward(self, examples: Sequence[Example]) -> torch.Tensor:
        """The weighted loss a token. A picture's captions form one tree behind its prompt, so a start is fed once."""
        device = self.head.weight.device
        rows, masks, sources, targets, weights = [], [], [], [], []
        for row, example in enumerate(examples):
            before, after = map(self._ids, self._prompt.around_picture(example.objects))
            features = torch.tensor(read_entry(example.entry)[0], device=device)
            prompt_length = len(before) + len(features) + len(after)
            places: dict[tuple[int, ...], int] = {(): prompt_length - 1}
            for text, weight in zip(example.captions, example.weights, strict=True):
                tokens = self._ids(f" {text}")[:MOST_TOKENS]
                starts = (tuple(tokens[:count]) for count in range(len(tokens)))
                sources += [(row, places.setdefault(start, prompt_length + len(places) - 1)) for start in starts]
                targets += tokens
                weights += [weight] * len(tokens)
            sees = np.tri(prompt_length + len(places) - 1, dtype=bool)
            for start, place in list(places.items())[1:]:
                sees[place, :place] = sees[places[start[:-1]], :place]
                after.append(start[-1])
            embedded = (self.text_model.embed_tokens(torch.tensor(ids, device=device)) for ids in (before, after))
            rows.append(torch.cat([next(embedded), features, next(embedded)]))
            masks.append(sees)

        longest = max(map(len, masks))
        padded = np.stack([np.pad(sees, (0, longest - len(sees))) | np.eye(longest, dtype=bool) for sees in masks])
        mask = torch.tensor(padded, device=device)
        states = self.text_model(
            inputs_embeds=torch.nn.utils.rnn.pad_sequence(rows, batch_first=True),
            position_ids=mask.sum(-1) - 1,
            attention_mask=mask[:, None],
            use_cache=False,
        ).last_hidden_state
        needed, source_at = torch.tensor(sources, device=device).unique(dim=0, return_inverse=True)
        chances = self.head(states[needed[:, 0], needed[:, 1]]).float().log_softmax(-1)
        loss: torch.Tensor = -(chances[source_at, targets] * torch.tensor(weights, device=device)).mean()
        return loss

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)


def _scale_of(name: str) -> int:
    """The file holds the product as it is added, so that reading it needs no LoRA settings."""
    return _SCALE if name.endswith(".up") else 1
