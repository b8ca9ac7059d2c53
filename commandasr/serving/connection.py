"""One client's events, and the replies to them."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
from wyoming.asr import Transcript
from wyoming.event import Event, Eventable
from wyoming.ping import Pong

from commandasr.acoustic.audio import SAMPLE_RATE
from commandasr.errors import AudioError
from commandasr.result import Result
from commandasr.serving.service import Service
from commandasr.serving.wire import Refusal, Wire
from commandasr.streaming.pcm import Converter

log = logging.getLogger(__name__)

LONGEST_AUDIO = 60  # seconds
LONGEST_TEXT = 2000  # characters
LONGEST_SILENCE = 15  # seconds before a word, when it is for us to end the utterance


@dataclass(frozen=True)
class Manner:
    commands_only: bool = False
    early_answers: bool = False
    patience: float = 1.0


class Request:
    """One utterance to transcribe. Its methods block, and give the reply once there is one."""

    def __init__(self, service: Service, manner: Manner, sender: Mapping[str, Any], converter: Converter) -> None:
        self._service, self._manner, self._sender, self.converter = service, manner, sender, converter
        self._context = service.speech_context(sender)
        self._samples = bytearray()
        self._seconds = 0.0
        self._stream = None
        if manner.early_answers:
            self._stream = service.recognizer.stream(context=self._context, patience=manner.patience)

    def add(self, pcm: bytes) -> Transcript | None:
        rate, width, channels = self.converter.format
        before, self._seconds = self._seconds, self._seconds + len(pcm) / (rate * width * channels)
        if round(self._seconds, 6) > LONGEST_AUDIO:
            raise Refusal("too-long", f"the audio passes the limit of {LONGEST_AUDIO} s")
        samples = self.converter.convert(pcm)
        if self._stream is None:
            self._samples += samples.tobytes()
        elif results := self._stream.feed(samples):
            return self._reply(results[0])
        elif int(self._seconds) > int(before) and self._seconds >= LONGEST_SILENCE and not self._stream.interim():
            return self._reply(Result("silence"))
        return None

    def finish(self) -> Transcript:
        rest = self.converter.drain()
        if self._stream:
            results = self._stream.feed(rest) + self._stream.flush()
            return self._reply(results[0] if results else Result("silence"))
        samples = np.concatenate([np.frombuffer(self._samples, np.float32), rest])
        return self._reply(self._service.recognizer.recognize(samples, SAMPLE_RATE, context=self._context))

    def _reply(self, result: Result) -> Transcript:
        reply = self._service.transcript(result, self._sender, self._manner.commands_only)
        log.debug("heard %s %r, and answered %r", result.kind, result.text, reply.text)
        return reply


class Connection:
    """`decoders` run the acoustic model. Text and `describe` don't queue behind it."""

    def __init__(self, wire: Wire, service: Callable[[], Service], manner: Manner, decoders: Executor) -> None:
        self._wire, self._service, self._manner, self._decoders = wire, service, manner, decoders
        self._begin({})

    async def run(self) -> None:
        while event := await self._wire.read():
            try:
                reply = await self._answer(event)
            except AudioError as error:
                raise Refusal("bad-audio", str(error)) from error
            if reply:
                await self._wire.write(reply)

    async def _answer(self, event: Event) -> Eventable | None:
        match event.type:
            case "describe":
                return self._service().info(self._manner.early_answers)
            case "ping":
                return Pong(_text(event) if event.data.get("text") else None)
            case "transcribe":
                self._begin(_sender(event))
            case "audio-start":
                _format(event)
                self._begin(self._sender)
            case "audio-chunk" if not self._answered:
                return await self._hear(event)
            case "audio-stop":
                return await self._stop()
            case "transcript" | "recognize":  # Home Assistant sends the first, and the protocol names the second
                return await asyncio.to_thread(self._service().intent, _text(event), _sender(event))
        return None  # the protocol has servers drop other events

    def _begin(self, sender: Mapping[str, Any]) -> None:
        self._sender = sender
        self._request: Request | None = None
        self._answered = False

    async def _hear(self, chunk: Event) -> Transcript | None:
        if self._request is None:
            converter = Converter(*_format(chunk))
            self._request = await asyncio.to_thread(Request, self._service(), self._manner, self._sender, converter)
        elif _format(chunk) != self._request.converter.format:
            raise AudioError("the audio's format changed within an utterance")
        if not self._manner.early_answers:
            return self._request.add(chunk.payload or b"")
        reply = await asyncio.get_running_loop().run_in_executor(
            self._decoders, self._request.add, chunk.payload or b""
        )
        self._answered = reply is not None
        return reply

    async def _stop(self) -> Transcript | None:
        request, answered = self._request, self._answered
        self._begin({})
        if answered:
            return None
        if request is None:
            return Transcript("")
        return await asyncio.get_running_loop().run_in_executor(self._decoders, request.finish)


def _format(event: Event) -> tuple[int, ...]:
    values = tuple(event.data.get(key, "") for key in ("rate", "width", "channels"))
    if any(type(value) is not int for value in values):
        raise AudioError("audio needs a rate, a width and channels, each a whole number")
    return values


def _text(event: Event) -> str:
    text = event.data.get("text")
    if not isinstance(text, str):
        raise Refusal("bad-event", "the event needs a text")
    if len(text) > LONGEST_TEXT:
        raise Refusal("too-long", f"the text passes the limit of {LONGEST_TEXT} characters")
    return text.encode(errors="replace").decode()  # JSON can hold half a character, which no reply could


def _sender(event: Event) -> Mapping[str, Any]:
    context = event.data.get("context")
    return context if isinstance(context, dict) else {}
