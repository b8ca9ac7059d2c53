"""What a `{list}` can stand for: values, numbers, digits, durations, clock times and free text."""

from functools import lru_cache

from commandasr.grammar.lists.base import FreeText, SlotList
from commandasr.grammar.lists.numbers import DigitList, number_list
from commandasr.grammar.lists.times import duration_list, time_list
from commandasr.grammar.lists.values import ValueList
from commandasr.grammar.minimising import Minimiser
from commandasr.grammar.syntax import BuiltIn, Digits, ListDefinition, Range, Values
from commandasr.text import base_language


def build_list(definition: ListDefinition, language: str, minimise: Minimiser) -> SlotList:
    if isinstance(definition, Values):
        return ValueList(definition.values, language)
    return _shared_list(definition, language, minimise)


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
