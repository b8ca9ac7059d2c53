"""The time from a clip's samples to a result, and memory."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from corpus import COFFEE, clips
from tqdm import tqdm

from commandasr import Recognizer
from commandasr.acoustic.audio import SAMPLE_RATE, read_audio
from peers import lineup
from peers.figures import bar_chart, table
from peers.remote import peak_memory, timed

MARGIN = 0.2  # seconds kept on each side of the words
SETTLING = 0.05  # seconds for an engine's threads to stop spinning, before the next is timed
FEW = 5  # clips for PocketSphinx's default settings


def speed(options):
    paths = [clip.audio for clip in clips("coffee")[1 :: 2 * options.every]]
    longest = max((clip.audio for clip in clips("open-speech")), key=lambda path: path.stat().st_size)
    recognizer = Recognizer(COFFEE, threads=options.threads)
    whole = list(map(read_audio, paths))
    forms = {"Coffee clip": whole, "Trimmed": [_trimmed(recognizer, samples) for samples in whole]}
    ours = {"commandasr": timed(lambda samples: recognizer.recognize(samples, SAMPLE_RATE))}

    with ExitStack() as stack:
        peers = {package: lineup.neural(package, options.threads) for package in lineup.NEURAL}
        peers["PocketSphinx, quickest"] = lineup.pocketsphinx(**lineup.QUICKEST)
        engines = ours | {name: stack.enter_context(peer) for name, peer in peers.items()}
        times = {form: _in_turns(engines, some) for form, some in forms.items()}
        for peer in peers.values():
            peer(read_audio(longest))
        peaks = {name: peer.peak_memory() for name, peer in peers.items()}
    with lineup.pocketsphinx() as usual:
        few = _in_turns(ours | {"usual": usual}, whole[:FEW])

    recognize = ["recognize", COFFEE, *paths, longest]
    peaks["commandasr"] = _peak_of("from commandasr.cli import main; main()", recognize)
    rows = {name: {} for name in engines}
    for name, cells in rows.items():
        for form, some in forms.items():
            title = f"{form} ({np.mean(list(map(len, some))) / SAMPLE_RATE:.1f} s)"
            cells[title] = _beside_ours(times[form], name)
        cells["Peak memory"] = f"{peaks[name] / 1e9:.2f} GB"
    first_column = next(iter(rows["commandasr"]))
    rows[f"PocketSphinx, defaults ({len(whole[:FEW])} clips)"] = {first_column: _beside_ours(few, "usual")}
    rows["commandasr's one-time conversion"] = {"Peak memory": f"{_conversion_peak() / 1e9:.2f} GB"}
    return {
        "speed.md": table(f"Engine ({len(paths)} clips)", rows),
        "speed.svg": bar_chart("From a coffee clip to a result (ms)", times["Coffee clip"], ".0f"),
    }


def _trimmed(recognizer, samples):
    words = recognizer.recognize(samples, SAMPLE_RATE).words
    return samples[max(0, int((words[0].start - MARGIN) * SAMPLE_RATE)) : int((words[-1].end + MARGIN) * SAMPLE_RATE)]


def _in_turns(engines, some):
    """Mean milliseconds. Every engine takes a clip before any takes the next, so drift falls on all alike."""
    seconds = {name: [] for name in engines}
    for samples in tqdm([some[-1], *some], "Timing", leave=False, disable=None):  # the first is to warm them
        for name, run in engines.items():
            time.sleep(SETTLING)
            seconds[name].append(run(samples)[1])
    return {name: 1000 * np.mean(each[1:]) for name, each in seconds.items()}


def _beside_ours(times, name):
    return f"{times[name]:,.0f} ms ({times[name] / times['commandasr']:.2f}x)"


def _conversion_peak():
    with tempfile.TemporaryDirectory() as empty:
        script = "from commandasr.acoustic.store import model_folder; model_folder('default')"
        return _peak_of(script, [], COMMANDASR_CACHE=empty)


def _peak_of(script, arguments, **environment):
    """The process reports its own: getrusage would count what its parent held when it forked."""
    with tempfile.NamedTemporaryFile() as status:
        report = f"import atexit, shutil; atexit.register(shutil.copyfile, '/proc/self/status', {status.name!r})"
        command = [sys.executable, "-c", f"{report}; {script}", *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | environment)
        return peak_memory(Path(status.name))
