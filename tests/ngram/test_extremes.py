import gzip

import numpy as np
import pytest

from commandasr.errors import NgramError
from commandasr.ngram import load_ngram, mix, mixing_weights, prune, read_sentences, train


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_huge_backoff_does_not_overflow(tmp_path):
    unigrams = "-1 <unk>\n-99 <s> 900\n-1 </s>\n-1 a 900\n-1 b\n"
    (tmp_path / "a.arpa").write_text(
        f"\\data\\\nngram 1=5\nngram 2=1\n\\1-grams:\n{unigrams}\\2-grams:\n-1 a a\n\\end\\"
    )
    models = [load_ngram(tmp_path / "a.arpa"), train([["a", "b"]])]
    mixed = mix(models, mixing_weights(models, [["a", "b"]]))
    assert np.isfinite(prune(mixed, 1e-3).arrays.cost).all()


def test_gzip_may_grow_only_so_much(tmp_path, monkeypatch):
    (path := tmp_path / "a.gz").write_bytes(gzip.compress(b"go\n" * 10_000))
    assert len(list(read_sentences([path]))) == 10_000
    monkeypatch.setattr("commandasr.ngram.unpacking.MAX_UNPACKED_BYTES", 20_000)
    with pytest.raises(NgramError, match="limit of 50 times"):
        list(read_sentences([path]))
