"""`explain`."""

import os
import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from commandasr.authoring.wording import meaning
from commandasr.cli.display import BAD_INPUT, print_json, print_rows, report_bad_clip
from commandasr.cli.options import engine_options, grammar_options, json_option, open_recognizer
from commandasr.errors import AudioError

if TYPE_CHECKING:
    from commandasr.authoring.explaining import Explanation

AUDIO_SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3", ".m4a", ".aiff", ".aif", ".au", ".sph")


@click.command()
@grammar_options
@click.argument("inputs", metavar="TEXT|AUDIO...", nargs=-1, required=True)
@engine_options
@json_option
def explain(inputs: tuple[str, ...], context: dict[str, str], as_json: bool, **settings: Any) -> None:
    """Show why each sentence or clip is a command, or where it left the grammar.

    An argument is AUDIO if it names a file or ends as one does, such as in .wav. TEXT loads no acoustic model.
    """
    from commandasr.authoring.explaining import Explainer

    explainer = Explainer(open_recognizer(**settings), context)
    status = 0
    for given in inputs:
        is_audio = os.path.isfile(given) or given.lower().endswith(AUDIO_SUFFIXES)  # noqa: PTH113 (text may be long)
        try:
            explanation = explainer.audio(given) if is_audio else explainer.text(given)
        except AudioError as error:
            status = BAD_INPUT
            report_bad_clip(given, error, as_json)
            continue
        if as_json:
            print_json({"audio": given if is_audio else None, **asdict(explanation)})
        else:
            print_rows(given, _rows(explanation, is_audio))
    sys.exit(status)


def _rows(explanation: "Explanation", is_audio: bool) -> Iterator[tuple[str, str]]:
    result, ours, fallback = explanation.result, explanation.grammar_path, explanation.fallback_path
    yield result.kind, meaning(result.intent, result.slots) if result.intent else result.text
    if is_audio and result.kind != "silence":
        for label, path in (("grammar", ours), ("fallback", fallback)):
            note = "  (from a search of this half alone)" if path and path.searched_apart else ""
            yield label, f"cost {path.cost:7.2f}  {path.text}{note}" if path else "no path"
    if ours and fallback:
        leader = "grammar" if ours.cost <= fallback.cost else "fallback"
        yield "margin", f"the {leader} leads by {abs(ours.cost - fallback.cost):.2f}"
    if explanation.template:
        yield "template", f"{explanation.template}  ({explanation.place})"
    if nearest := result.candidate:
        fit = f"fits {len(result.words) - len(nearest.unmatched.split())} of {len(result.words)} words"
        fit += f', but not "{nearest.unmatched}"' if nearest.unmatched else ", but needs more"
        yield "nearest", f"{meaning(nearest.intent, nearest.slots)}: {fit}"
    if explanation.miss:
        yield from explanation.miss.lines()
    elif not result.intent and result.words:
        yield "hint", "these words are a sentence of the grammar, but were not heard surely enough to act on"
