"""Picovoice Rhino's context files, in which `[a, b]` is a choice and `(a, b)` is optional."""

from collections.abc import Mapping
from string import ascii_lowercase

from lark import Token

from commandasr.grammar import syntax
from commandasr.grammar.readers.parsing import Located, TreeBuilder, parse
from commandasr.grammar.readers.schema import RhinoContext
from commandasr.grammar.syntax import Block, Expression, ListDefinition, Place, Range, Source, Template, Value, Values

_GRAMMAR = r"""
start: item+ -> series
series: item+
?item: WORD -> word
     | SLOT -> slot
     | MACRO -> macro
     | "[" series ("," series)* "]" -> one_of
     | "(" series ("," series)* ")" -> optional
WORD: /[^\s()\[\],$@]+/
SLOT: /\$[\w.-]+:[\w-]+/
MACRO: /@[\w-]+/
%ignore /\s+/
"""
_ADVICE = "Brackets must pair up, commas go inside them, and a slot is written $list:slot"

_PLACE = Place("Rhino's built-in slots")
_LETTERS = tuple(Value(letter, letter, _PLACE) for letter in ascii_lowercase)
_BUILT_IN: dict[str, ListDefinition] = {
    "pv.SingleDigitInteger": Range(range(10), _PLACE),
    "pv.TwoDigitInteger": Range(range(100), _PLACE),
    "pv.SingleDigitOrdinal": Range(range(1, 10), _PLACE, ordinal=True),
    "pv.TwoDigitOrdinal": Range(range(1, 100), _PLACE, ordinal=True),
    "pv.Percent": Range(range(101), _PLACE),
    "pv.Alphabetic": Values(_LETTERS),
    "pv.Alphanumeric": Values(_LETTERS + tuple(Value(digit, digit, _PLACE) for digit in "0123456789")),
}


def read_rhino(context: RhinoContext, language: str) -> Source:
    lists: dict[str, ListDefinition] = {
        str(name): Values(tuple(Value(str(phrase), str(phrase), phrase.place) for phrase in phrases))
        for name, phrases in (context.get("slots") or {}).items()
    }

    def template(text: Located) -> Template:
        return Template(_Builder(text, lists).build(parse(_GRAMMAR, text, _ADVICE)), str(text), text.place)

    macros = {
        str(name): Template(syntax.Choice(tuple(template(p).expression for p in phrases)), f"@{name}", name.place)
        for name, phrases in (context.get("macros") or {}).items()
    }
    blocks = [Block(str(name), tuple(map(template, texts)), macros) for name, texts in context["expressions"].items()]
    return Source(language, tuple(blocks), macros, lists)


class _Builder(TreeBuilder):
    def __init__(self, text: Located, lists: Mapping[str, ListDefinition]) -> None:
        super().__init__(text)
        self._lists = lists

    def word(self, parts: list[Token]) -> Expression:
        return syntax.Text(f" {parts[0]} ", self.place(parts[0]))

    def one_of(self, options: list[Expression]) -> Expression:
        return syntax.Choice(tuple(options))

    def optional(self, options: list[Expression]) -> Expression:
        return syntax.optional(self.one_of(options))

    def macro(self, parts: list[Token]) -> Expression:
        return syntax.RuleReference(parts[0][1:], self.place(parts[0]))

    def slot(self, parts: list[Token]) -> Expression:
        name, slot = parts[0][1:].split(":")
        place = self.place(parts[0])
        if name not in self._lists and name not in _BUILT_IN:
            advice = syntax.suggestion(name, [*self._lists, *_BUILT_IN], 'add it under "slots"')
            raise place.error(f'there is no slot type "{name}"; {advice}')
        reference = syntax.ListReference(name, slot, place, _BUILT_IN.get(name))
        return syntax.Series((reference, syntax.Text(" % ", place))) if name == "pv.Percent" else reference
