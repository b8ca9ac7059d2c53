"""Which of a grammar's templates a sentence comes from."""

from dataclasses import replace
from functools import cached_property

from commandasr.grammar import Grammar
from commandasr.grammar.conditions import Context
from commandasr.grammar.syntax import Template


class Origins:
    """Compiling merges the templates, so this asks a second grammar, in which each is an intent of its own."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._templates = [(block, sentence) for block in grammar.source.blocks for sentence in block.sentences]

    def template_of(self, text: str, intent: str, context: Context) -> Template:
        numbers = [number for number, (block, _) in enumerate(self._templates) if block.intent == intent]
        reading = self._apart.match(text, context, map(str, numbers)) if len(numbers) > 1 else None
        return self._templates[int(reading.intent) if reading else numbers[0]][1]

    @cached_property
    def _apart(self) -> Grammar:
        blocks = (replace(block, intent=str(n), sentences=(one,)) for n, (block, one) in enumerate(self._templates))
        return self._grammar.derived(replace(self._grammar.source, blocks=tuple(blocks)))
