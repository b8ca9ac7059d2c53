"""Commands and list values that differ in meaning and hardly in sound. Sound is guessed from spelling."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from jellyfish import metaphone
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from commandasr.authoring.wording import ANY_WORD
from commandasr.grammar import Grammar, Reading
from commandasr.grammar.conditions import Context
from commandasr.grammar.lists.values import ValueList
from commandasr.grammar.syntax import Value
from commandasr.text import base_language

LEAST_LIKENESS = 72  # percent; "lock" and "unlock" have 73
SAMPLES = 2000
TRIES_PER_PAIR = 8  # of words
MOST_WORDS = 3000  # that are each compared with all the others
MOST_ALIKE_VALUES = 10  # with one sound, that are compared with each other


class AlikeCommands(NamedTuple):
    words: tuple[str, str]
    readings: tuple[Reading, Reading]


@lru_cache(maxsize=MOST_WORDS)
def sound_of(text: str, language: str) -> str:
    joined = text.replace(" ", "")
    return metaphone(joined) or joined if base_language(language) == "en" else joined


def are_alike(one: str, other: str, language: str) -> bool:
    likeness = (fuzz.ratio(one, other) + fuzz.ratio(sound_of(one, language), sound_of(other, language))) / 2
    return likeness >= LEAST_LIKENESS or (min(len(one), len(other)) > 3 and Levenshtein.distance(one, other) == 1)


def alike_commands(grammar: Grammar, context: Context) -> Iterator[AlikeCommands]:
    """Puts a word that sounds alike into sampled sentences, and keeps those that then mean something else."""
    neighbours, tries = _neighbours(grammar), Counter[frozenset[str]]()
    for words in grammar.sample(SAMPLES, seed=0, free_text=ANY_WORD, context=context):
        swaps = [(n, other) for n, word in enumerate(words) for other in neighbours.get(word, ())]
        for index, other in swaps:
            pair = frozenset((words[index], other))
            if tries[pair] >= TRIES_PER_PAIR:
                continue
            tries[pair] += 1
            changed = grammar.match(" ".join([*words[:index], other, *words[index + 1 :]]), context)
            first = changed and grammar.match(" ".join(words), context)
            if first and changed and _meaning(first) != _meaning(changed) and index not in changed.free_text:
                tries[pair] = TRIES_PER_PAIR
                yield AlikeCommands((words[index], other), (first, changed))


def alike_values(values: ValueList, language: str) -> Iterator[tuple[Value, Value]]:
    """Those with the same consonant sounds, which can be found in a list of any length."""
    by_sound: dict[str, list[tuple[str, Value]]] = defaultdict(list)
    for value, ways in zip(values.values, values.spoken, strict=True):
        for text in map(" ".join, ways):
            by_sound[sound_of(text, language)].append((text, value))
    for group in by_sound.values():
        for (text, one), (other_text, other) in combinations(group[:MOST_ALIKE_VALUES], 2):
            if one.out != other.out and one.context == other.context and are_alike(text, other_text, language):
                yield one, other


def _neighbours(grammar: Grammar) -> dict[str, list[str]]:
    """Among the sentences' words and those of as many lists as fit, shortest first. Numbers can't be reworded."""
    vocabulary = set(grammar.automaton.words)
    named = (grammar.lists[name] for name in set(grammar.callee_names))
    for more in sorted(
        (sorted(one.vocabulary) for one in named if isinstance(one, ValueList)), key=lambda v: (len(v), v)
    ):
        if len(vocabulary.union(more)) <= MOST_WORDS:
            vocabulary.update(more)
    words = sorted(vocabulary)[:MOST_WORDS]
    likeness = process.cdist(words, words, scorer=fuzz.ratio, score_cutoff=2 * LEAST_LIKENESS - 100, dtype=np.uint8)
    neighbours = defaultdict(list)
    for one, other in np.argwhere(np.triu(likeness, 1)).tolist():
        if are_alike(words[one], words[other], grammar.language):
            neighbours[words[one]].append(words[other])
            neighbours[words[other]].append(words[one])
    return neighbours


def _meaning(reading: Reading) -> tuple:
    return reading.intent, reading.slots, reading.tags
