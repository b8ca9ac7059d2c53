"""A small vocabulary for writing ONNX graphs straight from a checkpoint's arrays."""

import itertools
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import helper, numpy_helper

FLOAT, INT64 = onnx.TensorProto.FLOAT, onnx.TensorProto.INT64
RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention", "QuickGelu"}
PAGE = 4096

Value = str  # the name of a tensor in the graph
Operand = Value | np.ndarray | float | list[int]
Signature = dict[Value, tuple[int, list[int | str]]]  # name -> element type and shape


def quantize(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An [outputs, inputs] matrix as int8, with a scale for each output.

    Processors without VNNI add neighbouring products in 16 bits, so the scale also keeps each pair of weights
    within 128: times an activation of 255, that can't saturate.
    """
    largest = np.maximum(np.abs(weight).max(axis=1), np.abs(weight[:, 0::2] + weight[:, 1::2]).max(axis=1))
    scale = np.maximum(largest, 1e-12) / 127
    return np.rint(weight / scale[:, None]).astype(np.int8), scale.astype(np.float32)


class Graph:
    """Nodes in the order that they are written. Large arrays go to `weights` at once, which keeps memory flat."""

    def __init__(self, weights: BinaryIO | None = None, weights_name: str = "") -> None:
        self._weights, self._weights_name = weights, weights_name
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._names = (f"t{number}" for number in itertools.count())

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> Value:
        return self.several(1, operator, *operands, **attributes)[0]

    def several(self, count: int, operator: str, *operands: Operand, **attributes: Any) -> list[Value]:
        inputs = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        outputs = [next(self._names) for _ in range(count)]
        domain = "com.microsoft" if operator in RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, inputs, outputs, domain=domain, **attributes))
        return outputs

    def name(self, value: Value, name: str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))

    def linear(self, x: Value, weight: np.ndarray, bias: np.ndarray) -> Value:
        """An int8 matrix product; `weight` is [outputs, inputs, ...]."""
        rounded, scale = quantize(weight.reshape(len(weight), -1))
        return self("DynamicQuantizeMatMul", x, rounded.T, scale, "", bias)

    def exact_linear(self, x: Value, weight: np.ndarray, bias: np.ndarray) -> Value:
        return self("Add", self("MatMul", x, weight.reshape(len(weight), -1).T), bias)

    def layer_norm(self, x: Value, weight: np.ndarray, bias: np.ndarray) -> Value:
        return self("LayerNormalization", x, weight, bias, epsilon=1e-5)

    def model(self, inputs: Signature, outputs: Signature, metadata: dict[str, str] | None = None) -> bytes:
        def describe(signature: Signature) -> list[onnx.ValueInfoProto]:
            return [helper.make_tensor_value_info(name, *form) for name, form in signature.items()]

        graph = helper.make_graph(self._nodes, "commandasr", describe(inputs), describe(outputs), self._constants)
        operator_sets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=operator_sets, ir_version=8, producer_name="commandasr")
        helper.set_model_props(model, metadata or {})
        return model.SerializeToString()

    def _constant(self, value: np.ndarray | float | list[int]) -> Value:
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        tensor = numpy_helper.from_array(array, next(self._names))
        if self._weights and array.nbytes > 16 * PAGE:
            offset = -(-self._weights.tell() // PAGE) * PAGE  # aligned, so that the runtime can map it
            self._weights.seek(offset)
            self._weights.write(tensor.raw_data)
            tensor = onnx.TensorProto(name=tensor.name, data_type=tensor.data_type, dims=array.shape)
            tensor.data_location = onnx.TensorProto.EXTERNAL
            for key, place in {"location": self._weights_name, "offset": offset, "length": array.nbytes}.items():
                tensor.external_data.add(key=key, value=str(place))
        self._constants.append(tensor)
        return tensor.name
