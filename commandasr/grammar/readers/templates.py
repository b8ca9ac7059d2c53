"""Sentence templates: Home Assistant's syntax, and the short form, which adds repeats and weights."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lark import Token

from commandasr.grammar import syntax
from commandasr.grammar.readers.parsing import WEIGHT, Located, TreeBuilder, parse, read_weights
from commandasr.grammar.syntax import Expression, Place, Template

_COMMON = r"""
?start: choice
choice: option ("|" option)*
?permutation: series (SEMICOLON series)*
series: item*
?atom: WORD -> text_piece
     | SPACE -> text_piece
     | LIST -> list_reference
     | RULE -> rule_reference
     | "(" choice ")"
     | "[" choice "]" -> optional
SEMICOLON: ";"
LIST: /\{[^{}]*\}/
RULE: /<[^<>]+>/
"""
_LONG_FORM = (
    _COMMON
    + r"""
option: permutation -> unweighted
?item: atom
WORD: /(\\.|[^()\[\]{}<>|;\\ ])(\\.|[^()\[\]{}<>|;\\])*/
SPACE: / +/
"""
)
_SHORT_FORM = (
    _COMMON
    + r"""
option: [WEIGHT] permutation
?item: atom | atom REPEAT -> repeat
WORD: /(\\.|[^()\[\]{}<>|;\\\s+*])+/
SPACE: /\s+/
REPEAT.2: /\s?[+*]/
"""
    + rf"WEIGHT.2: /\s*{WEIGHT}/"
)
_ADVICE = "Brackets must pair up; a backslash makes one plain text"
_REFERENCE = re.compile(r"(?P<list>@?[^:@\s][^:]*)(:\s*(?P<slot>[^:]+))?")
_INLINE_RANGE = re.compile(r"(-?\d{1,18})\.\.(-?\d{1,18})(?:,(\d{1,18}))?")


def parse_template(text: Located, short_form: bool = False) -> Template:
    tree = parse(_SHORT_FORM if short_form else _LONG_FORM, text, _ADVICE)
    return Template(_Builder(text).build(tree), str(text), text.place)


def parse_short_sentences(texts: Sequence[Located]) -> tuple[Template, ...]:
    """An intent's sentences are alternatives too, so a weight may open each."""
    sentences = [parse_template(text, short_form=True) for text in texts]
    opening = [
        re.match(rf"\s*{WEIGHT}", text) if _is_weighed_whole(s) else None
        for text, s in zip(texts, sentences, strict=True)
    ]
    written = [found and Located(found[0], text.place) for found, text in zip(opening, texts, strict=True)]
    weights = read_weights(written, lambda weight: weight.place)
    if not weights:
        return tuple(sentences)
    return tuple(replace(s, share=weight / sum(weights)) for s, weight in zip(sentences, weights, strict=True))


def _is_weighed_whole(sentence: Template) -> bool:
    return isinstance(sentence.expression, syntax.Choice) and len(sentence.expression.options) == 1


def whole_numbers(first: int, last: int, step: int, place: Place) -> range:
    if last < first or step < 1:
        raise place.error(f"the range from {first} to {last} in steps of {step} is empty; it must count upwards")
    return range(first, last + 1, step)


class _Builder(TreeBuilder):
    def unweighted(self, parts: list[Expression]) -> tuple[None, Expression]:
        return None, parts[0]

    def text_piece(self, parts: list[Token]) -> Expression:
        return syntax.Text(re.sub(r"\\(.)", r"\1", parts[0]), self.place(parts[0]))

    def optional(self, parts: list[Expression]) -> Expression:
        return syntax.optional(parts[0])

    def repeat(self, parts: list[Any]) -> Expression:
        item, operator = parts
        if isinstance(item, syntax.Text) and item.text.isspace():
            raise self.place(operator).error(
                f'"{operator.strip()}" in "{self.text}" repeats nothing; put it after a word'
            )
        return syntax.Repeat(item) if operator.endswith("+") else syntax.spaced(syntax.optional(syntax.Repeat(item)))

    def permutation(self, parts: list[Any]) -> Expression:
        return syntax.Permutation(tuple(parts[::2]), self.place(parts[1]))

    def rule_reference(self, parts: list[Token]) -> Expression:
        return syntax.RuleReference(parts[0][1:-1].strip(), self.place(parts[0]))

    def list_reference(self, parts: list[Token]) -> Expression:
        place = self.place(parts[0])
        found = _REFERENCE.fullmatch(parts[0][1:-1].strip())
        if not found:
            raise place.error(f'"{parts[0]}" names no list; write {{list}} or {{list:slot}}')
        name, slot = found["list"].strip(), found["slot"] or found["list"]
        inline = None
        if numbers := _INLINE_RANGE.fullmatch(name):
            inline = syntax.Range(whole_numbers(int(numbers[1]), int(numbers[2]), int(numbers[3] or 1), place), place)
        elif ".." in name:
            raise place.error(f'"{parts[0]}" is no range; write both ends, as in {{0..100:slot}} or {{0..100,5:slot}}')
        # Home Assistant keeps "@" captures for its spoken response. They are no slots.
        return syntax.ListReference(name.removeprefix("@"), None if slot.startswith("@") else slot, place, inline)
