"""An alignment as JSON, CTM or Praat's TextGrid."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from commandasr.alignment import Alignment
from commandasr.exchange.frame_scores import key_for


def as_json(alignment: Alignment, audio: Path) -> str:
    return json.dumps({"audio": str(audio), **asdict(alignment)}) + "\n"


def as_ctm(alignment: Alignment, audio: Path) -> str:
    return "".join(
        f"{key_for(audio)} 1 {each.start:.3f} {each.end - each.start:.3f} {each.word} {each.confidence:.2f}\n"
        for each in alignment.words
    )


def as_textgrid(alignment: Alignment, _audio: Path) -> str:
    """One tier, in which a pause is an interval with no text. A spoken word holds no quotation mark to escape."""
    intervals, reached = [], 0.0
    for each in alignment.words:
        intervals += [(reached, each.start, ""), (each.start, each.end, each.word)]
        reached = each.end
    intervals = [each for each in [*intervals, (reached, alignment.duration, "")] if each[0] < each[1]]
    span = ["xmin = 0", f"xmax = {alignment.duration}"]
    tier = ['class = "IntervalTier"', 'name = "words"', *span, f"intervals: size = {len(intervals)}"]
    for number, (start, end, text) in enumerate(intervals, 1):
        tier += [f"intervals [{number}]:", f"    xmin = {start}", f"    xmax = {end}", f'    text = "{text}"']
    header = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *span, "tiers? <exists>", "size = 1"]
    return "\n".join([*header, "item []:", "    item [1]:", *(f"        {line}" for line in tier), ""])


FORMATS: dict[str, Callable[[Alignment, Path], str]] = {"json": as_json, "ctm": as_ctm, "textgrid": as_textgrid}
