"""An evaluation's findings, in the one form that the terminal, JSON and the report all show."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from commandasr.evaluation import metrics
from commandasr.evaluation.calibration import auroc, expected_calibration_error
from commandasr.evaluation.judging import Outcome
from commandasr.evaluation.metrics import Rates
from commandasr.evaluation.rates import Rate
from commandasr.evaluation.scoring import Condition
from commandasr.evaluation.trials import Evaluation, Trial


@dataclass(frozen=True)
class Summary:
    counts: dict[str, int]  # of clips
    rates: Rates  # over all conditions
    by_condition: dict[Condition, Rates]
    by_removal: list[tuple[tuple[str, ...], Rate | None]]  # near-miss accepts
    by_sensitivity: dict[float, Rates]
    confidence: dict[str, Any]
    confusions: list[dict[str, Any]]
    failures: list[Trial]

    @classmethod
    def of(cls, evaluation: Evaluation) -> Self:
        trials, language = evaluation.trials, evaluation.language
        clips = [clip for index, clip in enumerate(evaluation.clips) if index not in evaluation.unreadable]
        sure, right = metrics.confidences(trials)
        removals = dict.fromkeys(near_miss.removed for near_miss in evaluation.near_misses)
        return cls(
            counts={
                "clips": len(clips),
                "commands": sum(bool(clip.intent) for clip in clips),
                "not_commands": sum(clip.labelled and not clip.intent for clip in clips),
                "unjudged": sum(not clip.labelled for clip in clips),
                "synthetic": sum(clip.audio is None for clip in clips),
                "unreadable": len(evaluation.unreadable),
            },
            rates=metrics.rates(trials, language),
            by_condition={
                condition: metrics.rates([trial for trial in trials if trial.condition is condition], language)
                for condition in evaluation.conditions
            },
            by_removal=[
                (removed, metrics.rates([t for t in trials if t.removed == removed], language)["near_miss_accepts"])
                for removed in removals
            ],
            by_sensitivity={
                sensitivity: metrics.outcome_rates(trials, [trial.swept[step] for trial in trials])
                for step, sensitivity in enumerate(evaluation.sensitivities)
            },
            confidence={
                "commands": len(sure),
                "expected_calibration_error": expected_calibration_error(sure, right),
                "auroc": auroc(sure, right),
            },
            confusions=metrics.confusions(trials, language),
            failures=metrics.failures(trials, language),
        )

    @property
    def headline(self) -> str:
        clips = "Clips: {clips} (commands: {commands}, not commands: {not_commands}).".format_map(self.counts)
        return f"{clips} Audio: {', '.join(map(str, self.by_condition))}."

    @property
    def calibration(self) -> str:
        """Empty if no judged result was a command."""
        error, area = self.confidence["expected_calibration_error"], self.confidence["auroc"]
        if error is None:
            return ""
        ranking = "" if area is None else f", AUROC {area:.3f}"
        return (
            f"Confidence of the {self.confidence['commands']} commands heard: calibration error {error:.3f}{ranking}."
        )

    @property
    def caveats(self) -> list[str]:
        """What a reader must know before trusting the figures."""
        meanings = {
            "synthetic": "Clips in synthetic speech, which says little about real voices",
            "unjudged": "Clips not judged, having no label or a text that the grammar matches but no intent",
            "unreadable": "Clips left out because they can't be read",
        }
        return [f"{meaning}: {self.counts[name]}." for name, meaning in meanings.items() if self.counts[name]]

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.counts,
            **_plain(self.rates),
            "confidence": self.confidence,
            "by_snr": [{"snr": each.snr, **_plain(rates)} for each, rates in self.by_condition.items()],
            "by_removal": [{"removed": each, **_plain({"near_miss_accepts": rate})} for each, rate in self.by_removal],
            "by_sensitivity": [{"sensitivity": each, **_plain(rates)} for each, rates in self.by_sensitivity.items()],
            "confusions": self.confusions,
            "worst": [_failure(trial) for trial in self.failures],
        }


def failure_name(trial: Trial) -> str:
    if trial.removed:
        return "near-miss accept"
    return "word errors" if trial.outcome in (None, Outcome.REJECTED) else str(trial.outcome).replace("_", " ")


def circumstances(trial: Trial) -> str:
    """Which clip, and how it was tried."""
    noise = f", at {trial.condition}" if trial.condition.snr is not None else ""
    removed = f", without {', '.join(trial.removed)}" if trial.removed else ""
    return f"{trial.clip.audio or f'{trial.clip.place} (synthetic)'}{noise}{removed}"


def _plain(rates: Rates) -> dict[str, Any]:
    return {name: rate and asdict(rate) for name, rate in rates.items()}


def _failure(trial: Trial) -> dict[str, Any]:
    clip, result = trial.clip, trial.result.to_dict()
    return {
        "audio": clip.audio and str(clip.audio),
        "place": clip.place,
        "failure": failure_name(trial),
        "snr": trial.condition.snr,
        "removed": trial.removed,
        "expected": {"intent": clip.intent, "slots": clip.slots, "text": clip.text},
        "result": {name: result[name] for name in ("kind", "intent", "slots", "text", "confidence", "candidate")},
    }
