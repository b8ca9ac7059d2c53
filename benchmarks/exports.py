"""Other runtimes on our converted default model, beside the Transformers reference, on open speech.

Usage: python benchmarks/exports.py PEERS, where PEERS is the Python of an environment of their own, made with
`pip install sherpa-onnx onnx-asr onnxruntime soundfile`.
"""

import subprocess
import sys

import numpy as np
import torch
import transformers
from corpus import clips, show

from commandasr.acoustic.audio import read_audio
from commandasr.acoustic.store import checkpoint_folder, model_folder
from commandasr.evaluation.metrics import word_errors

PEERS = {
    "sherpa-onnx": """
import sys, sherpa_onnx, soundfile
folder = sys.argv[1]
model = sherpa_onnx.OfflineRecognizer.from_nemo_ctc(f"{folder}/model.int8.onnx", f"{folder}/tokens.txt", num_threads=2)
for path in sys.argv[2:]:
    stream = model.create_stream()
    stream.accept_waveform(16000, soundfile.read(path, dtype="float32")[0])
    model.decode_stream(stream)
    print(stream.result.text)
""",
    "onnx-asr": """
import sys, onnx_asr, soundfile
model = onnx_asr.load_model("nemo-conformer-ctc", sys.argv[1], quantization="int8", providers=["CPUExecutionProvider"])
for path in sys.argv[2:]:
    print(model.recognize(soundfile.read(path, dtype="float32")[0]))
""",
}


def reference(paths):
    folder = checkpoint_folder("default")
    model = transformers.ParakeetForCTC.from_pretrained(folder, dtype=torch.float32).eval()
    extractor = transformers.ParakeetFeatureExtractor()
    pieces = [line.split()[0] for line in (model_folder("default") / "tokens.txt").read_text("utf-8").splitlines()]
    for path in paths:
        with torch.no_grad():
            best = model(**extractor(read_audio(path), sampling_rate=16000, return_tensors="pt")).logits[0].argmax(-1)
        yield "".join(pieces[token] for token in best.unique_consecutive()).replace("<blk>", "").replace("▁", " ")


if __name__ == "__main__":
    speech = clips("open-speech")
    paths, texts = [clip.audio for clip in speech], {}
    for name, script in PEERS.items():
        command = [sys.argv[1], "-c", script, model_folder("default"), *paths]
        texts[name] = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    texts["Transformers, float32"] = list(reference(paths))
    counts = {n: [word_errors(c.text, t, "en") for c, t in zip(speech, some, strict=True)] for n, some in texts.items()}
    show(["Runtime", "Word error rate"], [[n, f"{np.divide(*np.sum(some, axis=0)):.1%}"] for n, some in counts.items()])
