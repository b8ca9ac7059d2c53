"""Log-probabilities as the costs that the search pays."""

import numpy as np

from commandasr.composite.spelling import Speller
from commandasr.composite.weights import Weights
from commandasr.search import FrameCosts

UNCLEAR, CLEAR = 0.5, 0.9  # between these probabilities, skipping a word goes from free to its full price


def frame_costs(log_probs: np.ndarray, speller: Speller, weights: Weights) -> FrameCosts:
    costs = np.ascontiguousarray(log_probs * -weights.acoustic, np.float32)
    costs[:, speller.blank] += weights.blank
    # Calling a short word blank is cheap, and would turn "don't open it" into "open it". Each word has one token
    # with a space in it, so a path that rests between words on such a frame is passing over a word.
    word_heard = np.exp(log_probs[:, speller.spaced_tokens]).sum(axis=1)
    gap = costs[:, speller.blank] + np.interp(word_heard, [UNCLEAR, CLEAR], [0, weights.skip])
    return FrameCosts(costs, gap.astype(np.float32))
