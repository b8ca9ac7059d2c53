"""What n-best lists and neural rescoring gain, and what they cost in time.

Usage: python benchmarks/lattices.py [nbest] [neural]
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from commands import seconds
from corpus import COFFEE, clips, kitchen, show

from commandasr import Recognizer
from commandasr.evaluation import label_clips, score_clips
from commandasr.evaluation.metrics import word_errors
from commandasr.evaluation.tuning import make_examples
from commandasr.evaluation.tuning.rescoring import errors_by_share
from commandasr.recognition.meaning import Reader

LANGUAGE_MODEL = "distilbert/distilgpt2"


def nbest():
    recognizer, orders, noise = Recognizer(COFFEE), clips("coffee"), kitchen(6)
    engine, reader, found = recognizer.load(), Reader(recognizer.grammar), []
    for clip, scores in zip(orders, score_clips(engine.model, orders, noise, progress=True), strict=True):
        result = engine.decode(scores, reader, nbest=5)
        readings = [result, result.candidate, *(each.candidate for each in result.alternatives)]
        found.append(any(each and each.slots == clip.slots for each in readings))
    recordings = [noise.samples(clip) for clip in orders[:60]]
    times = [[seconds(lambda x=x, n=n: recognizer.recognize(x, 16000, nbest=n)) for n in (5, 1)] for x in recordings]
    rows = [
        ["Right answer among the 5 best: held-out half; all", f"{np.mean(found[1::2]):.1%}; {np.mean(found):.1%}"],
        ["Time, against plain recognition", f"{np.divide(*np.sum(times, axis=0)):.2f}x"],
    ]
    show(["Coffee orders at 6 dB", "Result"], rows)


def export(folder):
    """With the inputs and outputs of Optimum's export for text generation."""
    import torch
    import transformers

    model = transformers.AutoModelForCausalLM.from_pretrained(LANGUAGE_MODEL, attn_implementation="eager").eval()

    class Logits(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = model

        def forward(self, input_ids, position_ids):
            future = position_ids[:, None, None, :] > position_ids[:, None, :, None]
            return model(input_ids, attention_mask=future * -1e9, position_ids=position_ids, use_cache=False).logits

    names, example = ["input_ids", "position_ids"], (torch.ones(1, 4, dtype=torch.long), torch.arange(4)[None])
    axes = {name: {1: "length"} for name in [*names, "logits"]}
    options = {"input_names": names, "output_names": ["logits"], "dynamic_axes": axes, "dynamo": False}
    torch.onnx.export(Logits().eval(), example, folder / "model.onnx", **options)
    model.config.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(LANGUAGE_MODEL).save_pretrained(folder)


def neural():
    with tempfile.TemporaryDirectory() as folder:
        export(Path(folder))
        engine = Recognizer("home", rescore=folder).load()
    grammar = engine.composite.grammar
    speech = label_clips(clips("open-speech"), grammar)
    examples = make_examples(grammar, speech, [], [score_clips(engine.model, speech, progress=True)])
    errors = errors_by_share(engine, examples[0::2])
    weights = replace(engine.composite.weights, rescoring=min(errors, key=errors.get))

    rows = []
    for name, varied in ("First pass", engine.varied(rescorer=None)), ("Rescored", engine.varied(weights=weights)):
        unseen, results = examples[1::2], []
        took = seconds(results.extend, (varied.decode(each.scores, each.reader) for each in unseen))
        wrong, words = np.sum([word_errors(e.clip.text, r.text, "en") for e, r in zip(unseen, results, strict=True)], 0)
        rows.append([name, f"{wrong / words:.1%} ({wrong} of {words})", f"{took / len(unseen) * 1000:.0f} ms"])
    print(f"\nThe even-numbered clips chose the weight {weights.rescoring}. On the others:")
    show(["Open speech", "Word error rate", "Time a clip, without the acoustic model"], rows)


if __name__ == "__main__":
    parts = {"nbest": nbest, "neural": neural}
    for part in sys.argv[1:] or parts:
        parts[part]()
