"""`eval`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from commandasr.cli.display import BAD_INPUT, describe, inert, print_json, print_table, report_bad_clip
from commandasr.cli.manifest_options import TakesSeveralSnrs, manifest_options, noise_conditions, read_clips
from commandasr.cli.options import FILE, engine_options, grammar_options, json_option, open_recognizer

if TYPE_CHECKING:
    from commandasr.evaluation import Clip, NearMiss
    from commandasr.evaluation.summary import Summary
    from commandasr.evaluation.trials import Trial
    from commandasr.grammar import Grammar


@click.command("eval", cls=TakesSeveralSnrs)
@grammar_options
@manifest_options
@engine_options
@click.option("--near-miss", is_flag=True, help="Remove values and intents, and count the clips still accepted.")
@click.option("--remove", multiple=True, metavar="WORD,...", help="A near-miss test of the values with these words.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the acoustic model on this Dask cluster.")
@click.option("--report", type=FILE, help="Write an HTML page with charts, and each failure's audio.")
@click.option("--worst", type=click.IntRange(0), default=5, show_default=True, help="Failures to show in the terminal.")
@json_option
def evaluate(
    manifest: Path,
    context: dict[str, str],
    noise: Path | None,
    snrs: list[float | None],
    near_miss: bool,
    remove: tuple[str, ...],
    speak: bool,
    seed: int,
    scheduler: str | None,
    report: Path | None,
    worst: int,
    as_json: bool,
    **settings: Any,
) -> None:
    """Measure a grammar on the clips of MANIFEST: a JSON Lines or CSV file, or a Kaldi data folder.

    Acoustic scores are cached, so a second run is quick, and a run that was stopped goes on where it was.
    """
    from commandasr.evaluation import cluster, label_clips
    from commandasr.evaluation.report import check_report, sensitivities, write_report
    from commandasr.evaluation.summary import Summary
    from commandasr.evaluation.trials import Evaluation

    clips = read_clips(manifest, speak)
    files = {"manifest": manifest, "noise": noise, **settings}
    if report:
        check_report(report, [*map(str, files.values()), *(clip.audio for clip in clips)])
    conditions = noise_conditions(noise, snrs, seed)
    recognizer = open_recognizer(**settings)
    clips = label_clips(clips, recognizer.grammar, context)
    negatives = _near_misses(recognizer.grammar, clips, remove, seed) if near_miss or remove else []
    if not settings["lm"]:
        negatives = [each.unlearned() for each in negatives]
    with cluster.connect(scheduler, settings["model"]) if scheduler else nullcontext() as workers:
        engine = recognizer.load()
        swept = sensitivities(engine.composite.sensitivity) if report else []
        evaluation = Evaluation(engine, clips, conditions, negatives, swept)
        evaluation.run(workers, progress=True)
    summary = Summary.of(evaluation)
    if report:  # first, so that a closed pipe can't lose it
        shown = files | {"context": context or None, "seed": seed}
        write_report(report, evaluation, summary, {name: value for name, value in shown.items() if value is not None})
        click.echo(f"Wrote {inert(report)}", err=True)
    for index, error in evaluation.unreadable.items():
        report_bad_clip(str(clips[index].audio), error, as_json)
    if as_json:
        print_json(summary.to_dict())
    else:
        _print_summary(summary, worst)
    sys.exit(BAD_INPUT if evaluation.unreadable else 0)


def _near_misses(grammar: "Grammar", clips: list["Clip"], remove: tuple[str, ...], seed: int) -> list["NearMiss"]:
    from commandasr.evaluation import near_misses

    found = []
    for words in remove or [None]:
        some = list(near_misses(grammar, clips, None if words is None else [[words]], seed=seed))
        if not some:
            what = "a value or an intent that can be removed" if words is None else f'a value with any of "{words}"'
            click.echo(f"No near misses: no clip depends on {inert(what)}.", err=True)
        found += some
    return found


def _print_summary(summary: "Summary", worst: int) -> None:
    from commandasr.evaluation.metrics import TITLES, measured

    click.echo(summary.headline)
    for caveat in summary.caveats:
        click.secho(caveat, fg="yellow")
    rates = [[TITLES[name], r, r.interval, f"{r.count} of {r.of}"] for name, r in summary.rates.items() if r]
    print_table(["", "rate", "95% interval", "count"], rates)
    if len(summary.by_condition) > 1:
        names = [name for name in measured(summary.by_condition.values()) if not name.startswith("greedy")]
        rows = [[condition, *(row[name] or "" for name in names)] for condition, row in summary.by_condition.items()]
        print_table(["SNR", *(TITLES[name] for name in names)], rows)
    removals = [[", ".join(names), r, r.interval, f"{r.count} of {r.of}"] for names, r in summary.by_removal if r]
    print_table(["removed", "accepted", "95% interval", "count"], removals)
    if summary.calibration:
        click.echo(f"\n{summary.calibration}")
    if shown := summary.failures[:worst]:
        click.secho(f"\nFailures, worst first: {len(shown)} of {len(summary.failures)}", bold=True)
    for trial in shown:
        _print_failure(trial)


def _print_failure(trial: "Trial") -> None:
    from commandasr.evaluation.summary import circumstances, failure_name

    clip, result = trial.clip, trial.result
    name = click.style(failure_name(trial), fg="red" if result.intent and trial.outcome else "yellow")
    click.echo(f"{name}: {inert(circumstances(trial))}")
    rows = {
        "said": clip.text,
        "heard": f"{result.text} ({result.kind}, confidence {result.confidence:.2f})".strip(),
        "expected": clip.intent and describe(clip.intent, dict(clip.slots)),
        "got": result.intent and describe(result.intent, result.slots),
    }
    for label, text in rows.items():
        if text:
            click.echo(f"  {label:10}{inert(text)}")
