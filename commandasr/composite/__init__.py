"""Grammar + n-gram + spellings + weights, as the read-only arrays that the search walks."""

from commandasr.composite.model import Composite, HeardWord
from commandasr.composite.spelling import Speller
from commandasr.weights import Weights

__all__ = ["Composite", "HeardWord", "Speller", "Weights"]
