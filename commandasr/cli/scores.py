"""`scores write` and `scores recognize`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from commandasr.cli.display import BAD_INPUT, inert, report_bad_clip, report_result
from commandasr.cli.options import FILE, engine_options, grammar_options, json_option, model_option, open_recognizer
from commandasr.errors import InputError
from commandasr.files import check_destination

if TYPE_CHECKING:
    import numpy as np


@click.group()
def scores() -> None:
    """Write and read frame scores as Kaldi's ark and scp files."""


@scores.command()
@click.argument("audio", nargs=-1, required=True, type=FILE)
@click.option("-o", "--output", "ark", type=FILE, required=True, metavar="ARK", help="The scp goes beside it.")
@model_option
@click.option("--search-costs", is_flag=True, help="Write what the search pays, negated, for an outside decoder.")
@click.option("--weights", type=FILE, help="Tuned weights for --search-costs, from `commandasr tune`.")
def write(audio: tuple[Path, ...], ark: Path, model: str, search_costs: bool, weights: Path | None) -> None:
    """Write the log-probabilities of the speech in each AUDIO file, under its name without the suffix."""
    from commandasr.acoustic.audio import read_audio
    from commandasr.acoustic.model import load_model
    from commandasr.acoustic.speech import score_speech
    from commandasr.composite import Speller
    from commandasr.composite.frames import frame_costs
    from commandasr.exchange.frame_scores import keys_for, log_likelihoods, write_scores
    from commandasr.weights import Weights, read_weights

    if weights and not search_costs:
        raise click.UsageError("--weights is only for --search-costs")
    check_destination(ark, [*audio, weights])
    if ark.suffix.lower() == ".scp":
        raise InputError(f"{ark}: name the archive, such as {ark.stem}.ark; the scp goes beside it")
    check_destination(scp := ark.with_suffix(".scp"), [*audio, weights])
    keys, chosen, acoustic = keys_for(audio), read_weights(weights) if weights else Weights(), load_model(model)
    speller = Speller(acoustic.alphabet)

    def matrix(clip: Path) -> "np.ndarray":
        log_probs = score_speech(acoustic, read_audio(clip)).log_probs
        if search_costs:
            return log_likelihoods(frame_costs(log_probs, acoustic.frame_seconds, speller, chosen), speller.blank)
        return log_probs

    write_scores(zip(keys, map(matrix, audio), strict=True), ark, scp)
    click.echo(f"Wrote {inert(ark)} and {inert(scp)}")


@scores.command()
@grammar_options
@click.argument("table", type=FILE, metavar="ARK_OR_SCP")
@engine_options
@click.option("--nbest", type=click.IntRange(1, 100), default=1, help="Give up to this many readings.")
@json_option
def recognize(table: Path, context: dict[str, str], nbest: int, as_json: bool, **settings: Any) -> None:
    """Recognise each matrix of log-probabilities or logits as one utterance. --model says what its columns are."""
    from commandasr.exchange.frame_scores import read_scores

    recognizer = open_recognizer(**settings)
    columns, status = len(recognizer.load().model.alphabet.tokens), 0
    for key, matrix in read_scores(table):
        try:
            matrix = matrix if matrix.size else matrix.reshape(0, columns)  # Kaldi's empty matrix has no columns
            result = recognizer.recognize_scores(matrix, nbest=nbest, context=context)
        except InputError as error:
            status, message = BAD_INPUT, f"{table}: {key}: {error}"
            report_bad_clip(key, message, as_json)
            continue
        report_result(key, result, as_json)
    sys.exit(status)
