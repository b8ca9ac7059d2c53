"""N-gram language models: reading, training, mixing and scoring."""

from commandasr.ngram.arpa_writing import write_arpa
from commandasr.ngram.default import default_ngram
from commandasr.ngram.loading import load_ngram
from commandasr.ngram.mixing import mix, mixing_weights
from commandasr.ngram.model import Ngram, NgramArrays, advance
from commandasr.ngram.pruning import prune
from commandasr.ngram.scoring import Perplexity, perplexity
from commandasr.ngram.sentences import read_sentences, read_sentences_for
from commandasr.ngram.training import train

__all__ = [
    "Ngram",
    "NgramArrays",
    "Perplexity",
    "advance",
    "default_ngram",
    "load_ngram",
    "mix",
    "mixing_weights",
    "perplexity",
    "prune",
    "read_sentences",
    "read_sentences_for",
    "train",
    "write_arpa",
]
