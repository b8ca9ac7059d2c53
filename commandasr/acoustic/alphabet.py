"""A model's tokens in one convention, whichever its own is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Alphabet:
    """Plain text in lower case, with a space for the word mark. A token that is never wanted is empty."""

    tokens: tuple[str, ...]
    blank: int
    folded: tuple[tuple[int, int], ...] = ()  # a token, and the one that gets its probability
    pieces: tuple[str, ...] = ()  # as the model names them

    @classmethod
    def from_pieces(cls, pieces: Sequence[str], blank: int) -> "Alphabet":
        """A capital counts for its small letter, and punctuation for the blank."""
        tokens, folded, firsts = [], [], {"": blank}
        for index, piece in enumerate(pieces):
            text = ""
            if index != blank and piece and not re.fullmatch(r"<.+>|\[.+\]", piece):
                text = re.sub('[.,?!;:"。，？！、]', "", re.sub("[▁|]", " ", piece)).lower()
                if firsts.setdefault(text, index) != index:
                    folded.append((index, firsts[text]))
                    text = ""
            tokens.append(text)
        return cls(tuple(tokens), blank, tuple(folded), tuple(pieces))

    def log_probs(self, logits: np.ndarray) -> np.ndarray:
        """From a model's output, [frames, tokens], normalised or not."""
        shifted = (logits - logits.max(axis=1, keepdims=True)).astype(np.float32, copy=False)
        shifted -= np.log(np.exp(shifted).sum(axis=1, keepdims=True))
        for token, into in self.folded:
            shifted[:, into], shifted[:, token] = np.logaddexp(shifted[:, into], shifted[:, token]), -np.inf
        return shifted

    def greedy(self, log_probs: np.ndarray) -> str:
        """The best token in each frame, with no language model."""
        best = log_probs.argmax(axis=1)
        return " ".join("".join(self.tokens[token] for token in best[np.diff(best, prepend=-1) != 0]).split())
