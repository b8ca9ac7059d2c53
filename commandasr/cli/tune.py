"""`tune`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from commandasr.cli.display import inert, print_json, print_table
from commandasr.cli.manifest_options import TakesSeveralSnrs, manifest_options, noise_conditions, read_clips
from commandasr.cli.options import FILE, engine_options, grammar_options, json_option, open_recognizer
from commandasr.errors import InputError

if TYPE_CHECKING:
    from commandasr.evaluation.tuning import Tuning


@click.command(cls=TakesSeveralSnrs)
@grammar_options
@manifest_options
@click.option("-o", "--output", type=FILE, required=True, help="The weights file to write.")
@click.option(
    "--max-false-accepts",
    type=click.FloatRange(0, 1, max_open=True),
    metavar="SHARE",
    help="Accept all that can be, while at most this share of non-commands and near misses gets in: 0.01 is 1%.",
)
@engine_options
@json_option
def tune(
    manifest: Path,
    output: Path,
    max_false_accepts: float | None,
    context: dict[str, str],
    noise: Path | None,
    snrs: list[float | None],
    speak: bool,
    seed: int,
    as_json: bool,
    **settings: Any,
) -> None:
    """Fit the weights to the labelled clips of MANIFEST, and show what that gains on clips that the fit did not see.

    Commands are enough: near misses are made from them, by removing values and intents from the grammar.
    """
    from commandasr.evaluation import label_clips, near_misses, score_clips, tuning
    from commandasr.files import check_destination, replacing
    from commandasr.weights import read_weights

    if (settings["mode"], settings["sensitivity"]) != ("parallel", 0.5):
        raise InputError("weights are fitted at the default --mode and --sensitivity; choose those when you use them")
    check_destination(output)
    if output.exists():
        try:
            read_weights(output)
        except InputError as error:
            raise InputError(f"{output}: is not a weights file, so it won't be replaced") from error
    clips, conditions = read_clips(manifest, speak), noise_conditions(noise, snrs, seed)
    recognizer = open_recognizer(**settings)
    grammar, engine = recognizer.grammar, recognizer.load()
    clips = label_clips(clips, grammar, context)
    tuning.check_enough(clips)
    scorings = [score_clips(engine.model, clips, condition, progress=True) for condition in conditions]
    negatives = [each if settings["lm"] else each.unlearned() for each in near_misses(grammar, clips, seed=seed)]
    found = tuning.tune(engine, tuning.make_examples(grammar, clips, negatives, scorings), max_false_accepts)
    with replacing(output) as draft:
        draft.write_text(found.weights.to_yaml(), "utf-8")

    synthetic = sum(clip.audio is None for clip in clips)
    if as_json:
        errors = {name: trial.errors for name, trial in found.trials.items()}
        print_json({"errors": errors, "tried": found.tried, "chosen": found.chosen, "synthetic_clips": synthetic})
        return
    _print_tuning(found, max_false_accepts)
    if synthetic:
        click.secho(f"{synthetic} of the clips are synthetic speech, which is easier than real voices.", fg="yellow")
    click.echo(f"Wrote {inert(output)}; use it with --weights.")


def _print_tuning(found: "Tuning", max_false_accepts: float | None) -> None:
    trials, tried = found.trials.values(), found.tried
    click.echo("Errors on clips that the fit did not see:")
    rows = [[name.replace("_", " "), of, *(trial.errors[name] for trial in trials)] for name, of in tried.items()]
    print_table(["", "of", *found.trials], [*rows, ["total", "", *(sum(trial.errors.values()) for trial in trials)]])
    if found.is_fitted:
        click.echo(f"\nThe {found.chosen} weights did best.")
    elif tried["false_accepts"] + tried["near_miss_accepts"]:
        click.echo("\nThe fit was no better, so the starting weights are kept; only confidence is calibrated.")
    else:
        click.echo("\nThe starting weights are kept: with no clip that should be refused, a fit would accept anything.")
    if found.rescoring:
        before, after = found.rescoring[0.0], found.rescoring[found.weights.rescoring]
        click.echo(
            f"Rescoring gets weight {found.weights.rescoring}: word errors on these clips go from {before} to {after}."
        )
    rate = found.trials[found.chosen].accept_rate
    if max_false_accepts is not None and rate > max_false_accepts:
        click.secho(
            f"False accepts are {rate:.1%}, which is above the limit; a lower --sensitivity cuts them.", fg="yellow"
        )
