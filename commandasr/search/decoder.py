"""One search in progress."""

import logging

import numpy as np

from commandasr.ngram import NgramArrays
from commandasr.search import kernel
from commandasr.search.arrays import Beams, FrameCosts, SearchGraph
from commandasr.search.frontier import Frontier
from commandasr.search.lattice import Ending, Lattice

logger = logging.getLogger(__name__)


class Decoder:
    """Takes frames in pieces of any size. The graph and the n-gram are only read, so decoders may share them."""

    def __init__(self, graph: SearchGraph, ngram: NgramArrays, beams: Beams) -> None:
        self._graph, self._ngram = graph, ngram
        self._frontier = Frontier.empty(beams)
        is_first = not kernel.begin.signatures
        kernel.begin(graph, self._frontier)
        if is_first and kernel.begin.stats.cache_misses:  # the slow part of compiling comes next
            logger.warning("Compiling the search, which takes about half a minute. This happens once.")

    def feed(self, costs: FrameCosts) -> "Decoder":
        if costs.token.shape != (len(costs.gap), len(self._graph.spelling_cost)):
            raise ValueError(f"expected {len(self._graph.spelling_cost)} costs a frame, not {costs.token.shape}")
        while (taken := kernel.take_frames(self._graph, self._ngram, self._frontier, costs)) < len(costs.gap):
            costs = FrameCosts(costs.token[taken:], costs.gap[taken:])
            trace = self._frontier.trace
            self._frontier = self._frontier._replace(trace=np.concatenate([trace, np.empty_like(trace)]))
        return self

    def lattice(self) -> Lattice:
        """The paths so far, as if the speech ended here. More frames may follow."""
        hypotheses = self._frontier.hypotheses[: self._frontier.counts["hypotheses"][0]]
        costs = kernel.final_costs(self._graph, self._ngram, hypotheses)
        is_command = hypotheses["strayed"] == 0
        if np.isinf(costs).all():  # every path is in the middle of something, so none is a command
            costs, is_command = hypotheses["cost"], np.zeros(len(hypotheses), bool)
        last = costs - hypotheses["cost"] + hypotheses["language"]  # the cost of ending is not acoustic
        fields = costs, hypotheses["trace"], is_command, hypotheses["node"] >= self._graph.vocabulary_root, last
        columns = [column[np.isfinite(costs)].tolist() for column in fields]
        same_words = hypotheses["words"] == hypotheses["words"][costs.argmin()] if len(costs) else is_command
        open_nodes = hypotheses["node"][is_command & same_words]
        return Lattice(self._frontier.trace, self._graph, list(map(Ending, *columns)), open_nodes)
