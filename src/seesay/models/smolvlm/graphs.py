"""SmolVLM (the Idefics3 architecture) as two ONNX graphs: the vision tower, and one step of the language model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto
from PIL import Image

from seesay.models.building import CONTRIB, Array, Builder, Weights, building

_VISION = "model.vision_model"
_TEXT = "model.text_model"
_POSITIONS = 1024


def write_vision(folder: Path, weights: Weights, config: Mapping[str, Any], side: int, int8: bool) -> None:
    """`pixels` [side, side, 3] of uint8 -> one embedding for each square of patches [1, tokens, text width]."""
    vision, fold = config["vision_config"], config["scale_factor"]
    patch, width, epsilon = vision["patch_size"], vision["hidden_size"], vision["layer_norm_eps"]
    grid = side // patch
    with building(folder / "vision.onnx", int8=int8) as graph:
        pixels = graph.op("Cast", graph.input("pixels", [side, side, 3], TensorProto.UINT8), to=TensorProto.FLOAT)
        pixels = graph.op("Sub", graph.op("Div", pixels, np.float32(127.5)), np.float32(1))
        kernel = weights[f"{_VISION}.embeddings.patch_embedding.weight"].transpose(2, 3, 1, 0).reshape(-1, width)
        x = graph.op("MatMul", _squares(graph, pixels, grid, patch), kernel)
        x = graph.op("Add", x, _places(weights, grid) + weights[f"{_VISION}.embeddings.patch_embedding.bias"])
        for number in range(vision["num_hidden_layers"]):
            layer = f"{_VISION}.encoder.layers.{number}"
            y = graph.layer_norm(x, weights, f"{layer}.layer_norm1", epsilon)
            qkv = graph.dense(y, weights, *(f"{layer}.self_attn.{part}_proj" for part in "qkv"))
            y = graph.op("MultiHeadAttention", *qkv, num_heads=vision["num_attention_heads"], domain=CONTRIB)
            x = graph.op("Add", x, *graph.dense(y, weights, f"{layer}.self_attn.out_proj"))
            y = graph.layer_norm(x, weights, f"{layer}.layer_norm2", epsilon)
            y = graph.op("FastGelu", *graph.dense(y, weights, f"{layer}.mlp.fc1"), domain=CONTRIB)
            x = graph.op("Add", x, *graph.dense(y, weights, f"{layer}.mlp.fc2"))
        x = graph.layer_norm(x, weights, f"{_VISION}.post_layernorm", epsilon)
        connector = weights["model.connector.modality_projection.proj.weight"]
        graph.output(*graph.products(_squares(graph, x, grid // fold, fold), connector))


def _squares(graph: Builder, x: str, count: int, side: int) -> str:
    """Cut a grid into count x count squares of side x side cells, and flatten each."""
    x = graph.op("Transpose", graph.op("Reshape", x, [count, side, count, -1]), perm=[0, 2, 1, 3])
    return graph.op("Reshape", x, [1, count * count, -1])


def _places(weights: Weights, grid: int) -> Array:
    """The position embeddings, interpolated to the grid. Taking the nearest, as transformers does, loses more."""
    table = weights[f"{_VISION}.embeddings.position_embedding.weight"]
    full = round(len(table) ** 0.5)
    planes = [Image.fromarray(plane.reshape(full, full)) for plane in table.T]
    resized = [np.asarray(plane.resize((grid, grid), Image.Resampling.BICUBIC)) for plane in planes]
    return np.stack(resized, axis=-1).reshape(grid * grid, -1)


def write_text(folder: Path, weights: Weights, config: Mapping[str, Any], lora: Weights | None, int8: bool) -> None:
    """New tokens and the cache -> log probabilities [1, len(wanted), vocabulary] and the longer cache.

    The tokens of all beams lie in one sequence; `mask` says which of them each new token may see.
    """
    text = config["text_config"]
    heads, shared_heads, head_width = text["num_attention_heads"], text["num_key_value_heads"], text["head_dim"]
    np.save(folder / "embeddings.npy", weights[f"{_TEXT}.embed_tokens.weight"])

    def matrix(*names: str) -> Array:
        base = np.concatenate([weights[f"{name}.weight"] for name in names])
        return base + np.concatenate([lora[f"{name}.up"] @ lora[f"{name}.down"] for name in names]) if lora else base

    with building(folder / "text.onnx", int8=int8) as graph:

        def norm(x: str, name: str) -> str:
            return graph.op("RMSNormalization", x, weights[f"{name}.weight"], epsilon=text["rms_norm_eps"])

        x = graph.input("embeddings", [1, "new", text["hidden_size"]])
        positions = graph.input("positions", [1, "new"], TensorProto.INT64)
        mask = graph.input("mask", ["new", "all"])
        wanted = graph.input("wanted", ["wanted"], TensorProto.INT64)
        angles = np.arange(_POSITIONS)[:, None] * float(text["rope_theta"]) ** -np.arange(0, 1, 2 / head_width)
        turns = [graph.constant(part(angles).astype(np.float32)) for part in (np.cos, np.sin)]
        cache = []
        for number in range(text["num_hidden_layers"]):
            layer = f"{_TEXT}.layers.{number}"
            past = [graph.input(f"past{2 * number + i}", [1, shared_heads, "old", head_width]) for i in range(2)]
            qkv = matrix(*(f"{layer}.self_attn.{part}_proj" for part in "qkv"))
            (y,) = graph.products(norm(x, f"{layer}.input_layernorm"), qkv)
            q, k, v = graph.ops("Split", 3, y, np.array([heads, shared_heads, shared_heads]) * head_width, axis=-1)
            q = graph.op("RotaryEmbedding", q, *turns, positions, num_heads=heads)
            k = graph.op("RotaryEmbedding", k, *turns, positions, num_heads=shared_heads)
            y, *present = graph.ops("Attention", 3, q, k, v, mask, *past, q_num_heads=heads, kv_num_heads=shared_heads)
            cache += present
            x = graph.op("Add", x, *graph.products(y, matrix(f"{layer}.self_attn.o_proj")))
            y = norm(x, f"{layer}.post_attention_layernorm")
            (y,) = graph.products(y, matrix(f"{layer}.mlp.gate_proj", f"{layer}.mlp.up_proj"))
            gate, up = graph.ops("Split", 2, y, axis=-1, num_outputs=2)
            y = graph.op("Mul", graph.op("QuickGelu", gate, alpha=1.0, domain=CONTRIB), up)  # SiLU, as one node
            x = graph.op("Add", x, *graph.products(y, matrix(f"{layer}.mlp.down_proj")))
        x = norm(graph.op("Gather", x, wanted, axis=1), f"{_TEXT}.norm")
        graph.output(graph.op("LogSoftmax", *graph.products(x, weights["lm_head.weight"])), *cache)
