"""The composite as a folder of OpenFst files."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from commandasr.composite import Composite, Speller
from commandasr.composite.lexicon import LexiconSpeller
from commandasr.errors import InputError
from commandasr.exchange.symbols import auxiliary_symbols, token_label
from commandasr.exchange.token_graphs import Lexicon, ctc_topology
from commandasr.exchange.word_graph import WordGraph
from commandasr.grammar.openfst import EPSILON, Fst, label_encoder, load_pynini
from commandasr.modes import Mode

FILES = ("G.fst", "L.fst", "T.fst", "TLG.fst", "tokens.txt", "words.txt")


def write_static_graphs(composite: Composite, folder: Path, context: Mapping[str, Any] | None = None) -> None:
    """Write `FILES`, all or none, with the sentences that `context` switches on. An earlier export is replaced."""
    pynini, speller = load_pynini(), composite.speller
    if composite.mode == Mode.EXCLUSIVE:
        raise InputError("the exclusive mode is a way to prune the search, so no static graph has it")
    with _replacing_folder(folder) as draft:
        graph = composite.graph_ending_at(composite.grammar.final_costs(context))
        words = WordGraph(composite, graph)
        lexicon = Lexicon(words, speller, graph)
        topology = ctc_topology(speller, lexicon.auxiliary_count)

        # T is deterministic, so composing with it keeps LG so.
        spelled = _minimised(pynini.determinize(pynini.compose(lexicon.fst, words.fst)))
        whole = _minimised(pynini.compose(topology, spelled.arcsort("ilabel")))
        first_auxiliary = token_label(len(speller.tokens))
        whole.relabel_pairs(ipairs=[(first_auxiliary + number, EPSILON) for number in range(lexicon.auxiliary_count)])

        for name, fst in ("G", words.fst), ("L", lexicon.fst), ("T", topology), ("TLG", whole.arcsort("ilabel")):
            fst.write(str(draft / f"{name}.fst"))
        _write_symbols(draft / "words.txt", [*words.words, *auxiliary_symbols(words.auxiliary_count)])
        _write_symbols(draft / "tokens.txt", [*_token_symbols(speller), *auxiliary_symbols(lexicon.auxiliary_count)])


def _minimised(fst: Fst) -> Fst:
    """As Kaldi's fstminimizeencoded: costs stay where they are, so a backoff is paid for when it is taken."""
    encoder = label_encoder(fst)
    return fst.encode(encoder).minimize().decode(encoder)


def _token_symbols(speller: Speller) -> list[str]:
    names = speller.alphabet.pieces if isinstance(speller, LexiconSpeller) else speller.tokens
    symbols = [name.replace(" ", "▁") or f"<unused{token}>" for token, name in enumerate(names)]
    symbols[speller.blank] = "<blk>"
    return ["<eps>", *symbols]


def _write_symbols(path: Path, symbols: Iterable[str]) -> None:
    path.write_text("".join(f"{symbol} {label}\n" for label, symbol in enumerate(symbols)), "utf-8")


@contextmanager
def _replacing_folder(given: Path) -> Iterator[Path]:
    folder = Path(os.path.realpath(given))
    draft, earlier = (folder.parent / f".{uuid.uuid4().hex}" for _ in range(2))
    try:
        if folder.exists() and not all(path.name in FILES and path.is_file() for path in folder.iterdir()):
            raise InputError(f"{given}: holds other files; name a new folder, an empty one or an earlier export")
        draft.mkdir()
        yield draft
        if folder.exists():
            folder.rename(earlier)
        draft.rename(folder)
        shutil.rmtree(earlier, ignore_errors=True)
    except OSError as error:
        raise InputError(f"{given}: can't write: {error.strerror or error}") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
