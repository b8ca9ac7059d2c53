"""The command line. Each command imports what it needs when it runs, so that `--help` answers at once."""

import logging
from typing import Any

import click

from commandasr.cli.align import align
from commandasr.cli.authoring import check, draw, run_tests, sample
from commandasr.cli.compile import compile_bundle
from commandasr.cli.display import BAD_INPUT, complain
from commandasr.cli.evaluate import evaluate
from commandasr.cli.explain import explain
from commandasr.cli.listen import listen
from commandasr.cli.lm import lm
from commandasr.cli.recognize import match, recognize
from commandasr.cli.scores import scores
from commandasr.cli.serve import serve
from commandasr.cli.tune import tune
from commandasr.errors import CommandAsrError


class Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except CommandAsrError as error:
            complain(error)
            context.exit(BAD_INPUT)


@click.group(
    cls=Commands,
    commands=[
        recognize,
        match,
        listen,
        serve,
        check,
        sample,
        draw,
        explain,
        run_tests,
        compile_bundle,
        evaluate,
        tune,
        lm,
        align,
        scores,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="commandasr")
def main() -> None:
    """Offline voice commands: a grammar and an n-gram in one search.

    GRAMMAR is a YAML or JSGF file, a folder of them, a bundle, or a shipped grammar: home, media or timers.
    """
    logging.basicConfig(format="%(message)s")
