"""One file that holds a grammar with its source, an n-gram, weights and the identity of a model's tokens.

docs/bundles.md describes the format. Only `ngrams` imports Numba, so that typed text starts quickly.
"""

from commandasr.bundle.archive import is_bundle
from commandasr.bundle.opening import Bundle, open_bundle

__all__ = ["Bundle", "is_bundle", "open_bundle"]
