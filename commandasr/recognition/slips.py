"""Things that people really say, which sound much like a command and mean something else.

The search charges them what it charges any departure from the grammar. They are likelier than that, and acting on the
command would be exactly wrong, so they get some of it back.
"""

from collections.abc import Sequence
from itertools import groupby

from commandasr.composite import HeardWord
from commandasr.text import negations, number_words
from commandasr.weights import Weights

HEAD_START = 2.5  # nats that a command keeps over the same words with another number or a negation

Words = Sequence[HeardWord]


def refund(command: Words, rival: Words, handicap: float, weights: Weights, language: str) -> float:
    """`handicap` is how much more the rival paid than the command, apart from how it sounded."""
    swapped = [theirs for ours, theirs in zip(command, rival, strict=False) if ours.text != theirs.text]
    if len(command) == len(rival) and not swapped:
        return 0.0
    if _outline(command, language) == _outline(rival, language):
        return max(0.0, handicap - HEAD_START)
    is_one_swap = len(command) == len(rival) > 1 and [word.source for word in swapped] == ["ngram"]
    return weights.swap if is_one_swap else 0.0


def _outline(words: Words, language: str) -> list[str]:
    """With no negations, and one gap for each number."""
    numbers, denials = number_words(language), negations(language)
    kept = ("" if word.text in numbers else word.text for word in words if word.text not in denials)
    return [text for text, _ in groupby(kept)]
