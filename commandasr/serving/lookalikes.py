"""Text that Home Assistant might take for a command. Its matcher, hassil, is more lenient than ours."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from commandasr.grammar import Grammar
from commandasr.text import words_of

ANYTHING = "anything"  # as the value of a context key


class Lookalikes:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        automata = [grammar.automaton, *filter(None, grammar.callees)]
        self._vocabulary = frozenset(chain.from_iterable(automaton.words for automaton in automata))
        phrases = [" ".join(words_of(phrase.text, grammar.language)) for phrase in grammar.source.skip_phrases]
        self._skip_phrases = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(phrases, key=len, reverse=True)))})\b")
        # Home Assistant has context that we are not told of, so each sentence is given what it asks for.
        contexts: list[dict[str, Any]] = [
            {each.key: each.values[0] if each.values else ANYTHING for each in block.conditions if not each.excludes}
            for block in grammar.source.blocks
        ]
        self._contexts = list({repr(context): context for context in contexts}.values())

    def __contains__(self, text: str) -> bool:
        spoken = " ".join(words_of(text, self._grammar.language))
        # hassil drops skip words even from inside a name.
        variants = {variant for each in (spoken, self._skip_phrases.sub("", spoken)) for variant in self._split(each)}
        return any(self._grammar.fits(variant, context) for variant in variants for context in self._contexts)

    def _split(self, text: str) -> Iterator[str]:
        """hassil needs no space after a value or free text: it reads "porchlight" as "porch light"."""
        words, known = text.split(), self._vocabulary
        all_split = words.copy()
        for index, word in enumerate(words):
            for head, tail in ((word[:cut], word[cut:]) for cut in range(1, len(word)) if word[cut:] in known):
                yield " ".join([*words[:index], head, tail, *words[index + 1 :]])
                if head in known and word not in known:
                    all_split[index] = f"{head} {tail}"
        yield " ".join(words)
        yield " ".join(all_split)
