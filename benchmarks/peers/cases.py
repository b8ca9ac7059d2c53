"""What every engine is asked: the same clips, in the same noise, under the same grammars."""

from dataclasses import dataclass
from typing import NamedTuple

from commands import REMOVED, not_commands
from corpus import clips, kitchen, trials

from commandasr.evaluation import Clip, Condition, NearMiss, judge, label_clips, near_misses
from commandasr.grammar import Grammar
from commandasr.recognition.meaning import Reader

NEAR_MISS_SNR = 12


class Case(NamedTuple):
    clip: Clip
    condition: Condition
    grammar: Grammar
    removed: tuple[str, ...]  # from the grammar, to make the clip a near miss

    def outcome(self, text):
        """Of a peer's text, read by our own matcher."""
        return judge(Reader(self.grammar).typed(text), self.clip)


@dataclass(frozen=True)
class Column:
    grammar: Grammar
    clips: list[Clip]
    condition: Condition
    removals: list[NearMiss] | None = None  # given these, only the near misses count

    def cases(self):
        if self.removals is None:
            return [Case(clip, self.condition, self.grammar, ()) for clip in self.clips]
        return [Case(c, self.condition, one.grammar, one.removed) for one in self.removals for c in one.clips.values()]

    def our_outcomes(self, engine):
        found = trials(engine, self.clips, [self.condition], self.removals or ())
        return [trial.outcome for trial in found if trial.removed or self.removals is None]


def order_columns(grammar, orders, snrs):
    """By kind and SNR, where None is clean."""
    orders = label_clips(orders, grammar)
    removals = [each.unlearned() for each in near_misses(grammar, orders, [words.split() for words in REMOVED])]
    columns = {("orders", snr): Column(grammar, orders, _heard_at(snr)) for snr in (None, *snrs)}
    return columns | {("near", snr): Column(grammar, orders, _heard_at(snr), removals) for snr in (None, NEAR_MISS_SNR)}


def held_out_columns(grammar, every, snrs):
    others = label_clips([clip for some in not_commands().values() for clip in some[1 :: 2 * every]], grammar)
    unrelated = Column(grammar, [clip for clip in others if clip.labelled], Condition())
    return order_columns(grammar, clips("coffee")[1 :: 2 * every], snrs) | {("unrelated", None): unrelated}


def _heard_at(snr):
    return Condition() if snr is None else kitchen(snr)
