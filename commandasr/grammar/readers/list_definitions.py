"""Lists, as a YAML file or a caller gives them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from commandasr.grammar.readers import schema
from commandasr.grammar.readers.expanding import Expander
from commandasr.grammar.readers.parsing import Located, file_bytes, number_or_text
from commandasr.grammar.readers.templates import parse_template, whole_numbers
from commandasr.grammar.readers.validation import validate
from commandasr.grammar.readers.yaml_data import parse_yaml
from commandasr.grammar.syntax import (
    BuiltIn,
    Digits,
    ListDefinition,
    Place,
    Range,
    Template,
    Value,
    Values,
    reachable_rules,
)

_BUILT_IN: tuple[Literal["wildcard", "duration", "time"], ...] = ("wildcard", "duration", "time")
_CHOICE = re.compile(r"[|\[<]|\(.*;.*\)")


def read_lists(path: str | PathLike[str]) -> dict[str, list[Any]]:
    """A YAML file that maps names to values, in the form that `Grammar.with_list` takes."""
    return parse_lists(file_bytes(Path(path)), Path(path))


def parse_lists(content: bytes, path: Path) -> dict[str, list[Any]]:
    data = validate(schema.Lists, parse_yaml(content, path) or {}, Place(str(path)))
    for name, entry in data.items():
        if isinstance(entry, dict) and list(entry) != ["values"]:
            raise name.place.error(f'"{name}" must be a list of values here; define other kinds in the grammar')
    return {
        str(name): _long_form(entry["values"]) if isinstance(entry, dict) else entry for name, entry in data.items()
    }


def live_values(name: str, values: Iterable[Any], rules: Mapping[str, Template]) -> list[Value]:
    place = Place(f'list "{name}"')
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise place.error(f"expected a list of values, not {type(values).__name__}")
    entries = [{"in": str(value), "out": value} if type(value) in (int, float) else value for value in values]
    return list(_values(validate(list[schema.Text | schema.ValueEntry], entries, place), place, rules, Expander()))


def list_definition(name: Located, entry: Any, rules: Mapping[str, Template], expander: Expander) -> ListDefinition:
    if isinstance(entry, list):
        return _value_list(entry, name.place, rules, expander)
    kinds = [kind for kind, setting in entry.items() if setting is not False]
    if len(kinds) != 1:
        expected = ", ".join(schema.ListEntry.__annotations__)
        raise name.place.error(f'the list "{name}" has {" and ".join(kinds) or "no kind"}; give it one of: {expected}')
    if "values" in kinds:
        return _value_list(_long_form(entry["values"]), name.place, rules, expander)
    if "range" in kinds:
        return _range(entry["range"], name.place)
    if "digits" in kinds:
        counts = (
            entry["digits"] if isinstance(entry["digits"], dict) else dict.fromkeys(["min", "max"], entry["digits"])
        )
        return Digits(whole_numbers(counts.get("min", 1), counts["max"], 1, name.place))
    return BuiltIn(next(kind for kind in _BUILT_IN if kind in kinds), name.place)


def _value_list(entries: list[Any], place: Place, rules: Mapping[str, Template], expander: Expander) -> Values:
    templates = [parse_template(entry["in"]) for entry in entries if isinstance(entry, dict) and "<" in entry["in"]]
    used = reachable_rules((name for template in templates for name in template.references), rules)
    return Values(tuple(_values(entries, place, rules, expander)), frozenset(rules[name].place for name in used))


def _long_form(entries: list[Any]) -> list[Any]:
    """Under `values:`, Home Assistant takes even a plain value for a template if it offers a choice."""
    return [{"in": entry} if isinstance(entry, str) and _CHOICE.search(entry) else entry for entry in entries]


def _range(entry: schema.RangeEntry, place: Place) -> Range:
    places = entry.get("decimals", 1 if entry.get("fractions") == "tenths" else 0)
    fractions = tuple(f"{n:0{places}}".rstrip("0") for n in range(1, 10**places))
    fractions = fractions or (("5",) if entry.get("fractions") == "halves" else ())
    ordinal = entry.get("type") == "ordinal"
    if ordinal and (fractions or entry["from"] < 0):
        raise place.error("ordinals can't have fractions or be negative")
    numbers = whole_numbers(entry["from"], entry["to"], entry.get("step", 1), place)
    return Range(numbers, place, fractions, entry.get("multiplier", 1), ordinal)


def _values(
    entries: Iterable[Any], list_place: Place, rules: Mapping[str, Template], expander: Expander
) -> Iterator[Value]:
    for entry in entries:
        if isinstance(entry, str):
            yield Value(str(entry), _as_written(entry), getattr(entry, "place", list_place))
            continue
        text = entry["in"]
        place = getattr(text, "place", list_place)
        sounds_like = entry.get("sounds_like", ())
        sounds_like = tuple(map(str, [sounds_like] if isinstance(sounds_like, str) else sounds_like))
        out, context = schema.typed(entry.get("out")), schema.typed(entry.get("context"))
        ways = expander.ways(text, place, rules)
        for way in [way for way in ways if way] or [text]:
            written = _as_written(text) if len(ways) == 1 and "<" not in text and "\\" not in text else way
            yield Value(str(way), written if out is None else out, place, context, sounds_like)


def _as_written(text: str) -> str | int | float:
    return number_or_text(text) if isinstance(text, Located) and not text.quoted else str(text)
