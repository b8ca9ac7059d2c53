"""`match` beside hassil on Home Assistant's English sentences, and the cost of live lists.

Usage: python benchmarks/matching.py DATA, where the folder DATA holds home-assistant/manifest.jsonl.
"""

import argparse
import json
import random
import string
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import hassil
import yaml
from home_assistant_intents import get_intents

from commandasr.grammar import Grammar, load_grammar

CONTEXT = {"area": "Context Area"}


def timed(action: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and the CPU seconds that it took."""
    start = time.process_time()
    result = action()
    return result, time.process_time() - start


def lists_of(row: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    def value(thing: dict[str, Any]) -> dict[str, Any]:
        context = {"domain": thing["domain"], **thing.get("attributes", {})} if "domain" in thing else {}
        return {"in": thing["name"], "out": thing["name"], "context": context}

    sections = {"name": "entities", "area": "areas", "floor": "floors"}
    return {name: [value(thing) for thing in row.get(section, [])] for name, section in sections.items()}


def both_matchers(grammar: Grammar, intents: hassil.Intents, row: dict[str, Any]) -> tuple[Callable, Callable]:
    """Ours and hassil's, each set up with the row's home and ready to read its text."""
    slot_lists: dict[str, hassil.SlotList] = {}
    for name, values in lists_of(row).items():
        grammar = grammar.with_list(name, values)
        slot_lists[name] = hassil.TextSlotList.from_tuples([tuple(value.values()) for value in values], False)
    return (
        partial(grammar.match, row["text"], CONTEXT),
        partial(hassil.recognize_best, row["text"], intents, slot_lists, intent_context=CONTEXT, best_slot_name="name"),
    )


def agree(ours: Any, theirs: Any) -> bool:
    if ours is None or theirs is None:
        return ours is theirs
    return (ours.intent, ours.slots) == (theirs.intent.name, {n: one.value for n, one in theirs.entities.items()})


def load_both() -> tuple[Grammar, hassil.Intents]:
    sentences = get_intents("en") or {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "en.yaml"
        path.write_text(yaml.safe_dump(sentences, allow_unicode=True, sort_keys=False), encoding="utf-8")
        return load_grammar(path), hassil.Intents.from_dict(sentences)


def read_rows(data: Path) -> list[dict[str, Any]]:
    lines = (data / "home-assistant" / "manifest.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def compare_matching(grammar: Grammar, intents: hassil.Intents, rows: list[dict[str, Any]]) -> None:
    pairs = [both_matchers(grammar, intents, row) for row in rows]
    agreed = 0
    for row, (ours, theirs) in zip(rows, pairs, strict=True):  # also lets hassil parse its templates before the timing
        if agree(ours(), theirs()):
            agreed += 1
        else:
            print(f"differs: {row['text']}")
    _, our_time = timed(lambda: [ours() for ours, _ in pairs])
    _, their_time = timed(lambda: [theirs() for _, theirs in pairs])
    print(f"hassil's intent and slots: {agreed} of {len(rows)}")
    print(f"a sentence: {1000 * our_time / len(rows):.2f} ms; hassil {1000 * their_time / len(rows):.2f} ms", end="; ")
    print(f"{their_time / our_time:.1f}x faster")


def time_live_lists() -> None:
    home = load_grammar("home")
    letters = random.Random(0)
    for count in (1000, 100_000):
        words = ["".join(letters.choices(string.ascii_lowercase, k=6)).title() for _ in range(2 * count)]
        names = [f"{first} {last}" for first, last in zip(words[::2], words[1::2], strict=True)]
        _, seconds = timed(partial(home.with_list, "name", names))
        print(f"replacing a list with {count:,} names: {1000 * seconds:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    compare_matching(*load_both(), read_rows(parser.parse_args().data))
    time_live_lists()


if __name__ == "__main__":
    main()
