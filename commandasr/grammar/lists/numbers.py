"""Ranges of numbers, and strings of digits."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache, lru_cache

from commandasr.grammar.automaton import Words
from commandasr.grammar.lists.base import Found, seams
from commandasr.grammar.lists.phrases import ComposedList, Phrases
from commandasr.grammar.minimising import Minimiser
from commandasr.grammar.network import Call
from commandasr.grammar.syntax import Digits, Range
from commandasr.text import (
    LONGEST_NUMBER,
    Token,
    base_language,
    number_spellings,
    point_words,
    say_number,
    sign_words,
)

MAX_PHRASES = 12_000  # for one range


def ways_to_say(number: int, language: str, ordinal: bool = False) -> list[Words]:
    ways = list(number_spellings(number, language, ordinal)) or [say_number(number, language)]
    if base_language(language) == "en" and number >= 100:
        words = ways[0]
        if "hundred" in words[:-1] and number % 100:
            ways.append(tuple(" ".join(words).replace("hundred ", "hundred and ").split()))
        elif "hundred" in words[:-2]:
            ways.append((*words[:2], "and", *words[2:]))
        ways += [("a", *way[1:]) for way in ways if way[0] == "one"]
    return ways


def ways_to_say_digit(digit: str, language: str) -> list[Words]:
    oh: list[Words] = [("oh",)] if digit == "0" and base_language(language) == "en" else []
    return [say_number(int(digit), language), *oh]


@lru_cache(maxsize=20_000)
def ways_to_say_label(digits: str) -> list[Words]:
    """English for a numeral in a name, such as a room's number or a year: whole, digit by digit, or in pairs."""
    is_number = not digits.startswith("0") and len(digits) <= LONGEST_NUMBER
    ways = ways_to_say(int(digits), "en") if is_number else []
    if is_number and len(digits) > 3 and 0 < (last := int(digits[-3:])) < 100:
        ways.append((*say_number(int(digits) - last, "en"), "and", *say_number(last, "en")))
    if len(digits) > 2 or not is_number:
        for zero in ways_to_say_digit("0", "en"):
            ways.append(tuple(word for d in map(int, digits) for word in (say_number(d, "en") if d else zero)))
    if is_number and len(digits) in (3, 4) and not digits.endswith("000"):
        head, tail = divmod(int(digits), 100)
        rest = ("oh",) * (tail < 10) + say_number(tail, "en") if tail else ("hundred",)
        ways.append(say_number(head, "en") + rest)
    return list(dict.fromkeys(ways))


def number_list(definition: Range, language: str, minimise: Minimiser) -> "NumberList":
    numbers = definition.whole_numbers
    if max(abs(numbers[0]), abs(numbers[-1])) >= 10**LONGEST_NUMBER:
        raise definition.place.error(f"the range passes the limit of {LONGEST_NUMBER} digits; use a list of digits")
    builder = _RangeBuilder(definition, language)
    root = Phrases().add("", 1, builder.magnitudes(_within(numbers, 0, numbers[-1] + 1)))
    if numbers[0] < 0:
        mirrored = range(-numbers[-1], -numbers[0] + 1, numbers.step)
        minus = [sign_words(language), *([("negative",)] if builder.english else [])]
        root.add(minus, -1, builder.magnitudes(_within(mirrored, 0, mirrored.stop), negative=True))

    def combine(parts: tuple[int | Decimal, ...]) -> int | float:
        value = parts[0] * sum(parts[1:]) * Decimal(str(definition.multiplier))
        return int(value) if value == int(value) else float(value)

    numbers_said = NumberList(root, combine, minimise)
    numbers_said.size = builder.size
    return numbers_said


class NumberList(ComposedList):
    size = 0  # phrases

    def read(self, call: Call, tokens: Sequence[Token], start: int) -> Iterator[Found]:
        """Its phrases add up to one number, so "1000 5" must not pass even as two of them."""
        return (found for found in super().read(call, tokens, start) if not seams(tokens[start : found.end]))


