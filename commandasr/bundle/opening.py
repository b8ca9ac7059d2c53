"""A bundle, read and checked."""

import logging
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from commandasr.bundle.acceptors import Answers
from commandasr.bundle.archive import (
    COMPILED,
    LISTS,
    NGRAM,
    SOURCE,
    WEIGHTS,
    Manifest,
    Members,
    damaged,
    read_archive,
    tokens_digest,
    under,
)
from commandasr.errors import ModelError
from commandasr.grammar import Grammar
from commandasr.grammar.readers import read_files
from commandasr.grammar.readers.list_definitions import parse_lists
from commandasr.grammar.readers.storage import MemoryStorage
from commandasr.grammar.syntax import Example, Source
from commandasr.weights import Weights, parse_weights

if TYPE_CHECKING:
    from commandasr.acoustic.alphabet import Alphabet
    from commandasr.ngram import Ngram

logger = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class Bundle:
    path: Path
    manifest: Manifest
    members: Members
    grammar: Grammar
    weights: Weights | None  # None: the heuristic

    def ngram(self) -> "Ngram":
        from commandasr.bundle.ngrams import read_ngram

        return read_ngram(under(NGRAM, self.members), self.manifest.ngram_order, self.path)

    def check_tokens(self, alphabet: "Alphabet", model: str) -> None:
        if tokens_digest(alphabet.tokens, alphabet.blank) != self.manifest.tokens:
            raise ModelError(
                f'{self.path}: the bundle is for the model "{self.manifest.model}", and {model} has other tokens. '
                "Give the --model and any --lexicon that it was compiled with, or compile it again"
            )


def open_bundle(where: str | Path) -> Bundle:
    path = Path(where)
    manifest, members = read_archive(path)
    answers = Answers(path, under(COMPILED, members))
    grammar = Grammar.compile(stored_source(path, manifest.grammar, members), answers)
    if answers.missed:
        logger.warning(
            "%s: its compiled grammar does not fit its source as this release reads it, so the source was compiled "
            "again. Run `commandasr compile` for a quicker start.",
            path,
        )
    for name, content in under(LISTS, members).items():
        for list_name, values in parse_lists(content, path / LISTS / name).items():
            grammar = grammar.with_list(list_name, values)
    weights = parse_weights(members[WEIGHTS], path / WEIGHTS) if WEIGHTS in members else None
    return Bundle(path, manifest, members, grammar, weights)


def stored_source(path: Path, names: list[str], members: Members) -> Source:
    """Its files seem to lie in a folder named as the bundle is, so that errors say where they are."""
    storage = MemoryStorage({path / name: content for name, content in under(SOURCE, members).items()})
    if missing := [name for name in names if not storage.has(path / name)]:
        raise damaged(path, f"it has no {SOURCE}{missing[0]}")
    source = read_files([path / name for name in names], storage, path)
    return replace(source, examples=tuple(_beside(path, example) for example in source.examples))


def _beside(path: Path, example: Example) -> Example:
    """Clips are not stored, so a test looks for its clip from the bundle's folder."""
    folder = Path(example.place.file).parent
    if example.audio is None or not example.audio.is_relative_to(folder):
        return example
    return replace(example, audio=Path(os.path.normpath(path.parent / example.audio.relative_to(folder))))
