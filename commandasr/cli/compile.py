"""`compile`."""

from pathlib import Path
from typing import Any

import click

from commandasr.cli.display import inert
from commandasr.cli.options import FILE, grammar_options, open_recognizer
from commandasr.cli.outputs import refuse_to_overwrite


@click.command("compile")
@grammar_options
@click.option("-o", "--output", type=FILE, metavar="BUNDLE", help="Where to write the bundle.")
@click.option("--openfst", type=FILE, metavar="DIR", help="Where to write static graphs, for OpenFst and Kaldi.")
@click.option("--model", default="default", help="The acoustic model that the output is for.")
@click.option("--lm", type=FILE, help="An ARPA file to store in place of the default n-gram.")
@click.option("--lexicon", type=FILE, help="For a model whose tokens are phones. A bundle does not store it.")
@click.option("--weights", type=FILE, help="Tuned weights to store, from `commandasr tune`.")
def compile_bundle(output: Path | None, openfst: Path | None, context: dict[str, str], **settings: Any) -> None:
    """Write one file that serves as GRAMMAR everywhere and needs no pynini, or static graphs for another decoder."""
    if output and not openfst:
        _write_bundle(output, context, settings)
    elif openfst and not output:
        _write_static_graphs(openfst, context, settings)
    else:
        raise click.UsageError("give either -o BUNDLE or --openfst DIR")


def _write_bundle(output: Path, context: dict[str, str], settings: dict[str, Any]) -> None:
    from commandasr.bundle.writing import write_bundle

    if context:
        click.echo("note: a bundle holds no context; give --context when you use it", err=True)
    recognizer = open_recognizer(**settings)
    refuse_to_overwrite(output, recognizer.grammar, settings)
    engine = recognizer.load()  # refuses words that the model can't spell
    write_bundle(
        output,
        recognizer.grammar,
        engine.composite.ngram,
        engine.model.alphabet,
        model=settings["model"],
        lists=settings["lists"],
        weights=settings["weights"],
        earlier=recognizer.bundle.members if recognizer.bundle else {},
    )
    click.echo(f"{inert(output)}: {output.stat().st_size:,} bytes, for the model {inert(settings['model'])}")


def _write_static_graphs(folder: Path, context: dict[str, str], settings: dict[str, Any]) -> None:
    from commandasr.exchange.static_graphs import FILES, write_static_graphs

    recognizer = open_recognizer(**settings)
    for name in FILES:
        refuse_to_overwrite(folder / name, recognizer.grammar, settings)
    write_static_graphs(recognizer.load().composite, folder, context)
    for name in FILES:
        click.echo(f"{inert(folder / name)}: {(folder / name).stat().st_size:,} bytes")
