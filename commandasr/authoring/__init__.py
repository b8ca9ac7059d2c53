"""Tools for the author of a grammar: `checking`, `drawing`, `explaining` and `testing`."""
