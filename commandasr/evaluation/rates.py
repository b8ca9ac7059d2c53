"""Shares and error rates, with 95% confidence intervals.

A clip that is tried several times, at several SNRs for instance, is still one clip's worth of evidence.
"""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

TAIL = 0.025
RESAMPLES = 1000


@dataclass(frozen=True)
class Rate:
    count: int
    of: int
    rate: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.rate:.1%}"

    @property
    def interval(self) -> str:
        return f"{self.low:.1%} to {self.high:.1%}"


def share(events: Iterable[tuple[Hashable, bool]]) -> Rate | None:
    """From each trial's clip, and whether the thing happened. None if there are no trials."""
    tallies = _by_clip((clip, happened, 1) for clip, happened in events)
    count, total = tallies.sum(axis=0).tolist()
    return Rate(count, total, count / total, *_wilson(count / total, len(tallies))) if total else None


def error_rate(errors: Iterable[tuple[Hashable, int, int]]) -> Rate | None:
    """From each trial's clip, errors and items. Errors come in runs, so whole clips are resampled."""
    tallies = _by_clip(errors)
    count, total = tallies.sum(axis=0).tolist()
    if not total:
        return None
    random = np.random.default_rng(0)
    sums = np.array([tallies[random.integers(len(tallies), size=len(tallies))].sum(axis=0) for _ in range(RESAMPLES)])
    low, high = np.quantile(sums[:, 0] / np.maximum(sums[:, 1], 1), [TAIL, 1 - TAIL]).tolist()
    # Resampling clips that all agree would claim certainty.
    least, most = _wilson(min(count / total, 1), total)
    return Rate(count, total, count / total, min(low, least), max(high, most))


def _by_clip(rows: Iterable[tuple[Hashable, int, int]]) -> np.ndarray:
    tallies: dict[Hashable, tuple[int, int]] = {}
    for clip, count, total in rows:
        before = tallies.get(clip, (0, 0))
        tallies[clip] = before[0] + count, before[1] + total
    return np.array(list(tallies.values()), int).reshape(-1, 2)


def _wilson(rate: float, size: int) -> tuple[float, float]:
    pull = NormalDist().inv_cdf(TAIL) ** 2 / size
    centre, reach = rate + pull / 2, math.sqrt(pull * (rate * (1 - rate) + pull / 4))
    return max(0.0, min(rate, (centre - reach) / (1 + pull))), min(1.0, max(rate, (centre + reach) / (1 + pull)))
