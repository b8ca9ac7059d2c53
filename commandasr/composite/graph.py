"""Joining the spelled parts into one search graph, with the weighted arcs between them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from commandasr.composite.parts import Part
from commandasr.composite.spelling import Speller
from commandasr.grammar import Automaton
from commandasr.modes import Mode
from commandasr.ngram import Ngram
from commandasr.search import FREE_TEXT, NONE, SearchGraph
from commandasr.weights import Weights

LEAST_BACKOFF = 0.01  # a whole command always beats the same words followed by a backoff


class Calls(NamedTuple):
    """The grammar's call arcs, sorted by source."""

    source: np.ndarray
    callee: np.ndarray  # an index of the automata, or FREE_TEXT
    target: np.ndarray
    cost: np.ndarray


def join(
    automata: Sequence[Automaton],
    parts: Sequence[Part],
    calls: Calls,
    ngram: Ngram,
    speller: Speller,
    weights: Weights,
    mode: Mode,
) -> SearchGraph:
    """`automata` are the grammar and its lists; `parts` spell them, and then the n-gram's vocabulary."""
    vocabulary = parts[-1]
    first_node = _starts([len(part.lookahead) for part in parts])
    first_state = _starts([part.state_count for part in parts])
    state_count = first_state[-1]
    state_node = _joined(start + np.arange(part.state_count) for start, part in zip(first_node, parts, strict=False))
    state = np.full(first_node[-1], NONE, np.int32)
    state[state_node] = np.arange(state_count)

    # Every word arc, in the order of the parts' ends, between states numbered across all the automata.
    placed = list(zip(automata, parts, first_state, strict=False))
    source = _joined(automaton.source[part.end_item] + start for automaton, part, start in placed)
    target = _joined(automaton.target[part.end_item] + start for automaton, part, start in placed)
    cost = _joined((automaton.cost[part.end_item] + part.end_cost for automaton, part, _ in placed), np.float32)
    final = _joined([*(automaton.final for automaton in automata), [np.inf]], np.float32)

    # Among many choices one will sound right by chance, so each must sound better.
    is_step = calls.source != calls.target
    source_or_call = _joined([*(automaton.source + start for automaton, _, start in placed), calls.source[is_step]])
    target_or_call = _joined([*(automaton.target + start for automaton, _, start in placed), calls.target[is_step]])
    choice_cost = weights.choice * np.log(np.maximum(np.bincount(source_or_call, minlength=state_count), 1))

    # A path returns to where it left, after extra words, or one step on, after an unknown word or value.
    every_state = np.arange(state_count)
    pairs = np.unique(
        np.append(source_or_call * np.int64(state_count) + target_or_call, every_state * (state_count + 1))
    )
    return_source, return_target = np.divmod(pairs, state_count)

    is_free = calls.callee == FREE_TEXT
    vocabulary_root, word_count = int(first_node[-2]), len(vocabulary.end_item)
    return SearchGraph(
        state=state,
        lookahead=_joined((part.lookahead * weights.ngram for part in parts), np.float32),
        first_arc=_starts(_joined(part.arc_counts for part in parts)),
        first_end=_starts(_joined(part.end_counts for part in parts)),
        arc_token=_joined(part.arc_token for part in parts),
        arc_node=_joined(part.arc_node + start for part, start in zip(parts, first_node, strict=False)),
        end_word=_joined(part.end_word for part in parts),
        end_node=_joined([state_node[target], np.full(word_count, vocabulary_root)]),
        end_cost=_joined([cost + choice_cost[source], vocabulary.end_cost], np.float32),
        end_name=_joined((part.end_name for part in parts), np.uint32),
        alive=np.ones(state_count, bool),
        final_cost=final,
        backoff_cost=_backoff_costs(final, first_state, weights, mode),
        first_call=_starts(np.bincount(calls.source, minlength=state_count)),
        first_return=_starts(np.bincount(return_source, minlength=state_count)),
        call_entry=_joined([np.where(is_free, FREE_TEXT, first_node[np.maximum(calls.callee, 0)])]),
        call_resume=_joined([calls.target]),
        call_cost=_joined([calls.cost + choice_cost[calls.source] + is_free * weights.free_text], np.float32),
        return_node=state_node[return_target],
        return_cost=_joined(
            [weights.comeback + choice_cost[return_source] * (return_source != return_target)], np.float32
        ),
        spelling_cost=np.array([weights.spelling * len(token.strip()) for token in speller.tokens], np.float32),
        first_list_node=int(first_node[1]),
        vocabulary_root=vocabulary_root,
        first_speller_node=int(first_node[-1]) - 2,
        blank=speller.blank,
        start_history=ngram.start,
        end_of_sentence=ngram.end,
        ngram_scale=float(weights.ngram),
        starts_in_grammar=mode != Mode.NGRAM,
        exclusive=mode == Mode.EXCLUSIVE,
    )


def _backoff_costs(final: np.ndarray, first_state: np.ndarray, weights: Weights, mode: Mode) -> np.ndarray:
    costs = np.full(len(final), np.inf if mode == Mode.GRAMMAR else weights.backoff, np.float32)
    costs[0] += weights.first_backoff - weights.backoff
    # At either end of a list, the calling state's own backoff serves.
    costs[first_state[1:-1]] = np.inf
    costs[first_state[1] :][np.isfinite(final[first_state[1] :])] = np.inf
    return np.maximum(costs, np.float32(LEAST_BACKOFF))


def _starts(counts: Sequence[int] | np.ndarray) -> np.ndarray:
    starts = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=starts[1:])
    return starts


def _joined(arrays: Iterable[np.ndarray | list[float]], dtype: type = np.int32) -> np.ndarray:
    """Always of one type, or Numba would compile the search again."""
    return np.concatenate(list(arrays), dtype=dtype, casting="unsafe")
