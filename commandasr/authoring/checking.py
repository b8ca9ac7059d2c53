"""What may be wrong with a grammar that compiles, and how large it is."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import filterfalse, islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from commandasr.authoring.graphs import Graphs
from commandasr.authoring.origins import Origins
from commandasr.authoring.overlaps import OverlapSearch
from commandasr.authoring.sound_alikes import alike_commands, alike_values
from commandasr.authoring.wording import meaning
from commandasr.files import read_text
from commandasr.grammar import Grammar
from commandasr.grammar.conditions import Context
from commandasr.grammar.lists.values import ValueList
from commandasr.grammar.syntax import Place, Text, nodes_of, suggestion

if TYPE_CHECKING:
    from commandasr.composite import Speller
    from commandasr.ngram import Ngram

MOST_OF_A_KIND = 50
FALSE_CHOICE = re.compile(r"[(\[][\w ]+(?P<comma>,)[\w ,]+[)\]]|[^\W\d]{2,}/[^\W\d]{2,}")


class Finding(NamedTuple):
    severity: Literal["error", "warning"]
    kind: str
    place: Place
    message: str


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    counts: dict[str, int | None]  # None: endless


def check(
    grammar: Grammar, context: Context, model: str | None = None, lexicon: Path | None = None, lm: Path | None = None
) -> Report:
    """With a `model`, also whether the words can be spelled in its tokens."""
    graphs, origins = Graphs(grammar.automaton, grammar.callees), Origins(grammar)
    kinds = [
        (Finding("error", "invalid", fault.place, fault.message) for fault in grammar.source.broken_tests),
        *(_spelling_faults(grammar, model, lexicon, lm) if model else ()),
        _shared_sentences(grammar, graphs, origins, context),
        _undefined_lists(grammar),
        _unused_rules(grammar),
        _false_choices(grammar),
        _sound_alikes(grammar, origins, context),
    ]
    findings = [finding for kind in kinds for finding in _capped(kind)]
    return Report(sorted(findings, key=lambda finding: finding.severity), _counts(grammar, graphs))


def _spelling_faults(grammar: Grammar, model: str, lexicon: Path | None, lm: Path | None) -> list[Iterable[Finding]]:
    from commandasr.acoustic.model import load_model
    from commandasr.ngram import load_ngram
    from commandasr.recognition.engine import default_ngram_for, speller_for

    speller = speller_for(load_model(model), lexicon)
    ngram = load_ngram(lm) if lm else default_ngram_for(grammar)
    return [_unspellable_words(grammar, speller), _lexicon_faults(speller, ngram, str(lm or "the default n-gram"))]


def line_at(place: Place) -> str | None:
    """None unless the place is in a file on the disk."""
    lines = _lines(place.file) if place.line else []
    return lines[place.line - 1] if 0 < place.line <= len(lines) else None


@cache
def _lines(file: str) -> list[str]:
    return read_text(Path(file)).split("\n") if Path(file).is_file() else []


def _capped(findings: Iterable[Finding]) -> list[Finding]:
    first = list(islice(findings, MOST_OF_A_KIND + 1))
    if len(first) > MOST_OF_A_KIND:
        first[-1] = first[-1]._replace(message=f"and more from here on; only {MOST_OF_A_KIND} of a kind are listed")
    return first


def _undefined_lists(grammar: Grammar) -> Iterator[Finding]:
    for name, place in grammar.undefined_lists.items():
        advice = suggestion(name, grammar.source.lists, "define it, or fill it with --lists or set_list", 0.75)
        if ends := re.fullmatch(r"(\d+)(?:-|\.{1,3}|to)(\d+)", name):
            advice = f"a range is written {{{ends[1]}..{ends[2]}:slot}}"
        yield Finding("warning", "undefined-list", place, f'the list "{name}" is not defined, so it is empty; {advice}')


def _unused_rules(grammar: Grammar) -> Iterator[Finding]:
    for name, place in grammar.unused_rules.items():
        if Path(place.file) in grammar.source.given:  # an imported file serves other grammars too
            yield Finding("warning", "unused-rule", place, f"no sentence uses the rule <{name}>; use it or remove it")


def _false_choices(grammar: Grammar) -> Iterator[Finding]:
    """A comma or a slash is only punctuation, so both words must be said."""
    for block in grammar.source.blocks:
        for sentence in block.sentences:
            texts = "".join(node.text for node in nodes_of(sentence.expression) if isinstance(node, Text))
            found = FALSE_CHOICE.search(sentence.text)
            if found and (found["comma"] or "/") in texts:  # Rhino's commas are gone from the text, and are choices
                message = f'"{found[0]}" is not a choice, so each of its words must be said; write (this|that)'
                yield Finding("warning", "false-choice", sentence.place, message)


def _shared_sentences(grammar: Grammar, graphs: Graphs, origins: Origins, context: Context) -> Iterator[Finding]:
    search = OverlapSearch(grammar, graphs, context)
    overlaps = search.overlaps()
    if search.gave_up:
        message = "the grammar is too large to search to the end for shared sentences, so some may not be listed"
        yield Finding("warning", "unfinished", Place(str(grammar.source.given[0])), message)
    for intents, text, needed, by_free_text in overlaps:
        reading = grammar.match(text, needed, intents)
        winner, loser = intents if reading and reading.intent == intents[0] else intents[::-1]
        winning, losing = (origins.template_of(text, intent, needed).place for intent in (winner, loser))
        when = f" in the {meaning('context', needed)}" if needed != context else ""
        message = f'"{text}" is a sentence of {loser} and of {winner} ({winning}){when}, and {winner} wins'
        if by_free_text:
            yield Finding("warning", "free-text-overlap", losing, f"{message}; reword one unless that is meant")
        else:
            yield Finding("error", "shared-sentence", losing, f"{message}; reword one")


def _sound_alikes(grammar: Grammar, origins: Origins, context: Context) -> Iterator[Finding]:
    reported = set()
    for words, readings in alike_commands(grammar, context):
        reported.add(frozenset(words))
        one, other = (f'"{" ".join(each.words)}" ({meaning(each.intent, each.slots)})' for each in readings)
        place = origins.template_of(" ".join(readings[0].words), readings[0].intent, context).place
        message = f'"{words[0]}" sounds like "{words[1]}", and nothing else tells {one} from {other}'
        yield Finding("warning", "sound-alike", place, message)
    for name, values in _value_lists(grammar).items():
        for first, second in alike_values(values, grammar.language):
            if (pair := frozenset((first.written.lower(), second.written.lower()))) not in reported:
                reported.add(pair)
                message = f'"{second.written}" sounds like "{first.written}" ({first.place}) in the list "{name}"'
                yield Finding("warning", "sound-alike", second.place, f"{message}; rename one")


def _unspellable_words(grammar: Grammar, speller: "Speller") -> Iterator[Finding]:
    for word in filterfalse(speller.can_spell, _vocabulary(grammar)):
        (place, origin), (fault, advice) = grammar.origin_of(word), speller.complaint(word)
        place = place or Place(str(grammar.source.given[0]))
        yield Finding("error", "unspellable", place, f"{fault}, in {origin}; {advice}")


def _lexicon_faults(speller: "Speller", ngram: "Ngram", ngram_name: str) -> Iterator[Finding]:
    from commandasr.composite.lexicon import LexiconSpeller
    from commandasr.composite.parts import is_marker

    if not isinstance(speller, LexiconSpeller):
        return
    file = str(speller.lexicon.path)
    for unit, line in sorted(speller.unknown_units().items(), key=lambda item: item[1]):
        yield Finding("error", "unknown-unit", Place(file, line, 1), f'the acoustic model has no unit "{unit}"')
    if lost := [word for word in ngram.words if not is_marker(word) and word.lower() not in speller.lexicon.words]:
        message = f"it lacks {len(lost):,} words of {ngram_name}, which can't be heard: {', '.join(lost[:8])}"
        yield Finding("warning", "not-in-lexicon", Place(file), message)


def _vocabulary(grammar: Grammar) -> list[str]:
    automata = dict.fromkeys([grammar.automaton, *grammar.callees, grammar.skip])
    return list(dict.fromkeys(word for automaton in automata if automaton for word in automaton.words))


def _value_lists(grammar: Grammar) -> dict[str, ValueList]:
    return {name: one for name, one in grammar.lists.items() if isinstance(one, ValueList)}


def _counts(grammar: Grammar, graphs: Graphs) -> dict[str, int | None]:
    source, automaton = grammar.source, grammar.automaton
    return {
        "intents": len(grammar.intents),
        "templates": sum(len(block.sentences) for block in source.blocks),
        "rules": len(source.rules),
        "lists": len(grammar.lists),
        "values": sum(len(one.values) for one in _value_lists(grammar).values()),
        "words": len(_vocabulary(grammar)),
        "states": len(automaton.final),
        "arcs": len(automaton.source) + len(automaton.call_source),
        "paths": int(graphs.path_count) if math.isfinite(graphs.path_count) else None,
        "tests": len(source.examples),
    }
