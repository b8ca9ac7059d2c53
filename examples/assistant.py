"""A small voice assistant for the shipped `home` grammar. It prints what a real one would do.

Usage: python examples/assistant.py [AUDIO] [--model MODEL]. With no AUDIO it listens to the microphone.
"""

import argparse
from contextlib import suppress
from pathlib import Path

from commandasr import CommandAsrError, Recognizer, Result
from commandasr.streaming.sources import microphone, sound_file

ABILITIES = ["SetLight", "SetDevice"]


def respond(result: Result) -> str:
    match result:
        case Result(intent="SetLight", slots=slots):
            return f"Turning {slots['state']} the {slots.get('room', 'nearest')} light."
        case Result(intent="SetDevice", slots=slots):
            return f"Turning {slots['state']} the {slots['name']}."
        case Result(candidate=candidate) if candidate and candidate.unmatched:  # a guess: ask back, never act
            return f'Sorry, I don\'t know "{candidate.unmatched}".'
    return f'I heard "{result.text}", which is not a command.'


def main(audio: Path | None, model: str) -> None:
    recognizer = Recognizer("home", model=model)
    recognizer.set_list("name", ["lamp", "fan", {"in": "(TV|telly)", "out": "TV"}])
    with sound_file(audio) if audio else microphone() as source:
        stream = recognizer.stream(source.sample_rate, intents=ABILITIES)
        print('Say "turn on the kitchen light".')
        for piece in source.pieces:
            for result in stream.feed(piece):
                print(respond(result))
        for result in stream.flush():
            print(respond(result))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audio", nargs="?", type=Path)
    parser.add_argument("--model", default="default")
    try:
        with suppress(KeyboardInterrupt):
            main(**vars(parser.parse_args()))
    except CommandAsrError as error:
        parser.exit(2, f"error: {error}\n")
