"""What a set of trials adds up to."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from rapidfuzz.distance import Levenshtein

from commandasr.evaluation.judging import Outcome, slot_errors
from commandasr.evaluation.rates import Rate, error_rate, share
from commandasr.evaluation.trials import Trial
from commandasr.text import words_of

Rates = dict[str, Rate | None]

TITLES = {
    "right": "right",
    "wrong": "wrong",
    "missed": "missed",
    "false_accepts": "false accepts",
    "near_miss_accepts": "near-miss accepts",
    "slot_errors": "slot errors",
    "word_error_rate": "word error rate",
    "greedy_word_error_rate": "greedy word error rate",
}
ACTED_WRONGLY = (Outcome.WRONG, Outcome.FALSE_ACCEPT)


def rates(trials: Sequence[Trial], language: str) -> Rates:
    """Each of `TITLES`; None where no trial bears on it."""
    plain = [trial for trial in trials if not trial.removed]
    accepted = [trial for trial in plain if trial.clip.intent and trial.result.intent]
    written = [trial for trial in plain if trial.clip.text is not None]
    return outcome_rates(trials, [trial.outcome for trial in trials]) | {
        "slot_errors": error_rate(
            (t.index, len(slot_errors(t.clip.slots, t.result.slots, language)), len(t.clip.slots)) for t in accepted
        ),
        "word_error_rate": error_rate((t.index, *word_errors(t.clip.text, t.result.text, language)) for t in written),
        "greedy_word_error_rate": error_rate((t.index, *word_errors(t.clip.text, t.greedy, language)) for t in written),
    }


def outcome_rates(trials: Sequence[Trial], outcomes: Sequence[Outcome | None]) -> Rates:
    judged = [(trial, outcome) for trial, outcome in zip(trials, outcomes, strict=True) if outcome]
    commands = [pair for pair in judged if pair[0].clip.intent]
    others = [pair for pair in judged if not pair[0].clip.intent and not pair[0].removed]
    near_misses = [pair for pair in judged if pair[0].removed]

    def of(pairs: list[tuple[Trial, Outcome]], wanted: Outcome) -> Rate | None:
        return share((trial.index, outcome is wanted) for trial, outcome in pairs)

    return {
        "right": of(commands, Outcome.RIGHT),
        "wrong": of(commands, Outcome.WRONG),
        "missed": of(commands, Outcome.MISSED),
        "false_accepts": of(others, Outcome.FALSE_ACCEPT),
        "near_miss_accepts": of(near_misses, Outcome.FALSE_ACCEPT),
    }


def measured(rows: Collection[Rates]) -> list[str]:
    """The columns of a table of these rows."""
    return [name for name in TITLES if any(row.get(name) for row in rows)]


def word_errors(said: str | None, heard: str, language: str = "en") -> tuple[int, int]:
    """The edits between the two, and the number of words said."""
    words = words_of(said or "", language)
    return Levenshtein.distance(words, words_of(heard, language)), len(words)


def confidences(trials: Sequence[Trial]) -> tuple[list[float], list[bool]]:
    """Of every judged result that is a command: its confidence, and whether it is right."""
    commands = [trial for trial in trials if trial.outcome and trial.result.intent]
    return [trial.result.confidence for trial in commands], [trial.outcome is Outcome.RIGHT for trial in commands]


def failures(trials: Sequence[Trial], language: str) -> list[Trial]:
    """Worst first: wrong actions, the surest first; then misses; then other speech by its word errors."""

    def badness(trial: Trial) -> tuple[int, float]:
        if trial.outcome in ACTED_WRONGLY:
            return 2, trial.result.confidence
        if trial.outcome is Outcome.MISSED:
            return 1, trial.result.confidence
        if trial.outcome is Outcome.RIGHT or trial.removed or trial.clip.text is None:
            return 0, 0
        return 0, word_errors(trial.clip.text, trial.result.text, language)[0]

    return sorted((trial for trial in trials if any(badness(trial))), key=badness, reverse=True)


def confusions(trials: Sequence[Trial], language: str) -> list[dict[str, Any]]:
    """What was taken for what, the commonest first. `slot` is None for an intent, and an absent value is None."""
    counts = Counter(each for trial in trials if not trial.removed for each in _confused(trial, language))
    return [
        {"slot": slot, "expected": expected, "heard": heard, "count": count}
        for (slot, expected, heard), count in counts.most_common()
    ]


def _confused(trial: Trial, language: str) -> Iterator[tuple[str | None, ...]]:
    if trial.outcome and trial.clip.intent != trial.result.intent:
        yield None, trial.clip.intent, trial.result.intent
    elif trial.outcome is Outcome.WRONG:
        for error in slot_errors(trial.clip.slots, trial.result.slots, language):
            yield tuple(None if part is None else str(part) for part in error)
