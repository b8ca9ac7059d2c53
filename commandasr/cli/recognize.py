"""`recognize` and `match`."""

import codecs
import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import click

from commandasr.cli.display import BAD_INPUT, report_bad_clip, report_result
from commandasr.cli.options import FILE, engine_options, grammar_options, json_option, open_recognizer
from commandasr.errors import AudioError, InputError
from commandasr.files import check_destination, decode, write_folder


@click.command()
@grammar_options
@click.argument("audio", nargs=-1, required=True)
@engine_options
@click.option("--nbest", type=click.IntRange(1, 100), default=1, help="Give up to this many readings.")
@click.option("--lattices", type=FILE, metavar="FOLDER", help="Write lattices in a new folder, in Kaldi's text form.")
@json_option
def recognize(
    audio: tuple[str, ...], context: dict[str, str], nbest: int, lattices: Path | None, as_json: bool, **settings: Any
) -> None:
    """Recognise each AUDIO file as one utterance. For a recording of several, use `listen --input`.

    Words that did not come from the grammar are shown between « and ».
    """
    if lattices and nbest > 1:
        raise InputError("give --nbest or --lattices, not both: a lattice holds the other readings")
    if lattices and lattices.exists():
        raise InputError(f"{lattices}: already exists; the lattices need a new folder")
    if lattices:
        check_destination(lattices)
    recognizer = open_recognizer(**settings)
    status, entries, symbols = 0, [], dict[str, int]()
    for path in audio:
        try:
            if lattices:
                result, lattice = recognizer.lattice(path, context=context)
                entries.append(lattice.kaldi_text(path, symbols))
            else:
                result = recognizer.recognize(path, nbest=nbest, context=context)
        except AudioError as error:
            status = BAD_INPUT
            report_bad_clip(path, error, as_json)
            continue
        report_result(path, result, as_json)
    if lattices:
        words = "".join(f"{word} {label}\n" for word, label in symbols.items())
        write_folder(lattices, {"lat.txt": "".join(entries), "words.txt": words})
    sys.exit(status)


@click.command()
@grammar_options
@click.argument("text", nargs=-1)
@json_option
def match(text: tuple[str, ...], context: dict[str, str], as_json: bool, **settings: Any) -> None:
    """Match each TEXT (a sentence, in quotes), or each line of standard input. This needs no acoustic model."""
    recognizer = open_recognizer(**settings)
    for sentence in text or _input_lines():
        report_result(None, recognizer.match(sentence, context=context), as_json)


def _input_lines() -> Iterable[str]:
    """Each as it comes, so that a program can hold a dialogue through a pipe."""
    first = sys.stdin.buffer.readline()
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # which can't be split before it is decoded
        return decode(first + sys.stdin.buffer.read()).splitlines()
    return map(decode, chain([first], sys.stdin.buffer)) if first else ()
