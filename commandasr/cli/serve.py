"""`serve`."""

import logging
from functools import partial
from pathlib import Path
from typing import Any

import click

from commandasr.cli.display import inert
from commandasr.cli.listen import patience_option
from commandasr.cli.options import FILE, engine_options, grammar_options, open_recognizer


class InertFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return inert(super().format(record))


@click.command()
@grammar_options
@click.option("--uri", default="tcp://127.0.0.1:10300", show_default=True, help="Where to listen.")
@click.option("--areas", type=FILE, help="A YAML file of satellite or device ids and their areas.")
@click.option("--commands-only", is_flag=True, help="Answer all speech but commands with empty text.")
@click.option("--early-answers", is_flag=True, help="End each utterance here, rather than wait for Home Assistant to.")
@patience_option
@click.option("--zeroconf", is_flag=True, help="Let Home Assistant discover it.")
@click.option("--log-speech", is_flag=True, help="Log what is heard.")
@engine_options
def serve(
    grammar: str,
    lists: Path | None,
    context: dict[str, str],
    uri: str,
    areas: Path | None,
    commands_only: bool,
    early_answers: bool,
    patience: float,
    zeroconf: bool,
    log_speech: bool,
    **settings: Any,
) -> None:
    """Serve speech to text and intents to Home Assistant, by the Wyoming protocol.

    The grammar, --lists and --areas are read again when they change.
    """
    import asyncio

    from commandasr.serving.connection import Manner
    from commandasr.serving.reloading import Reloader
    from commandasr.serving.server import Server, read_uri

    host, port = read_uri(uri)
    logging.getLogger("commandasr.serving").setLevel(logging.DEBUG if log_speech else logging.INFO)
    for handler in logging.root.handlers:
        handler.setFormatter(InertFormatter())
    files = Reloader(Path(grammar), partial(open_recognizer, grammar, None, **settings), lists, areas, context)
    files.service.recognizer.stream().feed(bytes(2048))  # the search and the voice detector load on first use
    asyncio.run(Server(files, Manner(commands_only, early_answers, patience)).run(host, port, zeroconf))
