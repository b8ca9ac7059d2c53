"""Finds the best path through the grammar for a text, in time linear in its length."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import add
from typing import Any, NamedTuple

from commandasr.grammar.automaton import Words
from commandasr.grammar.conditions import Context, contradicts, look_up, missing_keys
from commandasr.grammar.lists.base import Found, FreeText, SlotList
from commandasr.grammar.network import Call
from commandasr.grammar.reading import Kind, Reading, SlotReader, Step
from commandasr.grammar.syntax import Block
from commandasr.grammar.transducer import Arc, Transducer
from commandasr.text import tokens_of

PREFERRED_SLOT = "name"  # as in Home Assistant: a device called "kitchen light" beats the light in the kitchen


class Score(NamedTuple):
    """Compared field by field; lower is better. From `preferred` to `free_letters` this is hassil's ranking."""

    lost_words: int = 0  # this and the next two are for near misses
    gaps: int = 0
    unexplained_gaps: int = 0
    preferred: int = 0  # minus the letters in the preferred slot
    free_texts: int = 0
    literal: int = 0  # minus the letters outside slots
    free_letters: int = 0
    skipped: int = 0
    cost: float = 0
    respelled: int = 0  # values taken although another that is said alike has a better claim

    def plus(self, other: Score) -> Score:
        return Score._make(map(add, self, other))


class Choice(NamedTuple):
    """The value taken for words that several values of a list have."""

    where: tuple[str, int, int]  # the list, and the start and end of the words
    value: Any  # without letter case


class Path(NamedTuple):
    score: Score
    state: int
    context: Context  # what its values have brought
    step: Step
    previous: Path | None
    choices: tuple[Choice, ...] = ()
    ambiguous: bool = False  # a path just as good has chosen otherwise
    closed_blocks: frozenset[int] = frozenset()  # ruled out by context that a later value has replaced

    def then(self, step: Step, score: Score) -> Path:
        state = step.arc.target if step.arc else self.state
        return Path(
            self.score.plus(score), state, self.context, step, self, self.choices, self.ambiguous, self.closed_blocks
        )

    def casts_doubt_on(self, other: Path) -> bool:
        """Whether, if the two are equally good, some words could be either of two values."""
        theirs = dict(other.choices)
        return self.ambiguous or any(theirs.get(where, value) != value for where, value in self.choices)

    def steps(self) -> list[Step]:
        steps = []
        path: Path | None = self
        while path:
            steps.append(path.step)
            path = path.previous
        return steps[::-1]


@dataclass(frozen=True, eq=False)
class Matchable:
    """The parts of a grammar that reading text needs."""

    language: str
    transducer: Transducer
    blocks: Sequence[Block]
    lists: Mapping[str, SlotList]
    skip_phrases: Mapping[str, list[Words]]  # by first word
    context_keys: frozenset[str]  # those that some condition asks about


