"""`listen`."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from io import BufferedReader
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from commandasr.cli.display import print_json, print_result
from commandasr.cli.options import engine_options, grammar_options, json_option, open_recognizer

if TYPE_CHECKING:
    from commandasr.streaming import StreamResult
    from commandasr.streaming.sources import Source

patience_option = click.option(
    "--patience", type=click.FloatRange(1, 10), default=1.0, help="Wait this many times as long in each pause."
)


@click.command()
@grammar_options
@click.option("--input", "audio", metavar="FILE|-", help="An audio file, or - for 16-bit mono PCM on standard input.")
@click.option("--rate", type=int, default=16_000, show_default=True, help="The sample rate of standard input.")
@click.option("--device", help="The microphone's number, or a part of its name.")
@patience_option
@engine_options
@json_option
def listen(
    audio: str | None,
    rate: int,
    device: str | None,
    patience: float,
    context: dict[str, str],
    as_json: bool,
    **settings: Any,
) -> None:
    """Recognise each utterance from the microphone, or from --input, as soon as it ends."""

    def show(results: Iterable["StreamResult"]) -> None:
        for result in results:
            if as_json:
                print_json({"audio": audio, **result.to_dict()})
            else:
                print_result(result, f"at {result.decided_at:.2f} s")

    if audio is not None and device is not None:
        raise click.UsageError("give --input or --device, not both")
    recognizer = open_recognizer(**settings)
    # Ctrl-C skips the flush: the half of a sentence that was heard may be another command.
    with suppress(KeyboardInterrupt), _open(audio, rate, device) as source:
        stream = recognizer.stream(source.sample_rate, context=context, patience=patience)
        if audio is None:
            click.echo("Listening. Ctrl-C stops.", err=True)
        for piece in source.pieces:
            show(stream.feed(piece))
        show(stream.flush())


def _open(audio: str | None, rate: int, device: str | None) -> AbstractContextManager["Source"]:
    from commandasr.streaming import sources

    if audio is None:
        return sources.microphone(int(device) if device and device.isdecimal() else device)
    if audio == "-":
        stdin: Any = sys.stdin.buffer
        return sources.pipe(stdin if isinstance(stdin, BufferedReader) else BufferedReader(stdin), rate)
    return sources.sound_file(Path(audio))
