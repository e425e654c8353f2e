"""The decoder in PyTorch. models/lstm runs the same arithmetic."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence

from seesay.models.lstm.folder import END
from seesay.training.lstm.recipes import Recipe

Captions = Sequence[Sequence[Sequence[int]]]
"""For each picture, its captions as numbers."""


class Network(nn.Module):
    """The picture opens the LSTM's state, enters each step, and is merged with its output.

    With attention, what enters is a mean over the grid's cells, weighted anew for each word (Xu et al. 2015, soft).
    """

    def __init__(self, channels: int, embeddings: Tensor, recipe: Recipe) -> None:
        super().__init__()
        hidden, dense = recipe.hidden, recipe.dense
        self.attends = recipe.decoder == "attention"
        self._dropout = recipe.dropout
        self.norm = nn.BatchNorm1d(channels, eps=1e-3, affine=False) if recipe.batch_norm else None
        self.picture = nn.Linear(channels, dense)
        self.opening = nn.Linear(dense, 2 * hidden)
        self.embedding = nn.Embedding.from_pretrained(embeddings.clone(), freeze=False)
        self.from_word = nn.Linear(embeddings.shape[1], 4 * hidden)
        self.from_context = nn.Linear(dense, 4 * hidden, bias=False)
        self.from_hidden = nn.Linear(hidden, 4 * hidden, bias=False)
        self.merge = nn.Linear(hidden + dense, dense)
        self.output = nn.Linear(dense, len(embeddings))
        if self.attends:
            self.key = nn.Linear(dense, dense // 4)
            self.query = nn.Linear(hidden, dense // 4, bias=False)
            self.score = nn.Linear(dense // 4, 1, bias=False)
            self.gate = nn.Linear(hidden, 1)

    def forward(self, features: Tensor, captions: Captions) -> tuple[Tensor, Tensor]:
        """[pictures, cells, channels] -> each word's log probabilities, and the word. There is no padding.

        Captions are taken longest first, so that those still running are always the first rows.
        """
        device, most = features.device, max(map(len, captions))
        placed = [(at * most + nth, text) for at, texts in enumerate(captions) for nth, text in enumerate(texts)]
        placed.sort(key=lambda pair: -len(pair[1]))
        places = torch.tensor([place for place, _ in placed], device=device)
        packed = pack_sequence([torch.tensor([[END, *text[:-1]], text]).T for _, text in placed])
        (fed, wanted), running = packed.data.to(device).T, packed.batch_sizes.tolist()

        values = self._values(features)
        context = values.mean(dim=1)[places // most]
        hidden, memory = self.opening(context).tanh().chunk(2, dim=1)
        seen = self.from_context(context)
        keys = self.key(values)[places // most] if self.attends else values
        distinct, nths = fed.unique(return_inverse=True)
        words = self.from_word(self._drop(self.embedding(distinct))).index_select(0, nths)
        outputs = []
        for rows, gates in zip(running, words.split(running), strict=True):
            if rows < len(hidden):
                hidden, memory, context, seen, keys = (part[:rows] for part in (hidden, memory, context, seen, keys))
            gates, news = (gates + seen + self.from_hidden(hidden)).split(3 * hidden.shape[1], dim=1)
            enter, keep, show = gates.sigmoid().chunk(3, dim=1)
            memory = keep * memory + enter * news.tanh()
            hidden = show * memory.tanh()
            if self.attends:
                context = self._attend(hidden, keys, values, places[:rows], most)
                seen = self.from_context(context)
            outputs.append(torch.cat([hidden, context], dim=1))
        merged = self.merge(self._drop(torch.cat(outputs))).relu()
        return self.output(self._drop(merged)).log_softmax(dim=1), wanted

    def _drop(self, x: Tensor) -> Tensor:
        """On a CPU, PyTorch's own dropout is slower at drawing its mask."""
        return x * torch.rand_like(x).ge_(self._dropout).div_(1 - self._dropout) if self.training else x

    def _values(self, features: Tensor) -> Any:
        if self.norm:
            cells = features.flatten(0, 1)
            self.norm.train(self.training and len(cells) > 1)  # One cell has no variance.
            features = self.norm(cells).view_as(features)
        # A channel is dropped in all of a picture's cells, since neighbours would stand in for each other.
        return self.picture(features * self._drop(torch.ones_like(features[:, :1]))).relu()

    def _attend(self, hidden: Tensor, keys: Tensor, values: Tensor, places: Tensor, most: int) -> Any:
        attention = self.score((keys + self.query(hidden)[:, None]).tanh_())[..., 0].softmax(dim=1)
        # Laid out by picture, so that its grid is not copied for each of its captions.
        laid_out = attention.new_zeros(len(values) * most, values.shape[1]).index_copy(0, places, attention)
        means = (laid_out.view(len(values), most, -1) @ values).flatten(0, 1).index_select(0, places)
        return self.gate(hidden).sigmoid() * means

    def served(self) -> dict[str, Any]:
        """The weights with the batch norm folded in, and without the output that stands for unknown words."""
        weights = {name: parameter.detach() for name, parameter in self.named_parameters()}
        if self.norm:
            state = self.norm.state_dict()
            weights["picture.weight"] = weights["picture.weight"] / (state["running_var"] + self.norm.eps).sqrt()
            weights["picture.bias"] = weights["picture.bias"] - weights["picture.weight"] @ state["running_mean"]
        weights |= {name: weights[name][:-1] for name in ("output.weight", "output.bias")}
        return {name: tensor.cpu().numpy() for name, tensor in weights.items()}
