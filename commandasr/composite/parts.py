"""One automaton or vocabulary, spelled in tokens. Parts don't depend on each other, so one can be replaced alone."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from commandasr.composite.rescoring import word_id
from commandasr.composite.spelling import Speller, TokenArcs, Tries, grow_tries
from commandasr.grammar import Automaton
from commandasr.ngram import Ngram


class UnspellableWord(Exception):
    """Holds a word that the acoustic model's tokens can't make."""


@dataclass(frozen=True, eq=False)
class Part:
    """Nodes are numbered from 0, states first. Arcs and ends are sorted by their node."""

    state_count: int
    lookahead: np.ndarray
    arc_counts: np.ndarray
    arc_token: np.ndarray
    arc_node: np.ndarray
    end_counts: np.ndarray
    end_item: np.ndarray  # the automaton's arc, or the n-gram's word
    end_word: np.ndarray
    end_cost: np.ndarray
    end_name: np.ndarray


class Spellings(NamedTuple):
    """Every spelling of some words, in the words' order."""

    texts: list[str]
    word: np.ndarray
    cost: np.ndarray
    name: np.ndarray  # a hash of the word

    @classmethod
    def of(cls, words: Sequence[str], speller: Speller) -> "Spellings":
        rows = [(text, index, cost) for index, word in enumerate(words) for text, cost in speller.spellings(word)]
        texts, indices, costs = zip(*rows, strict=True) if rows else ((), (), ())
        names = np.array([zlib.crc32(word.lower().encode()) for word in words], np.uint32)
        word = np.array(indices, np.int32)
        return cls(list(texts), word, np.array(costs, np.float32), names[word])


class Ends(NamedTuple):
    node: np.ndarray
    item: np.ndarray  # the automaton's arc, or the n-gram's word
    word: np.ndarray  # in the n-gram's vocabulary
    cost: np.ndarray  # of the pronunciation
    name: np.ndarray


def spell_automaton(automaton: Automaton, speller: Speller, ngram: Ngram) -> Part:
    if (lost := next(filterfalse(speller.can_spell, automaton.words), None)) is not None:
        raise UnspellableWord(lost)
    spellings = Spellings.of(automaton.words, speller)
    # One end for each spelling of each arc's word.
    first, last = (np.searchsorted(spellings.word, automaton.word, side) for side in ("left", "right"))
    items = np.repeat(np.arange(len(first)), last - first)
    which = first[items] + np.arange(len(items)) - np.searchsorted(items, items)

    tries = grow_tries(len(automaton.final), automaton.source[items], spellings.texts, which)
    ids = np.array([word_id(ngram, word) for word in automaton.words], np.int32)
    ends = Ends(tries.leaf, items, ids[automaton.word[items]], spellings.cost[which], spellings.name[which])
    return _part(len(automaton.final), np.zeros(len(tries.parent)), speller.arcs(tries), ends)


def spell_vocabulary(ngram: Ngram, speller: Speller) -> Part:
    """The n-gram's words under one root, with two last nodes that spell its <unk>."""
    texts, ids, costs, names = Spellings.of(["" if is_marker(word) else word for word in ngram.words], speller)
    tries = grow_tries(1, np.zeros(len(ids)), texts, np.arange(len(ids)))
    size = len(tries.parent)
    any_word, unknown_end = speller.any_word(0, size, size + 1)
    arcs = TokenArcs(*map(np.concatenate, zip(speller.arcs(tries), any_word, strict=True)))

    lookahead = np.append(_cheapest_below(tries, ngram.unigram_costs[ids]), [ngram.unigram_costs[ngram.unknown]] * 2)
    known, unknown = (tries.leaf, ids, ids, costs, names), (unknown_end, ngram.unknown, ngram.unknown, 0, 0)
    return _part(1, lookahead, arcs, Ends(*map(np.append, known, unknown)))


def is_marker(word: str) -> bool:
    """Such as <s> or [noise]."""
    return word[0] in "<["


def _part(state_count: int, lookahead: np.ndarray, arcs: TokenArcs, ends: Ends) -> Part:
    by_source, by_end = np.argsort(arcs.source << 20 | arcs.token), np.argsort(ends.node, kind="stable")
    return Part(
        state_count=state_count,
        lookahead=lookahead.astype(np.float32),
        arc_counts=np.bincount(arcs.source, minlength=len(lookahead)).astype(np.int32),
        arc_token=arcs.token[by_source].astype(np.int32),
        arc_node=arcs.target[by_source].astype(np.int32),
        end_counts=np.bincount(ends.node, minlength=len(lookahead)).astype(np.int32),
        end_item=ends.item[by_end].astype(np.int32),
        end_word=ends.word[by_end].astype(np.int32),
        end_cost=ends.cost[by_end].astype(np.float32),
        end_name=ends.name[by_end].astype(np.uint32),
    )


def _cheapest_below(tries: Tries, costs: np.ndarray) -> np.ndarray:
    cheapest = np.full(len(tries.parent), np.inf, np.float32)
    np.minimum.at(cheapest, tries.leaf, costs)
    for start, end in zip(tries.depth_starts[-2:0:-1], tries.depth_starts[:1:-1], strict=True):
        np.minimum.at(cheapest, tries.parent[start:end], cheapest[start:end])
    cheapest[0] = 0
    return cheapest
