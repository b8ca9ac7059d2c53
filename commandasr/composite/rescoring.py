"""A second opinion on the words that the n-gram gave. The grammar's costs and the backoff weights stay as they were."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from commandasr.errors import InputError
from commandasr.ngram import Ngram, advance

Sentence = tuple[str, ...]
WordCost = Callable[[Sentence, str, float], float]  # the words before, a word or "</s>", its cost -> its new cost


class Rescorer(Protocol):
    @property
    def paths(self) -> int:
        """How many of the best to rescore, from the grammar and again from the fallback."""

    @property
    def is_on_scale(self) -> bool:
        """Whether its costs compare with an n-gram's. If not, they only reorder commands, and reorder the rest."""

    def costs(self, sentences: Sequence[Sentence], first_pass: Sequence[np.ndarray]) -> list[np.ndarray]:
        """For each sentence, the cost of each word and then of its end."""


def ngram_costs(ngram: Ngram, ids: Sequence[int]) -> np.ndarray:
    costs, state = np.empty(len(ids) + 1), ngram.start
    for place, word in enumerate([*ids, ngram.end]):
        costs[place], state = advance(ngram.arrays, state, word)
    return costs


def word_id(ngram: Ngram, word: str) -> int:
    """Some tools write their n-grams in capitals."""
    return ngram.index.get(word) or ngram.index.get(word.upper(), ngram.unknown)


@dataclass(frozen=True)
class NgramRescorer:
    ngram: Ngram
    paths: int = 60
    is_on_scale = True

    def costs(self, sentences: Sequence[Sentence], first_pass: Sequence[np.ndarray]) -> list[np.ndarray]:
        return [ngram_costs(self.ngram, [word_id(self.ngram, word) for word in words]) for words in sentences]


@dataclass(frozen=True)
class FunctionRescorer:
    word_cost: WordCost
    paths: int = 60
    is_on_scale = True

    def costs(self, sentences: Sequence[Sentence], first_pass: Sequence[np.ndarray]) -> list[np.ndarray]:
        return [
            np.array([self._cost(words[:place], word, costs[place]) for place, word in enumerate([*words, "</s>"])])
            for words, costs in zip(sentences, first_pass, strict=True)
        ]

    def _cost(self, before: Sentence, word: str, cost: float) -> float:
        new = self.word_cost(before, word, float(cost))
        if not isinstance(new, int | float | np.floating) or not math.isfinite(new):
            raise InputError(f"the rescoring function must return a finite cost, and gave {new!r} for {word!r}")
        return new
