"""Running the acoustic model on a Dask cluster. Workers get samples and send back scores, so they share no files."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from commandasr.acoustic.model import AcousticModel, load_model
from commandasr.acoustic.speech import Scores, score_speech
from commandasr.acoustic.store import model_folder
from commandasr.errors import CommandAsrError, InputError, ModelError
from commandasr.evaluation.scoring import FRONT_END

PATIENCE = 10  # seconds, for the scheduler and for a first worker
CLIPS_PER_THREAD = 4

_loading = threading.Lock()
_load_once = cache(load_model)


class Cluster:
    def __init__(self, client: Any, address: str, model: str) -> None:
        self._client, self._address, self._model = client, address, model
        self._build = _build(model_folder(model))
        self.backlog = CLIPS_PER_THREAD * sum(client.nthreads().values())

    def submit(self, samples: np.ndarray) -> Callable[[], Scores]:
        with _blamed_on(self._address):
            future = self._client.submit(_score, self._model, self._build, samples, pure=False)
        return _blamed_on(self._address)(future.result)


@contextmanager
def connect(address: str, model: str | Path = "default") -> Iterator[Cluster]:
    """Workers for `score_clips`. Each loads `model` for itself, so a folder must have the same path on all."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("a cluster needs Dask: install commandasr with its [cluster] extra") from error
    with _blamed_on(address):
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    with client:
        with _blamed_on(address):
            client.wait_for_workers(1, timeout=PATIENCE)
        yield Cluster(client, address, str(Path(model).absolute() if model_folder(model) == Path(model) else model))


@contextmanager
def _blamed_on(address: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Dask passes on whatever the network or a worker raised
        cause = error if isinstance(error, CommandAsrError) else f"{type(error).__name__}: {error}"
        raise ModelError(f"the cluster at {address}: {cause}") from error


def _score(name: str, build: tuple[Any, ...], samples: np.ndarray) -> Scores:
    with _loading:
        model: AcousticModel = _load_once(name)
    if _build(model.folder) != build:
        raise ModelError("a worker has another model or version of commandasr; install the same everywhere")
    return score_speech(model, samples)


def _build(folder: Path) -> tuple[Any, ...]:
    """What must agree for a worker's scores to be cached as ours."""
    return FRONT_END, *((path.name, path.stat().st_size) for path in sorted(folder.glob("*.onnx")))
