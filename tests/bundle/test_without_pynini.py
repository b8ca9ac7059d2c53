import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from commandasr.grammar import load_grammar


@pytest.mark.parametrize(
    ("system", "machine", "wanted"),
    [("linux", "x86_64", True), ("linux", "aarch64", False), ("darwin", "x86_64", False), ("win32", "AMD64", False)],
)
def test_pip_asks_for_pynini_only_where_it_has_wheels(system, machine, wanted):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    (pynini,) = (each for each in map(Requirement, project["dependencies"]) if each.name == "pynini")
    assert pynini.marker.evaluate({"sys_platform": system, "platform_machine": machine}) == wanted


@pytest.mark.parametrize("name", ["home", "timers", "media"])
def test_shipped_grammars_are_the_same_without_pynini(name, run, request):
    def shape(grammar):
        sizes = [(len(each.final), len(each.word)) for each in (grammar.automaton, *grammar.callees) if each]
        return sorted(sizes), grammar.sample(200, seed=0)

    expected = shape(load_grammar(name))
    request.getfixturevalue("no_pynini")
    assert shape(load_grammar(name)) == expected
    run("test", name)


def test_another_grammar_says_how_to_get_pynini(run, tmp_path, no_pynini):
    (tmp_path / "home.yaml").write_text("intents: {Go: [go]}")
    assert "conda install -c conda-forge pynini" in run("match", tmp_path / "home.yaml", "go", status=2).stderr


def test_matching_with_a_bundle_imports_nothing_heavy(version1):
    script = f"""
import sys
from commandasr import Recognizer
assert Recognizer({str(version1)!r}).match("call ann").intent == "Call"
assert not {{"numba", "onnxruntime"}} & sys.modules.keys()
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == ""
