import numpy as np
import pytest

from commandasr.acoustic.audio import read_audio
from commandasr.acoustic.speaking import speak


def trimmed(samples):
    loud = np.flatnonzero(np.abs(samples) > 0.01 * np.abs(samples).max())
    return samples[loud[0] : loud[-1]]


@pytest.fixture(scope="session")
def say(examples):
    """Synthetic speech as 16-bit samples, over a faint hiss. A number is a pause of that many seconds."""
    spoken = {name: trimmed(read_audio(examples / name)) for name in ("command.wav", "near-miss.wav", "speech.wav")}

    def part(each):
        if not isinstance(each, str):
            return np.zeros(round(each * 16000))
        if each not in spoken:
            spoken[each] = trimmed(speak(each))
        return spoken[each]

    def say(*parts):
        samples = np.concatenate([part(each) for each in parts])
        return (samples * 16000 + np.random.default_rng(0).normal(0, 3, len(samples))).astype(np.int16)

    return say


@pytest.fixture(scope="session")
def player_yaml():
    return """
language: en
intents:
  Stop:
    data: [{sentences: [stop]}]
  SetVolume:
    data: [{sentences: ["set the volume to {volume}"]}]
  SetLight:
    data:
      - sentences: ["turn on the {name} light [in the morning]"]
  SetNearLight:
    data:
      - sentences: [turn off the lights]
        requires_context: {area: {slot: true}}
  Water:
    data:
      - sentences: [water the plants]
        requires_context: {area: Garden}
  Remember:
    data: [{sentences: ["remember {note}", "put (down;{note}) (in|on) the list"]}]
lists:
  name: {values: [kitchen, porch, living room]}
  volume: {range: {from: 0, to: 100}}
  note: {wildcard: true}
skip_words: [please]
"""
