"""Time and peak memory of `commandasr recognize` on long recordings, made from the example clips over a faint hiss.

Usage: python benchmarks/long_recordings.py [--model small] [--minutes 6 60] [--every 20]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from commandasr.acoustic.audio import SAMPLE_RATE, read_audio

ROOT = Path(__file__).parents[1]
CLIPS = {"command.wav": 5, "speech.wav": 5, "near-miss.wav": 5}  # and how many words each has
SLOT = 4  # seconds, which any of them fits in


def write(path: Path, minutes: int, clips_at: Mapping[int, str]) -> None:
    random = np.random.default_rng(0)
    with soundfile.SoundFile(path, "w", SAMPLE_RATE, 1) as file:
        for second in range(0, minutes * 60, SLOT):
            samples = random.normal(0, 3e-4, SLOT * SAMPLE_RATE)
            if second in clips_at:
                clip = read_audio(ROOT / "examples" / clips_at[second])
                samples[: len(clip)] += clip / 2
            file.write(samples)


def recognize(path: Path, model: str) -> tuple[dict[str, Any], str]:
    command = [sys.executable, ROOT / "cli.py", "recognize", "home", path, "--json", "--model", model, "--threads", "1"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        result = json.loads(process.stdout.read())
        usage = os.wait4(process.pid, 0)[2]
    seconds = time.perf_counter() - start
    return result, f"{seconds:.0f} s ({usage.ru_utime:.0f} s of CPU), peak {usage.ru_maxrss / 1024:.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="small")
    parser.add_argument("--minutes", type=int, nargs="+", default=[6, 60])
    parser.add_argument("--every", type=int, default=20, help=f"seconds between sentences, a multiple of {SLOT}")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "long.wav"
        for minutes in options.minutes:
            write(path, minutes, {minutes * 40 // SLOT * SLOT: "command.wav"})
            result, cost = recognize(path, options.model)
            print(f"{minutes} min, one command: {result['kind']} {result['slots']}; {cost}", flush=True)
            assert result["intent"] == "SetLight"

            starts = range(0, minutes * 60, options.every)
            clips_at = {second: list(CLIPS)[index % len(CLIPS)] for index, second in enumerate(starts)}
            write(path, minutes, clips_at)
            result, cost = recognize(path, options.model)
            on_time = sum(int(word["start"]) // SLOT * SLOT in clips_at for word in result["words"])
            counts = f"{len(result['words'])} words for {sum(map(CLIPS.__getitem__, clips_at.values()))} said"
            print(f"{minutes} min, a talk: {result['kind']}, {counts}, {on_time} on time; {cost}", flush=True)
            assert result["kind"] == "speech"


if __name__ == "__main__":
    main()
