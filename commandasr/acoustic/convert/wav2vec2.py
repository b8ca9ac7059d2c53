"""wav2vec2 with a CTC head, in the layout that Optimum exports."""

import shutil
from pathlib import Path

import numpy as np

from commandasr.acoustic.convert.checkpoint import Checkpoint
from commandasr.acoustic.convert.graph import FLOAT, Graph, Value


def convert(checkpoint: Checkpoint, graph: Graph, folder: Path) -> bytes:
    config = checkpoint.json("config.json")
    body = checkpoint / "wav2vec2"
    x = _waveform_features(graph, body / "feature_extractor", config["conv_stride"])
    x = graph.layer_norm(x, *body.affine("feature_projection.layer_norm"))
    x = graph.exact_linear(x, *body.affine("feature_projection.projection"))
    x = graph("Add", x, _positions(graph, body / "encoder.pos_conv_embed.conv", x))
    x = graph.layer_norm(x, *body.affine("encoder.layer_norm"))
    for index in range(config["num_hidden_layers"]):
        layer = body / f"encoder.layers.{index}"
        x = graph("Add", x, _attention(graph, layer / "attention", x, config["num_attention_heads"]))
        x = graph.layer_norm(x, *layer.affine("layer_norm"))
        x = graph("Add", x, _feed_forward(graph, layer / "feed_forward", x))
        x = graph.layer_norm(x, *layer.affine("final_layer_norm"))
    graph.name(graph.exact_linear(x, *checkpoint.affine("lm_head")), "logits")

    for name in ("config.json", "preprocessor_config.json", "vocab.json"):
        shutil.copyfile(checkpoint.folder / name, folder / name)
    return graph.model(
        {"input_values": (FLOAT, ["batch", "samples"])}, {"logits": (FLOAT, ["batch", "frames", config["vocab_size"]])}
    )


def _waveform_features(graph: Graph, module: Checkpoint, strides: list[int]) -> Value:
    x = graph("Unsqueeze", "input_values", [1])
    for index, stride in enumerate(strides):
        x = graph("Conv", x, module[f"conv_layers.{index}.conv.weight"], strides=[stride])
        if index == 0:
            x = graph("InstanceNormalization", x, *module.affine("conv_layers.0.layer_norm"))
        x = graph("Gelu", x)
    return graph("Transpose", x, perm=[0, 2, 1])


def _positions(graph: Graph, module: Checkpoint, x: Value) -> Value:
    direction = module["weight_v"]
    weight = module["weight_g"] * direction / np.sqrt((direction**2).sum(axis=(0, 1), keepdims=True))
    width, group_size, kernel = weight.shape
    x = graph("Transpose", x, perm=[0, 2, 1])
    x = graph("Conv", x, weight, module["bias"], group=width // group_size, pads=[kernel // 2, (kernel - 1) // 2])
    return graph("Transpose", graph("Gelu", x), perm=[0, 2, 1])


def _attention(graph: Graph, module: Checkpoint, x: Value, heads: int) -> Value:
    query_key_value = graph.several(3, "Split", graph.linear(x, *module.affine("q_proj", "k_proj", "v_proj")), axis=-1)
    return graph.linear(graph("MultiHeadAttention", *query_key_value, num_heads=heads), *module.affine("out_proj"))


def _feed_forward(graph: Graph, module: Checkpoint, x: Value) -> Value:
    x = graph("Gelu", graph.linear(x, *module.affine("intermediate_dense")))
    return graph.linear(x, *module.affine("output_dense"))
