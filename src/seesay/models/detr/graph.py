"""DETR with a ResNet backbone as one ONNX graph."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from seesay.models.building import CONTRIB, Builder, Weights, building

_BACKBONE = "model.backbone.conv_encoder.model"
BLOCKS = {"resnet50": (3, 4, 6, 3), "resnet101": (3, 4, 23, 3)}
_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32) * 255
_EPSILON = 1e-5


def write_detector(folder: Path, weights: Weights, config: Mapping[str, Any]) -> None:
    """`pixels` [1, height, width, 3] of uint8 and `places` [1, cells, width] -> class probabilities and boxes."""
    with building(folder / "detector.onnx") as graph:

        def attend(x: str, x_places: str, memory: str, memory_places: str, name: str, heads: int) -> str:
            (q,) = graph.dense(graph.op("Add", x, x_places), weights, f"{name}.q_proj")
            (k,) = graph.dense(graph.op("Add", memory, memory_places), weights, f"{name}.k_proj")
            (v,) = graph.dense(memory, weights, f"{name}.v_proj")
            y = graph.op("MultiHeadAttention", q, k, v, num_heads=heads, domain=CONTRIB)
            x = graph.op("Add", x, *graph.dense(y, weights, f"{name}.out_proj"))
            return graph.layer_norm(x, weights, f"{name}_layer_norm", _EPSILON)

        def perceptron(x: str, *names: str) -> str:
            for name in names[:-1]:
                x = graph.op("Relu", *graph.dense(x, weights, name))
            return graph.dense(x, weights, names[-1])[0]

        def feed_forward(x: str, layer: str) -> str:
            x = graph.op("Add", x, perceptron(x, f"{layer}.fc1", f"{layer}.fc2"))
            return graph.layer_norm(x, weights, f"{layer}.final_layer_norm", _EPSILON)

        width = config["d_model"]
        pixels = graph.input("pixels", [1, "height", "width", 3], TensorProto.UINT8)
        places = graph.input("places", [1, "cells", width])
        x = graph.op("Div", graph.op("Sub", graph.op("Cast", pixels, to=TensorProto.FLOAT), _MEAN), _DEVIATION)
        x = _resnet(graph, weights, graph.op("Transpose", x, perm=[0, 3, 1, 2]), BLOCKS[config["backbone"]])
        x = graph.op("Conv", x, weights["model.input_projection.weight"], weights["model.input_projection.bias"])
        memory = graph.op("Transpose", graph.op("Reshape", x, [1, width, -1]), perm=[0, 2, 1])
        for number in range(config["encoder_layers"]):
            layer, heads = f"model.encoder.layers.{number}", config["encoder_attention_heads"]
            memory = feed_forward(attend(memory, places, memory, places, f"{layer}.self_attn", heads), layer)

        learned = weights["model.query_position_embeddings.weight"][None]
        queries, x = graph.constant(learned), graph.constant(np.zeros_like(learned))
        for number in range(config["decoder_layers"]):
            layer, heads = f"model.decoder.layers.{number}", config["decoder_attention_heads"]
            x = attend(x, queries, x, queries, f"{layer}.self_attn", heads)
            x = feed_forward(attend(x, queries, memory, places, f"{layer}.encoder_attn", heads), layer)
        x = graph.layer_norm(x, weights, "model.decoder.layernorm", _EPSILON)
        graph.output(
            graph.op("Softmax", perceptron(x, "class_labels_classifier")),
            graph.op("Sigmoid", perceptron(x, *(f"bbox_predictor.layers.{number}" for number in range(3)))),
        )


def _resnet(graph: Builder, weights: Weights, x: str, blocks: tuple[int, ...]) -> str:
    def convolve(x: str, conv: str, norm: str, stride: int = 1) -> str:
        """With its frozen batch norm folded in."""
        kernel, norm = weights[f"{_BACKBONE}.{conv}.weight"], f"{_BACKBONE}.{norm}"
        gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + _EPSILON)
        bias = weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"]
        pads = [kernel.shape[-1] // 2] * 4
        return graph.op("Conv", x, kernel * gain[:, None, None, None], bias, strides=[stride] * 2, pads=pads)

    x = graph.op("Relu", convolve(x, "conv1", "bn1", 2))
    x = graph.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, count in enumerate(blocks, 1):
        for number in range(count):
            block, stride = f"layer{stage}.{number}", 2 if stage > 1 and number == 0 else 1
            y = graph.op("Relu", convolve(x, f"{block}.conv1", f"{block}.bn1"))
            y = graph.op("Relu", convolve(y, f"{block}.conv2", f"{block}.bn2", stride))
            y = convolve(y, f"{block}.conv3", f"{block}.bn3")
            if number == 0:
                x = convolve(x, f"{block}.downsample.0", f"{block}.downsample.1", stride)
            x = graph.op("Relu", graph.op("Add", x, y))
    return x
