"""Files for other speech tools: static graphs for OpenFst and Kaldi, frame scores, and word times."""
