"""A list value's template as every text that it stands for."""

import itertools
import math
import re
from collections.abc import Mapping

from commandasr.grammar import syntax
from commandasr.grammar.readers.parsing import Located
from commandasr.grammar.readers.templates import parse_template
from commandasr.grammar.syntax import Expression, Place, Template

MAX_WAYS = 10_000  # for one value
MAX_DEPTH = 50
MAX_CHARACTERS = 20_000_000  # for all values together

_SYNTAX = re.compile(r"[()\[\]{}<>|;\\]")


class Expander:
    """One serves all the lists of a grammar, so that they share a limit."""

    def __init__(self) -> None:
        self._characters = 0

    def ways(self, text: str, place: Place, rules: Mapping[str, Template]) -> list[str]:
        if not _SYNTAX.search(text):
            return [text]
        self._text, self._place, self._rules, self._work = text, place, rules, 0
        template = parse_template(text if isinstance(text, Located) else Located(text, place))
        return list(dict.fromkeys(" ".join(way.split()) for way in self._expand(template.expression, 0)))

    def _expand(self, node: Expression, depth: int) -> list[str]:
        if depth > MAX_DEPTH:
            raise self._error(f"nests deeper than the limit of {MAX_DEPTH} for a list value")
        match node:
            case syntax.Text():
                return [node.text]
            case syntax.RuleReference():
                return self._expand(syntax.find_rule(node, self._rules).expression, depth + 1)
            case syntax.Choice(items) | syntax.Series(items) | syntax.Permutation(items):
                return self._combine(node, [self._expand(item, depth + 1) for item in items])
        raise self._place.error(f'the list value "{self._text}" refers to another list; only sentences and rules can')

    def _combine(self, node: Expression, parts: list[list[str]]) -> list[str]:
        if isinstance(node, syntax.Choice):
            self._count(sum(map(len, parts)), len(parts), sum(len(way) for part in parts for way in part))
            return [way for part in parts for way in part]
        orders = math.factorial(len(parts)) if isinstance(node, syntax.Permutation) else 1
        count = orders * math.prod(map(len, parts))
        self._count(count, len(parts), sum(count // len(part) * sum(map(len, part)) for part in parts))
        if isinstance(node, syntax.Series):
            return ["".join(pieces) for pieces in itertools.product(*parts)]
        return [f" {' '.join(p)} " for order in itertools.permutations(parts) for p in itertools.product(*order)]

    def _count(self, ways: int, parts: int, characters: int) -> None:
        """Before the texts are made."""
        self._work += ways + parts
        self._characters += ways + characters
        if ways > MAX_WAYS or self._work > 20 * MAX_WAYS:
            raise self._error(f"passes the limit of {MAX_WAYS:,} ways to say one value; split it")
        if self._characters > MAX_CHARACTERS:
            raise self._error(
                f"takes the ways to say the list values past the limit of {MAX_CHARACTERS:,} characters; "
                "move optional words out of the values and into the sentences"
            )

    def _error(self, fault: str) -> Exception:
        return self._place.error(f'"{self._text[:80]}" {fault}')
