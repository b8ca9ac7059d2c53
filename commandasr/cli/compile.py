"""`compile`."""

from pathlib import Path
from typing import Any

import click

from commandasr.cli.display import inert
from commandasr.cli.options import FILE, grammar_options, open_recognizer
from commandasr.cli.outputs import refuse_to_overwrite


@click.command("compile")
@grammar_options
@click.option("-o", "--output", type=FILE, required=True, metavar="BUNDLE", help="Where to write the bundle.")
@click.option("--model", default="default", help="The acoustic model that the bundle is for.")
@click.option("--lm", type=FILE, help="An ARPA file to store in place of the default n-gram.")
@click.option("--weights", type=FILE, help="Tuned weights to store, from `commandasr tune`.")
def compile_bundle(output: Path, context: dict[str, str], **settings: Any) -> None:
    """Write one file that serves as GRAMMAR everywhere, and needs no pynini."""
    from commandasr.bundle.writing import write_bundle

    if context:
        click.echo("note: a bundle holds no context; give --context when you use it", err=True)
    recognizer = open_recognizer(settings["grammar"], None, model=settings["model"], lm=settings["lm"])
    refuse_to_overwrite(output, recognizer.grammar, settings)
    write_bundle(recognizer, output, settings["model"], settings["lists"], settings["weights"])
    click.echo(f"{inert(output)}: {output.stat().st_size:,} bytes, for the model {inert(settings['model'])}")
