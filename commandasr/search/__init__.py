"""The beam search. It sees the composite as arrays and the audio as frame costs, and nothing else."""

from commandasr.search.arrays import FREE_TEXT, NONE, Beams, FrameCosts, SearchGraph
from commandasr.search.decoder import Decoder
from commandasr.search.lattice import Lattice, Path, Step

__all__ = ["FREE_TEXT", "NONE", "Beams", "Decoder", "FrameCosts", "Lattice", "Path", "SearchGraph", "Step"]
