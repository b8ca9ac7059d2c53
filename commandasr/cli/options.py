"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from commandasr.cli.display import inert
from commandasr.errors import GrammarError
from commandasr.modes import Mode

if TYPE_CHECKING:
    from commandasr.recognizer import Recognizer

Command = Callable[..., Any]
FILE = click.Path(path_type=Path)


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _read_pairs(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair[1:]:
            raise click.BadParameter(f"{pair!r} is not KEY=VALUE")
    return dict(pair.split("=", 1) for pair in pairs)


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
model_option = click.option(
    "--model", default="default", help="default, small, a model's folder, or its name on the hub."
)
lexicon_option = click.option("--lexicon", type=FILE, help="Pronunciations, for a model whose tokens are phones.")

grammar_options = together(
    click.argument("grammar"),
    click.option("--lists", type=FILE, help="A YAML file of list names and their values."),
    click.option("--context", multiple=True, metavar="KEY=VALUE", callback=_read_pairs, help="Such as area=Hall."),
)

engine_options = together(
    model_option,
    click.option("--threads", type=click.IntRange(1, 256), help="For the acoustic model. [default: one a core]"),
    click.option("--provider", "providers", multiple=True, help="An ONNX Runtime execution provider."),
    click.option("--lm", type=FILE, help="An ARPA file to use in place of the default n-gram."),
    lexicon_option,
    click.option("--rescore", type=FILE, help="A second language model: an ARPA file, or a folder with one in ONNX."),
    click.option("--weights", type=FILE, help="Tuned weights, from `commandasr tune`."),
    click.option("--mode", type=click.Choice([mode.value for mode in Mode]), default="parallel", show_default=True),
    click.option(
        "--sensitivity", type=click.FloatRange(0, 1), default=0.5, show_default=True, help="Higher accepts more."
    ),
)


def open_recognizer(grammar: str, lists: Path | None, **settings: Any) -> "Recognizer":
    from commandasr.grammar import read_lists
    from commandasr.grammar.syntax import PlacedError, suggestion
    from commandasr.recognizer import Recognizer

    recognizer = Recognizer(grammar, **settings)
    for name, values in (read_lists(lists) if lists else {}).items():
        try:
            recognizer.set_list(name, values)
        except PlacedError:
            raise
        except GrammarError as error:
            raise GrammarError(f"{lists}: {error}") from error
    for name, place in recognizer.grammar.undefined_lists.items():
        if advice := suggestion(name, recognizer.grammar.source.lists, " ", 0.85).strip():
            click.echo(inert(f'warning: {place}: the list "{name}" is not defined; {advice}'), err=True)
    return recognizer
