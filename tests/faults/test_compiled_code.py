"""Numba's cache, on a small function: the search takes half a minute to compile."""

import importlib
import sys

import pytest

SOURCES = {
    "innermost": "@njit(cache=True)\ndef add(x): return x + 1",
    "inner": "from toy.innermost import add\n@njit(cache=True)\ndef step(x): return add(x)",
    "outer": "from toy.inner import step\n@njit(cache=True)\ndef walk(x): return 2 * step(x)",
}


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "toy").mkdir()
    for name, source in SOURCES.items():
        (tmp_path / "toy" / f"{name}.py").write_text(f"from commandasr.jit import njit\n{source}\n")
    return tmp_path / "toy"


def start():
    """What a new process would get, and whether it came from the cache."""
    for name in "toy", "toy.innermost", "toy.inner", "toy.outer":
        sys.modules.pop(name, None)
    walk = importlib.import_module("toy.outer").walk
    return walk(1), bool(walk.stats.cache_hits)


def flipped(data):
    place = data.find(b"\x7fELF") + 100  # in the machine code, if there is any
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


@pytest.mark.parametrize(
    ("ending", "damage"), [("nbi", lambda data: data[:30]), ("nbc", lambda data: b""), ("nbc", flipped)]
)
def test_a_damaged_file_is_replaced(toy, ending, damage):
    start()
    [path] = toy.glob(f"__pycache__/outer*.{ending}")
    path.write_bytes(damage(path.read_bytes()))
    assert [start(), start()] == [(4, False), (4, True)]


def test_a_change_in_a_function_that_was_compiled_in_is_seen(toy):
    start()
    (toy / "innermost.py").write_text((toy / "innermost.py").read_text().replace("+ 1", "+ 10"))
    assert start() == (22, False)


def test_a_full_disk_only_costs_time(toy, full_disk):
    with full_disk():
        assert start() == (4, False)
    assert [start(), start()] == [(4, False), (4, True)]


def test_a_read_only_install_and_home_only_cost_time(toy, python):
    toy.chmod(0o555)
    process = python("from toy.outer import walk; print(walk(1))", HOME=toy, XDG_CACHE_HOME=toy, NUMBA_CACHE_DIR="")
    output, errors = process.communicate(timeout=60)
    assert output == "4\n" and errors.count("Set NUMBA_CACHE_DIR") == 1
