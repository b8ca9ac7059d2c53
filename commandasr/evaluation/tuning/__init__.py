"""Fitting weights to labelled clips: `examples` -> `contests` -> `fitting`, tried on unseen clips in `tuner`."""

from commandasr.evaluation.tuning.examples import Example, check_enough, make_examples
from commandasr.evaluation.tuning.tuner import Tuning, tune

__all__ = ["Example", "Tuning", "check_enough", "make_examples", "tune"]
