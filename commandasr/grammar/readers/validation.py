"""Checks YAML data against a shape from `schema`, and says what is wrong in an author's terms."""

import json
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails
from typing_extensions import is_typeddict

from commandasr.grammar.readers import schema
from commandasr.grammar.readers.yaml_data import QUOTE_ADVICE
from commandasr.grammar.syntax import Place, suggestion

_SHAPES = {"is_instance_of": "text", "list_type": "a list", "dict_type": "a mapping", "int_type": "a whole number"}


def validate(shape: Any, data: Any, place: Place) -> Any:
    try:
        return _adapter(shape).validate_python(data)
    except ValidationError as failure:
        # Each branch of a union complains. The one that got furthest is the one that the author meant.
        errors = [(_trail(data, error["loc"]), error) for error in failure.errors()[:200]]
        trail, error = max(errors, key=lambda pair: len(pair[0]) + _insight(pair[1]))
        alike = [other for other_trail, other in errors if [k for k, _ in other_trail] == [k for k, _ in trail]]
        places = [getattr(part, "place", None) for pair in [("", data), *trail] for part in pair]
        if error["type"] == "extra_forbidden":
            places.pop()  # the fault is in the key, not its value
        where = next(filter(None, reversed(places)), place)
        raise where.error(_describe(error, alike, [key for key, _ in trail])) from None


@cache
def _adapter(shape: Any) -> TypeAdapter:
    return TypeAdapter(shape)


def _trail(data: Any, location: tuple[int | str, ...]) -> list[tuple[Any, Any]]:
    """The keys and values on the way to an error. Pydantic's location also holds the names of union branches."""
    trail = []
    for part in location:
        if isinstance(data, dict) and part in data:
            trail.append((next(key for key in data if key == part), data := data[part]))
        elif isinstance(data, list) and isinstance(part, int):
            trail.append((part, data := data[part]))
    return trail


def _insight(error: ErrorDetails) -> float:
    return {"extra_forbidden": 0.75, "missing": 0.5}.get(error["type"], 0 if error["type"] in _SHAPES else 0.25)


def _describe(error: ErrorDetails, alike: list[ErrorDetails], keys: list[Any]) -> str:
    names = [key for key in keys if isinstance(key, str)]
    inside = f'"{names[-1]}"' if names else "the top level"
    if error["type"] == "extra_forbidden":
        shapes = filter(is_typeddict, vars(schema).values())
        known = [key for shape in shapes for key in shape.__annotations__ if key != keys[-1]]
        return f'unknown key "{keys[-1]}"; {suggestion(keys[-1], known, "check its indentation, or remove it")}'
    if error["type"] == "missing":
        return f'{inside} needs the key "{error["loc"][-1]}"'
    found = "nothing" if error["input"] is None else json.dumps(error["input"], ensure_ascii=False, default=repr)[:80]
    if error["type"] not in _SHAPES:
        return f"{inside} has {found}: {error['msg'].replace('Input', 'it')}"
    expected = " or ".join(dict.fromkeys(_SHAPES[other["type"]] for other in alike if other["type"] in _SHAPES))
    advice = QUOTE_ADVICE if "text" in expected else 'items start with "- ", and keys end with ":"'
    advice = "fill it in, or remove it" if error["input"] is None else advice
    return f"{inside} has {found} where {expected} was expected; {advice}"