class _RangeBuilder:
    """Says numbers three digits at a time, so that equal remainders share their phrases."""

    def __init__(self, definition: Range, language: str) -> None:
        self.english = base_language(language) == "en"
        self._definition = definition
        self._language = language
        self.size = 0
        self._in_groups = _says_thousands_apart(language, definition.ordinal)
        self._whole = cache(self._build_whole)

    def magnitudes(self, numbers: range, negative: bool = False) -> Phrases:
        root = Phrases()
        self._add_whole(root, _within(numbers, 1, numbers.stop) if negative else numbers, None)
        if self._definition.fractions:
            self._add_whole(root, numbers[:-1], self._fractions(self._definition.fractions))
            self._add_whole(root, numbers[-1:], self._fractions(()))
        return root

    def _add_whole(self, root: Phrases, numbers: range, then: Phrases | None) -> None:
        root.add("", 0, self._whole(numbers, then))
        if self.english and not self._definition.ordinal:
            for hundreds in range(11, 100):  # "fifteen hundred"
                if hundreds % 10:
                    ways = [(*say_number(hundreds, self._language), "hundred")]
                    self._add_group(root, ways, hundreds * 100, 100, numbers, then)

    def _build_whole(self, numbers: range, then: Phrases | None) -> Phrases:
        phrases = Phrases()
        while numbers:
            scale = 1000 ** ((len(str(numbers[0])) - 1) // 3) if self._in_groups else 1
            head = numbers[0] // scale * scale
            self._add_group(phrases, ways_to_say(head, self._language), head, scale, numbers, then)
            numbers = _within(numbers, head + scale, numbers.stop)
        return phrases

    def _add_group(
        self, phrases: Phrases, ways: list[Words], head: int, scale: int, numbers: range, then: Phrases | None
    ) -> None:
        """Add those of `numbers` from `head` up to `head + scale`."""
        self.size += 1
        if self.size > MAX_PHRASES or (scale == 1 and not self._in_groups and len(numbers) > MAX_PHRASES):
            raise self._definition.place.error(
                f'in the language "{self._language}" this range passes the limit of {MAX_PHRASES:,} phrases; '
                "narrow it, or give it a round step"
            )
        if head in numbers:
            phrases.add(ways_to_say(head, self._language, True) if self._definition.ordinal else ways, head, then)
        if above := _within(numbers, head + 1, head + scale):
            rest = self._whole(range(above.start - head, above.stop - head, above.step), then)
            phrases.add(ways + [(*words, "and") for words in ways if self.english], head, rest)

    def _fractions(self, allowed: tuple[str, ...]) -> Phrases:
        """The decimal mark and what follows, where zeros at the end change nothing."""
        places = max(map(len, self._definition.fractions))
        padded = {digits.ljust(n, "0") for digits in (*allowed, "0") for n in range(len(digits), places + 1)}
        after = {"": Phrases()}
        for digits in sorted({whole[:n] for whole in padded for n in range(1, len(whole) + 1)}):
            after[digits] = Phrases().add("") if digits in padded else Phrases()
            part = Decimal(digits[-1]).scaleb(-len(digits))
            after[digits[:-1]].add(ways_to_say_digit(digits[-1], self._language), part, after[digits])
        phrases = Phrases().add([point_words(self._language)], 0, after[""])
        return phrases.add("and a half", Decimal("0.5")) if self.english and "5" in allowed else phrases


def _within(numbers: range, low: int, stop: int) -> range:
    """Those from `low` up to `stop`."""
    first, last = (max(0, -((numbers.start - bound) // numbers.step)) for bound in (low, stop))
    return numbers[first:last]


def _says_thousands_apart(language: str, ordinal: bool) -> bool:
    """Whether 2,105 is 2,000 followed by 105. German makes one word of it, and Chinese groups by 10,000."""
    probes = [(1000, 1), (2000, 105), (21_000, 17), (345_000, 678), (1_000_000, 21_000), (12_000_000, 345_678)]
    return all(
        say_number(head, language) + ways_to_say(rest, language, ordinal)[0]
        in ways_to_say(head + rest, language, ordinal)
        for head, rest in probes
    )


class DigitList(ComposedList):
    def __init__(self, definition: Digits, language: str, minimise: Minimiser) -> None:
        self._language = language
        self._longest = definition.lengths[-1]
        after = [Phrases().add("", "") if n in definition.lengths else Phrases() for n in range(self._longest + 1)]
        runs = {1: (), 2: ("double",), 3: ("triple",)} if base_language(language) == "en" else {1: ()}
        for said, phrases in enumerate(after):
            for count, lead in runs.items():
                for digit in "0123456789" if said + count <= self._longest else "":
                    ways = [(*lead, *words) for words in ways_to_say_digit(digit, language)]
                    phrases.add(ways, digit * count, after[said + count])
        super().__init__(after[0], "".join, minimise)

    def read(self, call: Call, tokens: Sequence[Token], start: int) -> Iterator[Found]:
        """Typed "4921" has become "four thousand ...", so it is read again digit by digit."""
        if start and tokens[start - 1].start == tokens[start].start:
            return
        spelled: list[Token] = []
        ends: dict[int, int] = {}  # from positions in `spelled` to those in `tokens`
        for index in range(start, len(tokens)):
            token = tokens[index]
            if not token.written.isdecimal():
                spelled.append(token)
            elif index + 1 == len(tokens) or tokens[index + 1].start != token.start:
                spelled += [Token(w, d, token.start) for d in token.written for w in say_number(int(d), self._language)]
            ends.setdefault(len(spelled), index + 1)
            if len(spelled) > 4 * self._longest:
                break
        yield from (
            found._replace(end=ends[found.end]) for found in super().read(call, spelled, 0) if found.end in ends
        )
