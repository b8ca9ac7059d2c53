"""One HTML page that holds its own charts and audio, and no script."""

import io
import json
from base64 import b64encode
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from jinja2 import Environment, PackageLoader, StrictUndefined

from commandasr.acoustic.audio import SAMPLE_RATE
from commandasr.errors import AudioError, InputError
from commandasr.evaluation import charts, metrics
from commandasr.evaluation.calibration import calibration_bins
from commandasr.evaluation.summary import Summary, circumstances, failure_name
from commandasr.evaluation.trials import Evaluation, Trial
from commandasr.files import check_destination, replacing

MOST_PLAYERS = 900  # Chromium stops making them at 1,000 a page
LONGEST_AUDIO = 60  # seconds


def sensitivities(chosen: float) -> list[float]:
    """Those that the report's curve passes through."""
    return sorted({chosen, *(step / 10 for step in range(11))})


def check_report(path: Path, inputs: Iterable[Any]) -> None:
    check_destination(path, inputs)
    if path.exists() and path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: is not an HTML file, so the report won't replace it")


def write_report(path: Path, evaluation: Evaluation, summary: Summary, settings: Mapping[str, Any]) -> None:
    """`settings` are shown as they are, to say what was tested."""
    pages = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    pages.filters |= {
        "base64": lambda data: b64encode(data).decode(),
        "circumstances": circumstances,
        "failure_name": failure_name,
        "json": lambda value: json.dumps(value, ensure_ascii=False),
        "mp3": _mp3,
    }
    chosen = evaluation.engine.composite.sensitivity
    bins = calibration_bins(*metrics.confidences(evaluation.trials))
    by_snr = {each.snr: rates for each, rates in summary.by_condition.items() if each.snr is not None}
    page = pages.get_template("report.html").generate(
        summary=summary,
        settings=settings,
        titles=metrics.TITLES,
        measured=metrics.measured,
        chosen=chosen,
        bins=bins,
        unreadable=evaluation.unreadable.values(),
        most_players=MOST_PLAYERS,
        sensitivity_chart=charts.sensitivity_chart(summary.by_sensitivity, chosen),
        snr_chart=charts.snr_chart(by_snr),
        calibration_chart=charts.calibration_chart(bins),
    )
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.writelines(page)


def _mp3(trial: Trial) -> bytes:
    """What the engine heard, noise and all. Empty if the file has gone since."""
    try:
        samples = trial.condition.samples(trial.clip)[: LONGEST_AUDIO * SAMPLE_RATE]
    except AudioError:
        return b""
    peak = np.abs(samples).max(initial=1)
    soundfile.write(encoded := io.BytesIO(), samples / peak, SAMPLE_RATE, format="MP3")
    return encoded.getvalue()
