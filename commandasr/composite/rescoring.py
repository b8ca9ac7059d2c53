"""A second opinion on the words that the n-gram gave. The grammar's costs and the backoff weights stay as they were."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Protocol

import numpy as np

from commandasr.errors import InputError
from commandasr.ngram import Ngram, advance
from commandasr.search import Lattice, Path

if TYPE_CHECKING:
    from commandasr.composite.model import Composite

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


def rescored(composite: "Composite", rescorer: Rescorer, side: Lattice, dearest: float) -> list[Path]:
    """The best paths of one of a lattice's sides, in their new order."""
    paths, weights = list(islice(side.paths(dearest, by_source=True), rescorer.paths)), composite.weights
    # For each word and then for the end, whether the n-gram was asked.
    asked = [[*(side.is_ngram_word(step.item) for step in path.steps), path.ends_in_ngram] for path in paths]
    if not any(map(any, asked)):
        return paths
    old = [ngram_costs(composite.ngram, [side.graph.end_word[step.item] for step in path.steps]) for path in paths]
    new = rescorer.costs([_sentence(composite, path) for path in paths], old)
    # The n-gram is scaled down to keep it a fair rival to the grammar. Costs that only reorder can count in full.
    new_scale = weights.ngram if rescorer.is_on_scale else 1.0
    by_word = (new_scale * after - weights.ngram * before for after, before in zip(new, old, strict=True))
    changes = weights.rescoring * np.array([each[which].sum() for each, which in zip(by_word, asked, strict=True)])
    if not rescorer.is_on_scale:
        changes += paths[0].cost - (changes + [path.cost for path in paths]).min()
    pairs = zip(paths, changes.tolist(), strict=True)
    return sorted(path._replace(cost=path.cost + more, language=path.language + more) for path, more in pairs)


def _sentence(composite: "Composite", path: Path) -> Sentence:
    """A known word that was spelled out all the same was priced as unknown, and to an n-gram it must stay so."""
    ngram, is_ngram = composite.ngram, isinstance(composite.rescorer, NgramRescorer)
    return tuple(
        "<unk>" if is_ngram and source == "spelled" and word_id(ngram, text) != ngram.unknown else text
        for text, source, _, _ in composite.words(path.steps)
    )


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
