"""N-gram language models: reading, training, mixing and scoring."""

from commandasr.ngram.arpa import write_arpa
from commandasr.ngram.default import default_ngram
from commandasr.ngram.loading import load_ngram
from commandasr.ngram.mixing import mix
from commandasr.ngram.model import Ngram, NgramArrays, advance
from commandasr.ngram.training import train

__all__ = ["Ngram", "NgramArrays", "advance", "default_ngram", "load_ngram", "mix", "train", "write_arpa"]
