"""Each example as a contest between a few paths, whose costs are linear in the weights near their present values."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from commandasr.evaluation.judging import Outcome
from commandasr.evaluation.tuning.examples import Example, with_engines
from commandasr.modes import Mode
from commandasr.recognition.engine import Engine
from commandasr.recognition.verdict import as_rival_to, read_path
from commandasr.search import Path
from commandasr.weights import Site

# The best path that is a right command, a wrong one, and no command; and the best that leaves the grammar at once,
# which is there to win when the words of the others grow dear.
ROLES = RIGHT, WRONG, FALLBACK, TRANSCRIPT = range(4)
COMMANDS_READ = 12  # paths, to find both a right and a wrong one
CLOSE = 5.0  # nats; a contest that is further from a tie hardly moves the fit, so its slopes are not measured

# The weights whose effect is measured by searching again, and how far each is moved to do so.
STEPS = {
    "doubt": 0.4,
    "blank": 0.7,
    "contradiction": 1.5,
    "overruling": 4.0,
    "ngram": 0.1,
    "spelling": 0.3,
    "comeback": 1.5,
}


class Knob(NamedTuple):
    """One number that the fit may shift: a field of Weights, or in `backoff_after` and `words` one site's shift."""

    field: str
    site: Site | None = None


@dataclass(frozen=True)
class Contests:
    knobs: list[Knob]
    costs: np.ndarray  # [examples, roles]; infinite where there is no such path
    penalties: np.ndarray  # [examples, roles]: if that path wins
    # The slopes of the costs, as a sparse matrix
    paths: np.ndarray  # indices of the flattened costs
    columns: np.ndarray  # indices of knobs
    slopes: np.ndarray

    def costs_after(self, shifts: np.ndarray) -> np.ndarray:
        return self.costs + np.bincount(self.paths, self.slopes * shifts[self.columns], self.costs.size).reshape(
            self.costs.shape
        )

    def gradient(self, by_cost: np.ndarray) -> np.ndarray:
        """By knob, from a gradient by cost."""
        return np.bincount(self.columns, self.slopes * by_cost.ravel()[self.paths], len(self.knobs))


def hold_contests(engine: Engine, examples: Sequence[Example]) -> Contests:
    weights = engine.composite.weights
    costs, slopes = np.full((len(examples), len(ROLES)), np.inf), {}
    for index, (varied, example) in enumerate(with_engines(engine, weights, examples)):
        for role, path in _contenders(varied, example).items():
            costs[index, role], slopes[index, role] = path.cost, _uses(varied, path)

    ranked = np.sort(costs, axis=1)
    close = np.flatnonzero(ranked[:, 1] < ranked[:, 0] + CLOSE).tolist()
    for field, step in STEPS.items():
        moved = replace(weights, **{field: getattr(weights, field) + step})
        for index, pair in zip(close, with_engines(engine, moved, [examples[i] for i in close]), strict=True):
            changes = {r: path.cost - costs[index, r] for r, path in _contenders(*pair).items() if (index, r) in slopes}
            for role, change in changes.items():  # only differences count, so a path that dropped out stays put
                slopes[index, role][Knob(field)] = (change - min(changes.values(), key=abs)) / step

    transcriber = engine.varied(mode=Mode.NGRAM)
    leaving = engine.composite.graph.backoff_cost[0]
    at_start = {Knob("first_backoff"): 1.0, Knob("backoff_after", engine.composite.sites.states[0]): 1.0}
    transcripts = {id(each.scores): each for each in examples}
    transcript_costs = {key: min(transcriber.search(e.scores, e.reader).endings).cost for key, e in transcripts.items()}
    for index, example in enumerate(examples):
        measured = {k: slope for k, slope in slopes.get((index, FALLBACK), {}).items() if k.field in STEPS}
        costs[index, TRANSCRIPT] = (
            leaving + engine.composite.leniency(example.scores) + transcript_costs[id(example.scores)]
        )
        slopes[index, TRANSCRIPT] = at_start | measured

    knobs = dict.fromkeys((Knob("backoff"), Knob("first_backoff"))) | {k: None for s in slopes.values() for k in s}
    column = {knob: number for number, knob in enumerate(knobs)}
    entries = [
        (len(ROLES) * i + role, column[k], slope) for (i, role), some in slopes.items() for k, slope in some.items()
    ]
    paths, columns, values = np.array(entries).reshape(-1, 3).T
    outcomes = (Outcome.RIGHT, Outcome.WRONG, Outcome.MISSED, Outcome.MISSED), (None, Outcome.FALSE_ACCEPT, None, None)
    penalties = np.array([[each.penalty(o) for o in outcomes[each.clip.intent is None]] for each in examples])
    return Contests(list(knobs), costs, penalties, paths.astype(int), columns.astype(int), values)


def _contenders(engine: Engine, example: Example) -> dict[int, Path]:
    composite, reader = engine.composite, example.reader
    inside, outside = engine.search(example.scores, reader).sides()
    found = dict(zip([FALLBACK], outside.paths(), strict=False))
    for place, path in enumerate(islice(inside.paths(), COMMANDS_READ if example.clip.intent else 1)):
        heard = read_path(composite, path, reader)
        if not place and FALLBACK in found:
            rival = as_rival_to(heard, read_path(composite, found[FALLBACK], reader), composite, reader)
            found[FALLBACK] = found[FALLBACK]._replace(cost=rival.cost)
        if command := heard.command:
            is_right = example.judge(command) == Outcome.RIGHT
            found.setdefault(RIGHT if is_right else WRONG, path)
        if RIGHT in found and WRONG in found:
            break
    return found


def _uses(engine: Engine, path: Path) -> dict[Knob, float]:
    """How often the path pays each weight that it is charged directly."""
    sites = engine.composite.sites
    uses = Counter(Knob("words", sites.words[step.item]) for step in path.steps if step.item < len(sites.words))
    for state in path.backoffs:
        uses.update([Knob("backoff" if state else "first_backoff"), Knob("backoff_after", sites.states[state])])
    return dict(uses)
