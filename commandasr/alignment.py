"""Forced alignment: the search over a grammar of one sentence, and from its spikes to whole words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from commandasr.acoustic.audio import SAMPLE_RATE, Audio, read_audio
from commandasr.acoustic.model import AcousticModel, load_model
from commandasr.acoustic.speech import LONGEST_PASSAGE, SHORTEST_PASSAGE, Scores, score_speech
from commandasr.acoustic.voice import CHUNK
from commandasr.composite import Composite, HeardWord, Speller, Weights
from commandasr.composite.lexicon import LexiconSpeller
from commandasr.errors import InputError
from commandasr.grammar import Grammar
from commandasr.grammar.minimising import in_python
from commandasr.grammar.syntax import Block, Place, Source, Template, Text
from commandasr.modes import Mode
from commandasr.ngram import train
from commandasr.recognition.engine import speller_for
from commandasr.text import words_of

STRETCH = 5  # words that are judged together, since the model may mishear any one
MOST_MISHEARD = 0.6  # of a stretch's letters
DOUBTFUL = 0.5  # a word's confidence
STEP = 0.01  # seconds; loudness is measured this often
LONGEST_ONSET, LONGEST_DECAY = 0.3, 0.4  # seconds by which a word may precede its first token, and outlast its last
SHORTEST_WORD = 0.12  # seconds, where the next word's token allows; or both its ends could fall in one pause
QUIET = 10 ** (-25 / 10)  # of a word's greatest power
NO_SPEECH = "the text does not fit: there is no speech"


@dataclass(frozen=True)
class AlignedWord:
    word: str
    start: float  # seconds
    end: float
    confidence: float  # the share of its letters that the model hears there unprompted


@dataclass(frozen=True)
class Alignment:
    duration: float
    words: list[AlignedWord]

    @property
    def doubtful(self) -> list[AlignedWord]:
        return [word for word in self.words if word.confidence < DOUBTFUL]


class TextDoesNotFit(InputError):
    """The audio says something else."""


def align(
    audio: Audio,
    text: str,
    sample_rate: int | None = None,
    *,
    model: str | Path | AcousticModel = "default",
    lexicon: str | Path | None = None,
    language: str = "en",
    force: bool = False,
) -> Alignment:
    """When each spoken word of `text` is said in a file, or in samples at `sample_rate`.

    Raises TextDoesNotFit if the audio says something else. With `force`, it does so only if there is no way at all.
    """
    samples = read_audio(audio, sample_rate)
    acoustic = model if isinstance(model, AcousticModel) else load_model(model)
    speller = speller_for(acoustic, lexicon)
    acoustic = acoustic.with_alphabet(speller.alphabet)
    found, refusals = [], []
    # The text is evidence of speech, so where it fits badly the voice detector may be at fault: try without it.
    for score in score_speech, _score_everything:
        try:
            scores = score(acoustic, samples)
            found.append(align_scores(acoustic, samples, scores, text, speller=speller, language=language, force=force))
        except TextDoesNotFit as refusal:
            refusals.append(refusal)
        if found and not found[0].doubtful:
            break
    if not found:
        raise refusals[0]
    return max(found, key=lambda each: sum(word.confidence for word in each.words))


def align_scores(
    model: AcousticModel,
    samples: np.ndarray,
    scores: Scores,
    text: str,
    *,
    speller: Speller | None = None,
    language: str = "en",
    force: bool = False,
) -> Alignment:
    """Align 16 kHz samples by the scores that they have been given."""
    speller = speller or Speller(model.alphabet)
    composite = _one_sentence(text, language, speller, model.frame_seconds)
    if not len(scores.starts):
        raise TextDoesNotFit(NO_SPEECH)
    path = next(composite.decode(scores.log_probs).paths(), None)
    if path is None or not path.in_grammar:
        raise TextDoesNotFit(f"the text does not fit: {_sounds_like(speller, scores.log_probs)}")
    words = composite.words(path.steps)

    # A word answers for every frame up to the next, so speech that the text leaves out counts against it.
    edges = [0, *(word.start for word in words[1:]), len(scores.starts)]
    heard = [speller.alphabet.greedy(scores.log_probs[start:end]).replace(" ", "") for start, end in pairwise(edges)]
    written = [_nearest_spelling(speller, word.text, said) for word, said in zip(words, heard, strict=True)]
    for first in range(0 if force else max(1, len(words) - STRETCH + 1)):
        last = min(first + STRETCH, len(words))
        if Levenshtein.normalized_distance("".join(written[first:last]), "".join(heard[first:last])) > MOST_MISHEARD:
            raise TextDoesNotFit(
                f"the text does not fit from {scores.starts[edges[first]]:.1f} s: it has "
                f'"{" ".join(word.text for word in words[first:last])}", and '
                f"{_sounds_like(speller, scores.log_probs[edges[first] : edges[last]])}"
            )

    shares = map(Levenshtein.normalized_similarity, written, heard)
    found = zip(words, _spans(words, scores, samples), shares, strict=True)
    aligned = [AlignedWord(word.text, *span, round(share, 2)) for word, span, share in found]
    return Alignment(len(samples) / SAMPLE_RATE, aligned)


def _score_everything(model: AcousticModel, samples: np.ndarray) -> Scores:
    if len(samples) < SHORTEST_PASSAGE * CHUNK or not np.ptp(samples):
        raise TextDoesNotFit(NO_SPEECH)
    passages = np.array_split(samples / np.abs(samples).max(), 1 + len(samples) // (LONGEST_PASSAGE * CHUNK))
    log_probs, offsets = list(map(model.score, passages)), np.cumsum([0, *map(len, passages[:-1])]) / SAMPLE_RATE
    starts = [at + np.arange(len(each)) * model.frame_seconds for at, each in zip(offsets, log_probs, strict=True)]
    return Scores(np.concatenate(log_probs), np.concatenate(starts), model.frame_seconds)


def _one_sentence(text: str, language: str, speller: Speller, frame_seconds: float) -> Composite:
    if not (words := words_of(text, language)):
        raise InputError("the text has no words")
    place, spoken = Place("the text"), " ".join(words)
    sentence = Template(Text(spoken, place), spoken, place)
    grammar = Grammar.compile(Source(language, (Block("Text", (sentence,), {}),), {}, {}), in_python)
    unused = train([words], order=1)  # a composite has an n-gram, though this mode never enters it
    return Composite(grammar, unused, speller, Weights(), Mode.GRAMMAR, frame_seconds=frame_seconds)


def _nearest_spelling(speller: Speller, word: str, heard: str) -> str:
    return min(
        (text.strip() for text, _ in speller.spellings(word)), key=lambda text: Levenshtein.distance(text, heard)
    )


def _sounds_like(speller: Speller, log_probs: np.ndarray) -> str:
    heard = speller.alphabet.greedy(log_probs)
    heard = speller.unit_names(heard) if isinstance(speller, LexiconSpeller) else heard
    return f'the audio sounds like "{heard[:200]}"' if heard else "no words are heard"


def _spans(words: Sequence[HeardWord], scores: Scores, samples: np.ndarray) -> list[tuple[float, float]]:
    """A token is a spike somewhere in its sound. Words part at the quietest moment between theirs, and shed silence."""
    step = round(STEP * SAMPLE_RATE)
    power = samples[: len(samples) // step * step].reshape(-1, step).var(axis=1)
    times = np.minimum(scores.starts / STEP, len(power) - 1).round().astype(int)
    firsts, lasts = times[[word.start for word in words]], times[[word.end - 1 for word in words]]
    earliest = np.maximum(firsts - round(LONGEST_ONSET / STEP), 0)
    latest = np.minimum(lasts + round((scores.frame_seconds + LONGEST_DECAY) / STEP), len(power))
    shortest = round(SHORTEST_WORD / STEP)
    for before, (last, first) in enumerate(zip(lasts, firsts[1:], strict=False)):
        low, high = max(last + 1, earliest[before + 1], earliest[before] + shortest), min(first, latest[before])
        low = min(low, first)
        if low <= high:
            latest[before] = earliest[before + 1] = low + power[low : high + 1].argmin()
    spans = []
    for start, end in zip(earliest.tolist(), latest.tolist(), strict=True):
        loud = start + np.flatnonzero(power[start:end] >= QUIET * power[start:end].max())
        spans.append((round(int(loud[0]) * STEP, 2), round(int(loud[-1] + 1) * STEP, 2)))
    return spans
