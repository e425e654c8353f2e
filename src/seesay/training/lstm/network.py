"""The decoder in PyTorch. models/lstm runs the same arithmetic."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence

from seesay.models.lstm.folder import END
from seesay.training.lstm.recipes import Recipe

Captions = Sequence[Sequence[Sequence[int]]]
"""For each picture, its captions as numbers."""

_RIVALS = 256


class Guesses(NamedTuple):
    chances: Tensor
    """[words of the captions, words scored]: log probabilities. The last column is the unknown word."""
    wanted: Tensor
    """The right column in each row."""
    stands_for: Tensor
    """How many of the vocabulary's words each column stands for."""


class _GradientAtOnce(torch.autograd.Function):
    """Passes on all steps' gates, and gives the recurrent weight its gradient in one product, not in one a step.

    The steps use the weight detached, and list in `read` what they multiply it with.
    """

    @staticmethod
    def forward(context: Any, gates: Tensor, weight: Tensor, read: list[Tensor]) -> Tensor:
        context.read = read
        return gates.view_as(gates)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        return gradient, gradient.T @ torch.cat(context.read), None


class Network(nn.Module):
    """The picture opens the LSTM's state, enters each step, and is merged with its output.

    With attention, what enters is a mean over the grid's cells, weighted anew for each word (Xu et al. 2015, soft).
    """

    def __init__(self, channels: int, embeddings: Tensor, recipe: Recipe) -> None:
        super().__init__()
        hidden, dense = recipe.hidden, recipe.dense
        self.attends = recipe.decoder == "attention"
        self._dropout, self._brevity, self._gain = recipe.dropout, recipe.brevity, recipe.gain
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

    def begin_at(self, words: Tensor) -> None:
        """Begin at the words' frequencies. In its rush to learn them, a pooled decoder kills half its last ReLUs."""
        if not self.attends:
            counts = torch.bincount(words, minlength=len(self.output.bias)) + 1
            self.output.bias.data.copy_((counts / counts.sum()).log())

    def forward(self, features: Tensor, captions: Captions) -> Guesses:
        """From [pictures, cells, channels]. There is no padding.

        Captions are taken longest first, so that those still running are always the first rows.
        """
        device, most = features.device, max(map(len, captions))
        placed = [(at * most + nth, text) for at, texts in enumerate(captions) for nth, text in enumerate(texts)]
        placed.sort(key=lambda pair: -len(pair[1]))
        places = torch.tensor([place for place, _ in placed], device=device)
        columns = [[[END, *text[:-1]], text, [place // most] * len(text)] for place, text in placed]
        packed = pack_sequence([torch.tensor(caption).T for caption in columns])
        fed, wanted, pictures = packed.data.to(device).T

        values = self._values(features)
        means = values.mean(dim=1)
        state, memory = self.opening(means).tanh()[places // most].chunk(2, dim=1)
        distinct, nths = fed.unique(return_inverse=True)
        given = self.from_word(self._drop(self.embedding(distinct))).index_select(0, nths)
        recurrent: Tensor = self.from_hidden.weight
        if self.attends:
            keys = self.key(values)[places // most]
            state = torch.cat([state, means[places // most]], dim=1)
            recurrent = torch.cat([recurrent, self.from_context.weight], dim=1)
        else:
            given = given + self.from_context(means).index_select(0, pictures)

        read: list[Tensor] = []
        written = []
        for gates in _GradientAtOnce.apply(given, recurrent, read).split(packed.batch_sizes.tolist()):
            rows = len(gates)
            read.append(state[:rows].detach())
            gates, news = gates.addmm(state[:rows], recurrent.detach().T).split(3 * memory.shape[1], dim=1)
            enter, keep, show = gates.sigmoid().chunk(3, dim=1)
            memory = keep * memory[:rows] + enter * news.tanh()
            state = show * memory.tanh()
            if self.attends:
                keys = keys[:rows] if rows < len(keys) else keys
                state = torch.cat([state, self._attend(state, keys, values, places[:rows], most)], dim=1)
            written.append(state)
        states = torch.cat(written)
        if not self.attends:
            states = torch.cat([states, means.index_select(0, pictures)], dim=1)
        merged = self.merge(self._drop(states)).relu()
        return self._guess(self._drop(merged), wanted)

    def _guess(self, merged: Tensor, wanted: Tensor) -> Guesses:
        """Scoring every word is most of a pooled decoder's work, so it trains on the batch's own and a sample."""
        bias = self.output.bias
        share = min(1, _RIVALS / len(bias)) if self.training and not self.attends else 1
        stands_for = (torch.rand_like(bias) < share) / share if share < 1 else torch.ones_like(bias)
        stands_for[wanted] = stands_for[-1] = 1
        (words,) = stands_for.nonzero(as_tuple=True)
        scores = nn.functional.linear(merged, self.output.weight[words], bias[words] + stands_for[words].log())
        return Guesses(scores.log_softmax(dim=1), torch.searchsorted(words, wanted.contiguous()), stands_for[words])

    def _drop(self, x: Tensor) -> Tensor:
        """On a CPU, PyTorch's own dropout is slower at drawing its mask."""
        return x * torch.rand_like(x).ge_(self._dropout).div_(1 - self._dropout) if self.training else x

    def _values(self, features: Tensor) -> Any:
        if self.norm:
            cells = features.flatten(0, 1)
            self.norm.train(self.training and len(cells) > 1)  # One cell has no variance.
            features = self.norm(cells).view_as(features)
        # A channel is dropped in all of a picture's cells, since neighbours would stand in for each other.
        return self.picture(features * self._drop(torch.full_like(features[:, :1], self._gain))).relu()

    def _attend(self, hidden: Tensor, keys: Tensor, values: Tensor, places: Tensor, most: int) -> Any:
        attention = self.score((keys + self.query(hidden)[:, None]).tanh_())[..., 0].softmax(dim=1)
        # Laid out by picture, so that its grid is not copied for each of its captions.
        laid_out = attention.new_zeros(len(values) * most, values.shape[1]).index_copy(0, places, attention)
        means = (laid_out.view(len(values), most, -1) @ values).flatten(0, 1).index_select(0, places)
        return self.gate(hidden).sigmoid() * means

    def served(self) -> dict[str, Any]:
        """The weights with the gain, the batch norm and the brevity folded in, and no output for unknown words."""
        weights = {name: parameter.detach() for name, parameter in self.named_parameters()}
        weights["picture.weight"] = weights["picture.weight"] * self._gain
        if self.norm:
            state = self.norm.state_dict()
            weights["picture.weight"] = weights["picture.weight"] / (state["running_var"] + self.norm.eps).sqrt()
            weights["picture.bias"] = weights["picture.bias"] - weights["picture.weight"] @ state["running_mean"]
        weights |= {name: weights[name][:-1].clone() for name in ("output.weight", "output.bias")}
        # The search ranks by the mean a token, which a tail of easy words such as "in the background" raises.
        weights["output.bias"][END] += self._brevity
        return {name: tensor.cpu().numpy() for name, tensor in weights.items()}
