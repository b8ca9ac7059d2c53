"""How the two halves of the composite are used."""

from enum import StrEnum


class Mode(StrEnum):
    PARALLEL = "parallel"  # grammar and n-gram paths run side by side to the end
    EXCLUSIVE = "exclusive"  # they are compared word by word, and there is no way back from the n-gram
    GRAMMAR = "grammar"  # a baseline: whatever is said becomes a command
    NGRAM = "ngram"  # a baseline: open transcription, whose text is then matched
