import re
from dataclasses import replace

import pytest

from commandasr import InputError
from commandasr.evaluation import Clip, label_clips, read_manifest

JSON_LINES = """{"audio": "a.wav", "text": "café, on", "intent": "Set", "slots": {"room": "café", "state": "on"}}

{"audio": "b.wav", "intent": null, "context": {"area": "Hall"}, "speaker": 3}
"""
TABLES = [
    'audio,text,intent,slots,context\na.wav,"café, on",Set,room=café; state=on,\nb.wav,,,,area=Hall\n',
    'audio,text,intent,slots,context\na.wav,"café, on",Set,"room=café, state=on"\nb.wav,,null,,"{""area"": ""Hall""}"',
    "My audio, day 1;;\n\n;Audio; TEXT ;Intent;slots.room;Slots.state;context.area\n"
    ";a.wav;café, on;Set;café;on;\n;;;;\n;b.wav;;;;;Hall\n",
    "audio\ttext\tintent\tslots\tcontext\na.wav\tcafé, on\tSet\troom=café;state=on\nb.wav\t\t\t\tarea=Hall",
]


def read(path):
    return [replace(clip, place="") for clip in read_manifest(path)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [JSON_LINES, *TABLES])
def test_every_form_gives_the_same_clips(tmp_path, text, encoding):
    (tmp_path / "m").write_text(text, encoding, newline="\r\n")
    assert read(tmp_path / "m") == [
        Clip(tmp_path / "a.wav", "café, on", "Set", {"room": "café", "state": "on"}),
        Clip(tmp_path / "b.wav", context={"area": "Hall"}),
    ]


def test_no_label_is_not_the_same_as_no_command(tmp_path):
    (tmp_path / "m.jsonl").write_text('{"audio": "a.wav"}\n{"audio": "a.wav", "intent": null}')
    assert [clip.labelled for clip in read_manifest(tmp_path / "m.jsonl")] == [False, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("audio,intent\n", "m: holds no clips"),
        ("file,label\na.wav,On", "m: expected JSON Lines, or a table"),
        ('{"audio": "a"}\n{"audio": ', "m:2: expected a whole JSON object"),
        ('{"audio": "a"}\n[1]', "m:2: expected one JSON object a line"),
        ('{"audio": 3}', 'm:1: "audio" must be a string'),
        ('{"audio": "a", "intent": "A", "Intent": "B"}', 'm:1: "intent" is given twice'),
        ('{"intent": "A"}', 'm:1: needs "audio", or "text"'),
        ('{"audio": "a", "slots": {"b": 1}}', "m:1: has slots but no intent"),
        ("audio,intent,slots\na,A,kitchen", 'm:2: "slots" must be'),
        ("audio,text\n\na,well, yes", "m:3: has more cells than the header"),
        ('audio,text\na,"open\nb,two', "m:2: can't be read as CSV"),
    ],
)
def test_bad_manifests_name_the_place_and_the_cause(tmp_path, text, message):
    (tmp_path / "m").write_text(text)
    with pytest.raises(InputError, match=re.escape(message)):
        read_manifest(tmp_path / "m")


def test_kaldi_folder(tmp_path):
    (tmp_path / "wav.scp").write_text("u1 my clips/a.wav\r\nu2\tb.wav\r\n")
    (tmp_path / "text").write_text("u2\nu1 [noise] LIGHTS ON\n")
    assert read(tmp_path) == [
        Clip(tmp_path / "my clips" / "a.wav", "LIGHTS ON", labelled=False),
        Clip(tmp_path / "b.wav", "", labelled=False),
    ]
    (tmp_path / "text").write_text("u1 on\n")
    with pytest.raises(InputError, match='scp:2: the utterance "u2" is not in text'):
        read_manifest(tmp_path)


def test_a_piped_entry_is_refused_and_never_run(tmp_path):
    (tmp_path / "wav.scp").write_text(f"u1 touch {tmp_path / 'ran'} | \n")
    (tmp_path / "text").write_text("u1 on\n")
    with pytest.raises(InputError, match="scp:1: this is a command"):
        read_manifest(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_labels_are_fitted_to_the_grammar(home, caplog):
    clips = [
        Clip(text="turn on the lamp", labelled=False),
        Clip(text="turn on the lamp", intent="setdevice"),
        Clip(text="good morning", labelled=False),
        Clip(text="turn on the lamp"),
        Clip(labelled=False),
        Clip(intent="SetLights", slots={"state": "on"}),
    ]
    lamp = ("SetDevice", {"state": "on", "name": "lamp"}, True)
    no_command, unjudged = (None, {}, True), (None, {}, False)
    labels = [(clip.intent, clip.slots, clip.labelled) for clip in label_clips(clips, home.grammar)]
    assert labels == [lamp, lamp, no_command, unjudged, unjudged, no_command]
    assert 'did you mean "SetLight"' in caplog.text


def test_a_json_array(tmp_path):
    (path := tmp_path / "m.json").write_text('[\n  {"audio": "a.wav",\n   "intent": "Stop"},\n  {"text": "hi"}\n]')
    assert [(clip.intent, clip.text) for clip in read_manifest(path)] == [("Stop", None), (None, "hi")]
    path.write_text(path.read_text().replace('"Stop"', "Stop"))
    with pytest.raises(InputError, match="line 3"):
        read_manifest(path)
