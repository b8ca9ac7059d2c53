"""Grammar files -> one `Source`."""

import logging
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from commandasr.errors import GrammarError
from commandasr.files import shipped
from commandasr.grammar.readers import jsgf, schema
from commandasr.grammar.readers.parsing import Located
from commandasr.grammar.readers.rhino import read_rhino
from commandasr.grammar.readers.sentence_files import examples, read_sentence_files, skip_phrases
from commandasr.grammar.readers.storage import Storage
from commandasr.grammar.readers.validation import validate
from commandasr.grammar.readers.yaml_data import parse_yaml
from commandasr.grammar.syntax import Example, ListDefinition, Place, PlacedError, Source, suggestion
from commandasr.text import base_language

logger = logging.getLogger(__name__)

SUFFIXES = (".yaml", ".yml", *jsgf.SUFFIXES)


def read_source(where: str | os.PathLike[str]) -> Source:
    """Read a file, a folder of files, or the shipped grammar of that name."""
    return read_files(_files(where), Storage(), where)


def read_files(paths: Sequence[Path], storage: Storage, where: object) -> Source:
    jsgf_reader = jsgf.JsgfReader([path for path in paths if path.suffix.lower() in jsgf.SUFFIXES], storage)
    raw = {
        path: parse_yaml(storage.read(path), path) or {} for path in paths if path.suffix.lower() not in jsgf.SUFFIXES
    }
    tests = {path: data.pop("tests", None) for path, data in raw.items() if isinstance(data, dict)}
    files = {
        path: validate(schema.RhinoFile if _is_rhino(data) else schema.GrammarFile, data, Place(str(path)))
        for path, data in raw.items()
    }
    language = _language([file["language"] for file in files.values() if "language" in file] + jsgf_reader.locales)
    sources = [
        read_sentence_files([file for file in files.values() if not _is_rhino(file)], language),
        *(read_rhino(file["context"], language) for file in files.values() if _is_rhino(file)),
        jsgf_reader.source(language),
    ]
    blocks = tuple(block for source in sources for block in source.blocks)
    if not any(block.sentences for block in blocks):
        raise GrammarError(f'{where}: there are no sentences; add some under "intents:", or a public rule in JSGF')
    cases, broken_tests = _read_tests(tests, dict.fromkeys(block.intent for block in blocks))
    return Source(
        language,
        blocks,
        rules={name: rule for source in sources for name, rule in source.rules.items()},
        lists=_all_lists(sources, Place(str(where))),
        skip_phrases=tuple(phrase for file in files.values() for phrase in skip_phrases(file)),
        examples=(*cases, *(example for source in sources for example in source.examples)),
        broken_tests=tuple(broken_tests),
        given=tuple(paths),
        files=storage.opened,
    )


def _read_tests(tests: Mapping[Path, Any], intents: Iterable[str]) -> tuple[list[Example], list[PlacedError]]:
    """Recognition needs no tests, so a mistake in one is kept for `check` and `test` to fail on."""
    cases: list[Example] = []
    faults = []
    for path, section in tests.items():
        try:
            cases += examples(section, path, intents)
        except PlacedError as fault:
            logger.warning("%s (in a test, so the grammar still loads)", fault)
            faults.append(fault)
    return cases, faults


def _files(where: str | os.PathLike[str]) -> list[Path]:
    path = Path(where)
    ready = {file.stem: file for file in sorted(shipped("grammars").glob("*.yaml"))}
    try:
        inside = sorted(path.iterdir()) if path.is_dir() else []
        is_file = path.is_file()
    except OSError as error:
        raise GrammarError(f"{where}: {error.strerror}") from error
    if files := [file for file in inside if file.suffix.lower() in SUFFIXES and not file.name.startswith(".")]:
        return files
    if is_file and path.suffix.lower() in (*SUFFIXES, ".json"):
        return [path]
    if str(where) in ready:
        return [ready[str(where)]]
    if path.exists():
        raise GrammarError(f"{where}: expected a file ending in {', '.join(SUFFIXES)}, a folder of them, or a bundle")
    advice = suggestion(str(where), ready, f"the shipped ones are {', '.join(ready)}")
    raise GrammarError(f"{where}: no such file, folder or shipped grammar; {advice}")


def _is_rhino(data: object) -> bool:
    return isinstance(data, dict) and "context" in data


def _language(declared: Sequence[Located]) -> str:
    for other in declared[1:]:
        if base_language(other) != base_language(declared[0]):
            raise other.place.error(f'the language "{other}" differs from "{declared[0]}" at {declared[0].place}')
    if declared and not re.fullmatch("[a-z]{2,3}", base_language(declared[0])):
        raise declared[0].place.error(f'"{declared[0]}" is no language code; write one such as en, de or zh-CN')
    return str(declared[0]) if declared else "en"


def _all_lists(sources: Sequence[Source], place: Place) -> dict[str, ListDefinition]:
    lists: dict[str, ListDefinition] = {}
    for source in sources:
        if shared := sorted(lists.keys() & source.lists.keys()):
            raise place.error(f'a Rhino file and another file both define the list "{shared[0]}"; rename one')
        lists |= source.lists
    return lists
