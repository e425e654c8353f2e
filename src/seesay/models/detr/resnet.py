"""DETR's backbone, in float32 or in int8."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seesay.models.building import CONTRIB, Array, Builder, Weights, in_steps

BLOCKS = {"resnet50": (3, 4, 6, 3), "resnet101": (3, 4, 23, 3)}
EPSILON = 1e-5
_BACKBONE = "model.backbone.conv_encoder.model"
_ONE, _UNSIGNED, _SIGNED = np.float32(1), np.uint8(0), np.uint8(128)


class _Layer(NamedTuple):
    name: str
    kernel: Array
    bias: Array
    shape: dict[str, list[int]]


class _Block(NamedTuple):
    name: str
    inner: list[_Layer]
    last: _Layer
    shortcut: _Layer | None


def resnet(graph: Builder, weights: Weights, x: str, counts: tuple[int, ...], peaks: Weights | None) -> str:
    """In int8 where `peaks` gives each channel's largest value. benchmarks/peaks.py measures those at named nodes."""
    x = graph.op("Relu", _convolve(graph, x, _layer(weights, "conv1", "bn1", 2)))
    x = graph.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4, name="peak stem")
    blocks = _blocks(weights, counts)
    return _in_int8(graph, x, blocks, peaks) if peaks else _in_float32(graph, x, blocks)


def _blocks(weights: Weights, counts: tuple[int, ...]) -> Iterator[_Block]:
    for stage, count in enumerate(counts, 1):
        for number in range(count):
            name, stride = f"layer{stage}.{number}", 2 if stage > 1 and number == 0 else 1
            *inner, last = (
                _layer(weights, f"{name}.conv{at}", f"{name}.bn{at}", stride if at == 2 else 1) for at in (1, 2, 3)
            )
            shortcut = None if number else _layer(weights, f"{name}.downsample.0", f"{name}.downsample.1", stride)
            yield _Block(name, inner, last, shortcut)


def _layer(weights: Weights, name: str, norm: str, stride: int) -> _Layer:
    """With its frozen batch norm folded in."""
    kernel, norm = weights[f"{_BACKBONE}.{name}.weight"], f"{_BACKBONE}.{norm}"
    gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + EPSILON)
    bias = weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"]
    shape = {"strides": [stride] * 2, "pads": [kernel.shape[-1] // 2] * 4}
    return _Layer(name, kernel * gain[:, None, None, None], bias, shape)


def _convolve(graph: Builder, x: str, layer: _Layer) -> str:
    return graph.op("Conv", x, layer.kernel, layer.bias, **layer.shape)


def _in_float32(graph: Builder, x: str, blocks: Iterator[_Block]) -> str:
    for block in blocks:
        y = x
        for layer in block.inner:
            y = graph.op("Relu", _convolve(graph, y, layer), name=f"peak {layer.name}")
        x = _convolve(graph, x, block.shortcut) if block.shortcut else x
        x = graph.op("Relu", graph.op("Add", x, _convolve(graph, y, block.last)), name=f"peak {block.name}")
    return x


def _in_int8(graph: Builder, x: str, blocks: Iterator[_Block], peaks: Weights) -> str:
    """Each channel has its own step, which is folded into the kernels. Saturating at 0 is the ReLU."""

    def convolve(x: str, layer: _Layer, step_in: Array, step_out: Array, zero: np.uint8) -> str:
        kernel, scales = in_steps(layer.kernel * step_in[:, None, None] / step_out[:, None, None, None])
        bias = np.rint(layer.bias / step_out / scales).astype(np.int32)
        return graph.op("QLinearConv", x, _ONE, _UNSIGNED, kernel, scales, np.int8(0), _ONE, zero, bias, **layer.shape)

    step = peaks["stem"] / 255
    x = graph.op("QuantizeLinear", graph.op("Div", x, step[:, None, None]), _ONE, _UNSIGNED)
    for block in blocks:
        y, inner_step = x, step
        for layer in block.inner:
            step_in, inner_step = inner_step, peaks[layer.name] / 255
            y = convolve(y, layer, step_in, inner_step, _UNSIGNED)
        # A stage's blocks share their steps, so that they can be added. What may be negative takes steps twice as long.
        step_in, step = step, peaks[block.name.partition(".")[0]] / 255
        y = convolve(y, block.last, inner_step, 2 * step, _SIGNED)
        if block.shortcut:
            shortcut = convolve(x, block.shortcut, step_in, 2 * step, _SIGNED), 2 * _ONE, _SIGNED
        else:
            shortcut = x, _ONE, _UNSIGNED
        x = graph.op("QLinearAdd", *shortcut, y, 2 * _ONE, _SIGNED, _ONE, _UNSIGNED, domain=CONTRIB)
    return graph.op("Mul", graph.op("DequantizeLinear", x, _ONE, _UNSIGNED), step[:, None, None])
