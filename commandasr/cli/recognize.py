"""`recognize` and `match`."""

import codecs
import sys
from collections.abc import Iterable
from itertools import chain
from typing import Any

import click

from commandasr.cli.display import BAD_INPUT, complain, print_json, print_result
from commandasr.cli.options import engine_options, grammar_options, json_option, open_recognizer
from commandasr.errors import AudioError
from commandasr.files import decode


@click.command()
@grammar_options
@click.argument("audio", nargs=-1, required=True)
@engine_options
@click.option("--nbest", type=click.IntRange(1, 100), default=1, help="Give up to this many readings.")
@json_option
def recognize(audio: tuple[str, ...], context: dict[str, str], nbest: int, as_json: bool, **settings: Any) -> None:
    """Recognise each AUDIO file as one utterance.

    Words that did not come from the grammar are shown between « and ».
    """
    recognizer = open_recognizer(**settings)
    status = 0
    for path in audio:
        try:
            result = recognizer.recognize(path, nbest=nbest, context=context)
        except AudioError as error:
            status = BAD_INPUT
            if as_json:
                print_json({"audio": path, "error": str(error)})
            else:
                complain(error)
            continue
        if as_json:
            print_json({"audio": path, **result.to_dict()})
        else:
            print_result(result, path)
    sys.exit(status)


@click.command()
@grammar_options
@click.argument("text", nargs=-1)
@json_option
def match(text: tuple[str, ...], context: dict[str, str], as_json: bool, **settings: Any) -> None:
    """Match each typed TEXT, or each line of standard input. This needs no acoustic model."""
    recognizer = open_recognizer(**settings)
    for sentence in text or _input_lines():
        result = recognizer.match(sentence, context=context)
        if as_json:
            print_json({"audio": None, **result.to_dict()})
        else:
            print_result(result)


def _input_lines() -> Iterable[str]:
    """Each as it comes, so that a program can hold a dialogue through a pipe."""
    first = sys.stdin.buffer.readline()
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # which can't be split before it is decoded
        return decode(first + sys.stdin.buffer.read()).splitlines()
    return map(decode, chain([first], sys.stdin.buffer)) if first else ()
