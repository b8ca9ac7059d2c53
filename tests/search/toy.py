"""Small composites, and frame scores made by hand."""

import numpy as np

from commandasr.acoustic.alphabet import Alphabet
from commandasr.composite import Composite, Speller, Weights
from commandasr.grammar import load_grammar
from commandasr.ngram import train


def composite(folder, grammar, sentences, tokens, weights=None, **settings):
    (folder / "toy.yaml").write_text(grammar)
    ngram = train([sentence.split() for sentence in sentences])
    speller = Speller(Alphabet(("", *tokens), blank=0))
    return Composite(load_grammar(folder / "toy.yaml"), ngram, speller, weights or Weights(), **settings)


def frames(model, *heard, floor=1e-7):
    """Each of `heard` is a token or {token: probability}, and a blank frame follows it."""
    tokens = model.speller.tokens
    rows = np.full((2 * len(heard), len(tokens)), floor)
    rows[1::2, 0] = 1
    for row, shares in zip(rows[::2], heard, strict=True):
        for token, share in ({shares: 1} if isinstance(shares, str) else shares).items():
            row[tokens.index(token)] = share
    return np.log(rows / rows.sum(axis=1, keepdims=True)).astype(np.float32)
