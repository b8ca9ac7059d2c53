"""Converted models in the cache: fetched and made once, whole or not at all, and then used with no network."""

import errno
import hashlib
import logging
import re
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock
from safetensors import SafetensorError

from commandasr.acoustic.seals import is_intact, seal, seal_of
from commandasr.errors import InputError, ModelError
from commandasr.files import cache_folder, sync

logger = logging.getLogger(__name__)

CONVERSION = 1  # raise it when models that were converted earlier must no longer be used
CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EROFS)
ONNX_NAMES = ("model.int8.onnx", "model.onnx")
DESCRIPTIONS = ("config.json", "preprocessor_config.json", "tokenizer.json", "vocab.json", "vocab.txt", "tokens.txt")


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
    """The folder of an ONNX model, given one of our names, a folder, or the name of a repository on the hub."""
    if ours := next((name for name, source in MODELS.items() if model in (name, source.repository)), None):
        repository, revision, _ = MODELS[ours]
        key = f"{Path(repository).name}-{revision[:8]}"
        return cached(key, lambda folder: _convert(checkpoint_folder(ours), folder, repository))
    path, checkpoint = Path(model), Path(model) / "model.safetensors"
    if checkpoint.is_file() and not any((path / name).is_file() for name in ONNX_NAMES):
        place = zlib.crc32(str(path.resolve()).encode(errors="replace"))
        edition = zlib.crc32(ascii((checkpoint.resolve(), checkpoint.stat().st_mtime_ns)).encode())
        return cached(f"local-{place:08x}", lambda folder: _convert(path, folder, model), edition)
    if path.is_dir():
        return path
    # What looks like a mistyped path is not sent to the hub.
    if isinstance(model, str) and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model) and not path.parent.exists():
        return cached(model.replace("/", "--"), lambda folder: _from_hub(model, folder))
    raise ModelError(f"{model}: no such model; give {', '.join(MODELS)}, a model's folder, or owner/name on the hub")


def cached(name: str, make: Callable[[Path], None], edition: int | None = None) -> Path:
    """A folder of the cache, which `make` fills the first time and after damage. It replaces the name's older ones."""
    folder = cache_folder() / "models" / f"{name}-v{CONVERSION}{'' if edition is None else f'.{edition}'}"
    try:
        if is_intact(folder):
            return folder
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not is_intact(folder):  # another process may have made it while we waited
                _make(folder, make)
                _remove_older(name, folder)
    except (OSError, InputError) as error:
        raise ModelError(f"{folder}: can't write: {error}; set COMMANDASR_CACHE to a folder with room") from error
    return folder


def _make(folder: Path, make: Callable[[Path], None]) -> None:
    if folder.exists():
        logger.warning("%s is damaged, and is being made again.", folder)
    draft, damaged = (folder.with_name(f"{folder.name}.{ending}") for ending in ("draft", "damaged"))
    for left_by_a_kill in draft, damaged:
        shutil.rmtree(left_by_a_kill, ignore_errors=True)
    draft.mkdir()
    try:
        make(draft)
        sync(draft)
        if folder.exists():
            folder.rename(damaged)
        seal(draft, seal_of(folder))
        draft.rename(folder)
    finally:
        for unwanted in draft, damaged:
            shutil.rmtree(unwanted, ignore_errors=True)


def _remove_older(name: str, current: Path) -> None:
    for folder in current.parent.iterdir():
        version = re.fullmatch(rf"{re.escape(name)}-v(\d+)(\.\d+)?", folder.name)
        if version and int(version[1]) <= CONVERSION and folder != current:
            shutil.rmtree(folder, ignore_errors=True)
            seal_of(folder).unlink(missing_ok=True)


def fetch(source: HubModel, files: list[str], advice: str = "Try again later.") -> Path:
    """The folder of a hub repository's files. Once they are here, this makes no network call."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repository, revision, size = source
    try:
        paths = {name: try_to_load_from_cache(repository, name, revision=revision) for name in files}
        wanted = [name for name, path in paths.items() if not (isinstance(path, str) and _is_as_named(Path(path)))]
        if wanted:
            logger.warning("Fetching %s (%s) from huggingface.co. This happens once.", repository, size)
        for name in wanted:
            is_damaged = isinstance(paths[name], str)
            paths[name] = hf_hub_download(repository, name, revision=revision, force_download=is_damaged)
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        if isinstance(error, OSError) and error.errno in CANNOT_WRITE:
            advice = "Set HF_HOME to a folder with room."
        raise ModelError(f"can't fetch {repository}: {error}\n{advice}") from error
    return Path(str(paths[files[0]])).parent


def _is_as_named(path: Path) -> bool:
    """The hub's client links each file to a blob that is named for its hash, and never checks that."""
    name = path.readlink().name if path.is_symlink() else ""

    def matches(checksum: Any) -> bool:
        with path.open("rb") as file:
            return bool(hashlib.file_digest(file, lambda: checksum).hexdigest() == name)

    if len(name) == 40:  # git's hash, or a mirror's plain one
        return matches(hashlib.sha1(b"blob %d\0" % path.stat().st_size)) or matches(hashlib.sha1())
    return len(name) != 64 or matches(hashlib.sha256())


def checkpoint_folder(name: str) -> Path:
    others = " or ".join(f"--model {other} ({MODELS[other].repository})" for other in MODELS if other != name)
    files = ["config.json", "preprocessor_config.json", VOCABULARIES[name], "model.safetensors"]
    return fetch(MODELS[name], files, f"Try again later, or use {others}.")


def _from_hub(repository: str, folder: Path) -> None:
    from huggingface_hub import model_info

    try:
        info = model_info(repository, files_metadata=True)
    except Exception as error:
        raise ModelError(f"{repository}: is no folder, and can't be fetched from the hub: {error}") from error
    sizes = {file.rfilename: file.size or 0 for file in info.siblings or []}
    weights = next((name for name in (*ONNX_NAMES, "model.safetensors") if name in sizes), None)
    if weights is None:
        raise ModelError(f"{repository}: holds none of {', '.join(ONNX_NAMES)} and model.safetensors")
    files = [name for name in sizes if name in DESCRIPTIONS or name.startswith(weights)]
    total = sum(sizes[name] for name in files)
    source = fetch(HubModel(repository, str(info.sha), f"{total / 1e6:,.0f} MB" if total else "size unknown"), files)
    if weights in ONNX_NAMES:
        for name in files:
            shutil.copyfile(source / name, folder / name)
    else:
        _convert(source, folder, repository)


def _convert(source: Path, folder: Path, name: object) -> None:
    from commandasr.acoustic.convert import convert

    logger.warning("Converting %s to ONNX. This happens once.", name)
    try:
        convert(source, folder)
    except (FileNotFoundError, KeyError, SafetensorError, TypeError, ValueError) as error:
        raise ModelError(f"{name}: can't be converted: {error}") from error
