import asyncio
import logging
import signal
import socket
import subprocess
import sys
from contextlib import AsyncExitStack
from functools import partial
from unittest.mock import AsyncMock, Mock

import pytest
from click.testing import CliRunner
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.info import Describe, Info
from wyoming.intent import Entity, Intent, Recognize

from commandasr import InputError, Recognizer
from commandasr.cli import main
from commandasr.serving import server, wire
from commandasr.serving.connection import Manner
from commandasr.serving.discovery import announced
from commandasr.serving.reloading import Reloader

KITCHEN = "turn on the kitchen light"
client_of = partial(AsyncTcpClient, "127.0.0.1", read_timeout=60)


@pytest.fixture(scope="module")
def files(tmp_path_factory, player_yaml):
    folder = tmp_path_factory.mktemp("served")
    (grammar := folder / "player.yaml").write_text(player_yaml)
    (areas := folder / "areas.yaml").write_text("assist_satellite.hall: Hall")
    return Reloader(grammar, partial(Recognizer, grammar, model="small"), None, areas, {})


@pytest.fixture
def serve(files, caplog):
    """Run `talk(port)` against a server."""

    async def run(talk, manner):
        async with server.Server(files, manner).listening("127.0.0.1", 0) as (_, port):
            return await talk(port)

    yield lambda talk, **manner: asyncio.run(run(talk, Manner(**manner)))
    assert not [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]


def spoken(samples):
    """The events of one utterance, in Home Assistant's order."""
    chunks = [AudioChunk(16000, 2, 1, samples[at : at + 1024].tobytes()) for at in range(0, len(samples), 1024)]
    return [Transcribe(language="en"), AudioStart(16000, 2, 1), *chunks, AudioStop()]


async def exchange(client, events):
    for each in events:
        await client.write_event(each.event())
    return await client.read_event()


async def ask(events, port):
    async with client_of(port) as client:
        return await exchange(client, events)


def test_it_describes_both_services(serve):
    info = Info.from_event(serve(partial(ask, [Describe()])))
    assert info.asr[0].models[0].languages == info.intent[0].models[0].languages == ["en"]
    assert info.asr[0].requires_external_vad


def test_many_clients_get_the_transcripts_that_one_gets(serve, say, caplog):
    caplog.set_level(logging.INFO)
    requests = [spoken(say(0.3, each, 0.3)) for each in ("command.wav", "near-miss.wav", "turn off the lights", 0.1)]

    async def talk(port):
        async with client_of(port) as client:
            alone = [await exchange(client, events) for events in requests]
        assert await asyncio.gather(*(ask(events, port) for events in requests * 2)) == alone * 2
        return [Transcript.from_event(event).text for event in alone]

    assert serve(talk) == [KITCHEN, "turn on the oven light", "turn off the lights", ""]
    assert "kitchen" not in caplog.text
    assert serve(partial(ask, requests[1]), commands_only=True).data["text"] == ""


def test_an_early_answer_comes_before_the_audio_stops_and_only_once(serve, say):
    async def talk(port):
        async with client_of(port) as client:
            reply = await exchange(client, spoken(say(0.3, "command.wav", 1, "speech.wav"))[:-1])
            assert reply.data["text"] == KITCHEN
            assert not Info.from_event(await exchange(client, [AudioStop(), Describe()])).asr[0].requires_external_vad
            assert (await exchange(client, spoken(say(0.3, "command.wav")))).data["text"] == KITCHEN
            assert (await exchange(client, spoken(say(16))[:-1])).data["text"] == ""

    serve(talk, early_answers=True)


@pytest.mark.parametrize("asking", [Transcript, Recognize])
def test_intents(serve, asking):
    def intent(text, **context):
        reply = serve(partial(ask, [asking(text, context)]))
        assert "text" not in reply.data
        return Intent.from_event(reply) if reply.type == "intent" else reply.type

    assert intent("Set the volume to 40.") == Intent("SetVolume", [Entity("volume", 40)])
    assert intent("turn off the lights", satellite_id="assist_satellite.hall").entities == [Entity("area", "Hall")]
    assert intent("remember a {{ b }} c").entities == [Entity("note", "a {{ b }} c")]
    assert intent("turn off the lights", device_id=["unknown"]) == "not-recognized"
    assert intent("turn on the oven light") == intent("") == "not-recognized"


