"""Tables in Markdown, and charts in SVG that show as a plain image."""

import re
from typing import NamedTuple

import pygal
from pygal.style import Style
from tabulate import tabulate

OURS, THEIRS, PALE = "#00795a", "#8a94a0", "#cccccc"
COLOURS = [OURS, "#0072b2", "#c23b00", "#8f4799", "#555555"]


class Rate(NamedTuple):
    count: int
    total: int

    @classmethod
    def of(cls, values, wanted):
        return cls(values.count(wanted), len(values))

    @property
    def share(self):
        return self.count / self.total

    def __str__(self):
        return f"{self.share:.1%}" if self.total else ""


def table(corner, rows):
    """`rows` maps each row's name to its cells by column."""
    titles = list(dict.fromkeys(title for cells in rows.values() for title in cells))
    body = [[name, *(str(cells.get(title, "")) for title in titles)] for name, cells in rows.items()]
    return tabulate(body, [corner, *titles], "github", disable_numparse=True) + "\n"


def line_chart(title, x_title, xs, lines):
    chart = pygal.XY(
        x_title=x_title, x_labels=xs, y_labels=range(0, 101, 20), margin_bottom=40, **_settings(title, COLOURS, 440)
    )
    for name, ys in lines.items():
        chart.add(name, list(zip(xs, ys, strict=True)), dots_size=8 if _is_ours(name) else 4)  # others may cover it
    return _static(chart)


def bar_chart(title, bars, form):
    """Ours are coloured, and each bar has its value in its label."""
    bars = dict(reversed(bars.items()))  # they are drawn from the bottom
    labels = [f"{name}: {value:{form}}" for name, value in bars.items()]
    settings = _settings(title, [THEIRS], 90 + 32 * len(bars))
    chart = pygal.HorizontalBar(x_labels=labels, show_legend=False, max_scale=6, **settings)
    chart.add("", [{"value": v, "color": OURS if _is_ours(name) else THEIRS} for name, v in bars.items()])
    return _static(chart)


def _is_ours(name):
    return name.startswith("commandasr")


def _settings(title, colours, height):
    style = Style(
        background="white",
        plot_background="white",
        font_family="sans-serif",
        colors=colours,
        opacity=1,
        guide_stroke_color=PALE,
        major_guide_stroke_color=PALE,
        stroke_width=2,
        **{f"{part}_font_size": 13 for part in ("label", "major_label", "legend")},
        title_font_size=15,
    )
    legend = {"legend_at_bottom": True, "legend_at_bottom_columns": 3, "truncate_legend": -1, "truncate_label": -1}
    return {"title": title, "style": style, "js": [], "width": 720, "height": height, "explicit_size": True, **legend}


def _static(chart):
    """Without the script and the comments, and with a fixed id, so that the same figures give the same file."""
    chart.uuid = "peers"
    return re.sub(r"<script.*?</script>|<!--.*?-->", "", chart.render(is_unicode=True), flags=re.DOTALL)
