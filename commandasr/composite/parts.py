"""One automaton or vocabulary, spelled in tokens. Parts don't depend on each other, so one can be replaced alone."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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
    end_name: np.ndarray


def spell_automaton(automaton: Automaton, speller: Speller, ngram: Ngram) -> Part:
    state_count = len(automaton.final)
    spellings = [speller.spell(word) for word in automaton.words]
    tries = grow_tries(state_count, automaton.source, spellings, automaton.word)
    arcs = speller.arcs(tries)
    is_mute = np.array([not spelling.strip() for spelling in spellings], bool)[automaton.word]
    if len(lost := np.flatnonzero(is_mute | ~_reachable(tries, arcs)[tries.leaf])):
        raise UnspellableWord(automaton.words[automaton.word[lost[0]]])
    index = ngram.index  # some tools write their n-grams in capitals
    ids = np.array([index.get(word) or index.get(word.upper(), ngram.unknown) for word in automaton.words], np.int32)
    lookahead, items = np.zeros(len(tries.parent)), np.arange(len(tries.leaf))
    return _part(
        state_count, lookahead, arcs, tries.leaf, items, ids[automaton.word], _names(spellings)[automaton.word]
    )


def spell_vocabulary(ngram: Ngram, speller: Speller) -> Part:
    """The n-gram's words under one root, with two last nodes that spell its <unk>."""
    known = [(index, speller.spell(word)) for index, word in enumerate(ngram.words) if word[0] not in "<["]
    known = [(index, spelling) for index, spelling in known if spelling.strip()]
    ids, spellings = np.array([index for index, _ in known], np.int32), [spelling for _, spelling in known]
    tries = grow_tries(1, np.zeros(len(ids)), spellings, np.arange(len(ids)))
    size = len(tries.parent)
    any_word, unknown_end = speller.any_word(0, size, size + 1)
    arcs = TokenArcs(*map(np.concatenate, zip(speller.arcs(tries), any_word, strict=True)))

    lookahead = np.append(_cheapest_below(tries, ngram.unigram_costs[ids]), [ngram.unigram_costs[ngram.unknown]] * 2)
    ids, ends = np.append(ids, ngram.unknown), np.append(tries.leaf, unknown_end)
    return _part(1, lookahead, arcs, ends, ids, ids, _names([*spellings, ""]))


def _part(
    state_count: int,
    lookahead: np.ndarray,
    arcs: TokenArcs,
    ends: np.ndarray,
    items: np.ndarray,
    words: np.ndarray,
    names: np.ndarray,
) -> Part:
    by_source, by_end = np.argsort(arcs.source << 20 | arcs.token), np.argsort(ends, kind="stable")
    return Part(
        state_count=state_count,
        lookahead=lookahead.astype(np.float32),
        arc_counts=np.bincount(arcs.source, minlength=len(lookahead)).astype(np.int32),
        arc_token=arcs.token[by_source].astype(np.int32),
        arc_node=arcs.target[by_source].astype(np.int32),
        end_counts=np.bincount(ends, minlength=len(lookahead)).astype(np.int32),
        end_item=items[by_end].astype(np.int32),
        end_word=words[by_end].astype(np.int32),
        end_name=names[by_end],
    )


def _names(spellings: Sequence[str]) -> np.ndarray:
    return np.array([zlib.crc32(spelling.encode()) for spelling in spellings], np.uint32)


def _reachable(tries: Tries, arcs: TokenArcs) -> np.ndarray:
    reached, order = tries.parent < 0, np.argsort(arcs.target, kind="stable")
    for level in np.split(order, np.searchsorted(arcs.target[order], tries.depth_starts)):
        reached[arcs.target[level][reached[arcs.source[level]]]] = True
    return reached


def _cheapest_below(tries: Tries, costs: np.ndarray) -> np.ndarray:
    cheapest = np.full(len(tries.parent), np.inf, np.float32)
    np.minimum.at(cheapest, tries.leaf, costs)
    for start, end in zip(tries.depth_starts[-2:0:-1], tries.depth_starts[:1:-1], strict=True):
        np.minimum.at(cheapest, tries.parent[start:end], cheapest[start:end])
    cheapest[0] = 0
    return cheapest
