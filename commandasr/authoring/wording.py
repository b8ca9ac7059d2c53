"""How the tools write meanings and lists, and users' text inside XML."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

ANY_WORD = "something"  # stands for free text


def meaning(intent: str | None, slots: Mapping[str, Any] | None) -> str:
    return " ".join([intent or "no command", *(f"{name}={shown(value)}" for name, value in (slots or {}).items())])


def shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def some_of(items: Sequence[str], most: int, separator: str = ", ") -> str:
    return separator.join(items if len(items) <= most else [*items[: most - 1], f"and {len(items) - most + 1} more"])


def list_label(name: str) -> str:
    """As a template has it, without the note that keeps the name of a block's own list apart."""
    return f"{{{name.rpartition(' (')[0] or name}}}"


def printable(text: str) -> str:
    """XML can't hold control characters even when escaped, so they are spelled out."""
    return "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text)
