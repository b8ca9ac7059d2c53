"""Words as tries of the acoustic model's tokens. Every way to cut a word into tokens is allowed."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

from commandasr.acoustic.alphabet import Alphabet

CODE_POINTS = 0x110000


class Tries(NamedTuple):
    """Tries of characters. The roots are the first nodes; the rest follow by depth."""

    parent: np.ndarray  # -1 for a root
    character: np.ndarray
    depth_starts: list[int]
    leaf: np.ndarray  # the node at which each text ends


class TokenArcs(NamedTuple):
    source: np.ndarray
    token: np.ndarray
    target: np.ndarray


def grow_tries(root_count: int, roots: np.ndarray, texts: Sequence[str], which: np.ndarray) -> Tries:
    """Put texts[which[i]] under roots[i], for every i."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), np.int32)
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    starts, lengths = (np.cumsum(lengths) - lengths)[which], lengths[which]
    leaf, growing = roots.astype(np.int64), np.arange(len(which))
    levels, depth_starts = [np.full(root_count, -CODE_POINTS)], [0, root_count]
    for depth in range(lengths.max(initial=0)):
        growing = growing[lengths[growing] > depth]
        level, index = np.unique(leaf[growing] * CODE_POINTS + codes[starts[growing] + depth], return_inverse=True)
        leaf[growing] = depth_starts[-1] + index
        levels.append(level)
        depth_starts.append(depth_starts[-1] + len(level))
    parent, character = np.divmod(np.concatenate(levels), CODE_POINTS)
    return Tries(parent, character, depth_starts, leaf)


class Speller:
    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet, self.tokens, self.blank = alphabet, alphabet.tokens, alphabet.blank
        # Each word has one token with a space in it. Where there are no spaces, any token may be a word.
        spaced = [" " in token for token in self.tokens]
        self.has_spaces = any(spaced)
        self.marks_word = np.array(spaced if self.has_spaces else list(map(bool, self.tokens)))
        self._token_set, self._characters = frozenset(self.tokens), frozenset("".join(self.tokens))
        # Subword models mark where a word begins; character models put a separator after it.
        self._marks_starts = any(token[:1] == " " and token.strip() for token in self.tokens)
        self._form = " {}" if self._marks_starts else "{} " if " " in self.tokens else "{}"

    def spell(self, word: str) -> str:
        """The characters that the model writes for a word. Accents and apostrophes go if it has no such tokens."""
        word = word.lower()
        if not self._characters.issuperset(word):
            word = "".join(letter if letter in self._characters else _plain(letter) for letter in word)
        return self._form.format(word)

    def spellings(self, word: str) -> list[tuple[str, float]]:
        """Each way that the model may write a word, in the characters of `tokens`, with its cost."""
        text = self.spell(word)
        return [(text, 0.0)] if text.strip() else []

    def can_spell(self, word: str) -> bool:
        return any(
            self._token_set.issuperset(text) or self._is_made_of_tokens(text) for text, _ in self.spellings(word)
        )

    def complaint(self, word: str) -> tuple[str, str]:
        """Why a word can't be spelled, and what to do."""
        advice = "write it as it sounds, give it a sounds_like, or use a model for that language"
        return f'the acoustic model can\'t spell "{word}"', advice

    def text_of(self, tokens: Sequence[int]) -> str:
        """Of a word that is in no vocabulary."""
        return "".join(self.tokens[token] for token in tokens).strip()

    def arcs(self, tries: Tries) -> TokenArcs:
        """An arc between any two nodes whose characters make a token, found by reading up from the lower one."""
        keys, token_at = self._reversed_tokens
        target = source = np.flatnonzero(tries.parent >= 0)
        read = np.zeros(len(target), np.int64)  # the node of the reversed tokens' trie that has been reached
        found = [(source[:0], source[:0], source[:0])]
        while len(target):
            wanted = read * CODE_POINTS + tries.character[source]
            read = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
            fits = keys[read] == wanted
            target, source, read = target[fits], tries.parent[source[fits]], read[fits]
            whole = token_at[read] >= 0
            found.append((source[whole], token_at[read[whole]], target[whole]))
            below_root = tries.parent[source] >= 0
            target, source, read = target[below_root], source[below_root], read[below_root]
        return TokenArcs(*map(np.concatenate, zip(*found, strict=True)))

    def any_word(self, root: int, inside: int, spaced: int) -> tuple[TokenArcs, int]:
        """Arcs that spell any word at all from `root`, and the node at which it ends.

        They pass through two new nodes: one after a letter, and one after a bare space.
        """
        arcs = []
        for index, token in enumerate(self.tokens):
            if token == " ":
                arcs.append((root, index, spaced) if self._marks_starts else (inside, index, spaced))
            elif token.startswith(" "):
                arcs.append((root, index, inside))
            elif any(letter == "'" or unicodedata.category(letter)[0] in "LMC" for letter in token):
                arcs.append((spaced if self._marks_starts else root, index, inside))
                arcs.append((inside, index, inside))
        return TokenArcs(*np.array(arcs).T), spaced if self._form.endswith(" ") else inside

    def _is_made_of_tokens(self, text: str) -> bool:
        ends = [0]
        for end in range(1, len(text) + 1):
            if any(text[start:end] in self._token_set for start in ends):
                ends.append(end)
        return ends[-1] == len(text)

    @cached_property
    def _reversed_tokens(self) -> tuple[np.ndarray, np.ndarray]:
        """Their trie as sorted (parent, character) keys, and the token that each node completes."""
        usable = np.flatnonzero([bool(token) for token in self.tokens])
        trie = grow_tries(1, np.zeros(len(usable)), [token[::-1] for token in self.tokens], usable)
        token_at = np.full(len(trie.parent), -1)
        token_at[trie.leaf] = usable
        return trie.parent * CODE_POINTS + trie.character, token_at


def _plain(letter: str) -> str:
    """ø as o, and no apostrophe. Another script stays as it is: its letters would not be said as they transliterate."""
    if unicodedata.name(letter, "").startswith("LATIN"):
        return anyascii(letter).lower()
    return "".join(part for part in unicodedata.normalize("NFKD", letter) if part.isalnum())