class Matcher:
    """Reads one text. At each word it keeps the best of the paths that have the same future."""

    free_word_loss = 0

    def __init__(self, grammar: Matchable, text: str, context: Context, intents: Collection[str] | None) -> None:
        self.grammar = grammar
        self.text = unicodedata.normalize("NFC", text)
        self.context = context
        self.intents = intents
        self.tokens = tokens_of(text, grammar.language)
        self.words = tuple(token.word for token in self.tokens)
        self.paths: list[dict[tuple, Path]] = [{} for _ in range(len(self.words) + 1)]  # by words read
        self._found: dict[tuple[str, str, str, int], list[Found]] = {}
        self._best_claim: dict[tuple[str, int, int], tuple[int, bool]] = {}  # by `Choice.where`

    def best(self) -> Reading | None:
        self.search()
        winners = self.winners()
        if not winners or is_ambiguous(winners):
            return None
        number, path = winners[0]
        intent = self.grammar.blocks[number].intent
        return SlotReader(self.text, self.tokens, path.steps()).reading(intent, self.default_slots(number, path))

    def winners(self) -> list[tuple[int, Path]]:
        """The complete paths with the best score, each with its block's number, in order of precedence."""
        complete = [
            (path.score.plus(Score(cost=cost)), self.grammar.blocks[number].intent, number, order, path)
            for order, path in enumerate(self.paths[-1].values())
            for number, cost in self.grammar.transducer.states[path.state].endings
            if self.is_open(number, path) and self._has_all_it_needs(number, path)
        ]
        complete.sort(key=lambda option: option[:4])
        return [(number, path) for score, _, number, _, path in complete if score == complete[0][0]]

    def search(self) -> None:
        for arc in self.grammar.transducer.starts:
            self.keep(Path(Score(cost=arc.cost), arc.target, {}, Step(Kind.WORD, 0, 0, arc), None))
        for position in range(len(self.words)):
            self.advance(position)

    def advance(self, position: int) -> None:
        for path in self.paths[position].values():
            self.follow_arcs(path)
            if path.step.kind is Kind.FREE_TEXT:
                longer = path.step._replace(end=position + 1)
                score = Score(lost_words=self.free_word_loss, free_letters=len(self.words[position]) + 1)
                self.keep(path._replace(score=path.score.plus(score), step=longer))
            for phrase in self.grammar.skip_phrases.get(self.words[position], ()):
                if self.words[position : position + len(phrase)] == phrase:
                    self.keep(
                        path.then(Step(Kind.SKIPPED, position, position + len(phrase)), Score(skipped=len(phrase)))
                    )

    def follow_arcs(self, path: Path) -> None:
        start = path.step.end
        word = self.words[start]
        state = self.grammar.transducer.states[path.state]
        for arc in state.words.get(word, ()):
            self.keep(path.then(Step(Kind.WORD, start, start + 1, arc), Score(literal=-len(word), cost=arc.cost)))
        for call, arc in state.calls:
            for found in self.found(call, start):
                self.keep(self._with_value(path, call, arc, found))

    def found(self, call: Call, start: int) -> list[Found]:
        key = (call.list_name, call.prefix, call.suffix, start)
        if key not in self._found:
            slot_list = self.grammar.lists[call.list_name]
            may_lose_sign = self.tokens[start].after_dash and not isinstance(slot_list, FreeText)
            self._found[key] = [] if may_lose_sign else list(slot_list.read(call, self.tokens, start))
        return self._found[key]

    def keep(self, path: Path) -> None:
        future = (path.state, path.step.kind is Kind.FREE_TEXT, path.score.gaps, repr(path.context), path.closed_blocks)
        rivals = self.paths[path.step.end]
        rival = rivals.get(future)
        if rival is None or path.score < rival.score:
            rivals[future] = path
        elif path.choices and path.score == rival.score and path.casts_doubt_on(rival):
            rivals[future] = rival._replace(ambiguous=True)

    def is_open(self, block_number: int, path: Path) -> bool:
        """Whether the block is switched on, and no context rules it out."""
        block = self.grammar.blocks[block_number]
        return (self.intents is None or block.intent in self.intents) and not (
            block_number in path.closed_blocks
            or contradicts(self.context, block.conditions)
            or contradicts(path.context, block.conditions)
        )

    def default_slots(self, block_number: int, path: Path) -> dict[str, Any]:
        block = self.grammar.blocks[block_number]
        return {**block.slots, **dict(self._copied_context(block, path))}

    def _copied_context(self, block: Block, path: Path) -> Iterator[tuple[str, Any]]:
        context = {**self.context, **path.context}
        for condition in block.conditions:
            if condition.slot and (value := look_up(context, condition.key)) is not None:
                yield condition.slot, value

    def _has_all_it_needs(self, block_number: int, path: Path) -> bool:
        block = self.grammar.blocks[block_number]
        if block.keywords and block.keywords.isdisjoint(self.words):
            return False
        return not missing_keys({**self.context, **path.context}, block.conditions)

    def _with_value(self, path: Path, call: Call, arc: Arc, found: Found) -> Path:
        start = path.step.end
        letters = len(" ".join(self.words[start : found.end]))
        if isinstance(self.grammar.lists[call.list_name], FreeText):
            score = Score(lost_words=self.free_word_loss, free_texts=1, free_letters=letters, cost=arc.cost)
            return path.then(Step(Kind.FREE_TEXT, start, found.end, arc), score)
        score = Score(preferred=-letters if call.slot == PREFERRED_SLOT else 0, cost=arc.cost)
        path = path.then(Step(Kind.VALUE, start, found.end, arc, found.value), score)
        if len(candidates := self.found(call, start)) > 1:
            path = self._with_choice(path, call, found, [one for one in candidates if one.end == found.end])
        return self._with_context(path, found.context) if found.context else path

    def _with_choice(self, path: Path, call: Call, found: Found, alike: list[Found]) -> Path:
        if len(alike) == 1:
            return path
        start = path.step.start
        key = (call.list_name, start, found.end)
        if key not in self._best_claim:
            self._best_claim[key] = max(self._claim(one, start) for one in alike)
        respelled = self._claim(found, start) < self._best_claim[key]
        choice = Choice(key, found.value.casefold() if isinstance(found.value, str) else found.value)
        return path._replace(score=path.score.plus(Score(respelled=respelled)), choices=(*path.choices, choice))

    def _claim(self, found: Found, start: int) -> tuple[int, bool]:
        """On these words: the length of the value's written form if the text has it, and whether it is said so."""
        written = unicodedata.normalize("NFC", found.written)
        first, last = self.tokens[start], self.tokens[found.end - 1]
        around = self.text[max(0, last.end - len(written)) : first.start + len(written)]
        # Speech comes as plain words in lower case, so those are no sign of which spelling was meant.
        is_plain = written.lower() == self.text[first.start : last.end] == " ".join(self.words[start : found.end])
        is_spelled = written.casefold() in around.casefold() and not is_plain
        return len(written) if is_spelled else 0, not found.typed_only

    def _with_context(self, path: Path, context: Context) -> Path:
        brought = {key: value for key, value in context.items() if key in self.grammar.context_keys}
        if replaced := {key: value for key, value in path.context.items() if brought.get(key, value) != value}:
            closed = {n for n, block in enumerate(self.grammar.blocks) if contradicts(replaced, block.conditions)}
            path = path._replace(closed_blocks=path.closed_blocks | closed)
        return path._replace(context={**path.context, **brought})


def is_ambiguous(winners: Sequence[tuple[int, Path]]) -> bool:
    return any(path.casts_doubt_on(winners[0][1]) for _, path in winners)
