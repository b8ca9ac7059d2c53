"""How well `confidence` tells right from wrong."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

BINS = 10


class Bin(NamedTuple):
    clips: int
    confidence: float  # the mean
    right: float  # the share


def calibration_bins(confidences: Sequence[float], right: Sequence[bool], bins: int = BINS) -> list[Bin]:
    """Of equal width, without the empty ones."""
    confidence, is_right = np.asarray(confidences, float), np.asarray(right, bool)
    places = np.minimum((confidence * bins).astype(int), bins - 1)
    members = (places == place for place in np.unique(places))
    return [Bin(int(some.sum()), float(confidence[some].mean()), float(is_right[some].mean())) for some in members]


def expected_calibration_error(confidences: Sequence[float], right: Sequence[bool], bins: int = BINS) -> float | None:
    gaps = [each.clips * abs(each.confidence - each.right) for each in calibration_bins(confidences, right, bins)]
    return sum(gaps) / len(confidences) if gaps else None


def auroc(confidences: Sequence[float], right: Sequence[bool]) -> float | None:
    """The chance that a right result is surer than a wrong one, a tie counting half. None unless there are both."""
    confidence, is_right = np.asarray(confidences, float), np.asarray(right, bool)
    good, bad = confidence[is_right], np.sort(confidence[~is_right])
    if not (len(good) and len(bad)):
        return None
    return float((np.searchsorted(bad, good, "left") + np.searchsorted(bad, good, "right")).mean() / 2 / len(bad))
