"""A grammar without some of its values: those of its lists, and the words under JSGF's slot tags."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Set
from dataclasses import replace
from typing import Any

from commandasr.grammar import Grammar, syntax
from commandasr.grammar.lists.values import ValueList
from commandasr.grammar.syntax import Expression, Source, Tagged, Template, Text, Value
from commandasr.text import words_of


class Values:
    """The values that can be removed. Numbers, times and free text can't."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._lists = {name: one.values for name, one in grammar.lists.items() if isinstance(one, ValueList)}
        self._tagged: dict[Text, frozenset[str]] = {}
        self._ways: dict[frozenset[str], set[frozenset[str]]] = {}  # by the words of what the slot gets
        for values in self._lists.values():
            for value in values:
                self._ways.setdefault(self.words(value.out), set()).add(self.words(value.written))
        for tag, text in _tagged_texts(grammar.source):
            self._tagged[text] = self.words(text.text)
            if tag.value is not None and self._tagged[text]:
                self._ways.setdefault(self.words(tag.value), set()).add(self._tagged[text])
        phrases = [*(way for ways in self._ways.values() for way in ways), *self._tagged.values()]
        self.word_counts = Counter(word for phrase in phrases for word in phrase)

    def words(self, value: Any) -> frozenset[str]:
        return frozenset(words_of(str(value), self._grammar.language))

    def ways_to_say(self, value: Any) -> Set[frozenset[str]]:
        """The words of each phrase that gives a slot this value. Empty if it is not one that can be removed."""
        words = self.words(value)
        is_tagged = self._tagged and words and words <= self.word_counts.keys()
        return self._ways.get(words, {words} if is_tagged else set())

    def without(self, words: Set[str]) -> Grammar:
        """The grammar with no value that holds one of `words`."""
        grammar = self._grammar
        if texts := {text for text, held in self._tagged.items() if held & words}:
            grammar = grammar.derived(_without_texts(grammar.source, texts))
        for name, values in self._lists.items():
            kept = [value for value in values if not self.words(value.written) & words]
            if len(kept) < len(values):
                grammar = grammar.with_list(name, map(_entry, kept))
        return grammar


def _entry(value: Value) -> dict[str, Any]:
    literal = re.sub(r"[^\w ]", r"\\\g<0>", value.written)  # "in" is a template
    return {"in": literal, "out": value.out, "context": value.context, "sounds_like": list(value.sounds_like)}


def _tagged_texts(source: Source) -> Iterator[tuple[Tagged, Text]]:
    for block in source.blocks:
        for sentence in block.sentences:
            for tag in _reached(sentence.expression, block.rules):
                if isinstance(tag, Tagged) and tag.slot:
                    yield from ((tag, node) for node in _reached(tag.item, block.rules) if isinstance(node, Text))


def _reached(root: Expression, rules: Mapping[str, Template]) -> Iterator[Expression]:
    nodes = list(syntax.nodes_of(root))
    yield from nodes
    for name in syntax.reachable_rules((node.name for node in nodes if isinstance(node, syntax.RuleReference)), rules):
        yield from syntax.nodes_of(rules[name].expression)


def _without_texts(source: Source, texts: Set[Text]) -> Source:
    def pruned(node: Expression) -> Expression:
        return syntax.NEVER if isinstance(node, Text) and node in texts else node

    def template(old: Template) -> Template:
        return replace(old, expression=syntax.with_leaves(old.expression, pruned))

    tables = {id(block.rules): block.rules for block in source.blocks}  # most blocks share one
    rules = {key: {name: template(rule) for name, rule in table.items()} for key, table in tables.items()}
    blocks = (replace(b, sentences=tuple(map(template, b.sentences)), rules=rules[id(b.rules)]) for b in source.blocks)
    return replace(source, blocks=tuple(blocks))
