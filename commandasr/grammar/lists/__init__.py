"""What a `{list}` can stand for: values, numbers, digits, durations, clock times and free text."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from commandasr.grammar.automaton import Automaton
from commandasr.grammar.lists.base import FreeText, SlotList
from commandasr.grammar.lists.numbers import DigitList, NumberList, number_list
from commandasr.grammar.lists.times import duration_list, time_list
from commandasr.grammar.lists.values import ValueList
from commandasr.grammar.minimising import Minimiser
from commandasr.grammar.network import Call
from commandasr.grammar.syntax import BuiltIn, Digits, ListDefinition, Range, Values
from commandasr.text import base_language

MAX_RANGE_PHRASES = 100_000  # of all a grammar's different ranges together
MAX_COPIED_VALUES = 5_000_000


def build_lists(definitions: Mapping[str, ListDefinition], language: str, minimise: Minimiser) -> dict[str, SlotList]:
    lists: dict[str, SlotList] = {}
    phrases: dict[Range, int] = {}
    for name, definition in definitions.items():
        if isinstance(definition, Values):
            lists[name] = ValueList(definition.values, language)
            continue
        lists[name] = built = _shared_list(definition, language, minimise)
        if isinstance(definition, Range) and isinstance(built, NumberList):
            phrases[definition] = built.size
            if sum(phrases.values()) > MAX_RANGE_PHRASES:
                raise definition.place.error(
                    f"together the ranges pass the limit of {MAX_RANGE_PHRASES:,} phrases; let sentences share a range"
                )
    return lists


def callees(calls: Sequence[Call], lists: Mapping[str, SlotList]) -> tuple[Automaton | None, ...]:
    """What each call can say. Letters joined to a value, as in `{name}'s`, need a copy of the list."""
    copied = 0
    for name, _, _ in dict.fromkeys((c.list_name, c.prefix, c.suffix) for c in calls if c.prefix or c.suffix):
        if isinstance(values := lists[name], ValueList) and (copied := copied + len(values.values)) > MAX_COPIED_VALUES:
            raise values.values[0].place.error(
                f'each set of letters joined to "{name}" needs a copy of the list, and the copies pass the limit of '
                f"{MAX_COPIED_VALUES:,} values; join fewer"
            )
    return tuple(lists[call.list_name].automaton(call) for call in calls)


@lru_cache(maxsize=64)
def _shared_list(definition: Range | Digits | BuiltIn, language: str, minimise: Minimiser) -> SlotList:
    if isinstance(definition, Range):
        return number_list(definition, language, minimise)
    if isinstance(definition, Digits):
        return DigitList(definition, language, minimise)
    if definition.kind == "wildcard":
        return FreeText()
    if base_language(language) != "en":
        raise definition.place.error(f'"{definition.kind}" lists are in English only; build one from ranges')
    return duration_list(minimise) if definition.kind == "duration" else time_list(minimise)
