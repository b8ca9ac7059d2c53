"""Where a text left the grammar, in terms that its author can act on."""

from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from commandasr.authoring.wording import list_label, some_of
from commandasr.grammar import Grammar
from commandasr.grammar.conditions import Context
from commandasr.grammar.departure import Departure
from commandasr.grammar.lists.values import ValueList

LEAST_LIKENESS = 70  # percent, for a suggestion
MOST_EXPECTED = 15


@dataclass(frozen=True)
class Miss:
    """Where a text left the grammar."""

    followed: list[str]
    word: str | None  # the first that does not fit; None if the text ended
    expected: list[str]  # words, and {lists}
    could_end: bool
    suggestion: str | None
    obstacles: list[str]  # lists with no values, and conditions that were not met

    def lines(self) -> list[tuple[str, str]]:
        where = f'after "{" ".join(self.followed)}"' if self.followed else "at the start"
        left = f'at "{self.word}" (word {len(self.followed) + 1}), {where}' if self.word else f"at the end, {where}"
        expected = some_of(["the end"] * self.could_end + self.expected, MOST_EXPECTED)
        hints = [f'did you mean "{self.suggestion}"?'] if self.suggestion else []
        lines = [("left", left), ("expected", expected), *(("hint", hint) for hint in hints + self.obstacles)]
        return [(label, text) for label, text in lines if text]


def miss_of(grammar: Grammar, text: str, context: Context) -> Miss | None:
    if grammar.match(text, context):
        return None
    found = grammar.departure(text, context)
    followed, rest = found.words[: found.position], found.words[found.position :]
    values = {name: one for name in found.expected_lists if isinstance(one := grammar.lists[name], ValueList)}
    empty = [f"{list_label(name)} is empty; fill it with --lists" for name in values if not values[name].values]
    return Miss(
        followed,
        rest[0] if rest else None,
        [*dict.fromkeys(map(list_label, found.expected_lists)), *found.expected_words],
        found.could_end,
        max(_suggestions(found, list(values.values())), default=(0, None))[1],
        found.obstacles or empty,
    )


def _suggestions(found: Departure, lists: list[ValueList]) -> Iterator[tuple[float, str]]:
    rest = found.words[found.position :]
    options = [*found.expected_words, *(" ".join(way) for one in lists for ways in one.spoken for way in ways)]
    for length in range(1, min(len(rest), 4) + 1):
        if best := process.extractOne(" ".join(rest[:length]), options, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS):
            yield best[1], best[0]
