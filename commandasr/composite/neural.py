"""A causal language model in ONNX, in Optimum's layout, as a rescorer."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from commandasr.acoustic.runtime import open_session
from commandasr.composite.rescoring import Sentence
from commandasr.errors import ModelError
from commandasr.files import read_text

SENTENCE_ENDS = (".", "?", "!", "\n")
LONGEST = 256  # tokens; a longer transcript keeps its first-pass costs


class NeuralRescorer:
    paths = 16
    is_on_scale = False

    def __init__(self, folder: Path) -> None:
        if not (folder / "model.onnx").is_file():
            raise ModelError(f"{folder}: holds no model.onnx; a rescorer is an ARPA file or a causal model's folder")
        try:
            from tokenizers import Tokenizer
        except ImportError as error:
            raise ModelError("a neural rescorer needs commandasr's [neural] extra") from error
        self._session = open_session(folder / "model.onnx")
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            config = json.loads(read_text(folder / "config.json"))
            self._start = int(np.min(config.get("bos_token_id") or config["eos_token_id"]))
            self._ends = [self._ids(mark)[-1] for mark in SENTENCE_ENDS if self._ids(mark)]
            self._sentence_costs = lru_cache(4096)(self._score)
            self._sentence_costs(("a",))
        except Exception as error:  # neither the tokenizer's errors nor the runtime's have a narrower base
            raise ModelError(f"{folder}: is not a causal language model in Optimum's layout: {error}") from error

    def costs(self, sentences: Sequence[Sentence], first_pass: Sequence[np.ndarray]) -> list[np.ndarray]:
        if any(len(self._ids(" ".join(words))) > LONGEST for words in sentences):
            return list(first_pass)
        return list(map(self._sentence_costs, sentences))

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def _score(self, words: Sentence) -> np.ndarray:
        # Written as the model's training text is: it knows "I", and sentences that start with a capital.
        written = [
            word.capitalize() if not place or word.partition("'")[0] == "i" else word
            for place, word in enumerate(words)
        ]
        encoding = self._tokenizer.encode(" ".join(written), add_special_tokens=False)
        logits = self._logits([self._start, *encoding.ids])
        logits -= logits.max(axis=1, keepdims=True)
        totals = np.log(np.exp(logits).sum(axis=1))
        token_costs = totals[:-1] - logits[np.arange(len(encoding.ids)), encoding.ids]
        word_ends = np.cumsum([len(word) + 1 for word in written]) - 1
        owners = np.searchsorted(word_ends, [end for _, end in encoding.offsets])
        end_cost = totals[-1] - np.logaddexp.reduce(logits[-1, self._ends])
        return np.append(np.bincount(owners, token_costs, len(words)), end_cost)

    def _logits(self, ids: list[int]) -> np.ndarray:
        row = np.array([ids], np.int64)
        known = {"input_ids": row, "attention_mask": np.ones_like(row), "position_ids": np.arange(len(ids))[None]}
        inputs = {
            each.name: known[each.name] if each.name in known else _empty_past(each.shape)
            for each in self._session.get_inputs()
        }
        return self._session.run(["logits"], inputs)[0][0]


def _empty_past(shape: list[int | str]) -> np.ndarray:
    _, heads, _, size = shape
    return np.zeros((1, int(heads), 0, int(size)), np.float32)
