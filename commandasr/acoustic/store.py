"""Converted models in the cache: fetched and made once, whole or not at all, and then used with no network."""

import logging
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from commandasr.errors import ModelError
from commandasr.files import cache_folder

logger = logging.getLogger(__name__)

CONVERSION = 1  # raise it when a converter's output changes


class HubModel(NamedTuple):
    repository: str
    revision: str
    size: str


MODELS = {
    "default": HubModel("nvidia/parakeet-ctc-0.6b", "ad09ba1cc62743fbc9814de5d2016fca9096485a", "2.4 GB"),
    "small": HubModel("facebook/wav2vec2-base-960h", "22aad52d435eb6dbaf354bdad9b0da84ce7d6156", "380 MB"),
}
VOCABULARIES = {"default": "tokenizer.json", "small": "vocab.json"}


def model_folder(model: str | Path) -> Path:
    """The folder of an ONNX model, given as one of our names or as a folder."""
    for name, source in MODELS.items():
        if model in (name, source.repository):
            return cached(f"{Path(source.repository).name}-{source.revision[:8]}", _converter(name))
    if not Path(model).is_dir():
        raise ModelError(f"{model}: no such model; give {', '.join(MODELS)} or the folder of an ONNX model")
    return Path(model)


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """A folder of the cache, which `make` fills the first time."""
    folder = cache_folder() / "models" / f"{name}-v{CONVERSION}"
    if folder.is_dir():
        return folder
    draft = folder.with_name(f"{folder.name}.draft")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():  # another process may have made it while we waited
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                try:
                    make(draft)
                    draft.rename(folder)
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise ModelError(f"{folder}: can't write: {error}; set COMMANDASR_CACHE to a folder with room") from error
    return folder


def fetch(source: HubModel, files: list[str], advice: str = "Try again later.") -> Path:
    """The folder of a hub repository's files. Once they are here, this makes no network call."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repository, revision, size = source
    paths = [try_to_load_from_cache(repository, name, revision=revision) for name in files]
    if not all(isinstance(path, str) for path in paths):
        logger.warning("Fetching %s (%s) from huggingface.co. This happens once.", repository, size)
        try:
            paths = [hf_hub_download(repository, name, revision=revision) for name in files]
        except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
            raise ModelError(f"can't fetch {repository}: {error}\n{advice}") from error
    return Path(str(paths[0])).parent


def checkpoint_folder(name: str) -> Path:
    others = " or ".join(f"--model {other} ({MODELS[other].repository})" for other in MODELS if other != name)
    files = ["config.json", "preprocessor_config.json", VOCABULARIES[name], "model.safetensors"]
    return fetch(MODELS[name], files, f"Try again later, or use {others}.")


def _converter(name: str) -> Callable[[Path], None]:
    def fetch_and_convert(folder: Path) -> None:
        from commandasr.acoustic.convert import convert

        source = checkpoint_folder(name)
        logger.warning("Converting %s to ONNX. This happens once.", MODELS[name].repository)
        convert(source, folder)

    return fetch_and_convert
