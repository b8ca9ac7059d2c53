"""The public recordings that lie beside the checkout, and noise mixed into them."""

import json
import zlib
from functools import cache
from pathlib import Path

import numpy as np

from commandasr.acoustic.audio import read_audio

DATA = Path(__file__).parents[2] / "shared" / "data"
COFFEE = DATA / "coffee" / "coffee_maker.yaml"
SNRS = (6, 9, 12, 15, 18, 21, 24)


def manifest(name):
    rows = [json.loads(line) for line in (DATA / name / "manifest.jsonl").read_text().splitlines()]
    return [row | {"audio": DATA / name / row["audio"]} for row in rows]


@cache
def noise(name):
    return read_audio(DATA / "noise" / f"{name}.flac")


def noisy(path, snr, name="kitchen"):
    """The clip in noise, mixed by the loudest frame of each."""
    speech = read_audio(path)
    start = zlib.crc32(f"{path.name}{snr}".encode()) % (len(noise(name)) - len(speech))
    stretch = noise(name)[start : start + len(speech)]

    def loudest(samples):
        return (samples[: len(samples) // 2048 * 2048].reshape(-1, 2048) ** 2).sum(axis=1).max()

    mixed = speech + stretch * np.sqrt(loudest(speech) / loudest(stretch) / 10 ** (snr / 10))
    return (mixed / np.abs(mixed).max() / 2).astype(np.float32)