@pytest.mark.parametrize(
    ("rubbish", "code"),
    [
        (b"GET / HTTP/1.1\r\n\r\n", "bad-event"),
        (b"\xff\xfe\x00\n", "bad-event"),
        (b"[1]\n", "bad-event"),
        (b"{}\n", "bad-event"),
        (b"[" * 5000 + b"\n", "bad-event"),
        (b"x" * 200_000, "bad-event"),
        (b'{"type": "transcribe", "data": 3}\n', "bad-event"),
        (b'{"type": "recognize", "data": {"text": 3}}\n', "bad-event"),
        (b'{"type": "audio-chunk", "payload_length": 999999999}\n', "too-large"),
        (b'{"type": "audio-start", "data": {"rate": "fast"}}\n', "bad-audio"),
        ([AudioChunk(0, 2, 1, b"00")], "bad-audio"),
        ([AudioChunk(16000, 2, 1, b"00"), AudioChunk(8000, 2, 1, b"00")], "bad-audio"),
        ([AudioChunk(16000, 2, 1, bytes(32000))] * 90, "too-long"),
        ([Recognize("stop " * 500)], "too-long"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_rubbish_is_refused_with_a_reason_and_harms_no_other_client(serve, rubbish, code):
    async def talk(port):
        async with client_of(port) as good, client_of(port) as bad:
            if isinstance(rubbish, bytes):
                bad._writer.write(rubbish)
            refusal = await exchange(bad, [] if isinstance(rubbish, bytes) else rubbish)
            assert (refusal.type, refusal.data["code"], await bad.read_event()) == ("error", code, None)
            assert (await exchange(good, [Recognize("stop")])).data["name"] == "Stop"

    serve(talk)


def test_clients_that_hang_up_harm_no_other(serve, say):
    events = spoken(say(0.3, "command.wav"))

    async def talk(port):
        for sent, half_an_event in [(events, b""), (events[:9], b'{"type": "audio-chunk", "payload_length": 9}\n12')]:
            async with client_of(port) as client:
                for each in sent:
                    await client.write_event(each.event())
                client._writer.write(half_an_event)
        return await ask(events, port)

    assert serve(talk).data["text"] == KITCHEN


def test_a_stalled_client_is_dropped(serve, monkeypatch):
    monkeypatch.setattr(wire, "LONGEST_WAIT", 0.05)
    assert serve(partial(ask, [AudioStart(16000, 2, 1)])).data["code"] == "timeout"


@pytest.mark.parametrize(("stalled", "reply"), [(0, "info"), (1000, "error")])
def test_a_full_server_makes_room_only_at_a_stalled_clients_cost(serve, monkeypatch, stalled, reply):
    monkeypatch.setattr(server, "MOST_CONNECTIONS", 3)
    monkeypatch.setattr(server, "STALLED", stalled)

    async def talk(port):
        async with AsyncExitStack() as stack:
            for _ in range(3):
                await exchange(await stack.enter_async_context(client_of(port)), [Describe()])
            return await ask([Describe()], port)

    assert serve(talk).type == reply


def test_the_command_reloads_its_lists_and_stops_on_sigterm(tmp_path):
    (lists := tmp_path / "lists.yaml").write_text("room: [attic]")
    arguments = ["serve", "home", "--model", "small", "--lists", lists, "--uri", "tcp://127.0.0.1:0"]
    command = [sys.executable, "-c", "from commandasr.cli import main; main()", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            port = int(next(line for line in process.stderr if "listening on" in line).rpartition(":")[2])
            lists.write_text("room: [cellar]")
            assert process.stderr.readline() == "reloaded\n"
            assert asyncio.run(ask([Recognize("turn on the cellar light")], port)).data["name"] == "SetLight"
            with socket.create_connection(("127.0.0.1", port)):
                process.send_signal(signal.SIGTERM)
                assert (process.communicate(timeout=60), process.returncode) == (("", ""), 0)
        finally:
            process.kill()


@pytest.mark.parametrize("uri", ["127.0.0.1:10300", "tcp://127.0.0.1", "tcp://127.0.0.1:99999", "stdio://"])
def test_a_bad_uri_is_refused(uri):
    run = CliRunner().invoke(main, ["serve", "home", "--model", "small", "--uri", uri])
    assert run.exit_code == 2
    assert "expected tcp://HOST:PORT" in run.stderr


def test_a_port_in_use_is_refused(serve, files):
    with pytest.raises(InputError, match="already in use"):
        serve(partial(server.Server(files, Manner()).run, "127.0.0.1"))


def test_zeroconf_announces_and_withdraws(monkeypatch):
    announcer = Mock(return_value=AsyncMock())
    monkeypatch.setitem(sys.modules, "zeroconf", Mock(Error=LookupError))
    monkeypatch.setitem(sys.modules, "wyoming.zeroconf", Mock(HomeAssistantZeroconf=announcer))

    async def announce(host):
        async with announced(host, 10300):
            announcer.return_value.register_server.assert_awaited_once()

    asyncio.run(announce("0.0.0.0"))
    port, name, host = announcer.call_args.args
    assert (port, name.startswith("commandasr-"), host) == (10300, True, None)
    announcer.return_value._aiozc.async_close.assert_awaited_once()
    with pytest.raises(InputError, match="other machines"):
        asyncio.run(announce("127.0.0.1"))
