"""One JSGF file, parsed but with its references not yet resolved."""

import codecs
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from lark import Token, Tree

from commandasr.files import decode
from commandasr.grammar.readers.parsing import WEIGHT, Located, parse, straighten, tidy
from commandasr.grammar.syntax import Place

_GRAMMAR = (
    r"""
start: (HEADER | DOC | name | import_line | definition)*
name: "grammar" NAME ";"
import_line: "import" RULE ";"
definition: [PUBLIC] RULE "=" choice END
choice: option ("|" option)*
option: [WEIGHT] series
series: item+
?item: atom | item TAG -> tagged | item REPEAT -> repeat
?atom: WORD -> word
     | QUOTED -> quoted
     | RULE -> reference
     | "(" choice ")"
     | "[" choice "]" -> optional
HEADER: /#JSGF[^;\n]*;?/i
DOC.3: /\/\*\*(?!\/).*?\*\//s
PUBLIC: "public"
END: ";"
NAME: /[\w$.-]+/
RULE: /<[^<>\s]+>/
WORD: /([^\s;=|*+<>()\[\]{}"“”\/])([^\s;=|*+<>()\[\]{}"“”\/]|\/(?![\/*]))*/
QUOTED: /["“](\\.|[^"”\\\n])*["”]/
TAG: /\{(\\.|[^}\\])*\}/s
REPEAT: /[+*]/
COMMENT.2: /\/\/[^\n]*|\/\*.*?\*\//s
%ignore COMMENT
%ignore /\s+/
"""
    + f"WEIGHT: /{WEIGHT}/"
)
_ADVICE = 'A rule reads "<name> = words;", its brackets pair up, and no alternative is empty'
_HEADER = re.compile(r"\s*#JSGF[ \t]*V?[\d.]+(?:[ \t]+(?P<encoding>[\w.:-]+))?(?:[ \t]+(?P<locale>[\w-]+))?", re.I)
_SIGN_OF_JSGF = re.compile(r"#JSGF|\bgrammar\s+\S+\s*;|>\s*=", re.I)
_EXAMPLE = re.compile(r"@example[ \t]+(.*?)[ \t]*(?:\*/)?$", re.M)
_JAVA_ENCODINGS = {"jis": "iso2022_jp", "ms936": "gbk", "macroman": "mac_roman", "unicode": "utf-8"}


class Definition(NamedTuple):
    public: bool
    tree: Tree
    text: str
    place: Place
    examples: list[Located]


@dataclass(eq=False)
class JsgfFile:
    path: Path
    text: Located
    name: str  # with its package
    locale: Located | None
    imports: list[Located] = field(default_factory=list)
    definitions: dict[str, Definition] = field(default_factory=dict)

    def locate(self, token: Token) -> Located:
        """A `<name>` without its brackets."""
        return Located(token[1:-1], self.text.place_of(token.line, token.column))


def read_jsgf_file(data: bytes, path: Path) -> JsgfFile:
    start = Place(str(path), 1, 1)
    text = Located(straighten(tidy(decode(data, _declared_encoding(data, start)))), start)
    if not _SIGN_OF_JSGF.search(text):
        first_line = text.strip().partition("\n")[0][:40]
        raise start.error(f'this is not JSGF: it starts with "{first_line}", where "#JSGF V1.0;" was expected')
    header = _HEADER.match(text)
    file = JsgfFile(path, text, path.stem, Located(header["locale"], start) if header and header["locale"] else None)
    examples: list[Located] = []
    statement: Any
    for statement in parse(_GRAMMAR, text, _ADVICE).children:
        if isinstance(statement, Token):
            examples += _examples(statement, text)
            continue
        if statement.data == "name":
            file.name = str(statement.children[0])
        elif statement.data == "import_line":
            file.imports.append(file.locate(statement.children[0]))
        else:
            _define(file, statement.children, examples)
        examples = []
    return file


def _declared_encoding(data: bytes, place: Place) -> str:
    header = _HEADER.match(data[:200].decode("latin-1"))
    name = header["encoding"] if header and header["encoding"] else "utf-8"
    try:
        codec = codecs.lookup(_JAVA_ENCODINGS.get(name.lower(), name)).name
        # A header that reads as ASCII is not in UTF-16, whatever it says.
        return codec if "#JSGF".encode(codec) == b"#JSGF" else "utf-8"
    except (LookupError, UnicodeError):
        raise place.error(f'unknown encoding "{name}"; write the header as "#JSGF V1.0 UTF-8 en;"') from None


def _examples(comment: Token, text: Located) -> list[Located]:
    """Those that are plain sentences: an example may also be a pattern that holds `<rules>`."""
    return [
        Located(found[1], text.place_of((comment.line or 1) + comment.count("\n", 0, found.start()), 1))
        for found in _EXAMPLE.finditer(comment)
        if found[1] and "<" not in found[1]
    ]


def _define(file: JsgfFile, parts: list[Any], examples: list[Located]) -> None:
    public, token, tree, end = parts
    name = file.locate(token)
    if name in ("NULL", "VOID") or "." in name:
        raise name.place.error(f"{token} can't be defined; choose a name other than NULL and VOID, with no dot")
    if name in file.definitions:
        raise name.place.error(
            f'{token} is already defined on line {file.definitions[name].place.line}; join them with "|"'
        )
    text = " ".join(file.text[token.start_pos : end.end_pos].split())
    shown = text if len(text) <= 120 else f"{text[:117]}..."
    file.definitions[str(name)] = Definition(public is not None, tree, shown, name.place, examples)
