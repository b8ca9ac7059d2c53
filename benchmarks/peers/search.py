"""The search alone, on the same frame scores and the same n-gram."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from corpus import COFFEE, clips, kitchen
from tqdm import tqdm

from commandasr import Recognizer
from commandasr.evaluation import Condition, Outcome, judge, label_clips, score_clips
from commandasr.recognition.meaning import Reader
from peers.decoders import our_searches, peer_searches
from peers.figures import Rate, bar_chart, table

SNR = 6  # on clean clips alone, almost any beam will do
ROUNDS = 5


def search(options):
    engine = Recognizer(COFFEE, threads=options.threads).load()
    coffee = label_clips(clips("coffee"), engine.composite.grammar)
    held_out, practice = (
        Scored(engine, some) for some in (coffee[1 :: 2 * options.every], coffee[:: 4 * options.every])
    )
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        searches = our_searches(engine) | peer_searches(engine, Path(scratch), stack)
        chosen = {name: _choose(one, practice, held_out) for name, one in tqdm(searches.items(), disable=None)}
        # Timed afresh and in turns, so that neither drift nor an interruption decides.
        rounds = [{name: held_out.run(one, chosen[name]) for name, one in searches.items()} for _ in range(ROUNDS)]
    times = {name: 1000 * np.min([each[name][1] for each in rounds], axis=0).mean() for name in searches}
    rows = {
        name: {
            "Right": f"{right} ({right.count} of {right.total})",
            "ms a clip": f"{times[name]:.2f}",
            "Against ours": f"{times[name] / times['commandasr']:.2f}x",
            "Options": ", ".join(f"{option} {value}" for option, value in chosen[name].items()),
        }
        for name, (right, _) in rounds[0].items()
    }
    return {"search.md": table("Search", rows), "search.svg": bar_chart("The search alone (ms a clip)", times, ".2f")}


class Scored:
    """Some orders, clean and in noise, with their frame scores."""

    def __init__(self, engine, orders):
        self._reader, self._clips = Reader(engine.composite.grammar), 2 * orders
        self._scores = [s for heard in (Condition(), kitchen(SNR)) for s in score_clips(engine.model, orders, heard)]

    def run(self, one, options):
        """The rate of right orders, and each clip's seconds."""
        one.run(self._scores[0], **options)  # to warm it
        texts, seconds = zip(*(one.run(scores, **options) for scores in self._scores), strict=True)
        outcomes = [judge(self._reader.typed(text), clip) for text, clip in zip(texts, self._clips, strict=True)]
        return Rate.of(outcomes, Outcome.RIGHT), seconds


def _choose(one, practice, held_out):
    """The weights that do best in practice, and the quickest of the beams that then give the best accuracy."""
    weighting = max(one.weightings, key=lambda each: practice.run(one, one.beams[-1] | each)[0].count)

    def merit(beams):
        right, seconds = held_out.run(one, beams | weighting)
        return right.count, -np.median(seconds)

    return max(one.beams, key=merit) | weighting
