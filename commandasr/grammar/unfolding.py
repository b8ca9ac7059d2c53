"""Syntax tree -> network: rules are written out in place, and pieces of text are joined into words."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import regex

from commandasr.grammar import syntax
from commandasr.grammar.network import START, Call, CloseSlot, Ending, Mark, Network, OpenSlot, Tag, Written
from commandasr.grammar.syntax import Expression, ListDefinition, Place, Source, Template, Values
from commandasr.text import UNSPACED, words_of

MAX_DEPTH = 200
MAX_PERMUTED = 8
MAX_STEPS = 1_500_000
STEP_CHARACTERS = 40  # a long text counts as several steps

_BOUNDARY = regex.compile(rf"(?r)\s|{UNSPACED}\p{{M}}*")  # (?r) finds the last
_PREFIX = regex.compile(r"(?r)(?:\p{L}[\p{L}\p{M}']*)?$")
_SUFFIX = regex.compile(r"(?:[\p{L}\p{M}']*\p{L}\p{M}*)?")


class Unfinished(NamedTuple):
    """The start of a word that the next piece of a template may add to."""

    call: Call | None = None
    text: str = ""  # after the call


Frontier = dict[Unfinished, int]  # the states that the template so far can lead to
BETWEEN_WORDS = Unfinished()


class Scope(NamedTuple):
    """What an expression lies inside."""

    entries: Mapping[str, int]  # the rules being unfolded, outermost first, with their first states
    last_in: Mapping[str, tuple[Mark, ...]]  # those in which nothing is said after it, with the marks still owed
    repeated: bool = False
    in_slot: bool = False
    depth: int = 0


class Unfolding:
    """Unfolds a whole grammar, and notes on the way what it uses."""

    def __init__(self, source: Source) -> None:
        self.network = Network()
        self.lists: dict[str, ListDefinition] = dict(source.lists)
        self.undefined_lists: dict[str, Place] = {}
        self.used_rules: set[Place] = set()
        self.word_origins: dict[str, Template] = {}
        self._language = source.language
        self._steps = 0
        self._recursive: dict[Place, bool] = {}
        for number, block in enumerate(source.blocks):
            self._block_number, self._block = number, block
            for sentence in block.sentences:
                self._add_sentence(sentence)
        self.used_rules.update(*(one.used_rules for one in self.lists.values() if isinstance(one, Values)))

    def _add_sentence(self, sentence: Template) -> None:
        self._sentence = sentence
        self._template = sentence  # or the rule being unfolded
        self._called: set[str] = set()
        start = self._weigh({BETWEEN_WORDS: START}, sentence.share)
        end = self._finish_words(self._add(sentence.expression, start, Scope({}, {})))
        self.network.extend(end, Ending(self._block_number, frozenset(self._called if self._block.conditions else ())))

    def _add(self, node: Expression, frontier: Frontier, scope: Scope) -> Frontier:
        self._check_limits(len(frontier) + 1, scope)
        if isinstance(node, syntax.Text):
            return self._add_text(node.text, frontier, scope)
        scope = scope._replace(depth=scope.depth + 1)
        match node:
            case syntax.Series():
                return self._add_series(node, frontier, scope)
            case syntax.Choice():
                return self._add_choice(node, frontier, scope)
            case syntax.Repeat():
                return self._add_repeat(node, frontier, scope)
            case syntax.Permutation():
                return self._add_permutation(node, frontier, scope)
            case syntax.RuleReference():
                return self._add_rule(node, frontier, scope)
            case syntax.ListReference():
                return self._add_call(node, frontier, scope)
            case syntax.Tagged():
                return self._add_tagged(node, frontier, scope)

    def _add_text(self, text: str, frontier: Frontier, scope: Scope) -> Frontier:
        self._check_limits(sum(len(each.text) + len(text) for each in frontier) // STEP_CHARACTERS, scope)
        boundary = _BOUNDARY.search(text)
        if not boundary:
            return {Unfinished(call, before + text): state for (call, before), state in frontier.items()}
        whole, rest = text[: boundary.end()], text[boundary.end() :]
        state = self._finish_words(frontier, whole)
        if scope.in_slot and text.strip():
            state = self.network.extend(state, Written(text.strip()))
        return {Unfinished(None, rest): state}

    def _add_series(self, node: syntax.Series, frontier: Frontier, scope: Scope) -> Frontier:
        not_last = scope._replace(last_in={})
        last = max((i for i, item in enumerate(node.items) if not _is_blank(item)), default=0)
        for index, item in enumerate(node.items):
            frontier = self._add(item, frontier, scope if index >= last else not_last)
        return frontier

    def _add_choice(self, node: syntax.Choice, frontier: Frontier, scope: Scope) -> Frontier:
        total = sum(node.weights or ())
        shares = [weight / total for weight in node.weights] if node.weights else [1.0] * len(node.options)
        ends: list[tuple[Unfinished, int]] = []
        for option, share in zip(node.options, shares, strict=True):
            ends += self._add(option, self._weigh(frontier, share), scope).items()
        return self._merge(ends)

    def _add_repeat(self, node: syntax.Repeat, frontier: Frontier, scope: Scope) -> Frontier:
        entry = self._loop_entry(frontier)
        end = self._finish_words(
            self._add(node.item, {BETWEEN_WORDS: entry}, scope._replace(last_in={}, repeated=True))
        )
        self.network.link(end, entry)
        return {BETWEEN_WORDS: end}

    def _add_permutation(self, node: syntax.Permutation, frontier: Frontier, scope: Scope) -> Frontier:
        if len(node.items) > MAX_PERMUTED:
            raise node.place.error(f"{len(node.items)} parts in any order; the limit is {MAX_PERMUTED}. Use a repeat")
        scope = scope._replace(last_in={})
        after = [self.network.new_state() for _ in range(2 ** len(node.items))]  # by the bit set of parts said
        self.network.link(self._finish_words(frontier), after[0])
        for said, state in enumerate(after):
            for index, item in enumerate(node.items):
                if not said & 1 << index:
                    end = self._finish_words(self._add(item, {BETWEEN_WORDS: state}, scope))
                    self.network.link(end, after[said | 1 << index])
        return {BETWEEN_WORDS: after[-1]}

    def _add_rule(self, node: syntax.RuleReference, frontier: Frontier, scope: Scope) -> Frontier:
        if node.name in scope.entries:
            return self._add_recursion(node, frontier, scope)
        rule = syntax.find_rule(node, self._block.rules)
        self.used_rules.add(rule.place)
        if self._is_recursive(node.name):
            entry = self._loop_entry(frontier)
            frontier = {BETWEEN_WORDS: entry}
            scope = scope._replace(
                entries={**scope.entries, node.name: entry}, last_in={**scope.last_in, node.name: ()}, repeated=True
            )
        outer, self._template = self._template, rule
        frontier = self._add(rule.expression, frontier, scope)
        self._template = outer
        return frontier

    def _add_recursion(self, node: syntax.RuleReference, frontier: Frontier, scope: Scope) -> Frontier:
        if node.name not in scope.last_in:
            names = list(scope.entries)
            cycle = " -> ".join(f"<{name}>" for name in [*names[names.index(node.name) :], node.name])
            raise node.place.error(
                f"the recursion {cycle} has words after it. Only right recursion is sure to be finite-state: "
                "put the reference last, or use a repeat (+ or *)"
            )
        end = self.network.extend(self._finish_words(frontier), *scope.last_in[node.name])
        self.network.link(end, scope.entries[node.name])
        return {}

    def _is_recursive(self, name: str) -> bool:
        rules = self._block.rules
        if rules[name].place not in self._recursive:
            self._recursive[rules[name].place] = name in syntax.reachable_rules(rules[name].references, rules)
        return self._recursive[rules[name].place]

    def _add_call(self, node: syntax.ListReference, frontier: Frontier, scope: Scope) -> Frontier:
        name = self._declare_list(node)
        self._called.add(name)
        call = Call(name, slot=node.slot, repeated=scope.repeated)
        if not isinstance(self.lists[name], Values):
            return {BETWEEN_WORDS: self.network.extend(self._finish_words(frontier), call)}
        conditions = tuple(c._replace(slot=None) for c in self._block.conditions if c.values is not None)
        ends = []
        for (earlier, text), state in frontier.items():
            prefix = "" if earlier else _PREFIX.search(text)[0]
            end = self._finish_word(Unfinished(earlier, text.removesuffix(prefix)), state)
            ends.append((Unfinished(replace(call, prefix=prefix.lower(), conditions=conditions)), end))
        return self._merge(ends)

    def _declare_list(self, node: syntax.ListReference) -> str:
        if local := self._block.local_lists.get(node.name) or node.inline:
            name = f"{node.name} (built in)" if node.inline else f"{node.name} (block {self._block_number + 1})"
            self.lists[name] = local
            return name
        if node.name not in self.lists:
            self.lists[node.name] = Values(())
            self.undefined_lists[node.name] = node.place
        return node.name

    def _add_tagged(self, node: syntax.Tagged, frontier: Frontier, scope: Scope) -> Frontier:
        state = self._finish_words(frontier)
        mark: Mark = Tag(node.value)
        if node.slot:
            state = self.network.extend(state, OpenSlot())
            mark = CloseSlot(node.slot, node.value, scope.repeated)
        scope = scope._replace(
            last_in={name: (mark, *owed) for name, owed in scope.last_in.items()},
            in_slot=scope.in_slot or node.value is None,
        )
        end = self._finish_words(self._add(node.item, {BETWEEN_WORDS: state}, scope))
        return {BETWEEN_WORDS: self.network.extend(end, mark)}

    def _loop_entry(self, frontier: Frontier) -> int:
        """A state of its own, so that going round again can't lead into a sibling."""
        return self.network.extend(self._finish_words(frontier), None)

    def _weigh(self, frontier: Frontier, share: float) -> Frontier:
        if share in (0, 1):
            return frontier if share else {}
        return {key: self.network.extend(state, None, cost=-math.log(share)) for key, state in frontier.items()}

    def _finish_words(self, frontier: Frontier, more: str = "") -> int:
        ends = [self._finish_word(Unfinished(call, text + more), state) for (call, text), state in frontier.items()]
        return self._join(ends)

    def _finish_word(self, unfinished: Unfinished, state: int) -> int:
        call, text = unfinished
        if call:
            suffix = _SUFFIX.match(regex.split(UNSPACED, text)[0])[0]
            state = self.network.extend(state, replace(call, suffix=suffix.lower()))
            text = text.removeprefix(suffix)
        words = words_of(text, self._language)
        self._steps += len(words)
        for word in words:
            self.word_origins.setdefault(word, self._template)
        return self.network.extend(state, *words)

    def _merge(self, ends: Iterable[tuple[Unfinished, int]]) -> Frontier:
        groups: dict[Unfinished, list[int]] = {}
        for unfinished, state in ends:
            groups.setdefault(unfinished, []).append(state)
        return {unfinished: self._join(states) for unfinished, states in groups.items()}

    def _join(self, states: list[int]) -> int:
        if len(states) == 1:
            return states[0]
        joined = self.network.new_state()
        for state in states:
            self.network.link(state, joined)
        return joined

    def _check_limits(self, steps: int, scope: Scope) -> None:
        self._steps += steps
        if scope.depth > MAX_DEPTH:
            raise self._template.place.error(
                f"groups and rules nest deeper than the limit of {MAX_DEPTH}; flatten them"
            )
        if self._steps > MAX_STEPS:
            raise self._sentence.place.error(
                f'with its rules written out, the grammar passes the limit of {MAX_STEPS:,} pieces at "'
                f'{self._sentence.text[:80]}". Move long choices into lists, which are never written out'
            )


def _is_blank(node: Expression) -> bool:
    return node is syntax.NOTHING or (isinstance(node, syntax.Text) and node.text.isspace())
