"""From sentences to a model."""

from commandasr.ngram.counts import Corpus, Counts, Sentences
from commandasr.ngram.model import Ngram
from commandasr.ngram.smoothing import SMOOTHINGS, Options


def train(sentences: Sentences, order: int = 3, smoothing: str = "kneser-ney") -> Ngram:
    corpus = Corpus.of(sentences)
    counts = Counts.of(corpus, order)
    return Ngram.from_probabilities(corpus.words, order, counts.trie, SMOOTHINGS[smoothing](counts, Options(1, None)))
