"""YAML as dictionaries, lists and `Located` text. Nothing is guessed to be a boolean or a date, and no tag is run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from commandasr.files import decode
from commandasr.grammar.readers.parsing import Located, file_bytes, straighten, tidy
from commandasr.grammar.syntax import Place

MAX_DEPTH = 40
MAX_ALIASED_NODES = 1_000_000
NODE_CHARACTERS = 20  # a long text counts as several nodes

QUOTE_ADVICE = 'text that starts with "[" or "{", or holds ": ", needs quotes around it'


class LocatedDict(dict[Any, Any]):
    place: Place


class LocatedList(list[Any]):
    place: Place


def read_yaml(path: Path) -> Any:
    return parse_yaml(file_bytes(path), path)


def parse_yaml(data: bytes, path: Path) -> Any:
    text = tidy(decode(data))
    try:
        return _Composer(str(path), yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line, column = (mark.line, mark.column) if mark else (0, 0)
        excerpt = "".join(text.split("\n")[line : line + 1])
        message = f'not valid YAML at "{excerpt.strip()[:80]}": {error.problem}; {_advice(excerpt)}'
        raise Place(str(path), line + 1, column + 1).error(message) from None
    except yaml.YAMLError:
        raise Place(str(path)).error("this is not a text file: it holds control characters") from None


def _advice(line: str) -> str:
    if line.startswith("```"):
        return "remove the lines of backticks, which are Markdown's"
    return "indent with spaces, not tabs" if "\t" in line else f"check the indentation; {QUOTE_ADVICE}"


class _Composer:
    def __init__(self, file: str, events: Iterator[Any]) -> None:
        self._file = file
        self._events = events
        self._anchors: dict[str, tuple[Any, int, int]] = {}  # each with its size and height
        self._nodes = 0
        self._aliased_nodes = 0
        self._deepest = 0

    def document(self) -> Any:
        found = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                if (node := self._node(event, 0)) is not None and found is not None:
                    raise self._place(event).error("a second YAML document starts here; give it a file of its own")
                found = found if node is None else node
        return found

    def _node(self, event: Any, depth: int) -> Any:
        place = self._place(event)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), place, depth)
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            raise place.error(f'the YAML tag "{event.tag}" is not supported; remove it')
        before, deepest_outside, self._deepest = self._nodes, self._deepest, 0
        self._count(1 + len(getattr(event, "value", "")) // NODE_CHARACTERS, depth, place)
        node: Any
        if isinstance(event, yaml.ScalarEvent):
            node = _scalar(event.value, place, quoted=bool(event.style or event.tag))
        elif isinstance(event, yaml.SequenceStartEvent):
            node = LocatedList(self._children(depth))
            node.place = place
        else:
            node = _mapping(self._children(depth), place)
        if event.anchor:
            self._anchors[event.anchor] = node, self._nodes - before, self._deepest - depth
        self._deepest = max(self._deepest, deepest_outside)
        return node

    def _children(self, depth: int) -> list[Any]:
        children = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self._node(event, depth + 1))
        return children

    def _alias(self, name: str, place: Place, depth: int) -> Any:
        if name not in self._anchors:
            raise place.error(f'"*{name}" refers to no finished anchor; if it is text, put quotes around it')
        node, size, height = self._anchors[name]
        self._aliased_nodes += size
        self._count(size, depth + height, place)
        return node

    def _count(self, nodes: int, depth: int, place: Place) -> None:
        self._nodes += nodes
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise place.error(f"the YAML nests deeper than the limit of {MAX_DEPTH}")
        if self._aliased_nodes > MAX_ALIASED_NODES:
            raise place.error(f"aliases expand past the limit of {MAX_ALIASED_NODES:,} nodes; use rules and lists")

    def _place(self, event: Any) -> Place:
        return Place(self._file, event.start_mark.line + 1, event.start_mark.column + 1)


def _scalar(text: str, place: Place, quoted: bool) -> Located | None:
    if not quoted and text in ("", "~"):
        return None
    if not quoted and len(text) > 1 and text[0] + text[-1] in ("“”", "‘’", "„“", "””", "’’"):
        text, quoted = text[1:-1], True
    return Located(straighten(text), place, quoted)


def _mapping(children: list[Any], place: Place) -> LocatedDict:
    mapping = LocatedDict()
    mapping.place = place
    inherited: list[Any] = []
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key, Located):
            raise place.error(f"a key must be text; {QUOTE_ADVICE}")
        if key in mapping:
            first = next(other for other in mapping if other == key)
            raise key.place.error(f'the key "{key}" is already on line {first.place.line}; merge the two or rename one')
        if key == "<<":
            inherited += value if isinstance(value, list) else [value]
        else:
            mapping[key] = value
    for other in inherited:
        if not isinstance(other, dict):
            raise place.error('"<<" must be followed by a mapping or its alias')
        mapping.update({key: value for key, value in other.items() if key not in mapping})
    return mapping
