"""Turns a Llama-family checkpoint into an 8-bit ONNX graph, one tensor at a time.

We own the graph so that we own the attention cache: a turn then reads only the text that is new.

Products are of whole 8-bit matrices, which every processor is quick at. That leaves one scale for a token's features,
and a few outliers would use it up. So both sides are rotated first, which spreads them and keeps the product.
"""

# not translated: the whole file, whose words name ONNX operators.

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from react_core.models.local.layout import GRAPH_FILE, WEIGHTS_FILE, read_config, weight_files

_CONTRIB = "com.microsoft"
# The runtime maps weights from disk only at offsets that every system's page size divides.
_ALIGNMENT = 65536
_MIXED = 128
"""How many features are rotated together. More would spread an outlier further, and cost more."""
_WEIGHT_LEVELS = 100
"""Short of 127, since a processor without VNNI adds two products in 16 bits, and clips the sum."""


def _rotation(features: int) -> NDArray[np.float32]:
    """An orthogonal Hadamard matrix, whose size divides the number of features."""
    matrix = np.ones((1, 1), np.float32)
    while len(matrix) < math.gcd(features, _MIXED):
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    return matrix * np.float32(len(matrix) ** -0.5)


class _Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.files: dict[str, Path] = {}
        for file in weight_files(folder):
            with safe_open(file, "numpy") as tensors:
                self.files |= dict.fromkeys(tensors.keys(), file)

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        # Reopened each time, or the whole mapped file would pile up in memory.
        with safe_open(self.files[f"{name}.weight"], "numpy") as tensors:
            return np.asarray(tensors.get_tensor(f"{name}.weight"), dtype=np.float32)


class _Graph:
    def __init__(self, weights: BinaryIO, epsilon: float) -> None:
        self._weights = weights
        self._epsilon = epsilon
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        if array.nbytes < 1024:
            self.constants.append(numpy_helper.from_array(array, name))
            return name
        self._weights.write(bytes(-self._weights.tell() % _ALIGNMENT))
        tensor = TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        place = {"location": WEIGHTS_FILE, "offset": self._weights.tell(), "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._weights.write(array.tobytes())
        self.constants.append(tensor)
        return name

    def apply(self, operator: str, *inputs: str, also: tuple[str, ...] = (), **options: Any) -> str:
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output, *also], **options))
        return output

    def normalise(self, value: str, gain: NDArray[np.float32]) -> str:
        return self.apply("SimplifiedLayerNormalization", value, self.constant(gain), epsilon=self._epsilon)

    def project(self, value: str, *weights: NDArray[np.float32]) -> list[str]:
        """The value times each matrix."""
        features = weights[0].shape[1]
        rotation = _rotation(features)
        groups = self.apply("Reshape", value, self.constant(np.array([-1, len(rotation)], np.int64)))
        rotated = self.apply("MatMul", groups, self.constant(rotation))
        rotated = self.apply("Reshape", rotated, self.constant(np.array([1, -1, features], np.int64)))
        largest = self.apply("ReduceMax", self.apply("Abs", rotated), self.constant(np.array([-1], np.int64)))
        largest = self.apply("Add", largest, self.constant(np.array(1e-12, np.float32)))
        step, zero = self.constant(np.array(1 / 127, np.float32)), self.constant(np.array(128, np.uint8))
        levels = self.apply("QuantizeLinear", self.apply("Div", rotated, largest), step, zero)
        products = []
        for weight in weights:
            rows = (weight.reshape(-1, len(rotation)) @ rotation).reshape(weight.shape)
            scales = np.maximum(np.abs(rows).max(axis=1), 1e-12) / _WEIGHT_LEVELS
            rows /= scales[:, None]
            columns = self.constant(np.rint(rows, out=rows).astype(np.int8).T)
            inputs = levels, columns, step, self.constant(scales), zero
            products.append(self.apply("Mul", self.apply("MatMulIntegerToFloat", *inputs, domain=_CONTRIB), largest))
        return products


