"""The ONNX layouts that we read, each known by its inputs' names. A new one is a function and an entry in LAYOUTS."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from onnxruntime import InferenceSession

from commandasr.acoustic import features
from commandasr.acoustic.alphabet import Alphabet
from commandasr.files import read_text

PRIOR_FRAMES = 300
BLANK_NAMES = ("<blk>", "<blank>", "<eps>", "<pad>", "[PAD]")


class Layout(NamedTuple):
    alphabet: Alphabet
    samples_per_frame: int
    inputs: Callable[[np.ndarray], list[np.ndarray]]  # from samples


def read_layout(folder: Path, session: InferenceSession) -> Layout:
    """Raises ValueError with the reason, if the model is not one that we can run."""
    names = tuple(each.name for each in session.get_inputs())
    if names not in LAYOUTS:
        raise ValueError(f"its inputs are {', '.join(names[:5])}; streaming and transducer models can't be used")
    # sherpa-onnx describes a model in its metadata, and the others in files beside it.
    config = _json(folder / "config.json") | _json(folder / "preprocessor_config.json")
    config |= session.get_modelmeta().custom_metadata_map
    return LAYOUTS[names](config, session.get_inputs()[0].shape, _alphabet(folder, config, session))


def _nemo(config: dict[str, Any], shape: list[Any], alphabet: Alphabet) -> Layout:
    if config.get("normalize_type", "per_feature") != "per_feature" or config.get("is_giga_am", "0") != "0":
        raise ValueError("only NeMo models with per-feature normalisation can be used")
    bins = shape[1] if isinstance(shape[1], int) else config.get("features_size", 80)

    def inputs(samples: np.ndarray) -> list[np.ndarray]:
        mel = features.normalise(features.log_mel(samples, bins), PRIOR_FRAMES)
        return [mel.T[None], np.array([len(mel)])]

    return Layout(alphabet, features.HOP * int(config.get("subsampling_factor", 8)), inputs)


def _zipformer(config: dict[str, Any], shape: list[Any], alphabet: Alphabet) -> Layout:
    extract = {"fbank": features.kaldi_fbank, "mfcc": features.kaldi_mfcc}[config.get("features", "fbank")]
    bins = shape[2] if isinstance(shape[2], int) else 80

    def inputs(samples: np.ndarray) -> list[np.ndarray]:
        frames = extract(samples, bins)
        return [frames[None], np.array([len(frames)])]

    return Layout(alphabet, features.HOP * int(config.get("subsampling_factor", 4)), inputs)


def _optimum_wav2vec2(config: dict[str, Any], _: list[Any], alphabet: Alphabet) -> Layout:
    prepare = features.standard_score if config.get("do_normalize", True) else np.asarray
    return Layout(alphabet, math.prod(config["conv_stride"]), lambda samples: [prepare(samples)[None]])


def _onnx_asr_wav2vec2(config: dict[str, Any], _: list[Any], alphabet: Alphabet) -> Layout:
    return Layout(alphabet, config.get("subsampling_factor", 320), lambda x: [x[None], np.array([len(x)])])


LAYOUTS: dict[tuple[str, ...], Callable[[dict[str, Any], list[Any], Alphabet], Layout]] = {
    ("audio_signal", "length"): _nemo,
    ("x", "x_lens"): _zipformer,
    ("input_values",): _optimum_wav2vec2,
    ("input_values", "input_lengths"): _onnx_asr_wav2vec2,
}


def _json(path: Path) -> dict[str, Any]:
    return json.loads(read_text(path)) if path.is_file() else {}


def _alphabet(folder: Path, config: dict[str, Any], session: InferenceSession) -> Alphabet:
    ids = _json(folder / "vocab.json")
    for path in folder / "vocab.txt", folder / "tokens.txt":
        if path.is_file():
            rows = (line.rstrip().rpartition(" ") for line in read_text(path).split("\n") if line.strip())
            ids = {piece or " ": int(index) for piece, _, index in rows}
    blank = next((ids[name] for name in BLANK_NAMES if name in ids), config.get("pad_token_id"))
    if not ids or blank is None:
        raise ValueError("it needs tokens.txt, vocab.txt or vocab.json, with a blank such as <blk>")
    # A token list may name more than the model puts out (#0, #1), or fewer (added special tokens).
    pieces = {index: piece for piece, index in ids.items() if not (piece[0] == "#" and piece[1:].isdigit())}
    outputs = session.get_outputs()[0].shape[-1]
    count = outputs if isinstance(outputs, int) else max(pieces) + 1
    if not 0 <= blank < count or abs(count - len(pieces)) > 4:
        raise ValueError(f"it puts out {count} tokens, and its token list has {len(pieces)}")
    return Alphabet.from_pieces([pieces.get(index, "") for index in range(count)], blank)
