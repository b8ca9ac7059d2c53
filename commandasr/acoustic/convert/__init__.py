"""Transformers checkpoints to int8 ONNX, without PyTorch. A new family is one module and one entry here."""

from pathlib import Path

from commandasr.acoustic.convert import parakeet, wav2vec2
from commandasr.acoustic.convert.checkpoint import Checkpoint
from commandasr.acoustic.convert.graph import Graph

FAMILIES = {"parakeet_ctc": (parakeet.convert, "model.int8.onnx"), "wav2vec2": (wav2vec2.convert, "model.onnx")}


def convert(source: Path, folder: Path) -> None:
    """Fill `folder` with the model that the checkpoint in `source` holds."""
    checkpoint = Checkpoint(source)
    family = checkpoint.json("config.json").get("model_type")
    if family not in FAMILIES:
        raise ValueError(f"its model_type is {family}, and only {' and '.join(FAMILIES)} can be")
    write, name = FAMILIES[family]
    with (folder / f"{name}.data").open("wb") as weights:
        model = write(checkpoint, Graph(weights, f"{name}.data"), folder)
    (folder / name).write_bytes(model)
