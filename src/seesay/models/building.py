"""Writes ONNX graphs from safetensors weights, a tensor at a time so that memory stays small."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16, in which weights are stored)
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from safetensors import SafetensorError, safe_open

from seesay.errors import SetupError

CONTRIB = "com.microsoft"
_INLINE_BYTES = 1024
_PAGE_BYTES = 4096
_BLOCK = 32
# Without VNNI, x86 adds two 8-bit products in 16 bits. Weights of 7 bits cannot overflow that sum.
_WEIGHT_STEPS = 63
_INPUT_STEPS = 127
_SIGNS = np.array([[(-1) ** (row & column).bit_count() for column in range(_BLOCK)] for row in range(_BLOCK)])
_HADAMARD = (_SIGNS / _BLOCK**0.5).astype(np.float32)

Array = NDArray[Any]


class Weights:
    """A safetensors file, read as float32."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __getitem__(self, name: str) -> Array:
        try:
            # Opened for each tensor, so that the pages read so far do not stay in memory.
            with safe_open(self.path, "np") as file:
                return np.asarray(file.get_tensor(name), np.float32)
        except SafetensorError as error:
            raise SetupError(f"{self.path}: not the weights that this model needs: {error}") from error


class Builder:
    """Collects nodes. Values are named by strings; an array given as an input becomes a constant."""

    def __init__(self, data: BinaryIO, int8: bool) -> None:
        self.graph = onnx.GraphProto(name="seesay")
        self._data = data
        self._int8 = int8
        self._names = (f"v{number}" for number in itertools.count())

    def input(self, name: str, shape: Sequence[int | str], dtype: int = onnx.TensorProto.FLOAT) -> str:
        self.graph.input.append(helper.make_tensor_value_info(name, dtype, shape))
        return name

    def output(self, *values: str) -> None:
        self.graph.output.extend(helper.make_tensor_value_info(value, onnx.TensorProto.FLOAT, None) for value in values)

    def constant(self, values: Any) -> str:
        array, name = np.asarray(values), next(self._names)
        if array.nbytes <= _INLINE_BYTES:
            self.graph.initializer.append(numpy_helper.from_array(array, name))
            return name
        self._data.write(bytes(-self._data.tell() % _PAGE_BYTES))
        tensor = self.graph.initializer.add(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=onnx.TensorProto.EXTERNAL,
        )
        place = {"location": Path(self._data.name).name, "offset": self._data.tell(), "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._data.write(array.tobytes())
        return name

    def ops(self, kind: str, count: int, *inputs: Any, **attributes: Any) -> list[str]:
        """Add a node that has `count` outputs."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        outputs = [next(self._names) for _ in range(count)]
        self.graph.node.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def layer_norm(self, x: str, weights: Weights, name: str, epsilon: float) -> str:
        return self.op("LayerNormalization", x, weights[f"{name}.weight"], weights[f"{name}.bias"], epsilon=epsilon)

    def dense(self, x: str, weights: Weights, *names: str) -> list[str]:
        """The named layers, with their biases, applied to one input."""
        products = self.products(x, *(weights[f"{name}.weight"] for name in names))
        return [self.op("Add", y, weights[f"{name}.bias"]) for y, name in zip(products, names, strict=True)]

    def products(self, x: str, *matrices: Array) -> list[str]:
        """[1, rows, inputs] times each matrix of [outputs, inputs]."""
        if not self._int8:
            return [self.op("MatMul", x, matrix.T) for matrix in matrices]
        rows, row_scales = self._quantise(x, matrices[0].shape[1])
        return [self.op("Mul", self._int8_product(rows, matrix), row_scales) for matrix in matrices]

    def _quantise(self, x: str, width: int) -> tuple[str, str]:
        """Each row gets its own scale, so a row's result never depends on what it is batched with.

        Rotating blocks of channels, and the weights alike, leaves the product as it is and spreads the few huge
        channels that would otherwise use up the whole range.
        """
        blocks = self.op("MatMul", self.op("Reshape", x, [-1, _BLOCK]), _HADAMARD)
        rotated = self.op("Reshape", blocks, [1, -1, width])
        peaks = self.op("Add", self.op("ReduceMax", self.op("Abs", rotated), [-1]), np.float32(1e-12))
        unit = self.op("Div", rotated, peaks)
        return self.op("QuantizeLinear", unit, np.float32(1 / _INPUT_STEPS), np.uint8(128)), peaks

    def _int8_product(self, rows: str, matrix: Array) -> str:
        steps, scales = in_steps((matrix.reshape(-1, _BLOCK) @ _HADAMARD).reshape(matrix.shape))
        step = np.float32(1 / _INPUT_STEPS)
        return self.op("MatMulIntegerToFloat", rows, steps.T, step, scales, np.uint8(128), domain=CONTRIB)


def in_steps(weights: Array) -> tuple[Array, Array]:
    """[outputs, ...] as whole steps, and the length of each output's step. `weights` is used up."""
    rows = weights.reshape(len(weights), -1)
    scales = np.abs(rows).max(axis=1) / _WEIGHT_STEPS + np.float32(1e-12)
    rows /= scales[:, None]
    return np.rint(rows, out=rows).astype(np.int8).reshape(weights.shape), scales


@contextmanager
def building(path: Path, *, int8: bool = False) -> Iterator[Builder]:
    """Write the graph to `path`, and its weights beside it."""
    with path.with_suffix(".data").open("wb") as data:
        builder = Builder(data, int8)
        yield builder
    opsets: Mapping[str, int] = {"": 23, CONTRIB: 1}
    imports = [helper.make_opsetid(domain, version) for domain, version in opsets.items()]
    path.write_bytes(helper.make_model(builder.graph, opset_imports=imports, ir_version=11).SerializeToString())
