"""What the search reads and what it keeps. Costs are negative natural logs.

A `first_x` array indexes the `x_` arrays: the entries of item i run from first_x[i] to first_x[i + 1].
"""

from typing import NamedTuple

import numpy as np

NONE = -1
FREE_TEXT = -2  # as a call's entry: the n-gram stands in for a list


class SearchGraph(NamedTuple):
    """Words spelled as tries of tokens. A trie's root is a *state*: a place between two words.

    The grammar's nodes come first, with its start at 0, then those of its lists, the n-gram's vocabulary, and last
    the loop that spells unknown words.
    """

    # By node
    state: np.ndarray  # NONE inside a word
    lookahead: np.ndarray  # an estimate of what the word will cost at its end; only pruning uses it
    first_arc: np.ndarray
    first_end: np.ndarray
    # Tokens that lead on from a node, in their order
    arc_token: np.ndarray
    arc_node: np.ndarray
    # Words that end at a node
    end_word: np.ndarray  # in the n-gram's vocabulary
    end_node: np.ndarray
    end_cost: np.ndarray
    end_name: np.ndarray  # a hash of the word's text
    # By state
    alive: np.ndarray  # whether a sentence that is switched on can still be finished
    final_cost: np.ndarray  # of ending the sentence, or in a list of leaving it
    backoff_cost: np.ndarray
    first_call: np.ndarray
    first_return: np.ndarray
    # Calls from a state into a list
    call_entry: np.ndarray
    call_resume: np.ndarray
    call_cost: np.ndarray
    # Where a path that backed off from a state may come back
    return_node: np.ndarray
    return_cost: np.ndarray
    # By token
    spelling_cost: np.ndarray

    first_list_node: int
    vocabulary_root: int
    first_speller_node: int
    blank: int
    start_history: int
    end_of_sentence: int
    ngram_scale: float
    starts_in_grammar: bool
    exclusive: bool


class FrameCosts(NamedTuple):
    token: np.ndarray  # [frames, tokens]
    gap: np.ndarray  # [frames]: the cost of a blank between two words


class Beams(NamedTuple):
    """How far a hypothesis may trail before it is dropped."""

    overall: float = 20.0  # behind the best of all
    fallback: float = 9.0  # for one that is in the n-gram or has been, behind the best of its kind
    token: float = 11.0  # behind the frame's best token, for one that the n-gram may take
    lattice: float = 10.0  # for other words that reach the same place, to be kept as an alternative
    every_rival: bool = False  # keep those with the same words too: without them the lattice lacks a few paths
    most_active: int = 250  # in the grammar, and again in the fallback
    most_tokens: int = 16  # for the n-gram: where the model has no idea, a thousand are within any beam


class Place(NamedTuple):
    """All that a path's future depends on. Of the paths that reach one place, only the best goes on."""

    node: int
    history: int  # the n-gram's state
    resume: int  # the grammar node that follows the list or the free text that the path is in
    origin: int  # in the n-gram: the node that the path backed off from, if it may return
    strayed: int  # 1 once the path has backed off, after which it can't be a command
    token: int  # the last frame's, for CTC's rule on repeats


class Past(NamedTuple):
    cost: float
    language: float  # the part of the cost that is not acoustic
    trace: int  # the latest row of the trace
    words: int  # a hash of the words so far
    word_start: int  # a frame


HYPOTHESIS = np.dtype(
    [
        ("cost", "f8"),
        ("language", "f8"),
        ("words", "i8"),
        ("trace", "i4"),
        ("word_start", "i4"),
        ("slot", "i4"),
        ("rank", "f4"),
    ]
    + [(name, "i4") for name in Place._fields],
    align=True,
)

# The trace is a tree of rows, each pointing to the one before it on its path.
WORD, SPELLED_TOKEN, BACKOFF, RIVAL = range(4)
TRACE = np.dtype(
    [
        ("kind", "i4"),
        ("previous", "i4"),
        ("item", "i4"),  # an index of the graph's `end_` arrays, a token, a state, or the rival's own last row
        ("start", "i4"),
        ("end", "i4"),
        ("cost", "f4"),  # of the path so far; for a rival, how much more it cost
        ("language", "f4"),  # the same, for that part alone
    ]
)
