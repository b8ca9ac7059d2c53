"""Results and errors as a person or a program reads them."""

import json
import unicodedata
from collections.abc import Iterable
from itertools import groupby
from typing import Any

import click

from commandasr.authoring.wording import meaning
from commandasr.result import Candidate, Result

CHECK_FAILED, BAD_INPUT = 1, 2  # exit statuses

KIND_COLOURS = {"command": "green", "partial": "yellow", "speech": "cyan", "silence": None}


def inert(text: object) -> str:
    """Users' text with its control characters spelled out, so that it can't drive the terminal."""
    return "".join(
        ascii(each)[1:-1] if unicodedata.category(each) in ("Cc", "Cs") and each not in "\n\t" else each
        for each in str(text)
    )


def complain(error: object) -> None:
    click.echo(f"{click.style('error:', fg='red')} {inert(error)}", err=True)


def print_json(value: dict[str, Any]) -> None:
    click.echo(json.dumps(value))


def report_bad_clip(name: str, error: object, as_json: bool) -> None:
    """One of several clips failed, and the rest go on."""
    if as_json:
        print_json({"audio": name, "error": str(error)})
    else:
        complain(error)


def print_table(header: list[str], rows: list[list[Any]]) -> None:
    from tabulate import tabulate

    if rows:
        cells = [[inert(cell) for cell in row] for row in rows]
        alignment = ["left", *["right"] * (len(header) - 1)]
        click.echo(f"\n{tabulate(cells, header, disable_numparse=True, colalign=alignment)}")


def print_rows(title: str, rows: Iterable[tuple[str, str]]) -> None:
    click.secho(inert(title), bold=True)
    for label, text in rows:
        click.echo(f"  {label:10}{inert(text)}".rstrip())


def report_result(audio: str | None, result: Result, as_json: bool) -> None:
    if as_json:
        print_json({"audio": audio, **result.to_dict()})
    else:
        print_result(result, audio)


def print_result(result: Result, title: str | None = None) -> None:
    rows: list[tuple[str, str]] = [(result.kind, _marked_words(result))]
    if result.intent:
        rows.append(("intent", describe(result.intent, result.slots)))
    if result.tags:
        rows.append(("tags", inert(", ".join(result.tags))))
    if result.candidate:
        rows.append(("nearest", _describe_candidate(result.candidate)))
    if result.words and result.words[0].start is not None:
        rows.append(("confidence", f"{result.confidence:.2f}"))
    for each in result.alternatives:
        nearest = f"  ({_describe_candidate(each.candidate)})" if each.candidate else ""
        rows.append((f"or {each.confidence:.2f}", inert(each.text) + nearest))
    if title:
        click.secho(inert(title), bold=True)
    for label, text in rows:
        click.echo(
            f"{'  ' if title else ''}{click.style(label.ljust(10), fg=KIND_COLOURS.get(label))}  {text}".rstrip()
        )


def describe(intent: str, slots: dict[str, Any]) -> str:
    return inert(meaning(intent, slots))


def _describe_candidate(candidate: Candidate) -> str:
    unmatched = f', without "{inert(candidate.unmatched)}"' if candidate.unmatched else ""
    return describe(candidate.intent, candidate.slots) + unmatched


def _marked_words(result: Result) -> str:
    """The grammar's words stand plain, and all others between « and »."""
    runs = groupby(result.words, key=lambda word: word.source == "grammar")
    texts = ((in_grammar, inert(" ".join(word.word for word in words))) for in_grammar, words in runs)
    return " ".join(text if in_grammar else click.style(f"«{text}»", fg="yellow") for in_grammar, text in texts)
