"""`check`, `sample`, `draw` and `test`."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from commandasr.cli.display import BAD_INPUT, CHECK_FAILED, inert, print_json, print_rows
from commandasr.cli.options import FILE, engine_options, grammar_options, json_option, open_recognizer
from commandasr.cli.outputs import refuse_to_overwrite
from commandasr.errors import GrammarError

if TYPE_CHECKING:
    from commandasr.authoring.checking import Finding

MOST_SAMPLES = 100_000
EXCERPT_WIDTH = 100

intent_option = click.option("--intent", "intents", multiple=True, help="Only this intent. May be repeated.")


@click.command()
@grammar_options
@click.option("--model", help="Also find the words that this acoustic model can't spell.")
@click.option("--lexicon", type=FILE, help="With --model: check its words and units too.")
@click.option("--lm", type=FILE, help="With --lexicon: the ARPA file whose words it should hold.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@json_option
def check(
    grammar: str,
    lists: Path | None,
    context: dict[str, str],
    model: str | None,
    lexicon: Path | None,
    lm: Path | None,
    strict: bool,
    as_json: bool,
) -> None:
    """Find mistakes, shared sentences and commands that sound alike."""
    from commandasr.authoring import checking
    from commandasr.grammar.syntax import PlacedError

    if (lexicon and not model) or (lm and not lexicon):
        raise click.UsageError("--lexicon needs --model, and --lm needs --lexicon")
    try:
        compiled = open_recognizer(grammar, lists).grammar
    except PlacedError as error:
        report = checking.Report([checking.Finding("error", "invalid", error.place, error.message)], {})
    else:
        report = checking.check(compiled, context, model, lexicon, lm)
    for finding in report.findings:
        _print_finding(finding, as_json)
    tally = Counter(finding.severity for finding in report.findings)
    if as_json:
        print_json({"errors": tally["error"], "warnings": tally["warning"], "counts": report.counts})
    else:
        if report.counts:
            click.echo(", ".join(_counted(count, name) for name, count in report.counts.items()))
        click.secho(f"{_counted(tally['error'], 'errors')}, {_counted(tally['warning'], 'warnings')}", bold=True)
    sys.exit(CHECK_FAILED if tally["error"] or (strict and report.findings) else 0)


def _counted(count: int | None, plural: str) -> str:
    number = "endless" if count is None else f"{count:,}" if count < 10**12 else f"{count:.1e}"
    return f"{number} {plural[:-1] if count == 1 else plural}"


def _print_finding(finding: "Finding", as_json: bool) -> None:
    from commandasr.authoring.checking import line_at

    severity, kind, place, message = finding
    line = line_at(place)
    if as_json:
        print_json({"severity": severity, "kind": kind, **place._asdict(), "text": line, "message": message})
        return
    label = click.style(severity, fg="red" if severity == "error" else "yellow")
    click.echo(f"{inert(place)}: {label}: {inert(message)} [{kind}]")
    if line:
        line, start = line.replace("\t", " "), max(0, place.column - 1 - EXCERPT_WIDTH // 2)
        indent = len(inert(line[start : place.column - 1]))
        click.echo(f"  | {inert(line[start : start + EXCERPT_WIDTH])}\n  | {' ' * indent}^")


@click.command()
@grammar_options
@click.option("-n", "--count", type=click.IntRange(1, MOST_SAMPLES), default=10, show_default=True)
@click.option("--seed", type=int, default=0, show_default=True, help="The same seed gives the same sentences.")
@intent_option
@json_option
def sample(
    context: dict[str, str], count: int, seed: int, intents: tuple[str, ...], as_json: bool, **settings: Any
) -> None:
    """Print random sentences, each intent equally likely. Free text is the word "something"."""
    from commandasr.authoring.wording import ANY_WORD

    grammar = open_recognizer(**settings).grammar
    sentences = grammar.sample(count, seed, intents or None, ANY_WORD, context)
    if not sentences:
        raise GrammarError(f"{settings['grammar']}: no sentence can be said; it may need --lists or --context")
    for text in map(" ".join, sentences):
        if as_json:
            reading = grammar.match(text, context, intents or None)
            print_json({"text": text, "intent": reading and reading.intent, "slots": reading.slots if reading else {}})
        else:
            click.echo(inert(text))


@click.command()
@grammar_options
@click.option("-o", "--output", type=FILE, help="Where to write it, in place of standard output.")
@click.option(
    "--format", "form", type=click.Choice(["svg", "dot"]), help="By default svg, or dot for a .dot or .gv file."
)
@intent_option
@click.option("--depth", type=click.IntRange(min=1), help="Only this many words or lists from the start.")
@click.option("--backoff", is_flag=True, help="Add each state's backoff arc to the n-gram.")
def draw(
    output: Path | None,
    form: str | None,
    intents: tuple[str, ...],
    depth: int | None,
    backoff: bool,
    context: dict[str, str],
    **settings: Any,
) -> None:
    """Draw the graph that the search follows."""
    from commandasr.authoring.drawing import Drawing
    from commandasr.files import replacing

    suffix = output.suffix.lower() if output else ".svg"
    if not form and suffix not in (".svg", ".dot", ".gv"):
        raise click.BadParameter("name a .svg or .dot file, or give --format", param_hint="--output")
    grammar = open_recognizer(**settings).grammar
    refuse_to_overwrite(output, grammar, settings)
    drawing = Drawing(grammar, intents, depth, context)
    picture = (drawing.svg if (form or suffix[1:]) == "svg" else drawing.dot)(backoff).encode()
    if output:
        with replacing(output) as draft:
            draft.write_bytes(picture)
    else:
        click.echo(picture, nl=False)


@click.command("test")
@grammar_options
@click.option("--junit", type=FILE, help="Also write the outcomes here, as JUnit XML.")
@click.option("--speak", is_flag=True, help="Also say each sentence with Piper, and recognise that.")
@click.option("--voice", help="The Piper voice for --speak, such as en_US-ljspeech-medium.")
@engine_options
@json_option
def run_tests(
    context: dict[str, str], junit: Path | None, speak: bool, voice: str | None, as_json: bool, **settings: Any
) -> None:
    """Run the grammar's `tests:` and `@example` lines."""
    from commandasr.authoring.testing import TestRun, write_junit

    recognizer = open_recognizer(**settings)
    if broken := recognizer.grammar.source.broken_tests:
        raise broken[0]
    if not recognizer.grammar.source.examples:
        raise GrammarError(f'{settings["grammar"]}: there are no tests; add some under "tests:", or @example lines')
    refuse_to_overwrite(junit, recognizer.grammar, settings)
    if speak and not voice:
        from commandasr.acoustic.speaking import DEFAULT_VOICE

        voice = DEFAULT_VOICE
    outcomes = []
    for outcome in TestRun(recognizer, context, voice).outcomes():
        outcomes.append(outcome)
        if as_json:
            details = [f"{label}: {text}" for label, text in outcome.details]
            facts = {"name": outcome.name, "input": outcome.way, "status": outcome.status, "details": details}
            print_json({**outcome.example.place._asdict(), **facts})
        elif outcome.details:
            print_rows(f"{outcome.example.place}: {outcome.status}: {outcome.name}", outcome.details)
    if not as_json:
        for way in dict.fromkeys(outcome.way for outcome in outcomes):
            passed = [outcome.status == "passed" for outcome in outcomes if outcome.way == way]
            click.secho(f"{way}: {sum(passed)} of {len(passed)} passed", fg="green" if all(passed) else "red")
    if junit:
        write_junit(outcomes, settings["grammar"], junit)
    statuses = {outcome.status for outcome in outcomes}
    sys.exit(BAD_INPUT if "error" in statuses else CHECK_FAILED if "failed" in statuses else 0)
