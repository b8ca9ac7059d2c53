"""Synthetic speech from Piper, for trying a grammar with no microphone."""

from functools import cache
from typing import Any

import numpy as np

from commandasr.acoustic.audio import read_audio
from commandasr.acoustic.store import HubModel, fetch
from commandasr.errors import ModelError

VOICES = HubModel("rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413", "one voice, 60 to 120 MB")
DEFAULT_VOICE = "en_US-ljspeech-medium"


def speak(text: str, voice: str = DEFAULT_VOICE) -> np.ndarray:
    """16 kHz samples; the same text always gives the same ones."""
    piper = _load(voice)
    from piper import SynthesisConfig

    sentences = piper.synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0))
    rate = piper.config.sample_rate
    pause = np.zeros(rate // 4, np.float32)
    return read_audio(np.concatenate([pause, *(each.audio_float_array for each in sentences), pause]), rate)


@cache
def _load(voice: str) -> Any:
    try:
        from piper import PiperVoice
    except ImportError as error:
        raise ModelError("speaking needs Piper: install commandasr with its [speak] extra") from error
    path = f"{voice.partition('_')[0]}/{voice.replace('-', '/')}/{voice}.onnx"
    return PiperVoice.load(fetch(VOICES, [path, f"{path}.json"]) / f"{voice}.onnx")
