"""Log-probabilities as the costs that the search pays: dear where the model is sure, and cheap where it is not."""

import numpy as np

from commandasr.composite.spelling import Speller
from commandasr.jit import njit
from commandasr.search import FrameCosts
from commandasr.weights import Weights

# The probabilities between which a price goes from nothing to its whole.
CONTRADICTING, OVERRULING, SKIPPING = (0.8, 0.95), (0.68, 0.97), (0.55, 0.9)
NEIGHBOURHOOD = 5  # frames on each side over which the model's doubt is averaged
NEAR_TIE = 10.0  # nats; a token that is nearer than this to certainty contradicts only in part
USUAL_FRAME_SECONDS = 0.08
NEGLIGIBLE = -14.0  # a log-probability that adds nothing to a sum
DEAREST = np.float32(80.0)  # stands in for a probability of zero

# What the model made of one frame.
HEARD = np.dtype(
    [
        ("best", "i8"),  # its likeliest token, and that one's probability
        ("chance", "f8"),
        ("any_word", "f8"),  # the probability of all the tokens that mark a word
        ("any_token", "f8"),  # the same, or of the likeliest token but the blank if that is more
        ("entropy", "f8"),
    ]
)


def frame_costs(log_probs: np.ndarray, frame_seconds: float, speller: Speller, weights: Weights) -> FrameCosts:
    # A model with more frames a second has more blanks, and gives much the same evidence more times.
    rate = min(1.0, frame_seconds / USUAL_FRAME_SECONDS)
    prices = weights.doubt, weights.blank, weights.contradiction, weights.overruling * speller.has_spaces, weights.skip
    log_probs = np.ascontiguousarray(log_probs, np.float32)
    if log_probs.shape[1] != len(speller.tokens):
        raise ValueError(f"expected {len(speller.tokens)} scores a frame, not {log_probs.shape[1]}")
    return FrameCosts(*_costs(log_probs, speller.marks_word, speller.blank, rate, *map(float, prices)))


@njit(cache=True, nogil=True)
def _costs(
    log_probs: np.ndarray,
    marks_word: np.ndarray,
    blank: int,
    rate: float,
    doubt: float,
    blank_cost: float,
    contradiction: float,
    overruling: float,
    skip: float,
) -> tuple[np.ndarray, np.ndarray]:
    heard = _summarise(log_probs, marks_word, blank)
    clear_share = _shares_of_clear_words(heard, marks_word, blank)
    costs, gap = np.empty(log_probs.shape, np.float32), np.empty(len(heard), np.float32)
    for frame, row in enumerate(heard):
        # Noise spreads the probability over many tokens. There the audio counts for less, and the grammar for more.
        scale = np.float32(rate ** (1 / 3) / (1 + doubt * _entropy_around(heard, frame)))
        price = np.float32(contradiction * _ramp(row["any_word"], CONTRADICTING) + overruling * clear_share[frame])
        for token in range(len(marks_word)):
            cost = min(-log_probs[frame, token], DEAREST)
            costs[frame, token] = scale * cost + price * min(cost * np.float32(1 / NEAR_TIE), np.float32(1))
        costs[frame, blank] += blank_cost * rate
        # Calling a short word or an ending blank is cheap: "don't open it" would be "open it", and "eighty" "eight".
        gap[frame] = costs[frame, blank] + skip * _ramp(row["any_token"], SKIPPING)
    return costs, gap


@njit(cache=True, nogil=True)
def _summarise(log_probs: np.ndarray, marks_word: np.ndarray, blank: int) -> np.ndarray:
    heard = np.zeros(len(log_probs), HEARD)
    for frame, row in enumerate(heard):
        for token, log_prob in enumerate(log_probs[frame]):
            if log_prob > NEGLIGIBLE:
                chance = np.exp(log_prob)
                row["entropy"] -= chance * log_prob
                row["any_word"] += chance * marks_word[token]
                row["any_token"] = max(row["any_token"], row["any_word"], chance * (token != blank))
                if chance > row["chance"]:
                    row["best"], row["chance"] = token, chance
    return heard


@njit(cache=True, nogil=True)
def _shares_of_clear_words(heard: np.ndarray, marks_word: np.ndarray, blank: int) -> np.ndarray:
    """How sure each word of the greedy reading is, divided among the frames at which its tokens peak.

    A word is as sure as its weakest token. Noise seldom makes a whole word sure, so a sure one was really said.
    """
    shares, peaks, count = np.zeros(len(heard)), np.empty(len(heard), np.int64), 0
    for frame, row in enumerate(heard):
        if row["best"] == blank:
            continue
        if frame and row["best"] == heard[frame - 1]["best"]:
            if row["chance"] > heard[peaks[count - 1]]["chance"]:
                peaks[count - 1] = frame
        else:
            peaks[count], count = frame, count + 1
    first, weakest = 0, 1.0
    for end in range(1, count + 1):
        weakest = min(weakest, heard[peaks[end - 1]]["chance"])
        if end == count or marks_word[heard[peaks[end]]["best"]]:
            for frame in peaks[first:end]:
                shares[frame] = _ramp(weakest, OVERRULING) / (end - first)
            first, weakest = end, 1.0
    return shares


@njit(cache=True, nogil=True)
def _entropy_around(heard: np.ndarray, frame: int) -> float:
    total = 0.0
    for near in range(frame - NEIGHBOURHOOD, frame + NEIGHBOURHOOD + 1):
        total += heard[min(max(near, 0), len(heard) - 1)]["entropy"]
    return total / (2 * NEIGHBOURHOOD + 1)


@njit(cache=True, nogil=True)
def _ramp(chance: float, ends: tuple[float, float]) -> float:
    return min(max((chance - ends[0]) / (ends[1] - ends[0]), 0.0), 1.0)
