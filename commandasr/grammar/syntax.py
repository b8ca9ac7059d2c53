"""The one syntax tree that every grammar format is read into."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from commandasr.errors import GrammarError
from commandasr.grammar.conditions import Condition


class Place(NamedTuple):
    file: str
    line: int = 0  # from 1; 0 when there is no such thing, as for a list set at run time
    column: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file

    def error(self, message: str) -> GrammarError:
        return PlacedError(self, message)


class PlacedError(GrammarError):
    def __init__(self, place: Place, message: str) -> None:
        super().__init__(place, message)
        self.place, self.message = place, message

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


def suggestion(name: str, known: Iterable[str], otherwise: str = "", likeness: float = 0.6) -> str:
    """The end of an error message about a name that is not among `known`."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    if close := difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=likeness):
        return f'did you mean "{by_lower_case[close[0]]}"?'
    return otherwise or f"expected one of: {', '.join(list(by_lower_case.values())[:20]) or '(there are none)'}"


@dataclass(frozen=True)
class Text:
    """Characters as written. With no space between them, neighbours join into one word, as in `light[s]`."""

    text: str
    place: Place


@dataclass(frozen=True)
class Series:
    items: tuple[Expression, ...]


@dataclass(frozen=True)
class Choice:
    options: tuple[Expression, ...]
    weights: tuple[float, ...] | None = None  # as written: relative


@dataclass(frozen=True)
class Repeat:
    """Once or more."""

    item: Expression


@dataclass(frozen=True)
class Permutation:
    items: tuple[Expression, ...]
    place: Place


@dataclass(frozen=True)
class RuleReference:
    name: str
    place: Place


@dataclass(frozen=True)
class ListReference:
    name: str
    slot: str | None
    place: Place
    inline: ListDefinition | None = None  # for a list that needs no definition, such as `{0..100:level}`


@dataclass(frozen=True)
class Tagged:
    item: Expression
    slot: str | None  # None: `value` is a JSGF tag that is no slot
    value: Any = None  # None: the words of `item`


Expression = Text | Series | Choice | Repeat | Permutation | RuleReference | ListReference | Tagged
NOTHING = Series(())
NEVER = Choice(())
SPACE = Text(" ", Place(""))


def optional(item: Expression) -> Choice:
    return Choice((item, NOTHING))


def spaced(item: Expression) -> Series:
    """`item`, kept from joining its neighbours' words."""
    return Series((SPACE, item, SPACE))


def nodes_of(root: Expression) -> Iterator[Expression]:
    """`root` and all that it holds, in reading order. References are not followed."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        match node:
            case Series(children) | Choice(children) | Permutation(children):
                pending.extend(reversed(children))
            case Repeat(child) | Tagged(child):
                pending.append(child)


def with_leaves(node: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """A copy in which every text and reference has been through `change`."""
    match node:
        case Series(items) | Permutation(items):
            return replace(node, items=tuple(with_leaves(item, change) for item in items))
        case Choice(options):
            return replace(node, options=tuple(with_leaves(option, change) for option in options))
        case Repeat(item) | Tagged(item):
            return replace(node, item=with_leaves(item, change))
    return change(node)


class Value(NamedTuple):
    """One way to write one value of a list."""

    written: str
    out: Any
    place: Place
    context: Mapping[str, Any] | None = None
    sounds_like: tuple[str, ...] = ()


@dataclass(frozen=True)
class Values:
    values: tuple[Value, ...]
    used_rules: frozenset[Place] = frozenset()


@dataclass(frozen=True)
class Range:
    whole_numbers: range
    place: Place = field(compare=False)
    fractions: tuple[str, ...] = ()  # the digits that may follow the decimal mark
    multiplier: float = 1
    ordinal: bool = False


@dataclass(frozen=True)
class Digits:
    lengths: range


@dataclass(frozen=True)
class BuiltIn:
    kind: Literal["wildcard", "duration", "time"]
    place: Place = field(compare=False)


ListDefinition = Values | Range | Digits | BuiltIn


@dataclass(frozen=True)
class Template:
    """A sentence, or the body of a rule."""

    expression: Expression
    text: str
    place: Place
    share: float = 1  # of its intent, when the author weighs whole sentences

    @cached_property
    def references(self) -> frozenset[str]:
        return frozenset(node.name for node in nodes_of(self.expression) if isinstance(node, RuleReference))


def find_rule(reference: RuleReference, rules: Mapping[str, Template]) -> Template:
    if reference.name not in rules:
        advice = suggestion(reference.name, rules, "define it")
        raise reference.place.error(f"there is no rule <{reference.name}>; {advice}")
    return rules[reference.name]


def reachable_rules(names: Iterable[str], rules: Mapping[str, Template]) -> set[str]:
    """Those of `names` that exist, and all that they refer to."""
    reached: set[str] = set()
    pending = list(names)
    while pending:
        name = pending.pop()
        if name in rules and name not in reached:
            reached.add(name)
            pending += rules[name].references
    return reached


@dataclass(frozen=True, eq=False)
class Block:
    """Sentences of one intent that have their fixed slots, conditions and names in common."""

    intent: str
    sentences: tuple[Template, ...]
    rules: Mapping[str, Template]  # all that its sentences can refer to
    local_lists: Mapping[str, ListDefinition] = field(default_factory=dict)
    slots: Mapping[str, Any] = field(default_factory=dict)
    conditions: tuple[Condition, ...] = ()
    keywords: frozenset[str] = frozenset()  # if there are any, one must be said


@dataclass(frozen=True)
class Example:
    """A case from `tests:` or an `@example` line."""

    place: Place
    intent: str | None  # None: it must not match, unless `rule` is set
    say: str | None = None
    audio: Path | None = None
    slots: Mapping[str, Any] | None = None  # None: any
    context: Mapping[str, Any] = field(default_factory=dict)
    rule: str | None = None  # an `@example` is a sentence of this rule: see `Source.only_rule`


@dataclass(frozen=True)
class Source:
    """All that a grammar's files say."""

    language: str
    blocks: tuple[Block, ...]
    rules: Mapping[str, Template]
    lists: Mapping[str, ListDefinition]
    skip_phrases: tuple[Text, ...] = ()
    examples: tuple[Example, ...] = ()
    broken_tests: tuple[PlacedError, ...] = ()  # the first fault in each file's `tests:`
    given: tuple[Path, ...] = ()  # the files that were asked for
    files: Mapping[Path, bytes] = field(default_factory=dict)  # those, and the ones that they import

    def only_rule(self, name: str) -> Source:
        """The grammar whose one intent is this rule."""
        rule = self.rules[name]
        sentence = replace(rule, expression=RuleReference(name, rule.place))
        return replace(self, blocks=(Block(name, (sentence,), self.rules),), examples=())
