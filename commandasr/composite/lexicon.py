"""Pronunciation lexicons, for models whose tokens are phones."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from commandasr.acoustic.alphabet import Alphabet
from commandasr.composite.spelling import Speller
from commandasr.errors import InputError
from commandasr.files import read_text

FIRST_UNIT = 0xF0000  # each unit is a private-use character, so that phones make tries as letters do
SILENCE = re.compile(r"!sil|[<\[](sil|silence|eps|noise|laughter)[>\]]")
QUOTED_CELL = re.compile(r'(?<![^\t])"([^"\t]+)"(?![^\t])')  # as a spreadsheet saves it
JOINED_CELLS = re.compile(r"\w;\w")
NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)(e-?\d+)?")


@dataclass(frozen=True)
class Pronunciation:
    units: tuple[str, ...]
    cost: float
    line: int


@dataclass(frozen=True)
class Lexicon:
    path: Path
    words: dict[str, list[Pronunciation]]
    silence_units: frozenset[str]


def read_lexicon(path: Path) -> Lexicon:
    """Kaldi's lexicon.txt or lexiconp.txt, or CMUdict."""
    lines = enumerate(unicodedata.normalize("NFC", read_text(path)).split("\n"), 1)
    rows = [(number, fields) for number, line in lines if (fields := _fields(line))]
    if not rows:
        raise InputError(f"{path}: the lexicon is empty")
    has_probabilities = any(len(fields) > 2 and NUMBER.fullmatch(fields[1]) for _, fields in rows)
    words: dict[str, list[Pronunciation]] = {}
    silence_units: set[str] = set()
    for line, (word, *units) in rows:
        is_csv = "," in word.strip(",") + "".join(units) or JOINED_CELLS.search(word)
        if is_csv or has_probabilities != bool(units and NUMBER.fullmatch(units[0])):
            columns = "a word, a probability such as 0.5, and units" if has_probabilities else "a word and its units"
            raise InputError(f"{path}:{line}: expected {columns}, with spaces or tabs between")
        probability = float(units.pop(0)) if has_probabilities else 1.0
        if len(units) > 3 and all(map(NUMBER.fullmatch, units[:3])):  # lexiconp_silprob.txt's three columns
            del units[:3]
        if not units:
            raise InputError(f'{path}:{line}: "{word}" has no pronunciation; a line is a word and then its units')
        if not 0 < probability <= 1:
            raise InputError(f'{path}:{line}: the probability of "{word}" must be above 0, and at most 1')
        word = re.sub(r"(?<=.)\(\d+\)$", "", word).lower().replace("’", "'")
        if SILENCE.fullmatch(word):
            silence_units.update(units)
        else:
            words.setdefault(word, []).append(Pronunciation(tuple(units), -math.log(probability), line))
    return Lexicon(path, words, frozenset(silence_units))


def _fields(line: str) -> list[str]:
    """Before a tab, spaces are part of the word."""
    entry = "" if line.startswith((";;;", "# ")) else line.partition(" # ")[0].strip()
    entry = QUOTED_CELL.sub(r"\1", entry)
    word, tab, rest = entry.partition("\t")
    return [word.strip(), *rest.split()] if tab and not NUMBER.fullmatch(word.split()[-1]) else entry.split()


class LexiconSpeller(Speller):
    def __init__(self, lexicon: Lexicon, alphabet: Alphabet) -> None:
        self.lexicon = lexicon
        self._numbers = {piece: number for number, piece in enumerate(alphabet.pieces) if number != alphabet.blank}
        silent = [number for unit in sorted(lexicon.silence_units) if (number := self._number(unit)) is not None]
        units = (chr(FIRST_UNIT + n) if n not in (alphabet.blank, *silent) else "" for n in range(len(alphabet.pieces)))
        folded = tuple((number, alphabet.blank) for number in dict.fromkeys(silent))
        super().__init__(Alphabet(tuple(units), alphabet.blank, folded, alphabet.pieces))

    def spellings(self, word: str) -> list[tuple[str, float]]:
        found: dict[str, float] = {}
        for each in self.lexicon.words.get(word.lower(), ()):
            if all(units := [self._character(unit) for unit in each.units if unit not in self.lexicon.silence_units]):
                found["".join(units)] = min(each.cost, found.get("".join(units), math.inf))
        return [(text, cost) for text, cost in found.items() if text]

    def text_of(self, tokens: Sequence[int]) -> str:
        return "<unk>"

    def complaint(self, word: str) -> tuple[str, str]:
        if word.lower() not in self.lexicon.words:
            return f'the lexicon has no "{word}"', f"add it to {self.lexicon.path}"
        return f'the acoustic model lacks a unit of "{word}"', f"`check --lexicon {self.lexicon.path}` names it"

    def unit_names(self, text: str) -> str:
        """A spelling, as the model names its units."""
        return " ".join(self.alphabet.pieces[ord(character) - FIRST_UNIT] for character in text)

    def unknown_units(self) -> dict[str, int]:
        """Each with the first line that uses it."""
        every = [each for some in self.lexicon.words.values() for each in some]
        first = {unit: each.line for each in sorted(every, key=lambda each: -each.line) for unit in each.units}
        return {unit: line for unit, line in first.items() if self._number(unit) is None}

    def _character(self, unit: str) -> str:
        return "" if (number := self._number(unit)) is None else self.tokens[number]

    def _number(self, unit: str) -> int | None:
        """CMUdict marks stress with a digit, which most models leave out."""
        forms = (case for form in (unit, unit.rstrip("012")) for case in (form, form.upper(), form.lower()))
        return next((self._numbers[form] for form in forms if form in self._numbers), None)
