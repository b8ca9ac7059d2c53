"""`align`."""

from pathlib import Path
from typing import Any

import click

from commandasr.cli.display import inert
from commandasr.cli.options import FILE, lexicon_option, model_option
from commandasr.files import check_destination, replacing

FORMATS = ("json", "ctm", "textgrid")


@click.command()
@click.argument("audio", type=FILE)
@click.argument("text")
@click.option("-o", "--output", type=FILE, help="Where to write them, in place of standard output.")
@click.option(
    "--format",
    "form",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="By default json, or what the output's suffix names.",
)
@click.option("--json", "form", flag_value="json", help="The same as --format json.")
@model_option
@lexicon_option
@click.option("--language", default="en", show_default=True, help="For reading out numbers and symbols.")
@click.option("--force", is_flag=True, help="Align even where the audio sounds like other words.")
def align(audio: Path, text: str, output: Path | None, form: str | None, **settings: Any) -> None:
    """Find when each word of TEXT is said in AUDIO."""
    from commandasr import alignment
    from commandasr.exchange import word_times

    if output:
        check_destination(output, [audio, settings["lexicon"]])
    try:
        aligned = alignment.align(audio, text, **settings)
    except alignment.TextDoesNotFit as error:
        raise alignment.TextDoesNotFit(f"{audio}: {error}") from error
    for each in aligned.doubtful:
        click.echo(f'note: at {each.start:.2f} s, the audio does not sound like "{inert(each.word)}"', err=True)
    suffix = output.suffix[1:].lower() if output else ""
    written = word_times.FORMATS[form or (suffix if suffix in FORMATS else "json")](aligned, audio)
    if output:
        with replacing(output) as draft:
            draft.write_text(written, "utf-8")
    else:
        click.echo(written, nl=False)
