"""Running an engine over clips: each as it is labelled, and again against the grammars that make it a near miss."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from commandasr.acoustic.speech import Scores
from commandasr.errors import AudioError
from commandasr.evaluation.clips import Clip
from commandasr.evaluation.judging import Outcome, judge
from commandasr.evaluation.negatives import NearMiss
from commandasr.evaluation.scoring import Condition, Workers, each_score, with_progress
from commandasr.recognition.engine import Engine
from commandasr.result import Result

BATCH = 32  # clips whose scores are held at once; each batch builds every variant of the engine anew


@dataclass(frozen=True, slots=True)
class Trial:
    """One clip, heard in one condition, by one grammar."""

    index: int  # of the clip in its manifest
    clip: Clip
    condition: Condition
    removed: tuple[str, ...]  # from the grammar; empty unless this is a near miss
    result: Result
    outcome: Outcome | None
    greedy: str
    swept: tuple[Outcome | None, ...]  # the outcome at each of the evaluation's `sensitivities`


@dataclass
class Evaluation:
    engine: Engine
    clips: Sequence[Clip]  # from `label_clips`
    conditions: Sequence[Condition] = (Condition(),)
    near_misses: Sequence[NearMiss] = ()
    sensitivities: Sequence[float] = ()  # to try as well as the engine's own
    trials: list[Trial] = field(default_factory=list, init=False)
    unreadable: dict[int, AudioError] = field(default_factory=dict, init=False)  # by the clip's index

    @property
    def language(self) -> str:
        return self.engine.composite.grammar.language

    def run(self, workers: Workers | None = None, progress: bool = False) -> None:
        self.trials, self.unreadable = [], {}
        for number, condition in enumerate(self.conditions, 1):
            title = f"{condition} ({number} of {len(self.conditions)})"
            clips = with_progress(self.clips, title, progress)
            scored = self._readable(each_score(self.engine.model, clips, condition, workers))
            while batch := dict(islice(scored, BATCH)):
                as_labelled = NearMiss((), self.engine.composite.grammar, None, {i: self.clips[i] for i in batch})
                for variant in as_labelled, *self.near_misses:
                    self.trials += self._try(variant, batch, condition)

    def _readable(self, scored: Iterator[Scores | AudioError]) -> Iterator[tuple[int, Scores]]:
        for index, scores in enumerate(scored):
            if isinstance(scores, AudioError):
                self.unreadable[index] = scores
            else:
                yield index, scores

    def _try(self, variant: NearMiss, batch: dict[int, Scores], condition: Condition) -> Iterator[Trial]:
        clips = {index: variant.clips[index] for index in batch if index in variant.clips}
        if not clips:
            return

        def decoded(sensitivity: float) -> dict[int, Result]:
            engine = variant.applied_to(self.engine, sensitivity=sensitivity)
            return {index: engine.decode(batch[index], variant.reader(clip)) for index, clip in clips.items()}

        own = self.engine.composite.sensitivity
        results = {sensitivity: decoded(sensitivity) for sensitivity in {own, *self.sensitivities}}
        for index, clip in clips.items():
            outcomes = {sensitivity: judge(some[index], clip, self.language) for sensitivity, some in results.items()}
            yield Trial(
                index=index,
                clip=clip,
                condition=condition,
                removed=variant.removed,
                result=replace(results[own][index], words=[]),
                outcome=outcomes[own],
                greedy=self.engine.model.alphabet.greedy(batch[index].log_probs),
                swept=tuple(outcomes[sensitivity] for sensitivity in self.sensitivities),
            )
