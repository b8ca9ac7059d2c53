"""`commandasr serve`, as its own process on loopback: near misses, eight clients at once, and a soak.

Usage: python benchmarks/serving.py [--clips N] [--requests N] [--model MODEL]

Near misses are the first N orders for each set of removed words, in kitchen noise at 12 dB.
The soak's audio is synthetic.
"""

import argparse
import asyncio
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue

import hassil
import psutil
import yaml
from corpus import COFFEE, manifest, noisy
from streaming import pcm
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient

from commandasr import Recognizer
from commandasr.acoustic.audio import SAMPLE_RATE, read_audio
from commandasr.files import shipped

REMOVED = ["latte soy twenty dark", "americano almond twelve triple", "iced skim brown", "house whole"]
EXAMPLE = Path(__file__).parents[1] / "examples" / "command.wav"
BAD_OPENINGS = [b"rubbish\n", b'{"type": "audio-chunk", "payload_length": 99}\nhalf', b'{"data_length": 99999999}\n']


class Served:
    def __init__(self, process, folder):
        self.process, self._folder, self._log = psutil.Process(process.pid), folder, SimpleQueue()
        threading.Thread(target=lambda: [self._log.put(line) for line in process.stderr], daemon=True).start()
        self.port = int(self._logged("listening on").rpartition(":")[2])

    def rewrite(self, name, text, outcome="reloaded"):
        (self._folder / name).write_text(text)
        self._logged(outcome)

    def _logged(self, start):
        return next(line for line in iter(lambda: self._log.get(timeout=300), None) if line.startswith(start))

    async def ask(self, events):
        async with AsyncTcpClient("127.0.0.1", self.port, read_timeout=300) as client:
            for each in events:
                await client.write_event(each.event())
            return (await client.read_event()).data

    async def ask_all(self, requests, clients, broken_every=None):
        """The replies in order. Meanwhile, broken clients send rubbish or stall, and then hang up."""
        turns, broken = asyncio.Semaphore(clients), []

        async def ask(number, events):
            async with turns:
                if broken_every and number % broken_every == 0:
                    broken.append((await asyncio.open_connection("127.0.0.1", self.port))[1])
                    broken[-1].write(BAD_OPENINGS[len(broken) % len(BAD_OPENINGS)])
                return await self.ask(events)

        replies = await asyncio.gather(*(ask(number, events) for number, events in enumerate(requests)))
        for writer in broken:
            writer.transport.abort()
        return replies


@contextmanager
def served(grammar, model):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "grammar.yaml").write_text(grammar.read_text())
        Path(folder, "lists.yaml").touch()
        arguments = ["serve", "grammar.yaml", "--lists", "lists.yaml", "--model", model, "--uri", "tcp://127.0.0.1:0"]
        command = [sys.executable, "-c", "from commandasr.cli import main; main()", *arguments]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
            try:
                yield Served(process, Path(folder))
            finally:
                process.terminate()
                process.wait()


def spoken(audio):
    chunks = [AudioChunk(SAMPLE_RATE, 2, 1, audio[at : at + 2048]) for at in range(0, len(audio), 2048)]
    return [Transcribe(language="en"), AudioStart(SAMPLE_RATE, 2, 1), *chunks, AudioStop()]


def for_hassil(expressions, lists):
    def template(rhino):
        required_choices = re.sub(r"\[(.*?)]", lambda choice: f"({choice[1].replace(', ', '|')})", rhino)
        return re.sub(r"\$(\w+:\w+)", r"{\1}", required_choices)

    intents = {name: {"data": [{"sentences": list(map(template, each))}]} for name, each in expressions.items()}
    values = {name: {"values": each} for name, each in lists.items()}
    return hassil.Intents.from_dict({"language": "en", "intents": intents, "lists": values})


