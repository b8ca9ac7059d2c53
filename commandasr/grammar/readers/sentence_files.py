"""Our YAML format, which holds Home Assistant's. Files share their lists, rules and skip words."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from commandasr.grammar.conditions import Condition
from commandasr.grammar.readers import schema
from commandasr.grammar.readers.expanding import Expander
from commandasr.grammar.readers.list_definitions import list_definition
from commandasr.grammar.readers.parsing import Located
from commandasr.grammar.readers.templates import parse_short_sentences, parse_template
from commandasr.grammar.readers.validation import validate
from commandasr.grammar.syntax import Block, Example, ListDefinition, Place, Source, Template, Text, Values, suggestion
from commandasr.text import words_of


def read_sentence_files(files: Sequence[schema.GrammarFile], language: str) -> Source:
    rule_texts = _merge_rules(file.get("expansion_rules") or {} for file in files)
    rules = {name: parse_template(text) for name, text in rule_texts.items()}
    intents = [(str(name), entry) for file in files for name, entry in (file.get("intents") or {}).items()]
    # A rule is read in the syntax of the sentence that uses it.
    has_short_form = any(isinstance(entry, list) for _, entry in intents)
    short_rules = {name: parse_template(text, short_form=True) for name, text in rule_texts.items() if has_short_form}
    blocks: list[Block] = []
    expander = Expander()
    for intent, entry in intents:
        if isinstance(entry, list):
            blocks.append(Block(intent, parse_short_sentences(entry), short_rules))
        else:
            blocks += [_block(intent, block, rules, language, expander) for block in entry["data"]]
    lists = _merge_lists((file.get("lists") or {} for file in files), rules, expander)
    return Source(language, tuple(blocks), rules, lists)


def skip_phrases(file: Mapping[str, Any]) -> list[Text]:
    return [Text(str(phrase), phrase.place) for phrase in file.get("skip_words") or ()]


def examples(tests: Any, path: Path, intents: Iterable[str]) -> Iterator[Example]:
    """From what a file has under `tests:`."""
    entries = validate(schema.GrammarFile, {"tests": tests}, Place(str(path)))["tests"]
    for entry, located in zip(entries or (), tests or (), strict=True):
        place = located.place
        if ("say" in entry) == ("audio" in entry):
            raise place.error('a test needs either "say" or "audio"')
        intent = None if schema.typed(entry["intent"]) is None else str(entry["intent"])
        if intent is not None and intent not in intents:
            raise entry["intent"].place.error(f'there is no intent "{intent}"; {suggestion(intent, intents)}')
        yield Example(
            place,
            intent,
            say=str(entry["say"]) if "say" in entry else None,
            audio=Path(place.file).parent / entry["audio"] if "audio" in entry else None,
            slots=schema.typed(entry.get("slots")),
            context=schema.typed(entry.get("context", {})),
        )


def _merge_rules(sections: Iterable[dict[Located, Located]]) -> dict[str, Located]:
    merged: dict[str, Located] = {}
    for section in sections:
        for name, text in section.items():
            if merged.setdefault(str(name), text) != text:
                raise name.place.error(f"the rule <{name}> is defined differently at {merged[name].place}; rename one")
    return merged


def _merge_lists(
    sections: Iterable[schema.Lists], rules: Mapping[str, Template], expander: Expander
) -> dict[str, ListDefinition]:
    merged: dict[str, ListDefinition] = {}
    for section in sections:
        for name, entry in section.items():
            new = list_definition(name, entry, rules, expander)
            old = merged.get(name)
            if isinstance(old, Values) and isinstance(new, Values):
                new = Values(old.values + new.values, old.used_rules | new.used_rules)
            elif old not in (None, new):
                raise name.place.error(f'another file defines the list "{name}" differently; rename one')
            merged[str(name)] = new
    return merged


def _block(
    intent: str, entry: schema.BlockEntry, shared_rules: dict[str, Template], language: str, expander: Expander
) -> Block:
    local_rules = {str(name): parse_template(text) for name, text in entry.get("expansion_rules", {}).items()}
    rules = ChainMap(local_rules, shared_rules) if local_rules else shared_rules
    return Block(
        intent,
        sentences=tuple(parse_template(text) for text in entry["sentences"]),
        rules=rules,
        local_lists=_merge_lists([entry.get("lists", {})], rules, expander),
        slots=schema.typed(entry.get("slots") or {}),
        conditions=(
            *_conditions(entry.get("requires_context") or {}, excludes=False),
            *_conditions(entry.get("excludes_context") or {}, excludes=True),
        ),
        keywords=frozenset(word for text in entry.get("required_keywords", ()) for word in words_of(text, language)),
    )


def _conditions(entries: schema.Conditions, excludes: bool) -> Iterator[Condition]:
    for key, entry in schema.typed(entries).items():
        value, slot = (entry.get("value"), entry.get("slot")) if isinstance(entry, dict) else (entry, None)
        if value is not None or not excludes:
            values = None if value is None else tuple(value) if isinstance(value, list) else (value,)
            yield Condition(key, values, excludes, key if slot is True else str(slot) if slot else None)
