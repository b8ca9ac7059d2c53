from xml.etree import ElementTree

import pytest

LIGHTS = """
intents:
  Light: ["turn {state} the {room} light"]
lists: {state: [on, off], room: [kitchen, hall]}
tests:
"""


@pytest.mark.parametrize("name", ["home", "timers", "media"])
def test_shipped_grammars_pass_their_own_tests(rows, name):
    assert {row["status"] for row in rows("test", name)} == {"passed"}


def test_failures_have_a_diff_and_go_to_junit(run, write, tmp_path):
    path = write(
        LIGHTS
        + """
  - {say: turn on the hall light, intent: Light}
  - {say: turn on the hall light, intent: Light, slots: {state: off}}
  - {say: turn on the hall light, intent: null}
  - {say: "turn on the <oven> \\e light", intent: Light}
"""
    )
    output = run("test", path, "--junit", tmp_path / "out.xml", status=1).output
    for line in ('state: wanted "off", got "on"', 'room: wanted nothing, got "hall"', 'at "oven"', "1 of 4 passed"):
        assert line in output
    suite = ElementTree.parse(tmp_path / "out.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("4", "3")
    assert "wanted: no command" in suite[2].find("failure").text
    assert r"<oven> \x1b light" in suite[3].get("name")
    assert "overwrite" in run("test", path, "--junit", path, status=2).stderr


def test_an_example_tests_its_own_rule_even_a_private_one(rows, write):
    text = """
        /** @example go left */
        public <Go> = go <way>;
        /**
         * @example right
         * @example go right
         */
        <way> = left | right;
    """
    assert [row["status"] for row in rows("test", write(text, "a.gram"), status=1)] == ["passed", "passed", "failed"]


def test_a_grammar_with_no_tests_does_not_pass(run, write):
    assert "no tests" in run("test", write(LIGHTS), status=2).stderr


def test_audio_cases_and_synthetic_speech(rows, write, examples):
    pytest.importorskip("piper")
    path = write(
        LIGHTS
        + f"""
  - {{audio: {examples / "command.wav"}, intent: Light, slots: {{state: on, room: kitchen}}}}
  - {{audio: {examples / "command.wav"}, intent: null}}
  - {{audio: lost.wav, intent: null}}
  - {{say: turn off the kitchen light, intent: Light, slots: {{state: off, room: kitchen}}}}
"""
    )
    assert [(row["input"], row["status"]) for row in rows("test", path, "--model", "small", "--speak", status=2)] == [
        ("audio", "passed"),
        ("audio", "failed"),
        ("audio", "error"),
        ("text", "passed"),
        ("synthetic speech", "passed"),
    ]


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("{say: go, intent: a}", '3:23: there is no intent "a"; did you mean "A"?'),
        ("{intent: A}", '3:5: a test needs either "say" or "audio"'),
        ("{sya: go, intent: A}", '3:6: unknown key "sya"; did you mean "say"?'),
    ],
)
def test_a_broken_test_fails_the_tools_and_only_warns_elsewhere(run, rows, write, caplog, case, message):
    path = write(f"intents: {{A: [go]}}\ntests:\n  - {case}")
    assert rows("match", path, "go")[0]["intent"] == "A"
    assert message in caplog.text
    assert message in run("test", path, status=2).stderr
    assert rows("check", path, status=1)[0]["kind"] == "invalid"
