"""The sentence of a grammar that is the fewest edits of letters from a transcript."""

import math
from collections import defaultdict
from functools import cache

from rapidfuzz.distance.Levenshtein import distance

SPARE_WORDS = 2  # a phrase may be heard as this many more words than it has


@cache
def nearest(grammar, text):
    """The edits and the sentence. Spaces don't count. The grammar must have no repeats and no free text."""
    heard, arcs = text.split(), _arcs(grammar.automaton, tuple(grammar.callees))

    @cache
    def onward(state, start):
        best = (len("".join(heard[start:])) if grammar.automaton.final[state] < math.inf else math.inf), ()
        for phrase, target in arcs[state]:
            for end in range(start, min(len(heard), start + len(phrase) + SPARE_WORDS) + 1):
                edits, rest = onward(target, end)
                if edits <= best[0]:
                    best = min(best, (edits + distance("".join(phrase), "".join(heard[start:end])), phrase + rest))
        return best

    edits, words = onward(0, 0)
    return edits, " ".join(words)


@cache
def _arcs(automaton, callees=()):
    """By state: each word or value of a list, and where it leads."""
    arcs = defaultdict(list)
    for source, word, target in zip(automaton.source, automaton.word, automaton.target, strict=True):
        arcs[source].append(((automaton.words[word],), int(target)))
    for source, callee, target in zip(automaton.call_source, automaton.call_callee, automaton.call_target, strict=True):
        arcs[source] += [(phrase, int(target)) for phrase in _phrases(callees[callee])]
    return arcs


def _phrases(automaton, state=0):
    if automaton.final[state] < math.inf:
        yield ()
    for phrase, target in _arcs(automaton)[state]:
        yield from (phrase + rest for rest in _phrases(automaton, target))
