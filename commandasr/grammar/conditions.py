"""`requires_context` and `excludes_context`."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

Context = Mapping[str, Any]


class Condition(NamedTuple):
    key: str
    values: tuple[Any, ...] | None  # None: any value
    excludes: bool = False
    slot: str | None = None  # the slot that gets a copy of the context's value


def look_up(context: Context, key: str) -> Any:
    value = context.get(key)
    return value.get("value") if isinstance(value, dict) else value  # Home Assistant passes {"value": ..., "text": ...}


def contradicts(context: Context, conditions: Iterable[Condition]) -> bool:
    """Whether a key that the context has rules the conditions out."""
    for key, values, excludes, _ in conditions:
        value = look_up(context, key)
        if value is not None and (values is None or value in values) == excludes:
            return True
    return False


def missing_keys(context: Context, conditions: Iterable[Condition]) -> set[str]:
    return {key for key, _, excludes, _ in conditions if not excludes and look_up(context, key) is None}
