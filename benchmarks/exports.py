"""Other runtimes on our converted default model, beside the Transformers reference, on open speech.

Usage: python benchmarks/exports.py, once `make .venv-peers/installed` has set the peers up.
"""

import numpy as np
import torch
import transformers
from corpus import clips, show
from peers.lineup import NEURAL
from peers.remote import Peer
from peers.stock import transformers_model

from commandasr.acoustic.audio import read_audio
from commandasr.acoustic.store import model_folder
from commandasr.evaluation.metrics import word_errors


def reference(paths):
    model, extractor = transformers_model(), transformers.ParakeetFeatureExtractor()
    pieces = [line.split()[0] for line in (model_folder("default") / "tokens.txt").read_text("utf-8").splitlines()]
    for path in paths:
        with torch.no_grad():
            best = model(**extractor(read_audio(path), sampling_rate=16000, return_tensors="pt")).logits[0].argmax(-1)
        yield "".join(pieces[token] for token in best.unique_consecutive()).replace("<blk>", "").replace("▁", " ")


if __name__ == "__main__":
    speech = clips("open-speech")
    paths, texts = [clip.audio for clip in speech], {}
    for package in NEURAL:
        with Peer(package, folder=str(model_folder("default")), threads=2) as peer:
            texts[package] = [peer(read_audio(path))[0] for path in paths]
    texts["Transformers, float32"] = list(reference(paths))
    counts = {n: [word_errors(c.text, t, "en") for c, t in zip(speech, some, strict=True)] for n, some in texts.items()}
    show(["Runtime", "Word error rate"], [[n, f"{np.divide(*np.sum(some, axis=0)):.1%}"] for n, some in counts.items()])
