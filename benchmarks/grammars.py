"""Speech through large grammars, free text and live lists.

Usage: python benchmarks/grammars.py [home-assistant] [free-text] [spelling] [lists]
"""

import json
import random
import sys
import tempfile
from pathlib import Path

import numpy as np
import yaml
from commands import accepted, not_commands, seconds
from corpus import COFFEE, DATA, clips, kitchen, show, trials
from home_assistant_intents import get_intents
from rapidfuzz.distance import Levenshtein

from commandasr import Recognizer
from commandasr.acoustic.speaking import speak
from commandasr.evaluation import Clip, Outcome
from commandasr.evaluation.metrics import word_errors
from commandasr.ngram import default_ngram
from commandasr.text import words_of

HERE = Path(__file__).parent


def home_assistant_home():
    """The English set with every name of the test sentences, and those sentences."""
    rows = [json.loads(line) for line in (DATA / "home-assistant" / "manifest.jsonl").read_text().splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "en.yaml").write_text(yaml.safe_dump(get_intents("en")))
        recognizer = Recognizer(Path(folder, "en.yaml"))
    for name, section in {"name": "entities", "area": "areas", "floor": "floors"}.items():
        things = {(thing["name"], thing.get("domain")) for row in rows for thing in row.get(section, [])}
        values = [{"in": n, "out": n, "context": {"domain": d} if d else {}} for n, d in sorted(things, key=str)]
        recognizer.set_list(name, values)
    return recognizer, [row["text"] for row in rows]


def slowdown(recognizer, baseline, recordings, **options):
    """The ratio of their times, taking turns on the same audio."""
    for each in recognizer, baseline:
        each.recognize(recordings[0], 16000, **options)
    times = [
        [seconds(lambda r=r, x=x: r.recognize(x, 16000, **options)) for r in (recognizer, baseline)] for x in recordings
    ]
    return f"{np.divide(*np.sum(times, axis=0)):.2f}x"


def home_assistant():
    recognizer, sentences = home_assistant_home()
    engine, context = recognizer.load(), {"area": "Hall"}
    chosen = random.Random(0).sample(sentences, 100)
    spoken = [" ".join(words_of(sentence)) for sentence in chosen]
    commands = trials(engine, [Clip(text=t, labelled=False, context=context) for t in spoken])
    outcomes = [trial.outcome for trial in commands if trial.clip.intent]
    others = {
        name: trials(engine, [Clip(each.audio, each.text, context=context) for each in some])
        for name, some in not_commands().items()
    }
    recordings = [*map(speak, spoken[:25]), *(each.audio for each in clips("coffee")[:25])]
    rows = [
        [
            "Its test sentences (synthetic): right; wrong",
            f"{outcomes.count(Outcome.RIGHT)}; {outcomes.count(Outcome.WRONG)} of {len(outcomes)}",
        ],
        *([f"False accepts, {name}", accepted(some)] for name, some in others.items()),
        ["False accepts, all", accepted([trial for some in others.values() for trial in some])],
        ["Time, against the coffee grammar's", slowdown(recognizer, Recognizer(COFFEE), recordings, context=context)],
    ]
    show(["Home Assistant's English sentences", "Result"], rows)


def errors_within(said, heard, places):
    """Edits that touch `places` of the words said, in the best alignment of the two sentences."""
    edits = Levenshtein.editops(said, heard)
    return sum(e.src_pos in places or (e.tag == "insert" and e.src_pos - 1 in places) for e in edits)


def free_text():
    recognizer = Recognizer(HERE / "music-requests.yaml")
    rows = [json.loads(line) for line in (DATA / "text" / "snips-dev.jsonl").read_text().splitlines()]
    texts = [" ".join(words_of(row["text"])) for row in rows if row["intent"] in ("AddToPlaylist", "PlayMusic")]
    covered = [Clip(text=text, labelled=False) for text in texts if recognizer.match(text).intent]
    ours = greedy = total = commands = 0
    for trial in trials(recognizer.load(), covered):
        words = recognizer.match(trial.clip.text).words
        said, places = [w.word for w in words], {i for i, w in enumerate(words) if w.slot not in (None, "service")}
        ours += errors_within(said, words_of(trial.result.text), places)
        greedy += errors_within(said, words_of(trial.greedy), places)
        total, commands = total + len(places), commands + (trial.result.intent == trial.clip.intent)
    rows = [
        ["Sentences covered; heard with the right intent", f"{len(covered)} of {len(texts)}; {commands}"],
        ["Word errors in the free text: ours; greedy", f"{ours}; {greedy} of {total}"],
    ]
    show(["Snips requests (synthetic)", "Result"], rows)


def spelling():
    recognizer = Recognizer(HERE / "digits-and-letters.yaml")
    covered = [clip for clip in clips("an4") if recognizer.match(clip.text).intent]
    found = trials(recognizer.load(), covered, [kitchen(6)])
    ours, greedy = (
        np.sum([word_errors(trial.clip.text, text(trial), "en") for trial in found], axis=0)
        for text in (lambda trial: trial.result.text, lambda trial: trial.greedy)
    )
    show(
        ["AN4 at 6 dB", "Result"],
        [[f"Word errors in {len(covered)} clips: ours; greedy", f"{ours[0]}; {greedy[0]} of {ours[1]}"]],
    )


def lists():
    choose, words = random.Random(0), [word for word in default_ngram([]).words if word.isalpha() and len(word) > 3]
    few, many = ([" ".join(choose.sample(words, 2)) for _ in range(count)] for count in (1000, 100_000))
    recognizer, baseline = Recognizer("home"), Recognizer("home")
    recordings = [speak(f"turn on the {name}") for name in many[:30]]
    recognizer.recognize(recordings[0], 16000)
    one_clip = np.mean([seconds(recognizer.recognize, samples, 16000) for samples in recordings])
    assistant = home_assistant_home()[0]
    assistant.load()
    devices = [{"in": name, "context": {"domain": choose.choice(["light", "fan", "cover", "lock"])}} for name in few]
    rows = [
        ["Recognising one clip", f"{one_clip * 1000:.0f} ms"],
        ["`set_list`, 1,000 names, `home`", f"{seconds(recognizer.set_list, 'name', few) * 1000:.0f} ms"],
        [
            "The same with domains, Home Assistant's set",
            f"{seconds(assistant.set_list, 'name', devices) * 1000:.0f} ms",
        ],
        ["`set_list`, 100,000 names", f"{seconds(recognizer.set_list, 'name', many):.1f} s"],
        ["Recognition time with them, against `home` as shipped", slowdown(recognizer, baseline, recordings)],
    ]
    heard = [recognizer.recognize(samples, 16000).slots.get("name") for samples in recordings]
    right = sum(name == said for name, said in zip(heard, many, strict=False))
    rows.append(["Names right; wrong (synthetic)", f"{right}; {sum(map(bool, heard)) - right} of {len(heard)}"])
    show(["Live lists", "Result"], rows)


if __name__ == "__main__":
    parts = {"home-assistant": home_assistant, "free-text": free_text, "spelling": spelling, "lists": lists}
    for part in sys.argv[1:] or parts:
        parts[part]()