def near_misses(server, model, count):
    recognizer, rhino = Recognizer(COFFEE, model=model), yaml.safe_load(COFFEE.read_text())["context"]
    total = by_serve = by_recognize = 0
    for removed in map(set, map(str.split, REMOVED)):
        lists = {name: [v for v in values if removed.isdisjoint(v.split())] for name, values in rhino["slots"].items()}
        rows = [row for row in manifest("coffee") if removed & set(" ".join(row["slots"].values()).split())]
        clips = [pcm(noisy(row["audio"], 12)) for row in rows[:count]]
        server.rewrite("lists.yaml", yaml.safe_dump(lists))
        for name, values in lists.items():
            recognizer.set_list(name, values)
        intents = for_hassil(rhino["expressions"], lists)
        assert hassil.recognize(" ".join(recognizer.grammar.sample(1, seed=0)[0]), intents), "hassil matches nothing"
        replies = asyncio.run(server.ask_all(map(spoken, clips), clients=1))
        total += len(clips)
        by_serve += sum(bool(hassil.recognize(reply["text"], intents)) for reply in replies)
        by_recognize += sum(recognizer.recognize(clip, SAMPLE_RATE).kind == "command" for clip in clips)
    print(f"near-miss accepts of {total}: serve and hassil {by_serve}, recognize {by_recognize}")


def throughput(server, count):
    requests = [spoken(pcm(read_audio(row["audio"]))) for row in manifest("coffee")[:count]]
    asyncio.run(server.ask(requests[0]))

    def run(*manner):
        began = time.perf_counter()
        return asyncio.run(server.ask_all(requests, *manner)), len(requests) / (time.perf_counter() - began)

    (alone, one), (together, eight) = run(1), run(8, 2)
    print(
        f"{len(requests)} orders, in orders a second: one client {one:.2f}, eight and some broken ones {eight:.2f}",
        end="",
    )
    print(f" ({eight / one:.0%}); the same answers: {alone == together}")


def soak(server, count, rounds=10):
    """Each round swaps a list, and every other one also breaks and mends the grammar, while requests go on."""
    grammar, audio = (shipped("grammars") / "home.yaml").read_text(), spoken(pcm(read_audio(EXAMPLE)))
    wrong, memory, handles = 0, [], []

    def lights(room, known):
        slots = [{"name": "state", "value": "on"}, {"name": "room", "value": room}]
        return [Transcript(f"turn on the {room} light")], {"name": "SetLight", "entities": slots} if known else {}

    def change(number):
        if number % 2:
            server.rewrite("grammar.yaml", "intents: [", outcome="not reloaded")
            server.rewrite("grammar.yaml", grammar)
        server.rewrite("lists.yaml", f"room: [kitchen, room {number}]")

    async def one_round(number):
        steady = [lights("kitchen", True), lights("oven", False)]
        heard = audio, {"text": "turn on the kitchen light", "language": "en"}
        cases = [heard if n % 200 == 0 else steady[n % 2] for n in range(count // rounds - 2)]
        asking = server.ask_all([events for events, _ in cases], clients=8, broken_every=20)
        replies, _ = await asyncio.gather(asking, asyncio.to_thread(change, number))
        swapped = [lights(f"room {number}", True), lights(f"room {number - 1}", False)]
        replies += [await server.ask(events) for events, _ in swapped]
        await asyncio.sleep(0.1)  # for the last sockets to close
        return sum(reply != wanted for reply, (_, wanted) in zip(replies, cases + swapped, strict=True))

    for number in range(1, rounds + 1):
        wrong += asyncio.run(one_round(number))
        memory.append(server.process.memory_info().rss >> 20)
        handles.append(server.process.num_fds())
    print(f"soak of {count} requests, one in 200 spoken: {wrong} wrong answers")
    print(f"  after each round, MB resident: {memory}; file handles: {handles}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=15, help="for each set of words; twice as many for throughput")
    parser.add_argument("--requests", type=int, default=10_000, help="in the soak")
    parser.add_argument("--model", default="default")
    options = parser.parse_args()
    with served(COFFEE, options.model) as server:
        throughput(server, 2 * options.clips)
        near_misses(server, options.model, options.clips)
    with served(shipped("grammars") / "home.yaml", options.model) as server:
        soak(server, options.requests)
