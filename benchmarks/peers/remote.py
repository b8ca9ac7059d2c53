"""A peer in a process of its own, which only works while we wait for it."""

import os
import pickle
import re
import subprocess
import time
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

from commandasr.evaluation.cache import Entry

HOSTED = Path(__file__).with_name("hosted")
PYTHON = Path(os.environ.get("PEERS_VENV") or Path(__file__).parents[2] / ".venv-peers") / "bin" / "python"
PICKLING = 4  # a later protocol names parts of NumPy 2 that NumPy 1 lacks


@cache
def versions():
    """Of the packages in requirements.txt, as they are installed."""
    packages = re.findall(r"^[\w-]+", HOSTED.with_name("requirements.txt").read_text(), re.MULTILINE)
    script = "import sys; from importlib.metadata import version; print(*map(version, sys.argv[1:]))"
    numbers = subprocess.check_output([PYTHON, "-c", script, *packages], text=True).split()
    return dict(zip(packages, numbers, strict=True))


def timed(function):
    """One of ours, answering as a Peer does."""

    def run(given, **options):
        start = time.perf_counter()
        return function(given, **options), time.perf_counter() - start

    return run


def peak_memory(status):
    """Resident bytes, from a process's status file."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1])


class Peer(AbstractContextManager):
    """It starts with the first call, so one whose transcripts are all cached is never loaded."""

    def __init__(self, package, **settings):
        self.package, self._settings, self._process = package, settings, None

    def __call__(self, given, **options):
        """The text, and the seconds that it took inside the peer's process."""
        if self._process is None:
            # BLAS's threads would spin on the cores that ONNX Runtime needs.
            environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
            self._process = subprocess.Popen(
                [PYTHON, HOSTED], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
            )
            self._ask(self.package, self._settings)
        return self._ask(given, options)

    def transcript(self, samples):
        """Cached, by the peer's version and settings and the samples."""
        settings = {name: value for name, value in self._settings.items() if name != "threads"}
        stamp = ascii([self.package, versions()[self.package], settings]).encode()
        entry = Entry("transcripts", stamp, samples.tobytes())
        if saved := entry.read():
            return str(saved["text"])
        text, _ = self(samples)
        entry.write(text=text)
        return text

    def peak_memory(self):
        return peak_memory(Path(f"/proc/{self._process.pid}/status"))

    def __exit__(self, *_):
        if self._process:
            self._process.communicate()
            self._process = None

    def _ask(self, *request):
        pickle.dump(request, self._process.stdin, PICKLING)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)
