"""Lists of named values."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby, islice, product

import regex

from commandasr.grammar.automaton import Automaton, Words
from commandasr.grammar.conditions import Condition, contradicts
from commandasr.grammar.lists.base import Found, SlotList, seams
from commandasr.grammar.lists.numbers import ways_to_say_label
from commandasr.grammar.network import Call
from commandasr.grammar.syntax import Value
from commandasr.text import DASH, Token, base_language, tokens_of, words_of

MAX_VALUE_WORDS = 100
MAX_NUMERAL_WAYS = 100  # for one spelling; those of its numerals multiply

_SAID_OTHERWISE = regex.compile(r"[\d#♯♭]")
_ACCIDENTAL = regex.compile(r"(?<=\b\p{L})[#♯♭]")  # as in "C#"
_SEPARATOR = regex.compile(rf"(?<=\S)\s+{DASH}\s+")  # in "Bedroom - 2" it is no sign


class ValueList(SlotList):
    def __init__(self, values: Sequence[Value], language: str) -> None:
        self.values = values
        self._language = language
        self.context_keys = frozenset(key for value in values if value.context for key in value.context)
        self.spoken: list[list[Words]] = []  # by value
        self._by_words: dict[Words, list[int]] = {}
        for index, value in enumerate(values):
            written = tuple(words_of(value.written, language))
            if value.sounds_like or _SAID_OTHERWISE.search(value.written):
                spoken = [way for text in value.sounds_like or [value.written] for way in _ways_to_say(text, language)]
            else:
                spoken = [written]
            _check_sayable(value, spoken)
            self.spoken.append(spoken)
            for words in {written, *spoken} - {()}:  # typed text may still use the written form
                self._by_words.setdefault(words, []).append(index)
        self._lengths = sorted({len(words) for words in self._by_words})
        self._first_words = {words[0] for words in self._by_words}
        self._automata: dict[tuple[str, str, tuple[int, ...]], Automaton] = {}

    def read(self, call: Call, tokens: Sequence[Token], start: int) -> Iterator[Found]:
        if not (call.prefix or call.suffix or tokens[start].word in self._first_words):
            return
        for length in self._lengths:
            if start + length > len(tokens):
                return
            said = " ".join([token.word for token in tokens[start : start + length]])
            if said.startswith(call.prefix) and said.endswith(call.suffix):
                words = tuple(said.removeprefix(call.prefix).removesuffix(call.suffix).split(" "))
                for index in self._by_words.get(words, ()):
                    value, typed_only = self.values[index], words not in self.spoken[index]
                    if not self._merges_numerals(tokens[start : start + length], value):
                        yield Found(start + length, value.out, value.context, value.written, typed_only)

    def automaton(self, call: Call) -> Automaton:
        chosen = self._allowed_by(tuple(c for c in call.conditions if c.key in self.context_keys))
        key = (call.prefix, call.suffix, chosen)
        if key not in self._automata:
            phrases = [words for index in chosen for words in self.spoken[index]]
            if call.prefix or call.suffix:
                phrases = [tuple(f"{call.prefix}{' '.join(words)}{call.suffix}".split()) for words in phrases]
            self._automata[key] = Automaton.from_phrases(phrases)
        return self._automata[key]

    def value_with(self, word: str) -> Value | None:
        pairs = zip(self.values, self.spoken, strict=True)
        return next((value for value, spoken in pairs if any(word in words for words in spoken)), None)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(word for words in self._by_words for word in words)

    @cached_property
    def heads(self) -> frozenset[Words]:
        """The values that a longer one starts with."""
        return frozenset(
            words[:n] for words in self._by_words for n in range(1, len(words)) if words[:n] in self._by_words
        )

    @cached_property
    def tails(self) -> frozenset[Words]:
        """The values that a longer one ends with."""
        return frozenset(
            words[n:] for words in self._by_words for n in range(1, len(words)) if words[n:] in self._by_words
        )

    def _merges_numerals(self, typed: Sequence[Token], value: Value) -> bool:
        """Typed "20-5" has the words of the value "25", and is not that value."""
        apart = seams(typed)
        spellings = (value.written, *value.sounds_like)
        return bool(apart) and not any(apart <= seams(tokens_of(text, self._language)) for text in spellings)

    def _allowed_by(self, conditions: tuple[Condition, ...]) -> tuple[int, ...]:
        """A value that lacks a key stays, since the caller or another value may supply it."""
        if not conditions:
            return tuple(range(len(self.values)))
        # Many values have the same context as far as the conditions go, so each such context is judged once.
        verdicts: dict[str, bool] = {}
        chosen = []
        for index, value in enumerate(self.values):
            context = value.context or {}
            key = repr([context.get(condition.key) for condition in conditions])
            if key not in verdicts:
                verdicts[key] = not contradicts(context, conditions)
            if verdicts[key]:
                chosen.append(index)
        return tuple(chosen)


def _ways_to_say(text: str, language: str) -> list[Words]:
    """The plain reading, and then those with its numerals said in other ways."""
    if base_language(language) == "en":
        text = _ACCIDENTAL.sub(lambda sign: " flat " if sign[0] == "♭" else " sharp ", text)
    tokens = tokens_of(_SEPARATOR.sub(" ", text), language)
    plain = tuple(token.word for token in tokens)
    if base_language(language) != "en" or len(plain) > MAX_VALUE_WORDS:
        return [plain]
    choices = [
        ways_to_say_label(written) if written.isdecimal() else [tuple(token.word for token in piece)]
        for (_, written), piece in groupby(tokens, key=lambda token: (token.start, token.written))
    ]
    ways = (tuple(chain.from_iterable(parts)) for parts in islice(product(*choices), MAX_NUMERAL_WAYS))
    return list(dict.fromkeys([plain, *(way for way in ways if len(way) <= MAX_VALUE_WORDS)]))


def _check_sayable(value: Value, spoken: list[Words]) -> None:
    for words in spoken:
        if not words:
            raise value.place.error(f'the value "{value.written}" has no words to say; give it some with sounds_like')
        if len(words) > MAX_VALUE_WORDS:
            raise value.place.error(f'the value "{value.written[:40]}..." passes the limit of {MAX_VALUE_WORDS} words')
