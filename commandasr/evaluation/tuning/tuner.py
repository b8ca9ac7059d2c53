"""Fit several sets of weights, try each on clips that its fit did not see, and keep the best."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from commandasr.errors import InputError
from commandasr.evaluation.judging import Outcome
from commandasr.evaluation.tuning.contests import hold_contests
from commandasr.evaluation.tuning.examples import Example, check_enough, with_engines
from commandasr.evaluation.tuning.fitting import fit, operating_shift, recalibrated, shifted
from commandasr.evaluation.tuning.rescoring import errors_by_share
from commandasr.recognition.engine import Engine
from commandasr.recognition.verdict import decide
from commandasr.weights import Weights

FOLDS = 5
WORTHWHILE = 0.95  # a fit replaces a simpler one only if its penalty is below this share of that one's
UNFITTED, GLOBAL, PER_STATE = "heuristic", "global", "per-state"


class Attempt(NamedTuple):
    example: Example
    outcome: Outcome | None
    is_command: bool
    confidence: float


@dataclass(frozen=True)
class Trial:
    """One set of weights, and how it did."""

    weights: Weights
    attempts: list[Attempt]

    @property
    def errors(self) -> dict[str, int]:
        counts = Counter((each.outcome, each.example.is_near_miss) for each in self.attempts)
        return {
            "missed": counts[Outcome.MISSED, False],
            "wrong": counts[Outcome.WRONG, False],
            "false_accepts": counts[Outcome.FALSE_ACCEPT, False],
            "near_miss_accepts": counts[Outcome.FALSE_ACCEPT, True],
        }

    @property
    def accept_rate(self) -> float:
        """Of the clips that are not commands, near misses among them."""
        accepted = [each.is_command for each in self.attempts if each.example.clip.intent is None]
        return sum(accepted) / max(1, len(accepted))

    def penalty(self, commands_only: bool) -> float:
        counted = (each for each in self.attempts if each.example.clip.intent or not commands_only)
        return sum(each.example.penalty(each.outcome) for each in counted)


@dataclass(frozen=True)
class Tuning:
    trials: dict[str, Trial]  # each clip in them was recognised with weights that were fitted without it
    chosen: str
    weights: Weights  # fitted on every clip, and calibrated
    rescoring: dict[float, int]  # word errors by the rescorer's weight

    @property
    def is_fitted(self) -> bool:
        return self.chosen != UNFITTED

    @property
    def tried(self) -> dict[str, int]:
        """How many examples could have given each of a trial's errors."""
        examples = [each.example for each in self.trials[UNFITTED].attempts]
        commands, near = sum(bool(e.clip.intent) for e in examples), sum(e.is_near_miss for e in examples)
        others = len(examples) - commands - near
        return {"missed": commands, "wrong": commands, "false_accepts": others, "near_miss_accepts": near}


def attempt(engine: Engine, weights: Weights, examples: Sequence[Example]) -> list[Attempt]:
    attempts = []
    for varied, example in with_engines(engine, weights, examples):
        lattice = varied.search(example.scores, example.reader)
        _, command, confidence = decide(varied.composite, lattice, example.scores, example.reader)
        attempts.append(Attempt(example, example.judge(command), command is not None, confidence))
    return attempts


def tune(engine: Engine, examples: Sequence[Example], max_false_accepts: float | None = None) -> Tuning:
    """Starts from the engine's weights. `max_false_accepts` is a share of the negatives, near misses among them."""
    recordings = np.array([example.recording for example in examples])
    is_negative = np.array([example.clip.intent is None for example in examples])
    check_enough([example.clip for example in examples])
    if max_false_accepts is not None and not is_negative.any():
        raise InputError("a limit on false accepts needs clips that are not commands, or values or intents to remove")
    with_rescorer, engine = engine, engine.varied(rescorer=None)  # the weights of the first pass come first
    start, contests = engine.composite.weights, hold_contests(engine, examples)
    folds = [recordings % FOLDS == fold for fold in range(FOLDS)]

    def trial(per_state: bool) -> Trial:
        fits, operating = [fit(contests, ~fold, per_state) for fold in folds], 0.0
        if max_false_accepts is not None:
            unseen = [
                contests.costs_after(shifts)[fold & is_negative] for fold, shifts in zip(folds, fits, strict=True)
            ]
            operating = operating_shift(np.concatenate(unseen), max_false_accepts)
        attempts = []
        for fold, shifts in zip(folds, fits, strict=True):
            weights = shifted(start, contests, shifts).with_backoffs_raised(operating)
            attempts += attempt(engine, weights, list(compress(examples, fold)))
        from_all = fit(contests, np.ones(len(examples), bool), per_state)
        return Trial(shifted(start, contests, from_all).with_backoffs_raised(operating), attempts)

    trials = {UNFITTED: Trial(start, attempt(engine, start, examples)), GLOBAL: trial(False), PER_STATE: trial(True)}
    # With no negatives, the fit would learn only to accept everything.
    chosen = _choose(trials, max_false_accepts) if is_negative.any() else UNFITTED
    weights = _calibrated(trials[chosen])
    if rescoring := errors_by_share(with_rescorer.varied(weights=weights), examples):
        weights = replace(weights, rescoring=min(rescoring, key=lambda share: (rescoring[share], -share)))
    return Tuning(trials, chosen, weights, rescoring)


def _choose(trials: dict[str, Trial], max_false_accepts: float | None) -> str:
    def standing(name: str) -> tuple[float, float]:
        trial, complexity = trials[name], list(trials).index(name)
        excess = 0 if max_false_accepts is None else max(0, trial.accept_rate - max_false_accepts)
        return excess, trial.penalty(commands_only=max_false_accepts is not None) / WORTHWHILE**complexity

    return min(trials, key=standing)


def _calibrated(trial: Trial) -> Weights:
    calibrations: dict[str, Any] = {}
    for name, is_command in ("accepted", True), ("rejected", False):
        some = [each for each in trial.attempts if each.is_command == is_command and len(each.example.scores.starts)]
        right = [each.outcome in (Outcome.RIGHT, Outcome.REJECTED) for each in some]
        calibrations[name] = recalibrated(getattr(trial.weights, name), [each.confidence for each in some], right)
    return replace(trial.weights, **calibrations)
