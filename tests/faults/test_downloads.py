"""The real hub client, against a mock hub on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from commandasr.acoustic import store

FILES = {"tokens.txt": b"<blk> 0\n", "model.onnx": bytes(range(256)) * 4000}
COMMIT = "a" * 40
FETCH = """
from commandasr.acoustic.store import model_folder
print(model_folder("owner/model"))
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        if self.path.startswith("/api/models/owner/model"):
            files = [{"rfilename": name, "size": len(body)} for name, body in FILES.items()]
            body = json.dumps({"id": "owner/model", "sha": COMMIT, "siblings": files}).encode()
        else:
            body = FILES.get(Path(self.path).name, b"")
        in_git = hashlib.sha1(b"blob %d\0" % len(body) + body)
        start = int(self.headers.get("Range", "bytes=0-")[6:].partition("-")[0])  # older clients resume
        self.send_response(404 if not body else 206 if start else 200)
        self.send_header("ETag", f'"{(hashlib.sha256(body) if len(body) > 1000 else in_git).hexdigest()}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("Content-Length", str(len(body) - start))
        self.end_headers()
        return body[start:]

    def do_GET(self):
        body = self.do_HEAD()
        self.server.sent.append(Path(self.path).name)
        if body == FILES["model.onnx"] and not self.server.may_finish.is_set():
            self.wfile.write(body[: len(body) // 2])
            self.server.half_sent.set()
            self.server.may_finish.wait(60)
        else:
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.sent, server.half_sent, server.may_finish = [], threading.Event(), threading.Event()
        server.may_finish.set()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.may_finish.set()
        server.shutdown()


@pytest.fixture
def fetch(python, hub, tmp_path):
    return lambda before="", cache="cache": python(
        before + FETCH,
        COMMANDASR_CACHE=tmp_path / cache,
        HF_HOME=tmp_path / "hf",
        HF_HUB_CACHE=tmp_path / "hf" / "hub",
        HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}",
        HF_HUB_OFFLINE=0,
        HF_HUB_DISABLE_IMPLICIT_TOKEN=1,
        no_proxy="127.0.0.1",
    )


def fetched(process):
    output, errors = process.communicate(timeout=60)
    assert process.returncode == 0, errors
    return {path.name: path.read_bytes() for path in Path(output.strip()).iterdir()}


def test_after_a_killed_download_two_runs_at_once_fetch_it_once(fetch, hub):
    hub.may_finish.clear()
    first = fetch()
    assert hub.half_sent.wait(60)
    first.kill()
    first.wait()
    hub.may_finish.set()
    assert [fetched(process) for process in [fetch(), fetch()]] == [FILES, FILES]
    assert hub.sent.count("model.onnx") == 2


def test_a_full_disk_says_what_to_do_and_damaged_downloads_are_fetched_again(fetch, tmp_path):
    full = fetch("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))")
    assert "Set HF_HOME to a folder with room" in full.communicate(timeout=60)[1].splitlines()[-1]
    assert fetched(fetch()) == FILES
    for name, body in FILES.items():
        [path] = tmp_path.glob(f"hf/hub/*/snapshots/*/{name}")
        assert store._is_as_named(path)
        path.resolve().chmod(0o644)
        path.write_bytes(b"?" + body[1:])
    assert fetched(fetch(cache="another")) == FILES
