"""Parakeet CTC (a FastConformer) in the NeMo layout that sherpa-onnx and onnx-asr read."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from commandasr.acoustic.convert.checkpoint import Checkpoint
from commandasr.acoustic.convert.graph import FLOAT, INT64, Graph, Value

FARTHEST = 512  # frames (41 s) for which relative positions are tabled; farther ones count as this far
BAND = 32  # channels


class Frames(NamedTuple):
    """What every layer needs to know of the sequence, computed once."""

    real: Value  # [batch, time, 1]: 1 for a frame, 0 for padding
    padding_bias: Value  # [batch, 1, 1, time]
    distances: Value  # [2 time - 1]: rows of the position table
    shift: Value  # [batch, heads, time, time]: which of those rows joins each query to each key


def convert(checkpoint: Checkpoint, graph: Graph, folder: Path) -> bytes:
    config = checkpoint.json("config.json")["encoder_config"]
    width, bins, factor = config["hidden_size"], config["num_mel_bins"], config["subsampling_factor"]
    gain = width**0.5 if config["scale_input"] else 1.0
    x, lengths = _subsample(graph, checkpoint / "encoder.subsampling", factor, gain)
    frames = _frames(graph, x, lengths, config["num_attention_heads"])
    positions = _sinusoids(width)
    for index in range(config["num_hidden_layers"]):
        layer = checkpoint / f"encoder.layers.{index}"
        x = graph("Add", x, _feed_forward(graph, layer, x, "feed_forward1"))
        x = graph("Add", x, _attention(graph, layer, x, frames, positions))
        x = graph("Add", x, _convolution(graph, layer, x, frames))
        x = graph("Add", x, _feed_forward(graph, layer, x, "feed_forward2"))
        x = graph.layer_norm(x, *layer.affine("norm_out"))
    graph.name(graph("LogSoftmax", graph.exact_linear(x, *checkpoint.affine("ctc_head")), axis=-1), "logprobs")

    vocabulary = checkpoint.json("tokenizer.json")["model"]["vocab"]
    pieces = [*sorted(vocabulary, key=vocabulary.get), "<blk>"]
    for name in ("tokens.txt", "vocab.txt"):
        (folder / name).write_text("".join(f"{piece} {index}\n" for index, piece in enumerate(pieces)), "utf-8")
    layout = {"model_type": "nemo-conformer-ctc", "features_size": bins, "subsampling_factor": factor}
    (folder / "config.json").write_text(json.dumps(layout))
    return graph.model(
        {"audio_signal": (FLOAT, ["batch", bins, "time"]), "length": (INT64, ["batch"])},
        {"logprobs": (FLOAT, ["batch", "frames", len(pieces)])},
        {
            "model_type": "EncDecCTCModelBPE",
            "vocab_size": str(len(pieces)),
            "subsampling_factor": str(factor),
            "normalize_type": "per_feature",
        },
    )


def _steps(graph: Graph, x: Value, axis: int) -> Value:
    return graph("Range", np.array(0), graph("Gather", graph("Shape", x), np.array(axis)), np.array(1))


def _real(graph: Graph, steps: Value, lengths: Value) -> Value:
    return graph("Cast", graph("Less", steps, graph("Unsqueeze", lengths, [1])), to=FLOAT)


def _subsample(graph: Graph, module: Checkpoint, factor: int, gain: float) -> tuple[Value, Value]:
    def halved(x: Value, layer: int, channels: slice = slice(None)) -> Value:
        weight, bias = (each[channels] for each in module.affine(f"layers.{layer}"))
        return graph("Conv", x, weight, bias, strides=[2, 2], pads=[1] * 4, group=len(weight) if layer else 1)

    def mixed(x: Value, layer: int) -> Value:
        return graph("Relu", graph("Conv", x, *module.affine(f"layers.{layer}")))

    # The first layer's output is by far the largest tensor, so it is made and used a few channels at a time.
    image = graph("Unsqueeze", graph("Transpose", "audio_signal", perm=[0, 2, 1]), [1])
    bands = [slice(first, first + BAND) for first in range(0, len(module["layers.0.bias"]), BAND)]
    x = mixed(graph("Concat", *(halved(graph("Relu", halved(image, 0, band)), 2, band) for band in bands), axis=1), 3)
    for stage in range(2, factor.bit_length() - 1):
        x = mixed(halved(x, 3 * stage - 1), 3 * stage)
    lengths = graph("Div", graph("Add", "length", [factor - 1]), [factor])
    x = graph("Reshape", graph("Transpose", x, perm=[0, 2, 1, 3]), [0, 0, -1])
    weight, bias = module.affine("linear")
    return graph.exact_linear(x, weight * gain, bias * gain), lengths


def _frames(graph: Graph, x: Value, lengths: Value, heads: int) -> Frames:
    steps = _steps(graph, x, axis=1)
    real = _real(graph, steps, lengths)
    last = graph("ReduceMax", steps, keepdims=0)
    distances = graph("Range", graph("Neg", last), graph("Add", last, np.array(1)), np.array(1))
    shift = graph("Add", graph("Sub", graph("Unsqueeze", steps, [1]), steps), last)
    return Frames(
        real=graph("Unsqueeze", real, [2]),
        padding_bias=graph("Unsqueeze", graph("Mul", graph("Sub", real, 1.0), 1e4), [1, 2]),
        distances=graph("Clip", graph("Add", distances, np.array(FARTHEST)), np.array(0), np.array(2 * FARTHEST)),
        shift=graph("Expand", shift, graph("Concat", graph("Shape", lengths), [heads, 1, 1], axis=0)),
    )


def _sinusoids(width: int) -> np.ndarray:
    angles = np.outer(np.arange(-FARTHEST, FARTHEST + 1), 1e4 ** (-np.arange(0, width, 2) / width))
    return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(-1, width).astype(np.float32)


def _normed_linear(
    graph: Graph, x: Value, norm: tuple[np.ndarray, np.ndarray], weight: np.ndarray, bias: np.ndarray
) -> Value:
    """Layer norm, then a product.

    A few channels leave the norm far larger than the rest, and would use up the eight bits. They are the ones with a
    high gain and small weights, so the excess gain is moved into the weights.
    """
    weight = weight.reshape(len(weight), -1)
    excess = np.abs(norm[0]) / np.linalg.norm(weight, axis=0)
    moved = np.maximum(excess / np.median(excess), 1)
    return graph.linear(graph.layer_norm(x, norm[0] / moved, norm[1] / moved), weight * moved, bias)


def _feed_forward(graph: Graph, layer: Checkpoint, x: Value, name: str) -> Value:
    x = _normed_linear(graph, x, layer.affine(f"norm_{name}"), *layer.affine(f"{name}.linear1"))
    weight, bias = layer.affine(f"{name}.linear2")
    return graph.linear(graph("QuickGelu", x, alpha=1.0), weight / 2, bias / 2)  # with alpha 1, this is SiLU


def _attention(graph: Graph, layer: Checkpoint, x: Value, frames: Frames, positions: np.ndarray) -> Value:
    module = layer / "self_attn"
    content_bias, position_bias = module["bias_u"], module["bias_v"]
    heads, size = content_bias.shape
    weight, bias = module.affine("q_proj", "k_proj", "v_proj")
    bias[: heads * size] += content_bias.ravel()
    x = _normed_linear(graph, x, layer.affine("norm_self_att"), weight, bias)
    query, key, value = graph.several(3, "Split", x, axis=-1)

    table = (positions @ module["relative_k_proj.weight"].T / size**0.5).reshape(-1, heads, size).transpose(1, 0, 2)
    rows = graph("Gather", table.astype(np.float16), frames.distances, axis=1)  # halved, the tables are 50 MB
    relative_keys = graph("Transpose", graph("Cast", rows, to=FLOAT), perm=[0, 2, 1])
    by_head = graph("Add", graph("Reshape", query, [0, 0, heads, size]), position_bias - content_bias)
    by_distance = graph("MatMul", graph("Transpose", by_head, perm=[0, 2, 1, 3]), relative_keys)
    scores = graph("Add", graph("GatherElements", by_distance, frames.shift, axis=3), frames.padding_bias)
    x = graph("MultiHeadAttention", query, key, value, "", "", scores, num_heads=heads)
    return graph.linear(x, *module.affine("o_proj"))


def _convolution(graph: Graph, layer: Checkpoint, x: Value, frames: Frames) -> Value:
    module = layer / "conv"
    x = _normed_linear(graph, x, layer.affine("norm_conv"), *module.affine("pointwise_conv1"))
    signal, gate = graph.several(2, "Split", x, axis=-1)
    x = graph("Mul", graph("Mul", signal, graph("Sigmoid", gate)), frames.real)

    weight, bias = module.affine("depthwise_conv")
    gain = module["norm.weight"] / np.sqrt(module["norm.running_var"] + 1e-5)  # batch norm, folded in
    weight, bias = weight * gain[:, None, None], (bias - module["norm.running_mean"]) * gain + module["norm.bias"]
    # As an image one row high: the runtime's fast depthwise kernels are two-dimensional.
    x = graph("Transpose", graph("Unsqueeze", x, [1]), perm=[0, 3, 1, 2])
    x = graph("Conv", x, weight[:, :, None], bias, group=len(weight), pads=[0, weight.shape[-1] // 2] * 2)
    x = graph("Squeeze", graph("Transpose", x, perm=[0, 2, 3, 1]), [1])
    return graph.linear(graph("QuickGelu", x, alpha=1.0), *module.affine("pointwise_conv2"))
