"""The numbers that balance the grammar, the n-gram and the audio. All are in nats, or scale a cost in nats."""

from dataclasses import dataclass, replace

SENSITIVITY_RANGE = 16.0  # how much dearer a backoff is at sensitivity 1 than at 0


@dataclass(frozen=True)
class Weights:
    acoustic: float = 1.0  # scales the frames' costs
    blank: float = 0.0  # added to each blank frame, since CTC drops tokens in noise
    skip: float = 8.0  # for passing over a word that was clearly heard
    ngram: float = 0.5  # scales the n-gram's costs
    word: float = 0.0  # for each word that the n-gram gives
    spelling: float = 0.5  # for each letter of a word that is in no vocabulary
    choice: float = 0.3  # scales the log of the number of ways on from a grammar state
    backoff: float = 4.0  # for leaving the grammar after a word
    first_backoff: float = 4.0  # for leaving it at the start
    comeback: float = 2.0  # for returning to it
    free_text: float = 1.0  # for entering a free-text slot

    def at_sensitivity(self, sensitivity: float) -> "Weights":
        shift = (sensitivity - 0.5) * SENSITIVITY_RANGE
        return replace(self, backoff=self.backoff + shift, first_backoff=self.first_backoff + shift)
