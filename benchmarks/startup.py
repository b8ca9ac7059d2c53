"""Process start to first result with a bundle, beside a script that only imports the runtimes and runs the model.

Usage: python benchmarks/startup.py [--grammar home] [--model default] [--runs 5]
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from commandasr.acoustic.audio import read_audio
from commandasr.acoustic.model import load_model

ROOT = Path(__file__).parents[1]
CLIP = ROOT / "examples" / "command.wav"
BARE_SCRIPT = """
import sys, numpy, numba, onnxruntime
session = onnxruntime.InferenceSession(sys.argv[1], providers=["CPUExecutionProvider"])
print(session.run(None, dict(numpy.load(sys.argv[2])))[0].shape, flush=True)
"""


def seconds_to_first_line(command: list[object]) -> float:
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, command)], stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.readline()
        seconds = time.perf_counter() - start
        process.communicate()
    if process.returncode:
        sys.exit(f"failed: {command}")
    return seconds


def bare_command(model_name: str, folder: Path) -> list[object]:
    """Its features are computed beforehand."""
    model = load_model(model_name)
    assert model.session
    names = [each.name for each in model.session.get_inputs()]
    np.savez(folder / "inputs.npz", **dict(zip(names, model.layout.inputs(read_audio(CLIP)), strict=True)))
    return ["-c", BARE_SCRIPT, min(model.folder.glob("model*.onnx")), folder / "inputs.npz"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grammar", default="home")
    parser.add_argument("--model", default="default")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        cli, bundle, model = ROOT / "cli.py", Path(name) / "grammar.bundle", ["--model", options.model]
        seconds_to_first_line([cli, "compile", options.grammar, "-o", bundle, *model])
        commands = {
            "bare script": bare_command(options.model, Path(name)),
            "bundle": [cli, "recognize", bundle, CLIP, "--json", *model],
            "source": [cli, "recognize", options.grammar, CLIP, "--json", *model],
        }
        # In turns, so that other load falls on all alike. The first round only fills the caches.
        rounds = [[seconds_to_first_line(command) for command in commands.values()] for _ in range(options.runs + 1)]
    times = dict(zip(commands, zip(*rounds[1:], strict=True), strict=True))
    for label, seconds in times.items():
        median = statistics.median(seconds)
        ratio = median / statistics.median(times["bare script"])
        print(f"{label:12} median {median:.2f} s ({min(seconds):.2f} to {max(seconds):.2f}), {ratio:.2f}x")


if __name__ == "__main__":
    main()
