"""DETR with a ResNet backbone as one ONNX graph."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from seesay.models.building import CONTRIB, Weights, building
from seesay.models.detr.resnet import BLOCKS, EPSILON, resnet

_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32) * 255


def write_detector(folder: Path, weights: Weights, config: Mapping[str, Any], peaks: Weights | None) -> None:
    """`pixels` [1, height, width, 3] of uint8 and `places` [1, cells, width] -> class probabilities and boxes."""
    with building(folder / "detector.onnx") as graph:

        def attend(x: str, x_places: str, memory: str, memory_places: str, name: str, heads: int) -> str:
            (q,) = graph.dense(graph.op("Add", x, x_places), weights, f"{name}.q_proj")
            (k,) = graph.dense(graph.op("Add", memory, memory_places), weights, f"{name}.k_proj")
            (v,) = graph.dense(memory, weights, f"{name}.v_proj")
            y = graph.op("MultiHeadAttention", q, k, v, num_heads=heads, domain=CONTRIB)
            x = graph.op("Add", x, *graph.dense(y, weights, f"{name}.out_proj"))
            return graph.layer_norm(x, weights, f"{name}_layer_norm", EPSILON)

        def perceptron(x: str, *names: str) -> str:
            for name in names[:-1]:
                x = graph.op("Relu", *graph.dense(x, weights, name))
            return graph.dense(x, weights, names[-1])[0]

        def feed_forward(x: str, layer: str) -> str:
            x = graph.op("Add", x, perceptron(x, f"{layer}.fc1", f"{layer}.fc2"))
            return graph.layer_norm(x, weights, f"{layer}.final_layer_norm", EPSILON)

        width = config["d_model"]
        pixels = graph.input("pixels", [1, "height", "width", 3], TensorProto.UINT8)
        places = graph.input("places", [1, "cells", width])
        x = graph.op("Cast", graph.op("Transpose", pixels, perm=[0, 3, 1, 2]), to=TensorProto.FLOAT)
        x = graph.op("Div", graph.op("Sub", x, _MEAN[:, None, None]), _DEVIATION[:, None, None])
        x = resnet(graph, weights, x, BLOCKS[config["backbone"]], peaks)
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
        x = graph.layer_norm(x, weights, "model.decoder.layernorm", EPSILON)
        graph.output(
            graph.op("Softmax", perceptron(x, "class_labels_classifier")),
            graph.op("Sigmoid", perceptron(x, *(f"bbox_predictor.layers.{number}" for number in range(3)))),
        )
