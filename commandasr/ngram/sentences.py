"""Text files as sentences: one a line, perhaps gzipped, perhaps already marked with <s>, </s> and <unk>."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from commandasr.errors import NgramError
from commandasr.ngram.model import MARKERS, Ngram
from commandasr.ngram.unpacking import read_file, unpack
from commandasr.text import words_of


def read_sentences(paths: Iterable[Path], language: str = "en", verbatim: bool = False) -> Iterator[list[str]]:
    """Words are normalised as a grammar's are, unless `verbatim`."""
    say = _sayer(language, verbatim)
    for path in paths:
        yield from _read(path, lambda line: _words(line, say))


def read_sentences_for(ngrams: Sequence[Ngram], path: Path, language: str = "en") -> Iterator[list[str]]:
    """Sentences in the spelling of models that other tools may have made.

    A line is taken as written, unless the models know more of it once it is normalised and put in their letter case.
    """
    known = dict.fromkeys(chain.from_iterable(ngram.words for ngram in ngrams))
    by_lower_case = {word.lower(): word for word in known}
    as_written, say = _sayer(language, verbatim=True), _sayer(language, verbatim=False)

    def best_reading(line: str) -> list[str]:
        spoken = [word if word in known else by_lower_case.get(word, word) for word in _words(line, say)]
        return min(_words(line, as_written), spoken, key=lambda words: _count_unknown(words, known))

    return _read(path, best_reading)


def _count_unknown(words: list[str], known: Container[str]) -> int:
    return sum(word not in known for word in words)


def _sayer(language: str, verbatim: bool) -> Callable[[str], list[str]]:
    """No rule of the normaliser reaches across a space, so each different piece of a text is normalised only once."""

    @cache
    def say(piece: str) -> list[str]:
        if piece.lower() in MARKERS:
            return ["<unk>"] if piece.lower() == "<unk>" else []
        return [piece] if verbatim else words_of(piece, language)

    return say


def _words(line: str, say: Callable[[str], list[str]]) -> list[str]:
    return list(chain.from_iterable(map(say, line.split())))


def _read(path: Path, words_in: Callable[[str], list[str]]) -> Iterator[list[str]]:
    sentences = filter(None, map(words_in, unpack(read_file(path), path).split("\n")))
    first = next(sentences, None)
    if first is None:
        raise NgramError(f"{path}: there are no words in it")
    return chain([first], sentences)
