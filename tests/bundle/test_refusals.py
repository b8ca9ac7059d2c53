import json
import random
import zipfile

import numpy as np
import pytest

from commandasr import CommandAsrError, InputError, ModelError, Recognizer
from commandasr.bundle import acceptors, open_bundle
from tests.grammar.explosions import aliases


def with_manifest(**fields):
    return lambda members: members.update({"bundle.json": json.dumps(json.loads(members["bundle.json"]) | fields)})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (with_manifest(version=2, grammar=None), "version 2, and this release reads up to version 1"),
        (with_manifest(version="1"), "no version"),
        (with_manifest(format="jar"), "not a bundle"),
        (with_manifest(grammar=["../house.yaml"]), "inside the bundle"),
        (lambda members: members.pop("bundle.json"), "not a bundle"),
        (lambda members: members.pop("source/house.yaml"), "no source/house.yaml"),
        (lambda members: members.pop("source/parts/colours.gram"), "needs the grammar"),
        (lambda members: members.update({"weights.yaml": aliases(20) + "version: *a20"}), "aliases expand"),
        (lambda members: members.update({"weights.yaml": "version: 3"}), "version 3.*upgrade"),
        (lambda members: members.pop("ngram/cost"), "no ngram/cost"),
        (lambda members: members.update({"ngram/word": b"abc"}), "n-gram"),
        (lambda members: members.update({"ngram/words.txt": members["ngram/words.txt"][:-30]}), "n-gram"),
    ],
)
def test_a_bad_bundle_is_named_with_the_cause(edited, change, message):
    with pytest.raises(InputError, match=f"edited.bundle.*{message}"):
        open_bundle(edited(change)).ngram()


def test_other_tokens_are_refused_but_text_still_matches(edited):
    recognizer = Recognizer(edited(with_manifest(tokens="0", model="tiny")), model="small")
    assert recognizer.match("call ann").intent == "Call"
    with pytest.raises(ModelError, match=r'for the model "tiny", and .*wav2vec2.* has other tokens'):
        recognizer.load()


@pytest.mark.parametrize("column", ["word", "first_child", "shorter", "next_state", "cost", "backoff_cost"])
def test_an_ngram_that_points_outside_itself_is_refused(edited, column):
    def spoil(members):
        content = members[f"ngram/{column}"]
        members[f"ngram/{column}"] = content[:80] + b"\xff" * 4 + content[84:]  # -1, or not a number

    with pytest.raises(InputError, match="not sound"):
        open_bundle(edited(spoil)).ngram()


@pytest.mark.parametrize("sealed", [False, True])
@pytest.mark.parametrize(("column", "value"), [("source", 999), ("target", 999), ("label", 999), ("cost", np.nan)])
def test_a_graph_that_points_outside_itself_is_refused(edited, column, value, sealed):
    def spoil(members):
        name = next(name for name in members if name.startswith("compiled/"))
        arcs = np.frombuffer(members[name][32:], acceptors.ARC).copy()
        arcs[column][3] = value
        seal = acceptors._seal(name.removeprefix("compiled/"), arcs.tobytes()) if sealed else members[name][:32]
        members[name] = seal + arcs.tobytes()

    with pytest.raises(InputError, match="not a sound graph" if sealed else "does not belong"):
        open_bundle(edited(spoil))


def test_a_slot_that_closes_and_never_opened_is_left_out(edited):
    def spoil(members):
        name = next(name for name in members if name.startswith("compiled/669337"))
        arcs = np.frombuffer(members[name][32:], acceptors.ARC).copy()
        arcs["target"][4] = 13  # from "call" into the middle of a JSGF slot
        members[name] = acceptors._seal(name.removeprefix("compiled/"), arcs.tobytes()) + arcs.tobytes()

    assert open_bundle(edited(spoil)).grammar.match("call").slots == {}


def test_a_compressed_member_is_never_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.bundle", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bundle.json", "{}")
    with pytest.raises(InputError, match="compressed"):
        open_bundle(tmp_path / "a.bundle")


def test_a_cut_or_flipped_file_is_refused_or_unharmed(version1, tmp_path):
    whole, chance, path = version1.read_bytes(), random.Random(0), tmp_path / "a.bundle"
    for place in chance.sample(range(len(whole)), 150):
        path.write_bytes(whole[:place])
        with pytest.raises(InputError, match="damaged"):
            Recognizer(path)
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :])
        try:
            bundle = open_bundle(path)
        except CommandAsrError:
            continue
        assert bundle.grammar.match("call ann") and bundle.weights.backoff == 7
