"""Time-synchronous CTC beam search through the composite.

Each frame, a hypothesis stays on its token, takes a blank or takes the next token of a word. When that ends a word it
arrives at a state, and from there at once follows the arcs that take no time: calls, backoffs and returns.
"""

import numpy as np

from commandasr.jit import njit
from commandasr.ngram import NgramArrays, advance
from commandasr.search.arrays import (
    BACKOFF,
    FREE_TEXT,
    NONE,
    SPELLED_TOKEN,
    WORD,
    Beams,
    FrameCosts,
    Past,
    Place,
    SearchGraph,
)
from commandasr.search.frontier import (
    Frontier,
    charged,
    clear,
    cutoff,
    dearer,
    has_room,
    inlined,
    kernel,
    named,
    offer,
    past_of,
    place_of,
    recorded,
    wide,
)

NO_WORD_YET = -3  # as an origin, in exclusive mode: the backoff has not yet been compared with staying
BEAM_SHARES = (1.0, 0.7, 0.5, 0.3, 0.1)


@kernel
def begin(graph: SearchGraph, frontier: Frontier) -> None:
    clear(frontier, 1.0)
    past = Past(0.0, 0.0, NONE, 0, 0)
    if graph.starts_in_grammar:
        _arrive(graph, frontier, Place(0, graph.start_history, NONE, NONE, 0, graph.blank), past)
    else:
        _offer(graph, frontier, Place(graph.vocabulary_root, graph.start_history, NONE, NONE, 1, graph.blank), past)


@njit(cache=True, nogil=True)
def take_frames(graph: SearchGraph, ngram: NgramArrays, frontier: Frontier, costs: FrameCosts) -> int:
    """Returns how many frames it took: it stops early when the trace needs more room."""
    counts = frontier.counts[0]
    for frame in range(len(costs.gap)):
        if len(frontier.trace) - counts["rows"] < 4 * len(frontier.hypotheses):
            return frame
        survivors, rows = _survivors(graph, frontier), counts["rows"]
        likely = _likely_tokens(costs.token[frame], graph.blank, frontier.beams)
        counts["frames"] += 1
        # A frontier that fills up has turned paths away by their order, not their cost: take that frame again.
        for beam_share in BEAM_SHARES:
            counts["rows"] = rows
            clear(frontier, beam_share)
            _take_frame(graph, ngram, frontier, survivors, costs.token[frame], costs.gap[frame], likely)
            if has_room(frontier):
                break
    return len(costs.gap)


@njit(cache=True, nogil=True)
def final_costs(graph: SearchGraph, ngram: NgramArrays, hypotheses: np.ndarray) -> np.ndarray:
    """What each hypothesis costs in all if the speech ends here; infinite where it can't."""
    costs = np.full(len(hypotheses), np.inf)
    for index, row in enumerate(hypotheses):
        node = row["node"]
        if node == graph.vocabulary_root and row["strayed"]:
            costs[index] = row["cost"] + graph.ngram_scale * advance(ngram, row["history"], graph.end_of_sentence)[0]
        elif node < graph.first_list_node and graph.state[node] != NONE:
            costs[index] = row["cost"] + graph.final_cost[graph.state[node]]
    return costs


@njit(cache=True, nogil=True)
def _survivors(graph: SearchGraph, frontier: Frontier) -> np.ndarray:
    """A copy of the hypotheses that go on, best first, so that the next frame's cutoffs are tight from its start."""
    hypotheses = frontier.hypotheses[: frontier.counts[0]["hypotheses"]]
    kept, count = np.empty(len(hypotheses), np.int64), 0
    # Each side has its own quota, or a large grammar would crowd out the fallback and accept anything.
    room = np.full(2, frontier.beams.most_active)
    for index in np.argsort(hypotheses["rank"]):
        is_fallback = _is_fallback(graph, place_of(hypotheses[index]))
        if hypotheses[index]["rank"] <= cutoff(frontier, is_fallback) and room[int(is_fallback)]:
            kept[count] = index
            count += 1
            room[int(is_fallback)] -= 1
    survivors = hypotheses[kept[:count]]
    return _one_side(graph, survivors) if graph.exclusive and count else survivors


@njit(cache=True, nogil=True)
def _one_side(graph: SearchGraph, survivors: np.ndarray) -> np.ndarray:
    """Exclusive mode: when the leader has just ended a word, the other side's paths through that word lose."""
    leader = survivors[0]
    if graph.state[leader["node"]] == NONE or leader["trace"] == NONE:
        return survivors
    if leader["strayed"]:
        return survivors[survivors["strayed"] == 1]
    return survivors[(survivors["strayed"] == 0) | (survivors["origin"] == NO_WORD_YET)]


@njit(cache=True, nogil=True)
def _likely_tokens(costs: np.ndarray, blank: int, beams: Beams) -> np.ndarray:
    """Cheapest first."""
    tokens = np.flatnonzero(costs < costs.min() + beams.token)
    tokens = tokens[tokens != blank]
    if len(tokens) > beams.most_tokens:
        tokens = tokens[np.argpartition(costs[tokens], beams.most_tokens)[: beams.most_tokens]]
    return tokens[np.argsort(costs[tokens])]


