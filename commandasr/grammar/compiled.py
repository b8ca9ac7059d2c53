"""A grammar that is ready to use."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from commandasr.errors import GrammarError
from commandasr.grammar.automaton import Automaton, Costs, Words
from commandasr.grammar.conditions import Context, contradicts, missing_keys
from commandasr.grammar.departure import Departure, departure
from commandasr.grammar.input_side import InputSide
from commandasr.grammar.lists import build_lists, callees
from commandasr.grammar.lists.base import SlotList
from commandasr.grammar.lists.values import ValueList
from commandasr.grammar.matching import Matchable, Matcher
from commandasr.grammar.minimising import Minimiser, with_either, with_pynini
from commandasr.grammar.near_miss import DetourIndex, NearMatcher
from commandasr.grammar.network import Ending
from commandasr.grammar.readers.list_definitions import live_values
from commandasr.grammar.reading import Reading
from commandasr.grammar.sampling import Sampler
from commandasr.grammar.syntax import Block, Place, Source, Template, suggestion
from commandasr.grammar.transducer import Transducer
from commandasr.grammar.unfolding import Unfolding
from commandasr.text import words_of


@dataclass(frozen=True, eq=False, repr=False)
class Grammar:
    """Immutable, and safe to share between threads."""

    source: Source
    intents: tuple[str, ...]
    callees: Sequence[Automaton | None]  # what `automaton.call_callee` indexes; None is free text of one word or more
    skip: Automaton  # the phrases that may be said between any two words outside a value
    undefined_lists: Mapping[str, Place]  # used, and not yet given values
    unused_rules: Mapping[str, Place]
    _search: InputSide
    _matchable: Matchable
    _detours: DetourIndex
    _word_origins: Mapping[str, Template]

    @classmethod
    def compile(cls, source: Source, minimise: Minimiser = with_pynini) -> Self:
        return cls._build(source, Unfolding(source), minimise, {})

    def derived(self, source: Source) -> Self:
        """The grammar of a part or a rearrangement of `self.source`, with the lists as they now stand."""
        unfolding = Unfolding(source)
        shared = {name: self.lists[name] for name in [*source.lists, *unfolding.undefined_lists] if name in self.lists}
        return self._build(source, unfolding, with_either, shared)

    @classmethod
    def _build(cls, source: Source, unfolding: Unfolding, minimise: Minimiser, ready: Mapping[str, SlotList]) -> Self:
        place = next((Place(sentence.place.file) for b in source.blocks for sentence in b.sentences), Place("grammar"))
        search = InputSide.build(unfolding.network, place, minimise, source.blocks)
        transducer = Transducer.build(unfolding.network, place, minimise)
        unbuilt = {name: one for name, one in unfolding.lists.items() if name not in ready}
        lists = {**ready, **build_lists(unbuilt, source.language, minimise)}
        skip_phrases: dict[str, list[Words]] = {}
        for phrase in source.skip_phrases:
            if words := tuple(words_of(phrase.text, source.language)):
                skip_phrases.setdefault(words[0], []).append(words)
        context_keys = frozenset(condition.key for block in source.blocks for condition in block.conditions)
        return cls(
            source=source,
            intents=tuple(dict.fromkeys(block.intent for block in source.blocks)),
            callees=callees(search.calls, lists),
            skip=Automaton.from_phrases(words for phrases in skip_phrases.values() for words in phrases),
            undefined_lists=unfolding.undefined_lists,
            unused_rules={n: rule.place for n, rule in source.rules.items() if rule.place not in unfolding.used_rules},
            _search=search,
            _matchable=Matchable(source.language, transducer, source.blocks, lists, skip_phrases, context_keys),
            _detours=DetourIndex(transducer),
            _word_origins=unfolding.word_origins,
        )

    @property
    def language(self) -> str:
        return self.source.language

    @property
    def automaton(self) -> Automaton:
        """All the intents as one acceptor, in which lists are calls."""
        return self._search.automaton

    @property
    def callee_names(self) -> list[str]:
        """The list behind each of `callees`."""
        return [call.list_name for call in self._search.calls]

    @property
    def lists(self) -> Mapping[str, SlotList]:
        return self._matchable.lists

    def blocks_by_state(self) -> dict[int, list[Block]]:
        """What ends in each final state of `automaton`. One block stands for all with its intent and conditions."""
        blocks: dict[int, dict[Block, None]] = {}
        for ending, places in self._search.endings.items():
            for state, _ in places:
                blocks.setdefault(state, {})[self.source.blocks[ending.block]] = None
        return {state: list(some) for state, some in blocks.items()}

    def final_costs(self, context: Context | None = None, intents: Iterable[str] | None = None) -> Costs:
        """By state of `automaton`: the cost of ending there, or inf if no sentence that is switched on does."""
        switched_on = self.known_intents(intents)
        return self._search.final_costs([e for e in self._search.endings if self._is_on(e, context or {}, switched_on)])

    def with_list(self, name: str, values: Iterable[Any]) -> Self:
        """A copy in which one list has new values: strings, or mappings as in a YAML file. The rest is shared."""
        lists = self._matchable.lists
        if name not in lists:
            raise GrammarError(f'the grammar has no list "{name}"; {suggestion(name, lists)}')
        new = ValueList(live_values(name, values, self.source.rules), self.language)
        renewed = iter(callees([call for call in self._search.calls if call.list_name == name], {name: new}))
        pairs = zip(self._search.calls, self.callees, strict=True)
        return replace(
            self,
            callees=tuple(next(renewed) if call.list_name == name else callee for call, callee in pairs),
            undefined_lists={other: place for other, place in self.undefined_lists.items() if other != name},
            _matchable=replace(self._matchable, lists={**lists, name: new}),
        )

    def match(self, text: str, context: Context | None = None, intents: Iterable[str] | None = None) -> Reading | None:
        """The best reading of the whole text. None also if its words could be either of two values."""
        return Matcher(self._matchable, text, context or {}, self.known_intents(intents)).best()

    def fits(self, text: str, context: Context | None = None) -> bool:
        """Whether the whole text is a sentence, even one whose words could be either of two values."""
        matcher = Matcher(self._matchable, text, context or {}, None)
        matcher.search()
        return bool(matcher.winners())

    def nearest(
        self, text: str, context: Context | None = None, intents: Iterable[str] | None = None
    ) -> Reading | None:
        """The reading that matches the most words, or None if the text is mostly unrelated. Never one to act on."""
        return NearMatcher(self._matchable, text, context or {}, self.known_intents(intents), self._detours).best()

    def departure(self, text: str, context: Context | None = None) -> Departure:
        """How far the grammar can follow a text that it does not match."""
        return departure(Matcher(self._matchable, text, context or {}, None))

    def sample(
        self,
        count: int,
        seed: int,
        intents: Iterable[str] | None = None,
        free_text: str = "<unk>",
        context: Context | None = None,
    ) -> list[list[str]]:
        """Random sentences as spoken words, each intent equally likely. With no `context`, any is assumed.

        An intent with no sentences (its lists may be empty) is left out; if all are, the result is empty.
        """
        switched_on = self.known_intents(intents)
        endings: dict[str, list[Ending]] = {
            name: [] for name in self.intents if switched_on is None or name in switched_on
        }
        for ending in self._search.endings:
            if context is None or self._is_on(ending, context, None):
                endings.get(self.source.blocks[ending.block].intent, []).append(ending)
        finals = [self._search.final_costs(some) for some in endings.values()]
        return Sampler(self.automaton, self.callees, seed, free_text).sentences(count, finals)

    def written_form(self, word: str) -> str:
        """Where a spoken word comes from, for error messages."""
        place, origin = self.origin_of(word)
        return f"{origin} ({place})" if place else origin

    def origin_of(self, word: str) -> tuple[Place | None, str]:
        for name, slot_list in self._matchable.lists.items():
            if isinstance(slot_list, ValueList) and (value := slot_list.value_with(word)):
                return value.place, f'the value "{value.written}" of the list "{name}"'
        if template := self._word_origins.get(word):
            return template.place, f'"{template.text}"'
        for phrase in self.source.skip_phrases:
            if word in words_of(phrase.text, self.language):
                return phrase.place, f'the skip phrase "{phrase.text}"'
        names = [name for name, c in zip(self.callee_names, self.callees, strict=True) if c and word in c.words]
        return None, f'the list "{names[0]}"' if names else f'"{word}"'

    def known_intents(self, intents: Iterable[str] | None) -> Collection[str] | None:
        """Refuses a name that is no intent. None stands for all."""
        if intents is None:
            return None
        names = [intents] if isinstance(intents, str) else list(intents)
        for name in names:
            if name not in self.intents:
                raise GrammarError(f'the grammar has no intent "{name}"; {suggestion(name, self.intents)}')
        return set(names)

    def _is_on(self, ending: Ending, context: Context, intents: Collection[str] | None) -> bool:
        block = self.source.blocks[ending.block]
        if (intents is not None and block.intent not in intents) or contradicts(context, block.conditions):
            return False
        lists = [self._matchable.lists[name] for name in ending.lists]
        return all(any(key in one.context_keys for one in lists) for key in missing_keys(context, block.conditions))
