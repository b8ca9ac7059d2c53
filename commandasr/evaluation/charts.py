"""The report's charts, as SVG. A chart with nothing to show is None."""

from collections.abc import Mapping, Sequence
from typing import Any

import pygal
from pygal.style import Style

from commandasr.evaluation.calibration import Bin
from commandasr.evaluation.metrics import TITLES, Rates

COLOURS = {
    "right": "#00795a",
    "wrong": "#c23b00",
    "missed": "#0072b2",
    "false_accepts": "#8f4799",
    "near_miss_accepts": "#b57d00",
    "word_error_rate": "#555555",
}
PALE = "#bbbbbb"
WHOLE_SCALE = list(range(0, 101, 20))

Points = Sequence[tuple[float, float] | dict[str, Any]]


def sensitivity_chart(by_sensitivity: Mapping[float, Rates], chosen: float) -> bytes | None:
    """Right commands against each kind of wrong action, with a large dot at the `chosen` sensitivity."""
    lines: dict[str, Points] = {
        name: [
            {"value": (100 * bad.rate, 100 * right.rate), "node": {"r": 7 if sensitivity == chosen else 2.5}}
            for sensitivity, rates in by_sensitivity.items()
            if (bad := rates[name]) and (right := rates["right"])
        ]
        for name in ("wrong", "false_accepts", "near_miss_accepts")
    }
    widest = max(
        (100 * bad.rate for rates in by_sensitivity.values() for name in lines if (bad := rates[name])), default=0
    )
    return _chart(lines, x_title="acted on wrongly (%)", y_title="right (%)", xrange=(0, max(1, widest)))


def snr_chart(by_snr: Mapping[float, Rates]) -> bytes | None:
    lines: dict[str, Points] = {
        name: [(snr, min(100, 100 * rate.rate)) for snr in sorted(by_snr) if (rate := by_snr[snr][name])]
        for name in COLOURS
    }
    return _chart(lines, x_title="SNR (dB)", y_title="%", x_labels=sorted(by_snr)) if len(by_snr) > 1 else None


def calibration_chart(bins: Sequence[Bin]) -> bytes | None:
    if not bins:
        return None
    diagonal = [{"value": (end, end), "node": {"r": 0}} for end in (0, 100)]
    lines: dict[str, Points] = {"ideal": diagonal, "right": [(100 * b.confidence, 100 * b.right) for b in bins]}
    return _chart(lines, x_title="confidence (%)", y_title="right (%)", x_labels=WHOLE_SCALE)


def _chart(lines: Mapping[str, Points], **settings: Any) -> bytes | None:
    lines = {name: points for name, points in lines.items() if points}
    if not lines:
        return None
    style = Style(
        background="white",
        plot_background="white",
        font_family="sans-serif",
        colors=[COLOURS.get(name, PALE) for name in lines],
        opacity=1,
        guide_stroke_color=PALE,
        major_guide_stroke_color=PALE,
        stroke_width=2,
        label_font_size=12,
        major_label_font_size=12,
        title_font_size=13,
        legend_font_size=13,
    )
    chart = pygal.XY(
        style=style,
        js=[],  # or it would link to a script on the web
        width=560,
        height=400,
        y_labels=WHOLE_SCALE,
        dots_size=3.5,
        legend_at_bottom=True,
        legend_at_bottom_columns=min(3, len(lines)),
        truncate_legend=-1,
        truncate_label=-1,
        max_scale=8,
        **settings,
    )
    for name, points in lines.items():
        chart.add(TITLES.get(name, name), points)
    return chart.render()
