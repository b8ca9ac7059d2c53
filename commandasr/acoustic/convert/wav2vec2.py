"""wav2vec2 with a CTC head, in the layout that Optimum exports."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np

from commandasr.acoustic.convert.checkpoint import Checkpoint
from commandasr.acoustic.convert.graph import FLOAT, Graph, Value


def convert(checkpoint: Checkpoint, graph: Graph, folder: Path) -> bytes:
    config = checkpoint.json("config.json")
    if config.get("add_adapter") or config.get("adapter_attn_dim") or config.get("hidden_act", "gelu") != "gelu":
        raise ValueError("wav2vec2 with adapters, or with an activation other than GELU, can't be")
    body = checkpoint / "wav2vec2"
    x = _waveform_features(graph, body / "feature_extractor", config["conv_stride"], config["feat_extract_norm"])
    x = graph.layer_norm(x, *body.affine("feature_projection.layer_norm"))
    x = graph.exact_linear(x, *body.affine("feature_projection.projection"))
    x = graph("Add", x, _positions(graph, body / "encoder.pos_conv_embed.conv", x))

    # XLS-R normalises before each step and once at the end; the first models did the reverse.
    norm_first = config["do_stable_layer_norm"]
    if not norm_first:
        x = graph.layer_norm(x, *body.affine("encoder.layer_norm"))
    attention = partial(_attention, heads=config["num_attention_heads"])
    for index in range(config["num_hidden_layers"]):
        layer = body / f"encoder.layers.{index}"
        for step, norm in (attention, layer.affine("layer_norm")), (_feed_forward, layer.affine("final_layer_norm")):
            if norm_first:
                x = graph("Add", x, step(graph, layer, graph.layer_norm(x, *norm)))
            else:
                x = graph.layer_norm(graph("Add", x, step(graph, layer, x)), *norm)
    if norm_first:
        x = graph.layer_norm(x, *body.affine("encoder.layer_norm"))
    graph.name(graph.exact_linear(x, *checkpoint.affine("lm_head")), "logits")

    for name in ("config.json", "preprocessor_config.json", "vocab.json"):
        shutil.copyfile(checkpoint.folder / name, folder / name)
    return graph.model(
        {"input_values": (FLOAT, ["batch", "samples"])}, {"logits": (FLOAT, ["batch", "frames", config["vocab_size"]])}
    )


def _waveform_features(graph: Graph, module: Checkpoint, strides: list[int], norm: str) -> Value:
    x = graph("Unsqueeze", "input_values", [1])
    for index, stride in enumerate(strides):
        layer = module / f"conv_layers.{index}"
        x = graph("Conv", x, *layer.affine("conv"), strides=[stride])
        if norm == "layer":
            x = graph.layer_norm(graph("Transpose", x, perm=[0, 2, 1]), *layer.affine("layer_norm"))
            x = graph("Transpose", x, perm=[0, 2, 1])
        elif index == 0:
            x = graph("InstanceNormalization", x, *layer.affine("layer_norm"))
        x = graph("Gelu", x)
    return graph("Transpose", x, perm=[0, 2, 1])


def _positions(graph: Graph, module: Checkpoint, x: Value) -> Value:
    names = ("weight_g", "weight_v") if "weight_g" in module else [f"parametrizations.weight.original{n}" for n in "01"]
    length, direction = (module[name] for name in names)
    weight = length * direction / np.sqrt((direction**2).sum(axis=(0, 1), keepdims=True))
    width, group_size, kernel = weight.shape
    x = graph("Transpose", x, perm=[0, 2, 1])
    x = graph("Conv", x, weight, module["bias"], group=width // group_size, pads=[kernel // 2, (kernel - 1) // 2])
    return graph("Transpose", graph("Gelu", x), perm=[0, 2, 1])


def _attention(graph: Graph, layer: Checkpoint, x: Value, heads: int) -> Value:
    module = layer / "attention"
    query_key_value = graph.several(3, "Split", graph.linear(x, *module.affine("q_proj", "k_proj", "v_proj")), axis=-1)
    return graph.linear(graph("MultiHeadAttention", *query_key_value, num_heads=heads), *module.affine("out_proj"))


def _feed_forward(graph: Graph, layer: Checkpoint, x: Value) -> Value:
    module = layer / "feed_forward"
    x = graph("Gelu", graph.linear(x, *module.affine("intermediate_dense")))
    return graph.linear(x, *module.affine("output_dense"))
