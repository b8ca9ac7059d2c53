"""The default model's weights as anyone would export them: torch.onnx, then int8 for the matrix products."""

import json
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from commandasr.acoustic.store import MODELS, checkpoint_folder, model_folder
from commandasr.files import cache_folder


def stock_model():
    """Its folder, in the layout that sherpa-onnx and onnx-asr read. It is made once."""
    folder = cache_folder() / "peers" / f"stock-{MODELS['default'].revision[:8]}"
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        # In a process of its own, so that PyTorch's threads and memory are gone before anything is timed.
        with (
            tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
            ProcessPoolExecutor(1, get_context("spawn")) as pool,
        ):
            pool.submit(_make, Path(scratch)).result().rename(folder)
    return folder


def transformers_model():
    import torch
    import transformers

    return transformers.ParakeetForCTC.from_pretrained(checkpoint_folder("default"), dtype=torch.float32).eval()


def _make(scratch):
    import onnx
    from onnxruntime.quantization import QuantType, quantize_dynamic

    (folder := scratch / "int8").mkdir()
    exact, rounded = scratch / "model.onnx", folder / "model.int8.onnx"
    _export(exact)
    quantize_dynamic(exact, rounded, op_types_to_quantize=["MatMul"], weight_type=QuantType.QInt8)
    for name in "config.json", "tokens.txt", "vocab.txt":
        shutil.copy(model_folder("default") / name, folder)

    model, config = onnx.load(rounded), json.loads((folder / "config.json").read_text())
    facts = {
        "model_type": "EncDecCTCModelBPE",
        "normalize_type": "per_feature",
        "subsampling_factor": str(config["subsampling_factor"]),
        "vocab_size": str(len((folder / "tokens.txt").read_text("utf-8").splitlines())),
    }
    onnx.helper.set_model_props(model, facts)  # sherpa-onnx reads these
    onnx.save(model, rounded)
    return folder


def _export(path):
    import torch

    class NemoLayout(torch.nn.Module):
        def __init__(self, model):
            super().__init__()
            self.model = model

        def forward(self, audio_signal, length):
            real = torch.arange(audio_signal.shape[2]) < length[:, None]
            return self.model(audio_signal.transpose(1, 2), real.long()).logits.log_softmax(-1)

    model = transformers_model()
    with torch.no_grad():
        torch.onnx.export(
            NemoLayout(model).eval(),
            (torch.randn(1, model.config.encoder_config.num_mel_bins, 100), torch.tensor([90])),
            str(path),
            input_names=["audio_signal", "length"],
            output_names=["logprobs"],
            dynamic_axes={
                "audio_signal": {0: "batch", 2: "time"},
                "length": [0],
                "logprobs": {0: "batch", 1: "frames"},
            },
            opset_version=17,
            dynamo=False,
        )
