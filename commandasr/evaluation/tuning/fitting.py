"""Choosing the weights: least expected penalty over each contest's paths, shrunk toward the starting weights."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from commandasr.evaluation.tuning.contests import FALLBACK, STEPS, WRONG, Contests
from commandasr.weights import Adjustment, Calibration, Weights

# How far each weight is expected to move. It takes more clips to move one further.
SPREADS = STEPS | {"backoff": 1.5, "first_backoff": 1.5, "backoff_after": 1.5, "words": 1.5}
SHRINKAGE = 0.35  # penalty for a weight that has moved by one spread
FURTHEST = 2.0  # spreads; beyond this, paths that are not in the contests would win
TEMPERATURE = 1.5  # nats over which a contest goes from lost to won
ROUNDS, RATE, MOMENTUM = 150, 0.03, 0.8
SMALLEST_SHIFT = 0.05  # a site's smaller shift is left out of the file
OPERATING_SHIFTS = np.arange(4, -12, -0.25)


def fit(contests: Contests, used: np.ndarray, per_state: bool) -> np.ndarray:
    """Each knob's shift, from the examples that `used` marks."""
    spread = np.array([SPREADS[knob.field] * (per_state or knob.site is None) for knob in contests.knobs])
    moved, velocity = np.zeros(len(spread)), np.zeros(len(spread))
    for _ in range(ROUNDS):
        chances = _chances(contests.costs_after(moved * spread))
        expected = (chances * contests.penalties).sum(axis=1, keepdims=True)
        by_cost = used[:, None] * chances * (expected - contests.penalties) / TEMPERATURE
        gradient = contests.gradient(by_cost) * spread + 2 * SHRINKAGE * moved
        velocity = MOMENTUM * velocity + np.clip(gradient, -1, 1)
        moved = np.clip(moved - RATE * velocity, -FURTHEST, FURTHEST)
    return moved * spread


def shifted(weights: Weights, contests: Contests, shifts: np.ndarray) -> Weights:
    changes: dict[str, Any] = {}
    by_site = {name: {each.site: each.shift for each in getattr(weights, name)} for name in ("backoff_after", "words")}
    for (field, site), shift in zip(contests.knobs, shifts.tolist(), strict=True):
        if site is None:
            changes[field] = round(max(0.0, getattr(weights, field) + shift), 2)
        else:
            by_site[field][site] = by_site[field].get(site, 0) + shift
    for field, sites in by_site.items():
        kept = sorted(item for item in sites.items() if abs(item[1]) >= SMALLEST_SHIFT)
        changes[field] = tuple(Adjustment(round(shift, 2), *site) for site, shift in kept)
    return replace(weights, **changes)


def operating_shift(costs: np.ndarray, most_accepts: float) -> float:
    """The most that backing off can rise while at most this share of the negatives, whose `costs` these are, win."""
    fallback = costs[:, FALLBACK:].min(axis=1, keepdims=True)
    allowed = (costs[:, WRONG, None] < fallback + OPERATING_SHIFTS).mean(axis=0) <= most_accepts
    return float(OPERATING_SHIFTS[allowed.argmax() if allowed.any() else -1])


def recalibrated(old: Calibration, confidences: Sequence[float], right: Sequence[bool]) -> Calibration:
    """Logistic regression on the old calibration's log-odds, by Newton's method, shrunk toward no change."""
    sure = np.clip(confidences, 1e-4, 1 - 1e-4)
    inputs = np.stack([np.log(sure / (1 - sure)), np.ones(len(sure))], axis=1)
    unchanged, stiffness = np.array([1.0, 0.0]), np.diag([10.0, 2.0])
    scale_and_bias = unchanged
    for _ in range(30):
        predicted = (1 + np.tanh(inputs @ scale_and_bias / 2)) / 2
        gradient = inputs.T @ (predicted - np.array(right)) + stiffness @ (scale_and_bias - unchanged)
        curvature = (inputs.T * predicted * (1 - predicted)) @ inputs + stiffness
        scale_and_bias = scale_and_bias - np.clip(np.linalg.solve(curvature, gradient), -0.3, 0.3)
    scale, bias = max(0.1, float(scale_and_bias[0])), float(scale_and_bias[1])
    return Calibration(round(scale * old.slope, 3), round(scale * old.bias + bias, 3))


def _chances(costs: np.ndarray) -> np.ndarray:
    costs = np.minimum(costs, 1e9)
    odds = np.exp((costs.min(axis=1, keepdims=True) - costs) / TEMPERATURE)
    return odds / odds.sum(axis=1, keepdims=True)
