"""Log-probabilities as the costs that the search pays: dear where the model is sure, and cheap where it is not."""

import numpy as np

from commandasr.composite.spelling import Speller
from commandasr.search import FrameCosts
from commandasr.weights import Weights

# The probabilities between which a price goes from nothing to its whole.
CONTRADICTING, SKIPPING = (0.65, 0.95), (0.5, 0.9)
NEIGHBOURHOOD = 7  # frames over which the model's doubt is averaged
NEAR_TIE = 3.0  # nats; a token within about this of certainty does not quite contradict what was heard
USUAL_FRAME_SECONDS = 0.08
DEAREST = 80.0  # stands in for a probability of zero


def frame_costs(log_probs: np.ndarray, frame_seconds: float, speller: Speller, weights: Weights) -> FrameCosts:
    # A model with more frames a second has more blanks, and gives much the same evidence more times.
    rate = min(1.0, frame_seconds / USUAL_FRAME_SECONDS)
    costs = np.minimum(-log_probs, DEAREST, dtype=np.float32)
    probabilities = np.exp(-costs)
    any_word = probabilities[:, speller.word_tokens].sum(axis=1)
    clarity = np.interp(any_word, CONTRADICTING, [0, 1])
    heard = clarity > 0
    distance = 1 - np.exp(costs[heard] / -NEAR_TIE)
    contradiction = (weights.contradiction * clarity[heard, None]).astype(np.float32) * distance

    # Noise spreads the probability over many tokens. There the audio counts for less, and so the grammar for more.
    entropy = _smoothed((probabilities * costs).sum(axis=1))
    costs *= (np.cbrt(rate) / (1 + weights.doubt * entropy[:, None])).astype(np.float32)
    costs[heard] += contradiction
    costs[:, speller.blank] += weights.blank * rate

    # Calling a short word or an ending blank is cheap: "don't open it" would be "open it", and "eighty" "eight".
    probabilities[:, speller.blank] = 0
    skipped = np.maximum(any_word, probabilities.max(axis=1))
    gap = costs[:, speller.blank] + np.interp(skipped, SKIPPING, [0, weights.skip])
    return FrameCosts(np.ascontiguousarray(costs), gap.astype(np.float32))


def _smoothed(values: np.ndarray) -> np.ndarray:
    around = np.arange(len(values))[:, None] + np.arange(NEIGHBOURHOOD) - NEIGHBOURHOOD // 2
    return values.take(around, mode="clip").mean(axis=1)
