"""Endless audio: `pcm` -> `activity` (is anyone speaking?) -> `utterance` (are they done?), joined by `stream`.

`sources` are what `listen` reads.
"""

from commandasr.streaming.stream import Stream
from commandasr.streaming.utterance import StreamResult

__all__ = ["Stream", "StreamResult"]
