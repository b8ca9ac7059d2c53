"""Where a text leaves the grammar, and what the grammar expected there."""

from collections.abc import Iterator
from dataclasses import dataclass

from commandasr.grammar.conditions import contradicts, look_up, missing_keys
from commandasr.grammar.matching import Matcher, Path, is_ambiguous
from commandasr.grammar.syntax import Block


@dataclass(frozen=True)
class Departure:
    words: list[str]  # as spoken
    position: int  # of the first word that does not fit; the number of words if the text stops too soon
    expected_words: list[str]
    expected_lists: list[str]
    could_end: bool
    obstacles: list[str]  # why sentences that fit every word are switched off


def departure(matcher: Matcher) -> Departure:
    matcher.search()
    words, states, blocks = matcher.words, matcher.grammar.transducer.states, matcher.grammar.blocks
    letters = [0]
    for word in words:
        letters.append(letters[-1] + len(word) + 1)

    def progress(path: Path) -> tuple[int, int]:
        """Free text fits anything, so it doesn't count."""
        return letters[path.step.end] - path.score.free_letters - path.score.free_texts, path.step.end

    paths = [path for some in matcher.paths for path in some.values()]
    furthest = max(map(progress, paths), default=(0, 0))
    paths, position = [path for path in paths if progress(path) == furthest], furthest[1]
    endings = [(blocks[number], path) for path in paths for number, _ in states[path.state].endings]
    obstacles = {text for block, path in endings if position == len(words) for text in _obstacles(matcher, block, path)}
    if is_ambiguous(matcher.winners()):
        obstacles.add("two values of a list are said alike, and nothing tells them apart")
    return Departure(
        list(words),
        position,
        expected_words=sorted({word for path in paths for word in states[path.state].words}),
        expected_lists=sorted({call.list_name for path in paths for call, _ in states[path.state].calls}),
        could_end=bool(endings) and position < len(words),
        obstacles=sorted(obstacles),
    )


def _obstacles(matcher: Matcher, block: Block, path: Path) -> Iterator[str]:
    if block.keywords and block.keywords.isdisjoint(matcher.words):
        yield f"{block.intent} needs one of the words {', '.join(sorted(block.keywords))}"
    for condition in block.conditions:
        wanted = f"{condition.key}={' or '.join(map(str, condition.values))}" if condition.values else condition.key
        if missing_keys({**matcher.context, **path.context}, [condition]):
            yield f"{block.intent} needs the context {wanted}"
        for context in (matcher.context, path.context):
            if contradicts(context, [condition]):
                verb = "excludes" if condition.excludes else "needs"
                yield f"{block.intent} {verb} the context {wanted}, and it is {look_up(context, condition.key)}"
