"""The container: an uncompressed ZIP file with a manifest."""

import hashlib
import json
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from commandasr.errors import InputError
from commandasr.files import replacing

FORMAT_NAME = "commandasr bundle"
FORMAT_VERSION = 1  # raise it when an older release would misread a new bundle, and keep reading the older formats
MAX_BYTES = 2_000_000_000
MANIFEST, WEIGHTS = "bundle.json", "weights.yaml"
SOURCE, LISTS, COMPILED, NGRAM = "source/", "lists/", "compiled/", "ngram/"

Members = Mapping[str, bytes]


def _inner_path(name: str) -> str:
    if name.startswith("/") or ".." in PurePosixPath(name).parts or not name.isprintable():
        raise ValueError("it must be a plain path inside the bundle")
    return name


class Manifest(BaseModel):
    """Fields that a later release adds are ignored."""

    format: str = FORMAT_NAME
    version: int = FORMAT_VERSION
    release: str
    grammar: Annotated[list[Annotated[str, AfterValidator(_inner_path)]], Field(min_length=1)]  # under source/
    ngram_order: Annotated[int, Field(ge=1, le=100)]
    model: str
    tokens: str  # from `tokens_digest`


def tokens_digest(tokens: Sequence[str], blank: int) -> str:
    return hashlib.sha256(json.dumps([blank, *tokens]).encode()).hexdigest()


def damaged(path: object, cause: object) -> InputError:
    return InputError(f"{path}: the bundle is damaged: {cause}. Copy or compile it again")


def is_bundle(where: str | Path) -> bool:
    with suppress(OSError, ValueError):
        if Path(where).is_file():
            with Path(where).open("rb") as file:
                return Path(where).suffix == ".bundle" or file.read(4) == b"PK\x03\x04"
    return False


def write_archive(path: Path, manifest: Manifest, members: Members) -> None:
    """The same content always gives the same bytes."""
    with replacing(path) as draft:
        with zipfile.ZipFile(draft, "w") as archive:
            for name, content in {MANIFEST: manifest.model_dump_json(indent=2).encode(), **members}.items():
                entry = zipfile.ZipInfo(name)
                entry.external_attr = 0o644 << 16
                archive.writestr(entry, content)
        _check_size(path, draft.stat().st_size)


def read_archive(path: Path) -> tuple[Manifest, Members]:
    try:
        with zipfile.ZipFile(path) as archive:
            entries = {entry.filename: entry for entry in archive.infolist()}
            if MANIFEST not in entries:
                raise InputError(f"{path}: not a bundle: it has no {MANIFEST}; `commandasr compile` writes one")
            _check_size(path, sum(entry.file_size for entry in entries.values()))
            manifest = _manifest(path, json.loads(_stored(archive, entries[MANIFEST])))
            return manifest, {name: _stored(archive, entry) for name, entry in entries.items()}
    except InputError:
        raise
    except (zipfile.BadZipFile, OSError, ValueError, EOFError, RuntimeError) as error:
        raise damaged(path, error) from error


def under(folder: str, members: Members) -> dict[str, bytes]:
    return {name.removeprefix(folder): content for name, content in members.items() if name.startswith(folder)}


def _stored(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.compress_type != zipfile.ZIP_STORED:  # so that a small file can't unpack into a huge one
        raise ValueError(f"{entry.filename} is compressed")
    return archive.read(entry)


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path}: the bundle passes the limit of {MAX_BYTES // 10**9} GB; prune its n-gram")


def _manifest(path: Path, fields: Any) -> Manifest:
    if not isinstance(fields, dict) or fields.get("format") != FORMAT_NAME:
        raise InputError(f"{path}: not a bundle: its {MANIFEST} is another program's")
    if type(version := fields.get("version")) is not int or version < 1:
        raise damaged(path, f"{MANIFEST} has no version")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path}: the bundle's format is version {version}, and this release reads up to version {FORMAT_VERSION}. "
            "Upgrade commandasr, or compile the grammar with this release"
        )
    try:
        return Manifest.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(path, f"{MANIFEST}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
