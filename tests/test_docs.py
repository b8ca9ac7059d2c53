"""The examples of the README and the manual run, and their links lead somewhere.

A page's examples run in order, in a folder that holds the files they take for granted. For speed, the small model
stands in for the default one, and a tiny n-gram for the default n-gram.
"""

import asyncio
import re
import shlex
import shutil
from pathlib import Path
from textwrap import dedent

import pytest
import yaml
from click.testing import CliRunner

from commandasr import Recognizer
from commandasr.acoustic import store
from commandasr.cli import main
from commandasr.evaluation import cache, read_manifest
from commandasr.ngram import train, write_arpa
from commandasr.recognition import engine
from commandasr.serving.reloading import read_areas
from commandasr.serving.server import Server
from commandasr.weights import read_weights

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

NOT_RUN = {
    r"commandasr listen(?!.*--input)|arecord ": "needs a microphone",
    r"dask |.* --scheduler ": "needs a cluster",
    r"fstinfo ": "needs OpenFst's programs",
    r"make |pip |python3? (-m venv|benchmarks/)": "installs, tests or measures the project",
}
PLACEHOLDERS = {r" \[[^]]*\]": "", "GRAMMAR": "examples/lights.yaml", r"AUDIO\.*": "clip.wav", "MANIFEST": "orders.csv"}
COPIES = {
    "examples/command.wav": "clip.wav a.wav meeting.flac clips/hall.wav " + " ".join(f"{n}.wav" for n in range(10)),
    "examples/speech.wav": "b.wav kitchen.wav",
    "house.yaml": "phone.yaml sentences/house.yaml",
    "requests.txt": "more-requests.txt sample.txt",
    "general.arpa": "house.arpa",
    "names.yaml": "lists.yaml",
}


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    folder = shutil.copytree(ROOT / "tests" / "docs", tmp_path_factory.mktemp("docs") / "given")
    shutil.copytree(ROOT / "examples", folder / "examples")
    write_arpa(train([line.split() for line in (folder / "requests.txt").open()]), folder / "general.arpa")
    for source, names in COPIES.items():
        for name in names.split():
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copy(folder / source, folder / name)
    orders = "".join(f"{n}.wav,turn on the kitchen light\n" for n in range(10))
    (folder / "orders.csv").write_text(f"audio,text\n{orders}")
    # Letters stand in for phones.
    (folder / "phones").symlink_to(store.model_folder("small"))
    words = set(re.findall("[a-z]+", (folder / "house.yaml").read_text() + (folder / "requests.txt").read_text()))
    (folder / "lexicon.txt").write_text("".join(f"{word} {' '.join(word)}\n" for word in words))
    return folder


@pytest.fixture
def reader(given, home, tmp_path, monkeypatch):
    """The names that Python examples take for granted."""
    home.load()  # other tests share it, so it gets the real n-gram
    monkeypatch.chdir(shutil.copytree(given, tmp_path / "work", symlinks=True))
    for table in store.MODELS, store.VOCABULARIES:
        monkeypatch.setitem(table, "default", table["small"])
    monkeypatch.setattr(engine, "default_ngram", lambda sentences, _: train([*sentences[:20], ["oven"]]))
    monkeypatch.setattr(cache, "cache_folder", lambda: given.parent / "cache")
    monkeypatch.setattr(Server, "run", lambda *_: asyncio.sleep(0))  # `serve` loads all, and opens no port
    pieces = [(ROOT / "examples" / "command.wav").read_bytes()[44:], bytes(64_000)]
    return {"Recognizer": Recognizer, "recognizer": home, "pieces": pieces, "act": print, "recent_contacts": set()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, reader):
    for _, language, text in re.findall(r"^( *)```(\w*)\n(.*?)^\1```", page.read_text("utf-8"), re.DOTALL | re.M):
        text = dedent(text)
        if language == "python":
            exec(text, reader)
        elif language in ("sh", "console") or (not language and re.search(r"^(\$ )?commandasr ", text, re.M)):
            run_shell(text)
        elif language in ("yaml", "jsgf", "json", "csv"):
            load(language, text)
        else:
            assert language in ("", "ini", "text"), "this kind of example is not tested"


def run_shell(text):
    """After a prompt, `$ `, the lines that follow are the output."""
    text = text.replace("\\\n", "")
    for step in re.split(r"^\$ ", text, flags=re.M)[1:] or text.splitlines():
        line, _, shown = step.partition("\n")
        if not line or any(re.match(pattern, line) for pattern in NOT_RUN):
            continue
        for placeholder, value in PLACEHOLDERS.items():
            line = re.sub(placeholder, value, line)
        program, *arguments = shlex.split(line, comments=True)
        assert program == "commandasr", f"{line}: is neither run nor listed in NOT_RUN"
        arguments = [str(each) for word in arguments for each in (sorted(Path().glob(word)) if "*" in word else [word])]
        done = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert done.exit_code == ("error:" in shown or "failed:" in shown), f"{line}\n{done.output}"
        if shown:
            assert as_any_model_gives(done.output) == as_any_model_gives(shown)


def as_any_model_gives(output):
    """Confidence and the wording of open speech depend on the model."""
    return re.sub(r"(?m)^(  (confidence|speech) ).*", r"\1", output).strip()


def load(language, text):
    path = Path(f"example.{'jsonl' if language == 'json' else language}")
    path.write_text(text, "utf-8")
    keys = set(yaml.safe_load(text)) if language == "yaml" else set()
    if language in ("json", "csv"):
        assert read_manifest(path)
    elif "version" in keys:
        read_weights(path)
    elif language == "jsgf" or keys & {"intents", "context", "tests"}:
        if keys == {"tests"}:
            path.write_text(Path("house.yaml").read_text().partition("tests:")[0] + text, "utf-8")
        run_shell(f"commandasr {'test' if 'tests' in keys or '@example' in text else 'sample'} {path}")
    elif all("." in key for key in keys):  # satellites' ids
        assert read_areas(path.rename("areas.yaml"))
    else:
        run_shell(f"commandasr match house.yaml hello --lists {path}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
