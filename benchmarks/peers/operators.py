"""Where the acoustic model's time goes, and how near its products come to the processor's int8 rate."""

import json
import math
import tempfile
import timeit
from collections import Counter
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import onnxruntime
from corpus import clips
from onnx import TensorProto

from commandasr.acoustic.audio import read_audio
from commandasr.acoustic.convert.graph import Graph
from commandasr.acoustic.model import load_model
from commandasr.acoustic.runtime import open_session
from commandasr.acoustic.speech import score_speech
from peers.figures import table

CLIPS = 8
SMALLEST_SHOWN = 0.005  # of the time
SHAPES = (512, 512, 512), (1024, 1024, 1024), (2048, 1024, 256)  # rows, inputs, outputs: each fits in the caches


def operators(options):
    some = [read_audio(clip.audio) for clip in clips("coffee")[1 :: 2 * options.every][:CLIPS]]
    calls, microseconds, products = Counter(), Counter(), Counter()
    for event in _profile(some, options.threads):
        name = event["args"]["op_name"]
        calls[name] += 1
        microseconds[name] += event["dur"]
        products[name] += _multiplications(event["args"])
    best, rows = max(_int8_rate(*shape, options.threads) for shape in SHAPES), {}

    def cells(count, spent):
        share = f"{spent / microseconds.total():.1%}"
        return {
            "Calls a clip": round(count / len(some)),
            "ms a clip": f"{spent / len(some) / 1000:.1f}",
            "Share": share,
        }

    shown = [name for name, spent in microseconds.most_common() if spent > SMALLEST_SHOWN * microseconds.total()]
    for name in shown:
        rows[name] = cells(calls[name], microseconds[name])
        if rate := products[name] / microseconds[name] / 1000:
            rows[name] |= {"GMAC/s": f"{rate:.0f}", "Of the best int8 rate": f"{rate / best:.0%}"}
    rest = calls.keys() - shown
    rows["The rest"] = cells(sum(map(calls.get, rest)), sum(map(microseconds.get, rest)))
    rows["All"] = cells(calls.total(), microseconds.total())
    rows["*The best int8 rate: a large product in the caches*"] = {"GMAC/s": f"{best:.0f}"}
    return {"operators.md": table("Operator", rows)}


def _profile(some, threads):
    """Each run of each node, in a session that is opened just as the recognizer's is."""
    model, options = load_model("default", threads), onnxruntime.SessionOptions()
    with tempfile.TemporaryDirectory() as scratch:
        options.enable_profiling, options.profile_file_prefix = True, f"{scratch}/profile"
        with patch("onnxruntime.SessionOptions", return_value=options):
            model = replace(model, session=open_session(model.folder / "model.int8.onnx", threads))
        model.score(some[0])  # to warm it
        for samples in some:
            score_speech(model, samples)
        events = json.loads(Path(model.session.end_profiling()).read_text())
    warm = min(event["ts"] + event["dur"] for event in events if event["name"] == "model_run")
    return [event for event in events if event["name"].endswith("kernel_time") and event["ts"] >= warm]


def _multiplications(node):
    if "MatMul" not in node["op_name"]:
        return 0
    [given], [made] = node["input_type_shape"][0].values(), node["output_type_shape"][0].values()
    return given[-1] * math.prod(made)


def _int8_rate(rows, inputs, outputs, threads):
    """In GMAC/s, of the bare product: nothing is quantised or scaled."""
    random, graph, options = np.random.default_rng(0), Graph(), onnxruntime.SessionOptions()
    graph.name(graph("MatMulInteger", "x", random.integers(-64, 64, (inputs, outputs), np.int8)), "y")
    model = graph.model({"x": (TensorProto.UINT8, [rows, inputs])}, {"y": (TensorProto.INT32, [rows, outputs])})
    options.intra_op_num_threads = threads
    session, x = onnxruntime.InferenceSession(model, options), random.integers(0, 256, (rows, inputs), np.uint8)
    return rows * inputs * outputs / min(timeit.repeat(lambda: session.run(None, {"x": x}), number=1, repeat=100)) / 1e9
