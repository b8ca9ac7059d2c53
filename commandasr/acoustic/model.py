"""One loader for CTC models in the standard ONNX layouts, ours and other people's."""

import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from commandasr.acoustic import features
from commandasr.acoustic.audio import SAMPLE_RATE
from commandasr.acoustic.runtime import open_session
from commandasr.acoustic.store import model_folder
from commandasr.errors import ModelError
from commandasr.files import read_text

PRIOR_FRAMES = 300


@dataclass(frozen=True)
class Alphabet:
    """A model's tokens as plain text: lower case, with a space for the word mark, and empty for special ones."""

    tokens: tuple[str, ...]
    blank: int

    @classmethod
    def from_pieces(cls, pieces: list[str], blank: int) -> "Alphabet":
        def plain(piece: str) -> str:
            return "" if re.fullmatch(r"<.+>|\[.+\]", piece) else re.sub("[▁|]", " ", piece).lower()

        return cls(tuple("" if index == blank else plain(piece) for index, piece in enumerate(pieces)), blank)

    def greedy(self, log_probs: np.ndarray) -> str:
        """The best token in each frame, with no language model."""
        best = log_probs.argmax(axis=1)
        return " ".join("".join(self.tokens[token] for token in best[np.diff(best, prepend=-1) != 0]).split())


@dataclass(frozen=True)
class AcousticModel:
    folder: Path
    session: onnxruntime.InferenceSession
    alphabet: Alphabet
    samples_per_frame: int
    inputs: Callable[[np.ndarray], list[np.ndarray]]

    @property
    def frame_seconds(self) -> float:
        return self.samples_per_frame / SAMPLE_RATE

    def score(self, samples: np.ndarray) -> np.ndarray:
        """Log-probabilities, [frames, tokens]."""
        names = [each.name for each in self.session.get_inputs()]
        logits = self.session.run(None, dict(zip(names, self.inputs(samples), strict=True)))[0][0]
        logits -= logits.max(axis=1, keepdims=True)
        return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))


def load_model(model: str | Path = "default", threads: int | None = None) -> AcousticModel:
    folder = model_folder(model)
    paths = [path for name in ("model.int8.onnx", "model.onnx") if (path := folder / name).is_file()]
    if not paths:
        raise ModelError(f"{folder}: holds neither model.int8.onnx nor model.onnx")
    session = open_session(paths[0], threads)
    inputs = tuple(each.name for each in session.get_inputs())
    if inputs not in LAYOUTS:
        raise ModelError(f"{paths[0]}: is not a CTC model that we know: its inputs are {', '.join(inputs)}")
    try:
        return LAYOUTS[inputs](folder, session)
    except (KeyError, ValueError) as error:
        raise ModelError(f"{folder}: the model's description is incomplete: {error}") from error


def _nemo(folder: Path, session: onnxruntime.InferenceSession) -> AcousticModel:
    """sherpa-onnx describes the model in its metadata, and onnx-asr in config.json."""
    config = _json(folder / "config.json") if (folder / "config.json").is_file() else {}
    config |= session.get_modelmeta().custom_metadata_map
    if config.get("normalize_type", "per_feature") != "per_feature":
        raise ModelError(f"{folder}: only NeMo models with per-feature normalisation are supported")
    pieces = _listed_pieces(folder, session)
    declared_bins = session.get_inputs()[0].shape[1]
    bins = declared_bins if isinstance(declared_bins, int) else config.get("features_size", 80)

    def inputs(samples: np.ndarray) -> list[np.ndarray]:
        mel = features.normalise(features.log_mel(samples, bins), PRIOR_FRAMES)
        return [mel.T[None], np.array([len(mel)])]

    alphabet = Alphabet.from_pieces(pieces, pieces.index("<blk>"))
    return AcousticModel(folder, session, alphabet, features.HOP * int(config.get("subsampling_factor", 8)), inputs)


def _wav2vec2(folder: Path, session: onnxruntime.InferenceSession) -> AcousticModel:
    config, ids = _json(folder / "config.json"), _json(folder / "vocab.json")
    prepare = features.standard_score if _json(folder / "preprocessor_config.json")["do_normalize"] else np.asarray
    alphabet = Alphabet.from_pieces(_by_id(ids, session), config["pad_token_id"])
    return AcousticModel(
        folder, session, alphabet, math.prod(config["conv_stride"]), lambda samples: [prepare(samples)[None]]
    )


LAYOUTS: dict[tuple[str, ...], Callable[[Path, onnxruntime.InferenceSession], AcousticModel]] = {
    ("audio_signal", "length"): _nemo,
    ("input_values",): _wav2vec2,
}


def _json(path: Path) -> dict[str, Any]:
    return json.loads(read_text(path))


def _listed_pieces(folder: Path, session: onnxruntime.InferenceSession) -> list[str]:
    path = folder / "tokens.txt" if (folder / "tokens.txt").is_file() else folder / "vocab.txt"
    rows = (line.rstrip().rpartition(" ") for line in read_text(path).split("\n") if line.strip())
    return _by_id({piece or " ": int(index) for piece, _, index in rows}, session)


def _by_id(ids: dict[str, int], session: onnxruntime.InferenceSession) -> list[str]:
    """One piece for each of the model's outputs: a token list may name more of them, or fewer."""
    pieces = {index: piece for piece, index in ids.items()}
    outputs = session.get_outputs()[0].shape[-1]
    return [pieces.get(index, "") for index in range(outputs if isinstance(outputs, int) else max(pieces) + 1)]
