"""Making a bundle."""

import os
from importlib.metadata import version
from pathlib import Path

from commandasr.acoustic.alphabet import Alphabet
from commandasr.bundle.acceptors import Answers
from commandasr.bundle.archive import (
    COMPILED,
    LISTS,
    NGRAM,
    SOURCE,
    WEIGHTS,
    Manifest,
    Members,
    tokens_digest,
    under,
    write_archive,
)
from commandasr.bundle.ngrams import ngram_members
from commandasr.bundle.opening import stored_source
from commandasr.errors import GrammarError
from commandasr.files import read_bytes
from commandasr.grammar import Grammar
from commandasr.grammar.syntax import Source
from commandasr.ngram import Ngram
from commandasr.weights import read_weights


def write_bundle(
    path: Path,
    grammar: Grammar,
    ngram: Ngram,
    alphabet: Alphabet,
    *,
    model: str,
    lists: Path | None,
    weights: Path | None,
    earlier: Members,
) -> None:
    """`lists` and `weights` are files to store. A grammar from a bundle keeps those among its `earlier` members."""
    names, members = _source_members(grammar.source)
    members |= {name: content for name, content in earlier.items() if name == WEIGHTS or name.startswith(LISTS)}
    if lists:
        members[f"{LISTS}{len(under(LISTS, earlier)) + 1}.yaml"] = read_bytes(lists)
    if weights:
        members[WEIGHTS] = read_weights(weights).to_yaml().encode()

    # Compiled from the stored files, so that these are the very questions that opening will ask.
    answers = Answers(path, {})
    if Grammar.compile(stored_source(path, names, members), answers).intents != grammar.intents:
        raise GrammarError("the grammar reaches one file by two names, which a bundle can't hold; remove the link")
    members |= {COMPILED + name: content for name, content in answers.stored.items()}
    members |= {NGRAM + name: content for name, content in ngram_members(ngram).items()}
    manifest = Manifest(
        release=version("commandasr"),
        grammar=names,
        ngram_order=ngram.order,
        model=Path(model).name if Path(model).is_dir() else model,
        tokens=tokens_digest(alphabet.tokens, alphabet.blank),
    )
    write_archive(path, manifest, members)


def _source_members(source: Source) -> tuple[list[str], dict[str, bytes]]:
    """Names start at the highest folder that an import passes through, and so tell nothing of the folders above."""
    first = source.given[0].parent
    passed = [folder for path in source.files for folder in path.parents if folder.is_relative_to(first)]
    top = os.path.commonpath([_absolute(folder) for folder in passed])
    names = {path: _absolute(path).relative_to(top).as_posix() for path in source.files}
    return [names[path] for path in source.given], {SOURCE + names[path]: data for path, data in source.files.items()}


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))
