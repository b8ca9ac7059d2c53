"""Measuring an engine on labelled clips: `manifests` -> `clips` -> `scoring` -> `judging`."""

from commandasr.evaluation.calibration import auroc, expected_calibration_error
from commandasr.evaluation.clips import Clip, label_clips
from commandasr.evaluation.judging import Outcome, judge
from commandasr.evaluation.manifests import read_manifest
from commandasr.evaluation.negatives import NearMiss, near_misses
from commandasr.evaluation.noise import mix_noise, read_noise
from commandasr.evaluation.scoring import Condition, each_score, score_clips

__all__ = [
    "Clip",
    "Condition",
    "NearMiss",
    "Outcome",
    "auroc",
    "each_score",
    "expected_calibration_error",
    "judge",
    "label_clips",
    "mix_noise",
    "near_misses",
    "read_manifest",
    "read_noise",
    "score_clips",
]
