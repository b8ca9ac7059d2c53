"""`commandasr lm`: the n-gram toolkit. Commands import the library themselves, so that --help is instant."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from commandasr.cli.display import print_json
from commandasr.cli.options import FILE, json_option
from commandasr.files import check_destination

if TYPE_CHECKING:
    from commandasr.ngram import Ngram

output_option = click.option(
    "-o", "--output", type=FILE, required=True, metavar="ARPA", help="The model to write; gzipped if it ends in .gz."
)
prune_option = click.option(
    "--prune",
    "threshold",
    type=click.FloatRange(min=0),
    metavar="FRACTION",
    help="Drop n-grams that each improve the perplexity by less than this, such as 1e-7.",
)
language_option = click.option("--language", default="en", show_default=True, help="For reading numbers and symbols.")
verbatim_option = click.option("--verbatim", is_flag=True, help="Take the text's words exactly as they are written.")


@click.group()
def lm() -> None:
    """Train, mix and measure n-gram language models."""


@lm.command()
@click.argument("texts", metavar="TEXT...", type=FILE, nargs=-1, required=True)
@output_option
@click.option("--order", default=3, show_default=True, help="The longest n-gram, from 1 to 5.")
@click.option(
    "--smoothing", default="kneser-ney", show_default=True, help="Or katz, witten-bell, additive, interpolation."
)
@click.option("--added-count", type=float, help="What additive smoothing adds to each count.  [default: 0.01]")
@click.option(
    "--held-out", type=FILE, metavar="TEXT", help="Fits kneser-ney or interpolation.  [default: some of TEXT]"
)
@click.option("--vocabulary", type=FILE, metavar="FILE", help="Use just the words in this file.")
@click.option("--max-words", type=click.IntRange(min=1), help="Keep only this many of the commonest words.")
@click.option("--min-count", type=click.IntRange(min=0), default=0, help="Keep only words seen this many times.")
@prune_option
@language_option
@verbatim_option
def train(
    texts: tuple[Path, ...],
    output: Path,
    held_out: Path | None,
    vocabulary: Path | None,
    threshold: float | None,
    language: str,
    verbatim: bool,
    **settings: Any,
) -> None:
    """Train a model on text with one sentence a line."""
    from commandasr import ngram

    def read(*paths: Path) -> Iterable[list[str]]:
        return ngram.read_sentences(paths, language, verbatim)

    check_destination(output, [*texts, held_out, vocabulary])
    model = ngram.train(
        read(*texts),
        held_out=read(held_out) if held_out else None,
        vocabulary=[word for line in read(vocabulary) for word in line] if vocabulary else None,
        **settings,
    )
    _write(model, threshold, output)


@lm.command()
@click.argument("arpas", metavar="ARPA...", type=FILE, nargs=-1, required=True)
@output_option
@click.option("--held-out", type=FILE, metavar="TEXT", help="Find the weights that best predict this text, by EM.")
@click.option("--weight", "weights", type=float, multiple=True, help="Or give each model's weight, in order.")
@prune_option
@language_option
@verbatim_option
def mix(
    arpas: tuple[Path, ...],
    output: Path,
    held_out: Path | None,
    weights: tuple[float, ...],
    threshold: float | None,
    language: str,
    verbatim: bool,
) -> None:
    """Mix several models into one."""
    from commandasr import ngram

    if bool(held_out) == bool(weights):
        raise click.UsageError("Give either --held-out TEXT, or one --weight for each model.")
    check_destination(output, [*arpas, held_out])
    models = [ngram.load_ngram(path) for path in arpas]
    if held_out:
        weights = tuple(ngram.mixing_weights(models, _test_text(models, held_out, language, verbatim)))
    mixed = ngram.mix(models, weights)
    for path, weight in zip(arpas, weights, strict=True):
        click.echo(f"{weight / sum(weights):.4f}  {click.format_filename(path)}")
    _write(mixed, threshold, output)


@lm.command()
@click.argument("arpa", type=FILE)
@click.argument("text", type=FILE)
@json_option
@language_option
@verbatim_option
def perplexity(arpa: Path, text: Path, as_json: bool, language: str, verbatim: bool) -> None:
    """Measure how well a model predicts a text; lower is better."""
    from commandasr import ngram

    model = ngram.load_ngram(arpa)
    result = ngram.perplexity(model, _test_text([model], text, language, verbatim))
    if as_json:
        print_json(asdict(result))
        return
    click.echo(f"Perplexity     {result.perplexity:.6g} ({result.known_perplexity:.6g} without unknown words)")
    click.echo(f"Unknown words  {result.unknown_words:,} of {result.words:,} ({result.unknown_rate:.2%})")
    click.echo(f"Sentences      {result.sentences:,}")


def _test_text(models: "list[Ngram]", path: Path, language: str, verbatim: bool) -> Iterable[list[str]]:
    from commandasr import ngram

    return ngram.read_sentences([path], verbatim=True) if verbatim else ngram.read_sentences_for(models, path, language)


def _write(model: "Ngram", threshold: float | None, output: Path) -> None:
    from commandasr import ngram

    if threshold is not None:
        model = ngram.prune(model, threshold)
    ngram.write_arpa(model, output)
    sizes = ", ".join(f"{size:,} {length}-grams" for length, size in enumerate(model.sizes, 1))
    click.echo(f"Wrote {click.format_filename(output)}: {sizes}")
