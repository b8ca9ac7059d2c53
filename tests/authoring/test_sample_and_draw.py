import sys
from xml.etree import ElementTree

from commandasr.authoring import drawing


def texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_samples_are_seeded_and_match(run, rows):
    first, again, other = (run("sample", "home", "-n", 20, "--seed", seed).output for seed in (1, 1, 2))
    assert first == again != other
    assert [row["kind"] for row in rows("match", "home", *first.splitlines())] == ["command"] * 20
    assert {row["intent"] for row in rows("sample", "home", "--intent", "SetLock")} == {"SetLock"}
    assert 'did you mean "SetLock"?' in run("sample", "home", "--intent", "SetLok", status=2).stderr


def test_samples_follow_the_context(run, write):
    path = write("intents: {On: {data: [{sentences: [lights on], requires_context: {area: hall}}]}}")
    assert "--context" in run("sample", path, status=2).stderr
    assert run("sample", path, "-n", 1, "--context", "area=hall").output == "lights on\n"


def test_one_intent_is_drawn_with_its_backoff_arcs_on_request(run):
    plain = texts(run("draw", "home", "--intent", "SetLock").stdout)
    assert sorted(plain) == ["SetLock", "start", "the", "{action}", "{door}"]
    added = set(texts(run("draw", "home", "--intent", "SetLock", "--backoff").stdout)) - set(plain)
    assert added == {f"n-gram after {word}" for word in ("<s>", "{action}", "the", "{door}")}


def test_users_text_stays_text(run, write):
    path = write(r'intents: {"<b>\"&lt;\\N\e": [go]}')
    assert r'<b>"&lt;\N\x1b' in texts(run("draw", path).stdout)


def test_a_picture_past_the_limit_is_refused_with_a_depth_that_fits(run, monkeypatch, tmp_path):
    monkeypatch.setattr(drawing, "MOST_ARROWS", 60)
    message = run("draw", "home", "-o", tmp_path / "home.svg", status=2).stderr
    assert "--intent" in message and not list(tmp_path.iterdir())
    assert "..." in texts(run("draw", "home", "--depth", message.split("--depth ")[1].split(",")[0]).stdout)
    run("draw", "home", "-o", tmp_path / "home.dot")
    assert (tmp_path / "home.dot").read_text().count("->") > 60


def test_with_no_graphviz_the_message_says_how_to_get_it(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    monkeypatch.setenv("PATH", "")
    assert "[draw]" in run("draw", "home", status=2).stderr


def test_the_grammar_is_not_overwritten(run, write):
    path = write("intents: {Go: [go]}")
    assert "overwrite" in run("draw", path.parent, "-o", path, "--format", "dot", status=2).stderr
