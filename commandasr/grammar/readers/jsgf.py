"""JSGF 1.0: follows imports, resolves rule names, and makes each public rule an intent."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from lark import Token

from commandasr.grammar import syntax
from commandasr.grammar.readers.jsgf_file import JsgfFile, read_jsgf_file
from commandasr.grammar.readers.parsing import Located, TreeBuilder, number_or_text
from commandasr.grammar.readers.storage import Storage
from commandasr.grammar.syntax import Block, Example, Expression, Source, Template, suggestion

SUFFIXES = (".gram", ".jsgf")

# A value with any of these marks is a script's, as in {out = "x";}.
_SLOT_TAG = re.compile(r"\s*(?P<slot>[^\W\d]\w*)\s*(?:=\s*(?P<value>[^\s;=$\"(){}][^;=$\"(){}]*))?")


class JsgfReader:
    def __init__(self, paths: Sequence[Path], storage: Storage) -> None:
        self._storage = storage
        self._files: dict[Path, JsgfFile] = {}
        self._unread: list[JsgfFile] = []
        self._imported: set[JsgfFile] = set()
        self._given = [self._open(path) for path in paths]

    @property
    def locales(self) -> list[Located]:
        return [file.locale for file in self._given if file.locale]

    def source(self, language: str) -> Source:
        rules: dict[str, Template] = {}
        while self._unread:
            file = self._unread.pop(0)
            builder = _Builder(file.text, partial(self._resolve, file, self._imports(file)))
            for name, rule in file.definitions.items():
                rules[self._key(file, name)] = Template(builder.build(rule.tree), rule.text, rule.place)
        blocks, examples = [], []
        for file in self._given:
            for name, rule in file.definitions.items():
                key = self._key(file, name)
                intent = name if rule.public and (file not in self._imported or len(self._given) == 1) else None
                if intent:
                    sentence = Template(syntax.RuleReference(key, rule.place), rule.text, rule.place)
                    blocks.append(Block(intent, (sentence,), rules))
                examples += [Example(text.place, intent, str(text), rule=key) for text in rule.examples]
        return Source(language, tuple(blocks), rules, {}, examples=tuple(examples))

    def _open(self, path: Path) -> JsgfFile:
        identity = self._storage.identity(path)
        if identity not in self._files:
            self._files[identity] = read_jsgf_file(self._storage.read(path), path)
            self._unread.append(self._files[identity])
        return self._files[identity]

    def _key(self, file: JsgfFile, rule: str) -> str:
        """A name that is unique among the files, and as short as that allows."""
        if self._given == [file]:
            return rule
        alone = sum(other.path.stem == file.path.stem for other in self._given if other is not file) == 0
        return f"{file.path.stem if alone and file in self._given else file.path}.{rule}"

    def _imports(self, file: JsgfFile) -> list[tuple[JsgfFile, str]]:
        imports = []
        for name in file.imports:
            grammar, _, rule = name.rpartition(".")
            if not grammar:
                raise name.place.error(f"<{name}> names no rule; write <{name}.*> or <{name}.rule>")
            other = self._find(file, grammar, name)
            public = [one for one, definition in other.definitions.items() if definition.public]
            imports += [(other, one) for one in (public if rule == "*" else [_public_rule(other, rule, name)])]
        return imports

    def _find(self, file: JsgfFile, grammar: str, reference: Located) -> JsgfFile:
        """Look from the file's folder and from the root of its package, then beside the file."""
        parts = grammar.split(".")
        folder = file.path.parent
        if all(re.fullmatch(r"[\w$-]+", part) for part in parts):
            root = folder.joinpath(*[".."] * file.name.count("."))
            for stem in (folder.joinpath(*parts), root.joinpath(*parts), folder / parts[-1]):
                for path in map(stem.with_suffix, SUFFIXES):
                    if self._storage.has(path):
                        return self._note_import(file, self._open(path))
        for other in self._given:
            if _is_called(other, grammar):
                return self._note_import(file, other)
        raise reference.place.error(f'<{reference}> needs the grammar "{grammar}"; put {parts[-1]}.gram in {folder}')

    def _note_import(self, file: JsgfFile, other: JsgfFile) -> JsgfFile:
        if other is not file:
            self._imported.add(other)
        return other

    def _resolve(self, file: JsgfFile, imports: list[tuple[JsgfFile, str]], name: Located) -> Expression:
        grammar, _, rule = name.rpartition(".")
        if rule in file.definitions and (not grammar or _is_called(file, grammar)):
            return syntax.RuleReference(self._key(file, rule), name.place)
        if name in ("NULL", "VOID"):
            return syntax.NOTHING if name == "NULL" else syntax.NEVER
        owners = list({o: None for o, one in imports if one == rule and (not grammar or _is_called(o, grammar))})
        if len(owners) > 1:
            options = " or ".join(f"<{owner.name}.{rule}>" for owner in owners)
            raise name.place.error(f"<{name}> is ambiguous; write {options}")
        if owners or grammar:
            owner = owners[0] if owners else self._find(file, grammar, name)
            return syntax.RuleReference(self._key(owner, _public_rule(owner, rule, name)), name.place)
        if name == "DICTATION":
            return syntax.ListReference("DICTATION", None, name.place, syntax.BuiltIn("wildcard", name.place))
        known = [*file.definitions, *(one for _, one in imports), "NULL", "VOID", "DICTATION"]
        raise name.place.error(f"there is no rule <{name}>; {suggestion(name, known, 'define or import it')}")


def _is_called(file: JsgfFile, grammar: str) -> bool:
    return grammar in (file.name, file.name.rpartition(".")[2], file.path.stem)


def _public_rule(file: JsgfFile, rule: str, reference: Located) -> str:
    if rule not in file.definitions:
        raise reference.place.error(f"{file.path.name} has no rule <{rule}>; {suggestion(rule, file.definitions)}")
    if not file.definitions[rule].public:
        raise reference.place.error(f'<{rule}> is private to {file.path.name}; write "public" before it there')
    return rule


class _Builder(TreeBuilder):
    def __init__(self, text: Located, resolve: Callable[[Located], Expression]) -> None:
        super().__init__(text)
        self._resolve = resolve

    def word(self, parts: list[Token]) -> Expression:
        return syntax.Text(f" {_unescape(parts[0])} ", self.place(parts[0]))

    def quoted(self, parts: list[Token]) -> Expression:
        return syntax.Text(f" {_unescape(parts[0][1:-1])} ", self.place(parts[0]))

    def reference(self, parts: list[Token]) -> Expression:
        return self._resolve(Located(parts[0][1:-1], self.place(parts[0])))

    def optional(self, parts: list[Expression]) -> Expression:
        return syntax.optional(parts[0])

    def repeat(self, parts: list[Any]) -> Expression:
        return syntax.Repeat(parts[0]) if parts[1] == "+" else syntax.optional(syntax.Repeat(parts[0]))

    def tagged(self, parts: list[Any]) -> Expression:
        item, text = parts[0], re.sub(r"\\([\\}])", r"\1", parts[1][1:-1])
        found = _SLOT_TAG.fullmatch(text)
        if not found:
            return syntax.Tagged(item, None, text)
        value = found["value"] and number_or_text(found["value"].strip())
        if isinstance(item, syntax.Choice) and not item.weights and item.options[1:] == (syntax.NOTHING,):
            # `delete [all] {scope=all}` must not fill the slot when "all" was not said.
            return syntax.optional(syntax.Tagged(item.options[0], found["slot"], value))
        return syntax.Tagged(item, found["slot"], value)


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)
