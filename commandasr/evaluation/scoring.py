"""From clips to acoustic scores, through the cache, on this machine or on a cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np
from tqdm import tqdm

from commandasr.acoustic import alphabet, features, layouts, speaking, speech, voice
from commandasr.acoustic.audio import read_audio
from commandasr.acoustic.model import AcousticModel
from commandasr.acoustic.speech import Scores, score_speech
from commandasr.errors import AudioError, InputError
from commandasr.evaluation.cache import Entry, source_stamp
from commandasr.evaluation.clips import Clip
from commandasr.evaluation.noise import mix_noise

# Taken on import: an upgrade during a long run must not file the old code's scores under the new code's name.
FRONT_END = source_stamp(speech, features, voice, alphabet, layouts)
SYNTHESISER = source_stamp(speaking)


@dataclass(frozen=True, eq=False)
class Condition:
    """How clips are heard: as recorded, or with `noise` at `snr` dB."""

    noise: np.ndarray | None = None
    snr: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if (self.noise is None) != (self.snr is None):
            raise InputError("noise and an SNR go together")

    def __str__(self) -> str:
        return "as recorded" if self.snr is None else f"{self.snr:g} dB"

    def samples(self, clip: Clip) -> np.ndarray:
        samples = read_audio(clip.audio) if clip.audio else _spoken(clip.text or "")
        if self.noise is None or self.snr is None:
            return samples
        return mix_noise(samples, self.noise, self.snr, self.seed)


class Workers(Protocol):
    """Somewhere else to run the acoustic model."""

    backlog: int  # how many clips to keep under way

    def submit(self, samples: np.ndarray) -> Callable[[], Scores]:
        """Start on the samples. The function that is returned waits for their scores."""


def score_clips(
    model: AcousticModel,
    clips: Sequence[Clip],
    condition: Condition | None = None,
    *,
    workers: Workers | None = None,
    progress: bool = False,
) -> list[Scores]:
    """Each clip's scores. A clip that can't be read raises AudioError; `each_score` goes on instead."""
    found = []
    for scores in each_score(model, with_progress(clips, "Scoring", progress), condition or Condition(), workers):
        if isinstance(scores, AudioError):
            raise scores
        found.append(scores)
    return found


def each_score(
    model: AcousticModel, clips: Iterable[Clip], condition: Condition, workers: Workers | None = None
) -> Iterator[Scores | AudioError]:
    """In order, and in flat memory. Each is cached as it arrives, so a run that is stopped loses almost nothing."""
    stamp = FRONT_END + _files_stamp(model.folder) + "".join(map(str, model.alphabet.folded)).encode()

    def start(clip: Clip) -> Callable[[], Scores | AudioError]:
        try:
            samples = condition.samples(clip)
        except AudioError as error:
            failure = AudioError(f"{clip.place}: {error}" if clip.place else str(error))
            return lambda: failure
        entry = Entry("scores", stamp, samples.tobytes())
        if (saved := entry.read()) and _fits(saved, model):
            return partial(Scores, saved["log_probs"], saved["starts"], model.frame_seconds, float(saved["noise"]))
        return partial(_keep, entry, workers.submit(samples) if workers else partial(score_speech, model, samples))

    under_way: deque[Callable[[], Scores | AudioError]] = deque()
    for clip in clips:
        under_way.append(start(clip))
        if len(under_way) > (workers.backlog if workers else 0):
            yield under_way.popleft()()
    while under_way:
        yield under_way.popleft()()


def with_progress(clips: Sequence[Clip], title: str, shown: bool) -> Iterable[Clip]:
    """A bar on standard error, once the work has taken a while."""
    return tqdm(clips, title, leave=False, disable=None if shown else True, unit="clip", delay=1)


def _keep(entry: Entry, finish: Callable[[], Scores]) -> Scores:
    scores = finish()
    entry.write(log_probs=scores.log_probs, starts=scores.starts, noise=scores.noise)
    return scores


def _fits(saved: dict[str, np.ndarray], model: AcousticModel) -> bool:
    """The search checks no bounds."""
    return saved["log_probs"].shape == (len(saved["starts"]), len(model.alphabet.tokens))


def _files_stamp(folder: Path) -> bytes:
    files = [(path.name, path.stat()) for path in sorted(folder.iterdir()) if path.is_file()]
    return ascii([(name, facts.st_size, facts.st_mtime_ns) for name, facts in files]).encode()


def _spoken(text: str) -> np.ndarray:
    entry = Entry("spoken", SYNTHESISER, ascii(text).encode())
    if saved := entry.read():
        return saved["samples"]
    samples = speaking.speak(text)
    entry.write(samples=samples)
    return samples
