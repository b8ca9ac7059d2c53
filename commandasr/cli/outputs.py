"""Keeps a command from writing over what it read."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from commandasr.files import refuse_input

if TYPE_CHECKING:
    from commandasr.grammar import Grammar


def refuse_to_overwrite(output: Path | None, grammar: "Grammar", settings: Mapping[str, Any]) -> None:
    """The inputs are the grammar's files and clips, and every file that the command's `settings` name."""
    named = [settings["grammar"], *(value for value in settings.values() if isinstance(value, Path))]
    inputs = [*named, *grammar.source.files, *(each.audio for each in grammar.source.examples if each.audio)]
    if output:
        refuse_input(output, inputs)
