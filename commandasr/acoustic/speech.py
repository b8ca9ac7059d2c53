"""Finding the speech in a clip, and scoring only that."""

from dataclasses import dataclass

import numpy as np

from commandasr.acoustic.audio import SAMPLE_RATE
from commandasr.acoustic.features import log_mel
from commandasr.acoustic.model import AcousticModel
from commandasr.acoustic.voice import CHUNK, VoiceDetector
from commandasr.errors import InputError

SURELY_SPEECH, STILL_SPEECH = 0.5, 0.3  # a stretch of speech stays above the second and somewhere passes the first
CHUNKS_BEFORE, CHUNKS_AFTER = 4, 1  # the detector is late to rise, and later to fall
LOUD, ABOVE_NOISE = 0.05, 6.0  # a loud chunk has this share of the speech's swing, and this multiple of the room's
LONGEST_PASSAGE = 625  # chunks (20 s) scored at once: memory grows with this, and attention with its square
SHORTEST_PASSAGE = 4
DIGITAL_SILENCE = 1e-5  # of the peak
NOISY, CLEAN = 25.0, 39.0  # dB from a band's faint moments up to its loud ones
BANDS, TELEPHONE_BANDS = 16, 12
DECIBELS = 10 / np.log(10)


@dataclass(frozen=True)
class Scores:
    log_probs: np.ndarray  # [frames, tokens]
    starts: np.ndarray  # each frame's time in the clip, in seconds; pauses have no frames
    frame_seconds: float
    noise: float = 0.0  # from 0 in a quiet room to 1 in a loud one

    def span(self, start: int, end: int) -> tuple[float, float]:
        """The times of the frames from `start` up to `end`."""
        return round(float(self.starts[start]), 3), round(float(self.starts[end - 1]) + self.frame_seconds, 3)


def score_speech(model: AcousticModel, samples: np.ndarray) -> Scores:
    log_probs, starts = [np.zeros((0, len(model.alphabet.tokens)), np.float32)], [np.zeros(0)]
    noise = 0.0
    for places in find_speech(samples):
        speech = _levelled(samples[places])
        log_probs.append(model.score(speech))
        noise = max(noise, _noise(speech))
        frames = np.minimum(np.arange(len(log_probs[-1])) * model.layout.samples_per_frame, len(places) - 1)
        starts.append(places[frames] / SAMPLE_RATE)
    return Scores(np.concatenate(log_probs), np.concatenate(starts), model.frame_seconds, noise)


def given_scores(model: AcousticModel, logits: np.ndarray) -> Scores:
    logits, count = np.asarray(logits, np.float32), len(model.alphabet.tokens)
    if logits.shape[1:] != (count,) or not np.isfinite(logits.max(axis=1)).all():
        raise InputError(
            f"scores must be numbers in an array of [frames, {count}]; these have the shape {logits.shape}"
        )
    if logits.size and logits.min() >= 0 and np.allclose(logits.sum(axis=1), 1, atol=1e-3):
        raise InputError("these scores are probabilities; give their logarithms")
    return Scores(model.alphabet.log_probs(logits), np.arange(len(logits)) * model.frame_seconds, model.frame_seconds)


def find_speech(samples: np.ndarray) -> list[np.ndarray]:
    """The indices of the samples worth scoring, in passages that are cut at pauses."""
    if not samples.size:
        return []
    audible = np.abs(samples) > DIGITAL_SILENCE * np.abs(samples).max()
    first, end = int(audible.argmax()), len(samples) - int(audible[::-1].argmax())
    if not audible[first] or end - first < SHORTEST_PASSAGE * CHUNK:
        return []
    levelled = np.pad(_levelled(samples[first:end]), (0, (first - end) % CHUNK))
    speech, swing = VoiceDetector().feed(levelled), np.ptp(levelled.reshape(-1, CHUNK), axis=1)
    # Digital silence is far below any room's, and would skew the features' statistics.
    chunks, passages = np.flatnonzero(_with_margins(speech, swing) & (swing > DIGITAL_SILENCE)), []
    activity = speech + 10 * swing
    while len(chunks) >= SHORTEST_PASSAGE:
        cut = len(chunks)
        if cut > LONGEST_PASSAGE:
            cut = LONGEST_PASSAGE // 2 + int(activity[chunks[LONGEST_PASSAGE // 2 : LONGEST_PASSAGE]].argmin())
        places = (first + chunks[:cut, None] * CHUNK + np.arange(CHUNK)).ravel()
        passages.append(places[places < end])
        chunks = chunks[cut:]
    return passages


def _noise(speech: np.ndarray) -> float:
    """Even with no pause, clean speech leaves deep gaps in each band, which noise fills."""
    faint, loud = np.quantile(log_mel(speech, BANDS)[:, :TELEPHONE_BANDS], [0.03, 0.95], axis=0)
    return float(np.interp(DECIBELS * (loud - faint).mean(), [NOISY, CLEAN], [1, 0]))


def _with_margins(speech: np.ndarray, swing: np.ndarray) -> np.ndarray:
    # The detector can miss a drawn-out or a soft word, so whatever is loud and touches speech belongs to it.
    is_loud = swing > max(LOUD * swing[speech > SURELY_SPEECH].max(initial=0), ABOVE_NOISE * np.quantile(swing, 0.2))
    edges = np.diff((speech > STILL_SPEECH) | is_loud, prepend=False, append=False)
    kept = np.zeros(len(speech), bool)
    for start, end in np.flatnonzero(edges).reshape(-1, 2):
        if speech[start:end].max() > SURELY_SPEECH:
            kept[max(0, start - CHUNKS_BEFORE) : end + CHUNKS_AFTER] = True
    return kept


def _levelled(samples: np.ndarray) -> np.ndarray:
    centred = samples - samples.mean()
    return centred / max(np.abs(centred).max(), np.float32(1e-12))
