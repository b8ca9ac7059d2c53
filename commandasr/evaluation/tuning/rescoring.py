"""The rescorer's weight. It acts on words more than on commands, so it is chosen by word errors."""

from collections.abc import Sequence
from dataclasses import replace

from commandasr.evaluation.metrics import word_errors
from commandasr.evaluation.tuning.examples import Example
from commandasr.recognition.engine import Engine
from commandasr.recognition.verdict import decide

SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)


def errors_by_share(engine: Engine, examples: Sequence[Example]) -> dict[float, int]:
    """Word errors on the clips that have text, for each weight tried. Empty if there is nothing to go by."""
    written = [each for each in examples if each.clip.text and not each.is_near_miss]
    if engine.composite.rescorer is None or not written:
        return {}
    composites = {s: replace(engine.composite, weights=replace(engine.composite.weights, rescoring=s)) for s in SHARES}
    errors = dict.fromkeys(SHARES, 0)
    for example in written:
        lattice = engine.search(example.scores, example.reader)
        for share, composite in composites.items():
            hypotheses = decide(composite, lattice, example.scores, example.reader).hypotheses
            heard = hypotheses[0].text if hypotheses else ""
            errors[share] += word_errors(example.clip.text, heard, composite.grammar.language)[0]
    return errors
