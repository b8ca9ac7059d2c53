"""From sentences to a model."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from commandasr.errors import NgramError
from commandasr.ngram.counts import Corpus, Counts, Sentences
from commandasr.ngram.model import MARKERS, Ngram
from commandasr.ngram.smoothing import SMOOTHINGS, Options, additive, kneser_ney, linear_interpolation

HIGHEST_ORDER = 5
ADDED_COUNT = 0.01


def train(
    sentences: Sentences,
    order: int = 3,
    smoothing: str = "kneser-ney",
    *,
    vocabulary: Iterable[str] | None = None,
    max_words: int | None = None,
    min_count: int = 0,
    added_count: float | None = None,
    held_out: Sentences | None = None,
) -> Ngram:
    """A model of sentences that are already lists of words.

    A word becomes <unk> unless it is in `vocabulary`, among the `max_words` commonest, and seen `min_count` times.
    `added_count` is for additive smoothing, and `held_out` fits Kneser-Ney's discounts or interpolation's weights.
    """
    method = SMOOTHINGS.get(smoothing)
    if method is None:
        raise NgramError(f"there is no smoothing {smoothing!r}: choose from {', '.join(SMOOTHINGS)}")
    if not 1 <= order <= HIGHEST_ORDER:
        raise NgramError(f"the order must be from 1 to {HIGHEST_ORDER}, not {order}")
    if added_count is not None and not (method is additive and 0 < added_count < 1e9):
        raise NgramError("an added count is a number above 0, and is only for the smoothing 'additive'")
    if held_out is not None and method not in (kneser_ney, linear_interpolation):
        raise NgramError("held-out text is only for the smoothings 'kneser-ney' and 'interpolation'")
    if max_words is not None and max_words < 1:
        raise NgramError(f"the limit on words must be 1 or more, not {max_words}")

    corpus = Corpus.of(sentences)
    if vocabulary is not None:
        corpus = corpus.within(list(dict.fromkeys(chain(MARKERS, vocabulary))))
    if max_words or min_count:
        corpus = corpus.within(_commonest(corpus, max_words, min_count))
    options = Options(
        added_count or ADDED_COUNT, None if held_out is None else Corpus.of(held_out).within(corpus.words)
    )
    counts = Counts.of(corpus, order)
    return Ngram.from_probabilities(corpus.words, order, counts.trie, method(counts, options))


def _commonest(corpus: Corpus, max_words: int | None, min_count: int) -> list[str]:
    seen = np.bincount(corpus.tokens[corpus.predicted], minlength=len(corpus.words))
    numbers = [number for number in range(len(MARKERS), len(corpus.words)) if seen[number] >= min_count]
    numbers.sort(key=lambda number: (-seen[number], corpus.words[number]))
    return [*MARKERS, *(corpus.words[number] for number in numbers[:max_words])]
