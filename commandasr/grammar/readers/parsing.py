"""What the readers share."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive

from commandasr.errors import GrammarError
from commandasr.grammar.syntax import Choice, Expression, Place, Series

MAX_FILE_BYTES = 20_000_000

_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]{0,14}[1-9]|\.0)?")
_TERMINALS = {
    "$END": "the end",
    "WORD": "a word",
    "RULE": "a <rule>",
    "LIST": "a {list}",
    "NAME": "a name",
    "SLOT": "a $list:slot",
    "MACRO": "a @macro",
}


class Located(str):
    """Text that knows where in a file it starts."""

    place: Place
    quoted: bool

    def __new__(cls, text: str, place: Place, quoted: bool = False) -> "Located":
        located = super().__new__(cls, text)
        located.place, located.quoted = place, quoted
        return located

    def place_of(self, line: int | None, column: int | None) -> Place:
        """The place of a line and column of this text."""
        file, first_line, first_column = self.place
        if not first_line or not line or not column:
            return self.place
        return Place(file, first_line + line - 1, column + (first_column - 1 + self.quoted if line == 1 else 0))


def file_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)  # a pipe has no size to ask for
    except OSError as error:
        raise GrammarError(f"{path}: {error.strerror}") from error
    if len(data) > MAX_FILE_BYTES:
        raise GrammarError(f"{path}: the file passes the limit of {MAX_FILE_BYTES // 10**6} MB; split it")
    return data


def tidy(text: str) -> str:
    """Undo what editors and web pages do unseen: decomposed accents, no-break spaces, blanks at the ends of lines."""
    lines = unicodedata.normalize("NFC", text).replace("\u00a0", " ").split("\n")
    return "\n".join(line.rstrip() for line in lines)


def straighten(text: str) -> str:
    """Undo a word processor's apostrophes."""
    return text.replace("’", "'").replace("‘", "'")


def number_or_text(text: str) -> int | float | str:
    """A number only where that loses nothing: `007` and `1.10` stay as typed."""
    if not _NUMBER.fullmatch(text):
        return str(text)
    return float(text) if "." in text else int(text)


@cache
def _parser(grammar: str) -> Lark:
    return Lark(grammar, parser="lalr")


def parse(grammar: str, text: Located, advice: str) -> Tree:
    try:
        return _parser(grammar).parse(str(text))
    except UnexpectedInput as error:
        raise _syntax_error(_parser(grammar), error, text, advice) from None


def _syntax_error(parser: Lark, error: UnexpectedInput, text: Located, advice: str) -> GrammarError:
    found, line, column, expected = "", error.line, error.column, set[str]()
    if isinstance(error, UnexpectedCharacters):
        found, expected = error.char, error.allowed
    elif isinstance(error, UnexpectedToken):
        found, expected = str(error.token), error.accepts or error.expected
        if not found:
            line, column = error.token.end_line or line, error.token.end_column or column
    literals = {one.name: f'"{one.pattern.value}"' for one in parser.terminals if one.pattern.type == "str"}
    wanted = sorted(filter(None, map((literals | _TERMINALS).get, expected)))
    excerpt = text.split("\n")[max(line, 1) - 1][max(column - 60, 0) : column + 40].strip()
    what = f'unexpected "{found[:40]}" in' if found else "something is missing at the end of"
    return text.place_of(line, column).error(f'{what} "{excerpt}"; expected {" or ".join(wanted)}. {advice}')


class TreeBuilder(Transformer_NonRecursive):
    """Turns Lark's tree for a text into ours."""

    def __init__(self, text: Located) -> None:
        super().__init__()
        self.text = text

    def place(self, token: Token) -> Place:
        return self.text.place_of(token.line, token.column)

    def build(self, tree: Tree) -> Any:
        try:
            return self.transform(tree)
        except VisitError as error:
            raise error.orig_exc from None

    def series(self, items: list[Expression]) -> Expression:
        return items[0] if len(items) == 1 else Series(tuple(items))

    def option(self, parts: list[Any]) -> tuple[Token | None, Expression]:
        return parts[0], parts[1]

    def choice(self, options: list[tuple[Token | None, Expression]]) -> Expression:
        weights = read_weights([weight for weight, _ in options], self.place)
        if len(options) == 1 and not weights:
            return options[0][1]
        return Choice(tuple(option for _, option in options), weights)


def read_weights(written: Sequence[Any], place: Callable[[Any], Place]) -> tuple[float, ...] | None:
    """From the `/2.5/` or None before each alternative."""
    given = [weight for weight in written if weight is not None]
    if not given:
        return None
    if len(given) < len(written):
        raise place(given[0]).error(f"{given[0].strip()} weighs only some of the alternatives; weigh all or none")
    weights = tuple(float(weight.strip().strip("/").strip().rstrip("fFdD")) for weight in given)
    if min(weights) < 0 or not 0 < sum(weights) < math.inf:
        shown = " ".join(weight.strip() for weight in given[:10])
        raise place(given[0]).error(f"the weights {shown} must be finite and not negative, and one must be above zero")
    return weights


WEIGHT = r"\/[ \t]*-?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?[fFdD]?[ \t]*\/"
