import os
from dataclasses import replace

import numpy as np
import pytest
from numba import typeof

from commandasr.ngram import cache, default_ngram, load_ngram, loading, train


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("COMMANDASR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(loading, "SMALLEST_CACHED", 1)
    return tmp_path / "cache"


def same(one, other):
    facts = [(ngram.words, ngram.order, ngram.stated_unknown_cost) for ngram in (one, other)]
    return facts[0] == facts[1] and all(map(np.array_equal, one.arrays, other.arrays))


def test_the_second_load_parses_nothing(folder, load, tiny, monkeypatch):
    first = load(tiny.replace("-2.0", "-99"))
    monkeypatch.delattr(loading, "parse_arpa")
    assert same(load(tiny.replace("-2.0", "-99")), first)


def test_every_model_has_one_numba_type(folder, load, tiny):
    models = [load(tiny), load(tiny), train([["a"]]), default_ngram([], "xx")]
    assert len({typeof(ngram.arrays) for ngram in models}) == 1


def test_an_edit_that_keeps_size_and_date_is_seen(folder, load, tiny, tmp_path):
    load(tiny)
    path = tmp_path / "model.arpa"
    before = path.stat()
    path.write_bytes(tiny.replace("lamp", "oven").encode())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "oven" in load_ngram(path).index
    assert len(list(folder.glob("ngrams/*"))) == 1


def test_a_damaged_entry_is_replaced(folder, load, tiny):
    expected = load(tiny)
    [entry] = folder.glob("ngrams/*")
    whole = entry.read_bytes()
    for place in range(0, len(whole), 7):
        for damaged in whole[:place], whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :]:
            entry.write_bytes(damaged)
            assert same(load(tiny), expected)
            assert entry.read_bytes() == whole


@pytest.mark.parametrize("field", ["word", "first_child", "shorter", "next_state"])
@pytest.mark.parametrize("value", [-1, 1000])
def test_an_entry_that_points_outside_itself_is_not_used(folder, field, value):
    good = train([["a", "b"]])
    array = getattr(good.arrays, field).copy()
    array[4] = value
    cache.cached("name", b"source", lambda: replace(good, arrays=good.arrays._replace(**{field: array})))
    assert cache.cached("name", b"source", lambda: good) is good


def test_a_cache_that_cannot_be_written_is_no_failure(folder, load, tiny):
    folder.write_text("a file where the folder should be")
    assert "lamp" in load(tiny).index