def _rotary_tables(graph: _Graph, config: dict[str, Any]) -> tuple[str, str]:
    size = config["head_dim"]
    speeds = float(config["rope_theta"]) ** (-np.arange(0, size, 2) / size)
    angles = np.outer(np.arange(config["max_position_embeddings"]), speeds)
    return graph.constant(np.cos(angles).astype(np.float32)), graph.constant(np.sin(angles).astype(np.float32))


def _layer(
    graph: _Graph, weights: _Checkpoint, config: dict[str, Any], number: int, hidden: str, rotary: tuple[str, str]
) -> str:
    def weight(name: str) -> NDArray[np.float32]:
        return weights[f"model.layers.{number}.{name}"]

    packed = np.concatenate([weight(f"self_attn.{part}_proj") for part in "qkv"])
    attended = graph.apply(
        "GroupQueryAttention",
        *graph.project(graph.normalise(hidden, weight("input_layernorm")), packed),
        *("", "", f"past{2 * number}", f"past{2 * number + 1}", "last_position", "length", *rotary),
        also=(f"present{2 * number}", f"present{2 * number + 1}"),
        domain=_CONTRIB,
        num_heads=config["num_attention_heads"],
        kv_num_heads=config["num_key_value_heads"],
        do_rotary=config["no_rope_layers"][number],
    )
    hidden = graph.apply("Add", hidden, *graph.project(attended, weight("self_attn.o_proj")))
    normal = graph.normalise(hidden, weight("post_attention_layernorm"))
    gate, up = graph.project(normal, weight("mlp.gate_proj"), weight("mlp.up_proj"))
    gate = graph.apply("Mul", gate, graph.apply("Sigmoid", gate))
    return graph.apply("Add", hidden, *graph.project(graph.apply("Mul", gate, up), weight("mlp.down_proj")))


def _signature(config: dict[str, Any]) -> tuple[list[onnx.ValueInfoProto], list[onnx.ValueInfoProto]]:
    value = helper.make_tensor_value_info
    cache_shape = [1, config["num_key_value_heads"], "capacity", config["head_dim"]]
    caches = range(2 * config["num_hidden_layers"])
    inputs = [
        value("tokens", TensorProto.INT64, [1, "count"]),
        value("last_position", TensorProto.INT32, [1]),
        value("length", TensorProto.INT32, []),
        value("scored", TensorProto.INT64, ["scored"]),
        *(value(f"past{n}", TensorProto.FLOAT, cache_shape) for n in caches),
    ]
    outputs = [
        value("logits", TensorProto.FLOAT, [1, "scored", config["vocab_size"]]),
        *(value(f"present{n}", TensorProto.FLOAT, cache_shape) for n in caches),
    ]
    return inputs, outputs


def convert(checkpoint: Path, target: Path, on_layer: Callable[[int, int], None]) -> None:
    """Write the graph and its weights into the folder `target`."""
    config = read_config(checkpoint)
    weights = _Checkpoint(checkpoint)
    with (target / WEIGHTS_FILE).open("wb") as file:
        graph = _Graph(file, config["rms_norm_eps"])
        table = graph.constant(weights["model.embed_tokens"].astype(np.float16))
        hidden = graph.apply("Cast", graph.apply("Gather", table, "tokens"), to=TensorProto.FLOAT)
        rotary = _rotary_tables(graph, config)
        for number in range(config["num_hidden_layers"]):
            hidden = _layer(graph, weights, config, number, hidden, rotary)
            on_layer(number + 1, config["num_hidden_layers"])
        scored = graph.apply("Gather", hidden, "scored", axis=1)
        head = "lm_head" if "lm_head.weight" in weights.files else "model.embed_tokens"
        logits = graph.project(graph.normalise(scored, weights["model.norm"]), weights[head])
        graph.nodes.append(helper.make_node("Identity", logits, ["logits"]))
    model = helper.make_model(
        helper.make_graph(graph.nodes, "decoder", *_signature(config), graph.constants),
        opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid(_CONTRIB, 1)],
        ir_version=10,
    )
    (target / GRAPH_FILE).write_bytes(model.SerializeToString())
