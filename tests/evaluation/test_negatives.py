from commandasr.evaluation import Clip, label_clips, near_misses, read_manifest
from commandasr.grammar import load_grammar

GRAMMAR = """
intents:
  Start: ["start the {device}"]
  Tune: ["play {station}"]
  Play: ["play {title}"]
lists:
  device: [fan, desk fan, "oven (top)", {in: (TV|telly), out: TV}]
  station: [jazz, news]
  title: {wildcard: true}
"""


def compiled(tmp_path, text=GRAMMAR, name="g.yaml"):
    (tmp_path / name).write_text(text)
    return load_grammar(tmp_path / name)


def said(grammar, *texts):
    return label_clips([Clip(text=text, labelled=False) for text in texts], grammar)


def test_values_that_hold_a_word_go_and_the_rest_stay_as_they_were(tmp_path):
    grammar = compiled(tmp_path)
    clips = said(grammar, "start the TV", "start the desk fan", "start the telly", "play jazz", "hello")
    (found,) = near_misses(grammar, clips, [["Fan", "telly", "jazz"], ["oven"]])
    assert list(found.clips) == [1, 2]  # "play jazz" is still a command, with free text
    assert all(clip.labelled and clip.intent is None for clip in found.clips.values())
    assert not found.grammar.match("start the fan")
    assert found.grammar.match("start the oven top").slots == {"device": "oven (top)"}


def test_a_clip_with_no_text_counts_only_if_no_way_to_say_it_is_left(tmp_path):
    grammar = compiled(tmp_path)
    clips = [Clip(intent="Start", slots={"device": "tv"}), Clip(intent="Tune", slots={"station": "jazz"})]
    found = near_misses(grammar, clips, [["telly"], ["telly", "tv"], ["jazz"]])
    assert [(each.removed, list(each.clips)) for each in found] == [(("telly", "tv"), [0])]


def test_values_that_were_set_later_are_the_ones_removed(tmp_path):
    grammar = compiled(tmp_path).with_list("device", ["pump", {"in": "XJ", "out": 7, "sounds_like": "jay"}])
    (found,) = near_misses(grammar, said(grammar, "start the pump"), [["pump"]])
    assert found.grammar.match("start the jay").slots == {"device": 7}


def test_the_default_ngram_forgets_removed_values(tmp_path):
    grammar = compiled(tmp_path).with_list("device", ["zorblat", "quindle"])
    (found,) = near_misses(grammar, said(grammar, "start the zorblat"), [["zorblat"]])
    assert {"zorblat", "quindle"} & set(found.unlearned().ngram.words) == {"quindle"}


def test_jsgf_slots_lose_their_alternatives(tmp_path):
    text = "#JSGF V1.0; grammar g; public <order> = get <drink> {drink}; <drink> = iced tea | tea | milk;"
    grammar = compiled(tmp_path, text, "g.gram")
    found = {each.removed: each for each in near_misses(grammar, said(grammar, "get iced tea", "get milk"))}
    assert {removed: list(each.clips) for removed, each in found.items()} == {("iced",): [0], ("milk",): [1]}
    assert found["iced",].grammar.match("get tea")


def test_automatic_sets_are_seeded_and_cover_values_and_intents(home):
    clips = said(home.grammar, *map(" ".join, home.grammar.sample(40, seed=0)))
    found, again, other = (list(near_misses(home.grammar, clips, seed=seed)) for seed in (1, 1, 2))
    assert [each.removed for each in found] == [each.removed for each in again] != [each.removed for each in other]
    assert {index for each in found if each.intents for index in each.clips} == set(range(40))
    assert any(each.intents is None for each in found)
    assert not any(each.reader(clip).match(clip.text) for each in found for clip in each.clips.values())


def test_coffee_orders_that_hold_a_removed_word(data):
    grammar, words = load_grammar(data / "coffee" / "coffee_maker.yaml"), {"iced", "skim", "brown"}
    clips = label_clips(read_manifest(data / "coffee" / "manifest.jsonl"), grammar)
    (found,) = near_misses(grammar, clips, [words])
    assert list(found.clips) == [i for i, clip in enumerate(clips) if words & {*" ".join(clip.slots.values()).split()}]
