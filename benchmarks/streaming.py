"""`recognizer.stream()`: the coffee orders joined end to end, how long an answer takes, and an hour of noise.

Usage: python benchmarks/streaming.py [--clips N] [--minutes M] [--model MODEL]

Endpointing was tuned on the even-numbered clips, so the odd-numbered ones are shown apart.
"""

import argparse
import time
from contextlib import contextmanager
from itertools import cycle
from unittest.mock import patch

import numpy as np
import psutil
import xxhash
from corpus import COFFEE, manifest, noise, noisy

from commandasr import Recognizer
from commandasr.acoustic.audio import SAMPLE_RATE, read_audio
from commandasr.acoustic.model import AcousticModel
from commandasr.streaming.activity import Activity

PIECE = 512  # samples, as from a microphone


def pcm(samples):
    return (np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()


@contextmanager
def sharing_scores(scores, reuse):
    """Keep the acoustic model's outputs; with `reuse`, look up the very same samples rather than score them again."""
    score = AcousticModel.score

    def shared(model, samples):
        key = xxhash.xxh3_128_digest(samples.tobytes())
        if not (reuse and key in scores):
            scores[key] = score(model, samples)
        return scores[key]

    with patch.object(AcousticModel, "score", shared):
        yield


def listen_live(recognizer, audio):
    """Each result, when a live listener would have it, and the longest that one piece took in its last pause."""
    stream, timed, spent, clock = recognizer.stream(), [], [], 0.0
    for start in range(0, len(audio), 2 * PIECE):
        began = time.perf_counter()
        results = stream.feed(audio[start : start + 2 * PIECE])
        spent.append(time.perf_counter() - began)
        clock = max(clock, len(spent) * PIECE / SAMPLE_RATE) + spent[-1]
        for result in results:
            timed.append((result, clock, max(spent[int(result.words[-1].start * SAMPLE_RATE / PIECE) :])))
    return timed + [(result, clock, 0) for result in stream.flush()]


def listen_in_random_pieces(recognizer, audio):
    stream, results, start, random = recognizer.stream(), [], 0, np.random.default_rng(0)
    while start < len(audio):
        size = int(2 ** random.uniform(0, 18))
        results += stream.feed(audio[start : start + size])
        start += size
    return results + stream.flush()


def is_right(result, row):
    return (result.intent, result.slots) == (row["intent"], row["slots"])


def overlaps(result, span):
    return result.words[0].start < span[1] and span[0] < result.words[-1].end


def coffee(recognizer, rows, snr, spans=None):
    """`spans` are the orders' times in the stream, from the first word to the last as heard in the clean clips."""
    clips = [pcm(noisy(row["audio"], snr) if snr else read_audio(row["audio"])) for row in rows]
    alone = [recognizer.recognize(clip, SAMPLE_RATE) for clip in clips]
    starts = np.cumsum([0, *map(len, clips[:-1])]) / 2 / SAMPLE_RATE
    spans = spans or [(at + r.words[0].start, at + r.words[-1].end) for at, r in zip(starts, alone, strict=True)]
    with sharing_scores(scores := {}, reuse=False):
        timed = listen_live(recognizer, b"".join(clips))
    with sharing_scores(scores, reuse=True):
        same = listen_in_random_pieces(recognizer, b"".join(clips)) == [result for result, *_ in timed]
    strays = [result for result, *_ in timed if not any(overlaps(result, span) for span in spans)]
    print(f"\n{f'kitchen noise at {snr} dB' if snr else 'clean'}: the same results in random pieces: {same}")
    print(f"  results between orders: {len(strays)}, of which commands: {sum(bool(r.intent) for r in strays)}")
    for name, numbers in [("all", range(len(rows))), ("odd", range(1, len(rows), 2))]:
        heard = {n: [each for each in timed if overlaps(each[0], spans[n])] for n in numbers}
        commands = {n: [result for result, *_ in heard[n] if result.intent] for n in numbers}
        right = sum(len(commands[n]) == 1 and is_right(commands[n][0], rows[n]) for n in numbers)
        wrong = sum(any(not is_right(result, rows[n]) for result in commands[n]) for n in numbers)
        right_alone = sum(is_right(alone[n], rows[n]) for n in numbers)
        wrong_alone = sum(bool(alone[n].intent) for n in numbers) - right_alone
        split = sum(len(heard[n]) > 1 for n in numbers)
        merged = sum(any(sum(overlaps(r, span) for span in spans) > 1 for r, *_ in heard[n]) for n in numbers)
        print(f"  {name} {len(numbers)}: split {split}, merged {merged}")
        print(f"    stream: right {right / len(numbers):.1%}, wrong {wrong}")
        print(f"    clip by clip: right {right_alone / len(numbers):.1%}, wrong {wrong_alone}")
        answered = [n for n in numbers if heard[n]]
        finished = [n for n in answered if {"milkAmount", "sugarAmount"} <= rows[n]["slots"].keys()]
        print_delays("nothing can follow", [(*heard[n][-1], spans[n][1]) for n in finished])
        print_delays("every order", [(*heard[n][-1], spans[n][1]) for n in answered])
    return spans


def print_delays(name, answers):
    """Live, decoding overlaps the wait. `added` counts it as if it did not."""
    delays = [(r.decided_at - end, live - end, r.decided_at - end + decoding) for r, live, decoding, end in answers]
    if delays:
        columns = zip(["audio waited", "live", "added"], *np.percentile(delays, [50, 95], axis=0) * 1000, strict=True)
        figures = ", ".join(f"{label} {median:.0f}/{tail:.0f}" for label, median, tail in columns)
        print(f"    {name} ({len(delays)}), median/95th percentile in ms: {figures}")


def cpu_apart_from_voice_detection(recognizer, samples):
    """CPU seconds for each second of audio."""
    audio, stream, hear, detecting = pcm(samples), recognizer.stream(), Activity.hear, []

    def timed(activity, chunks):
        began = time.process_time()
        heard = hear(activity, chunks)
        detecting.append(time.process_time() - began)
        return heard

    with patch.object(Activity, "hear", timed):
        began = time.process_time()
        for start in range(0, len(audio), 2 * PIECE):
            stream.feed(audio[start : start + 2 * PIECE])
    return (time.process_time() - began - sum(detecting)) * SAMPLE_RATE / len(samples)


def idle(recognizer, minutes):
    sounds = [*map(noise, ["kitchen", "coffee-shop", "music"]), *(read_audio(r["audio"]) for r in manifest("sounds"))]
    stream, results, seconds, memory = recognizer.stream(), [], 0.0, {}
    for sound in cycle(sounds):
        for start in range(0, len(sound), SAMPLE_RATE):
            results += stream.feed(sound[start : start + SAMPLE_RATE])
        seconds += len(sound) / SAMPLE_RATE
        memory[int(seconds / 600)] = psutil.Process().memory_info().rss >> 20
        if seconds >= minutes * 60:
            break
    results += stream.flush()
    commands = [result.text for result in results if result.intent]
    print(f"{seconds / 60:.0f} minutes of noise and sounds: {len(results)} results, commands: {commands}")
    print(f"  MB resident, each ten minutes: {list(memory.values())}")
    sentences = [part for row in manifest("open-speech")[:4] for part in (read_audio(row["audio"]), [0] * SAMPLE_RATE)]
    speech = cpu_apart_from_voice_detection(recognizer, np.concatenate(sentences))
    silence = cpu_apart_from_voice_detection(recognizer, np.random.default_rng(0).normal(0, 1e-3, 60 * SAMPLE_RATE))
    print(f"  CPU ms a second, voice detection apart: speech {speech * 1e3:.0f}, silence {silence * 1e3:.2f}", end="")
    print(f" ({silence / speech:.2%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, help="take only the first N orders")
    parser.add_argument("--minutes", type=float, default=60, help="of noise")
    parser.add_argument("--model", default="default")
    options = parser.parse_args()
    idle(Recognizer("home", model=options.model), options.minutes)
    recognizer, rows = Recognizer(COFFEE, model=options.model), manifest("coffee")[: options.clips]
    coffee(recognizer, rows, 12, spans=coffee(recognizer, rows, None))