@kernel
def _take_frame(
    graph: SearchGraph,
    ngram: NgramArrays,
    frontier: Frontier,
    survivors: np.ndarray,
    costs: np.ndarray,
    gap: float,
    likely: np.ndarray,
) -> None:
    for row in survivors:
        if not has_room(frontier):
            return
        place, past = place_of(row), past_of(row)
        node, history, resume, origin, strayed, last = place
        is_between_words, is_fallback = graph.state[node] != NONE, _is_fallback(graph, place)
        pause = gap if is_between_words else costs[graph.blank]
        _offer(graph, frontier, Place(node, history, resume, origin, strayed, graph.blank), dearer(past, pause))
        if last != graph.blank:
            _offer(graph, frontier, place, dearer(past, costs[last]))

        if is_between_words:
            past = Past(past.cost, past.language, past.trace, past.words, frontier.counts[0]["frames"] - 1)
        spent, first, end = past.cost + graph.lookahead[node], graph.first_arc[node], graph.first_arc[node + 1]
        if node < graph.vocabulary_root:
            for arc in range(first, end):
                if spent + costs[graph.arc_token[arc]] < cutoff(frontier, is_fallback):
                    _take_arc(graph, ngram, frontier, place, past, costs, arc)
            continue
        # The n-gram has an arc for nearly every token, so there it is quicker to start from the tokens.
        for token in likely:
            if spent + costs[token] >= cutoff(frontier, True):
                break
            arc = first + np.searchsorted(graph.arc_token[first:end], token)
            while arc < end and graph.arc_token[arc] == token:
                _take_arc(graph, ngram, frontier, place, past, costs, arc)
                arc += 1


@inlined
def _take_arc(
    graph: SearchGraph, ngram: NgramArrays, frontier: Frontier, before: Place, past: Past, costs: np.ndarray, arc: int
) -> None:
    node, token = wide(graph.arc_node[arc]), wide(graph.arc_token[arc])
    if token == before.token:  # without a blank between them, the two would be one
        return
    place = Place(node, before.history, before.resume, before.origin, before.strayed, token)
    past = dearer(past, costs[token])
    is_spelled = node >= graph.first_speller_node
    if is_spelled:
        past = charged(past, graph.spelling_cost[token])
    if past.cost + graph.lookahead[node] >= cutoff(frontier, _is_fallback(graph, place)) or not has_room(frontier):
        return
    if is_spelled:
        past = named(recorded(frontier, past, SPELLED_TOKEN, token), token)
    if graph.first_arc[node] < graph.first_arc[node + 1]:
        _offer(graph, frontier, place, past)
    for end in range(graph.first_end[node], graph.first_end[node + 1]):
        _end_word(graph, ngram, frontier, place, past, end)


@kernel
def _end_word(graph: SearchGraph, ngram: NgramArrays, frontier: Frontier, place: Place, past: Past, end: int) -> None:
    node, history, resume, origin, strayed, token = place
    word_cost, next_history = advance(ngram, history, graph.end_word[end])
    in_ngram = node >= graph.vocabulary_root
    past = charged(past, graph.end_cost[end] + (graph.ngram_scale * word_cost if in_ngram else 0.0))
    if past.cost >= cutoff(frontier, _is_fallback(graph, place)) or not has_room(frontier):
        return
    past = named(recorded(frontier, past, WORD, end), graph.end_name[end])
    history, origin = wide(next_history), NONE if origin == NO_WORD_YET else origin
    place = Place(wide(graph.end_node[end]), history, resume, origin, strayed, token)
    if not in_ngram:
        _arrive(graph, frontier, place, past)
        return
    _offer(graph, frontier, place, past)
    if origin != NONE:
        state, allowance = graph.state[origin], cutoff(frontier, True) - past.cost
        for arc in range(graph.first_return[state], graph.first_return[state + 1]):
            if graph.return_cost[arc] < allowance:
                back = Place(wide(graph.return_node[arc]), history, resume, NONE, strayed, token)
                _arrive(graph, frontier, back, charged(past, graph.return_cost[arc]))
    elif resume != NONE:  # free text
        _arrive(graph, frontier, Place(resume, history, NONE, NONE, strayed, token), past)


@kernel
def _arrive(graph: SearchGraph, frontier: Frontier, place: Place, past: Past) -> None:
    """Reach a state of the grammar or of a list, and go wherever it leads without a word."""
    while graph.alive[graph.state[place.node]] and _offer(graph, frontier, place, past):
        node, history, resume, _, strayed, token = place
        state = graph.state[node]
        for call in range(graph.first_call[state], graph.first_call[state + 1]):
            entry, after = wide(graph.call_entry[call]), wide(graph.call_resume[call])
            if graph.alive[graph.state[after]]:
                inside = Place(
                    graph.vocabulary_root if entry == FREE_TEXT else entry, history, after, NONE, strayed, token
                )
                _offer(graph, frontier, inside, charged(past, graph.call_cost[call]))

        leaving = charged(past, graph.backoff_cost[state])
        if leaving.cost < cutoff(frontier, True) and has_room(frontier):
            way_back = (NONE, NO_WORD_YET) if graph.exclusive else (resume, node)
            backed_off = Place(graph.vocabulary_root, history, way_back[0], way_back[1], 1, token)
            _offer(graph, frontier, backed_off, recorded(frontier, leaving, BACKOFF, state))

        if resume == NONE:
            return
        place, past = Place(resume, history, NONE, NONE, strayed, token), charged(past, graph.final_cost[state])


@inlined
def _offer(graph: SearchGraph, frontier: Frontier, place: Place, past: Past) -> bool:
    return offer(frontier, place, past, graph.lookahead[place.node], _is_fallback(graph, place))


@inlined
def _is_fallback(graph: SearchGraph, place: Place) -> bool:
    return place.strayed == 1 or place.node >= graph.vocabulary_root
