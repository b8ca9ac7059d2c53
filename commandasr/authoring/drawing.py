"""A grammar as a Graphviz picture."""

import subprocess
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from commandasr.authoring.graphs import Graph
from commandasr.authoring.wording import list_label, printable, some_of
from commandasr.errors import InputError
from commandasr.grammar import Grammar
from commandasr.grammar.conditions import Context, contradicts

MOST_ARROWS = 300  # in an SVG: more take long to lay out, and can't be read
MOST_LINES = 8  # of a label

STYLE = """\
  rankdir=LR; nodesep=0.2; ranksep=0.3; pad=0.2
  node [shape=circle, width=0.14, label="", color="#555555", fontname=Helvetica, fontsize=12]
  edge [color="#555555", arrowsize=0.6, fontname=Helvetica, fontsize=12]
  0 [label=start, shape=box, style="rounded,filled", fillcolor="#dddddd"]"""
INTENT_STYLE = 'shape=box, style="rounded,filled", fillcolor="#d3f0d3"'
LIST_STYLE = 'color="#1a5fb4", fontcolor="#1a5fb4"'
BACKOFF_STYLE = 'color="#b35900", fontcolor="#b35900", style=dashed'


class Drawing:
    """Parallel arcs share an arrow. `depth` keeps the first arcs of each sentence, and `context` what it allows."""

    def __init__(self, grammar: Grammar, intents: Collection[str], depth: int | None, context: Context) -> None:
        chosen = grammar.known_intents(intents) or grammar.intents
        blocks = tuple(
            b for b in grammar.source.blocks if b.intent in chosen and not contradicts(context, b.conditions)
        )
        if blocks != grammar.source.blocks:
            grammar = grammar.derived(replace(grammar.source, blocks=blocks))
        self._grammar = grammar
        graph, names = Graph(grammar.automaton), grammar.callee_names
        self._arrows: dict[tuple[int, int], dict[str, None]] = defaultdict(dict)
        self._depths, states = {0: 0}, [0]
        self._cut: set[int] = set()
        for state in states:
            arcs = [(word, target) for word, targets in graph.words[state].items() for target in targets]
            arcs += [(list_label(names[callee]), target) for callee, target in graph.calls.get(state, ())]
            if arcs and self._depths[state] == depth:
                self._cut.add(state)
                continue
            for label, target in arcs:
                self._arrows[state, target][label] = None
                if target not in self._depths:
                    self._depths[target] = self._depths[state] + 1
                    states.append(target)

    def dot(self, backoff: bool = False) -> str:
        lines = [*self._grammar_lines(), *(self._backoff_lines() if backoff else ())]
        return "\n  ".join([f"digraph grammar {{\n{STYLE}", *lines]) + "\n}\n"

    def svg(self, backoff: bool = False) -> str:
        if len(self._arrows) > MOST_ARROWS:
            depth = sorted(self._depths[source] for source, _ in self._arrows)[MOST_ARROWS]
            intents = some_of(self._grammar.intents, 12)
            ways = [f"one intent with --intent ({intents})"] if len(self._grammar.intents) > 1 else []
            ways += [f"the first words with --depth {depth}"] if depth else []
            raise InputError(
                f"the picture would have {len(self._arrows):,} arrows, and the limit for SVG is {MOST_ARROWS}. "
                f"Draw {', or '.join([*ways, 'everything with --format dot'])}"
            )
        return _laid_out(self.dot(backoff))

    def _grammar_lines(self) -> Iterator[str]:
        for state, blocks in self._grammar.blocks_by_state().items():
            if state in self._depths:
                yield f"{state} [label={_label(dict.fromkeys(block.intent for block in blocks))}, {INTENT_STYLE}]"
        for (source, target), labels in self._arrows.items():
            style = f", {LIST_STYLE}" if all(label.startswith("{") for label in labels) else ""
            yield f"{source} -> {target} [label={_label(labels)}{style}]"
        for state in sorted(self._cut):
            yield f'more{state} [label="...", shape=plain]; {state} -> more{state} [style=dotted, arrowhead=none]'

    def _backoff_lines(self) -> Iterator[str]:
        """The n-gram state depends on the words just said, so it is named by those that can lead here."""
        histories: dict[int, dict[str, None]] = defaultdict(dict, {0: {"<s>": None}})
        for (_, target), labels in self._arrows.items():
            histories[target] |= labels
        for state, words in histories.items():
            label = _label([f"n-gram after {some_of(list(words), 3)}"])
            yield f"ngram{state} [label={label}, shape=box, fontsize=9, height=0.2, {BACKOFF_STYLE}]"
            yield f"{state} -> ngram{state} [{BACKOFF_STYLE}]"


def _label(lines: Collection[str]) -> str:
    text = printable(some_of(list(lines), MOST_LINES, "\n"))
    return '"' + text.translate({ord("\\"): "\\\\", ord('"'): '\\"', ord("&"): "&amp;", ord("\n"): "\\n"}) + '"'


def _laid_out(dot: str) -> str:
    try:
        from pygraphviz import AGraph
    except ImportError:
        try:
            return subprocess.run(["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True).stdout.decode()
        except (OSError, subprocess.CalledProcessError) as error:
            raise InputError(
                "SVG needs Graphviz: install commandasr with its [draw] extra, or a working `dot` program. "
                "--format dot needs neither"
            ) from error
    return AGraph(string=dot).draw(format="svg", prog="dot").decode()
