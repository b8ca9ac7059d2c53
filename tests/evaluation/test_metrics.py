import pytest

from commandasr import Result
from commandasr.evaluation import Clip, Outcome, auroc, expected_calibration_error, judge
from commandasr.evaluation.judging import same_value
from commandasr.evaluation.metrics import word_errors
from commandasr.evaluation.rates import error_rate, share

DIM = Clip(intent="Dim", slots={"Level": "50"})


@pytest.mark.parametrize(
    ("result", "clip", "outcome"),
    [
        (Result("command", "Dim", {"level": 50}), DIM, Outcome.RIGHT),
        (Result("command", "Dim", {"level": 15}), DIM, Outcome.WRONG),
        (Result("command", "Dim", {}), DIM, Outcome.WRONG),
        (Result("command", "Dim", {"level": 50, "room": "hall"}), DIM, Outcome.WRONG),
        (Result("command", "Heat", {"level": 50}), DIM, Outcome.WRONG),
        (Result("partial"), DIM, Outcome.MISSED),
        (Result("command", "Dim"), Clip(), Outcome.FALSE_ACCEPT),
        (Result("partial"), Clip(), Outcome.REJECTED),
        (Result("command", "Dim"), Clip(labelled=False), None),
    ],
)
def test_outcomes(result, clip, outcome):
    assert judge(result, clip) is outcome


@pytest.mark.parametrize(
    ("label", "value"),
    [
        ("50.0", 50),
        ("20,5", 20.5),
        ("2.05E+01", 20.5),
        ("５０", 50),
        (50, "50"),
        ("tv ", "TV"),
        ("TRUE", True),
        ("7:30:00", "07:30"),
        ("2 Eggs!", "two eggs"),
        ('["a", 2]', ["A", 2]),
        ("a", ["a"]),
    ],
)
def test_labels_as_spreadsheets_keep_them(label, value):
    assert same_value(label, value)


@pytest.mark.parametrize(
    ("label", "value"), [("7", "007"), ("1,000", 1), (1, True), ("-5", 5), ("C#", "C"), (["a", "b"], ["b", "a"])]
)
def test_labels_that_differ(label, value):
    assert not same_value(label, value)


def test_a_share_has_wilsons_interval():
    rate = share((clip, clip < 8) for clip in range(10))
    assert (rate.count, rate.of) == (8, 10)
    assert (rate.low, rate.high) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert share([]) is None


def test_repeating_clips_does_not_narrow_an_interval():
    events = [(clip, clip < 8) for clip in range(10)]
    assert share(events * 7).interval == share(events).interval


def test_an_error_rate_is_less_sure_when_errors_come_together():
    spread = error_rate((clip, 1, 10) for clip in range(50))
    bunched = error_rate((clip, 10 * (clip < 5), 10) for clip in range(50))
    assert bunched.low < spread.low < spread.rate == bunched.rate == 0.1 < spread.high < bunched.high
    assert error_rate([(0, 0, 10)]).high > 0.2


def test_word_errors_ignore_case_and_punctuation_but_not_apostrophes():
    assert word_errors("Well, it's ON!", "well its on now") == (2, 3)


def test_calibration():
    confidences, right = [1.0, 0.9, 0.9, 0.2], [True, True, False, False]
    assert expected_calibration_error(confidences, right) == pytest.approx((0.8 + 0.2) / 4)
    assert auroc(confidences, right) == 3.5 / 4
    assert expected_calibration_error([], []) is auroc([0.5], [True]) is None
