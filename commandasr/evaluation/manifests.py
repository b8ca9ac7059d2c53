"""Clips from a JSON Lines file, a CSV file or a Kaldi data folder."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from os.path import exists
from pathlib import Path
from typing import Any

from commandasr.errors import InputError
from commandasr.evaluation.clips import Clip
from commandasr.files import read_text

logger = logging.getLogger(__name__)

FIELDS = ("audio", "text", "intent", "slots", "context")
PAIR_COLUMN = re.compile(r"(slots?|context)\s*\.\s*(.+)", re.IGNORECASE)
DELIMITERS = ",;\t|"


def read_manifest(path: str | PathLike[str]) -> list[Clip]:
    """The clips as they are written. `label_clips` fits them to a grammar."""
    path = Path(path)
    if path.is_dir() or path.name == "wav.scp":
        clips = list(_kaldi_clips(path if path.is_dir() else path.parent))
    else:
        text = read_text(path)
        is_json = path.suffix.lower() in (".jsonl", ".json", ".ndjson") or text.lstrip().startswith(("{", "[{", "[\n"))
        rows = _json_rows(path, text) if is_json else _table_rows(path, text)
        clips = [_clip(row, path.parent, place) for place, row in rows]
    if not clips:
        raise InputError(f"{path}: holds no clips")
    return clips


def _lines(path: Path, text: str) -> Iterator[tuple[str, str]]:
    return ((f"{path}:{number}", line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def _json_rows(path: Path, text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """An object a line, or one array of them."""
    if text.lstrip().startswith("["):
        rows = ((f"{path}: item {number}", row) for number, row in enumerate(_json(text, str(path)), 1))
    else:
        rows = ((place, _json(line, place)) for place, line in _lines(path, text))
    for place, row in rows:
        if not isinstance(row, dict):
            raise InputError(
                f'{place}: expected one JSON object a line, such as {{"audio": "a.wav", "intent": "Stop"}}'
            )
        yield place, _once(((_name(key), value) for key, value in row.items()), place)


def _json(text: str, place: str) -> Any:
    try:
        # pandas writes a missing value as NaN.
        return json.loads(text, parse_constant=lambda _: None, object_pairs_hook=lambda pairs: _once(pairs, place))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        if "\n" in text or not isinstance(error, json.JSONDecodeError):
            raise InputError(f"{place}: not valid JSON: {error}") from error
        cause = f"{error.msg} at character {error.colno}"
        raise InputError(f"{place}: expected a whole JSON object on this line: {cause}") from error


def _table_rows(path: Path, text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    lines = io.StringIO(text).readlines()
    above, delimiter = _find_header(path, lines)
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    place = f"{path}:{above + 1}"
    try:
        header = [cell.strip() for cell in next(reader)]
        if ignored := [cell for cell in header if cell and _name(cell) not in FIELDS and not PAIR_COLUMN.match(cell)]:
            logger.warning("%s: ignoring the columns %s; a slot's column is named slots.NAME", place, ignored)
        place = f"{path}:{above + reader.line_num + 1}"
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if any(cells[len(header) :]):
                raise InputError(f'{place}: has more cells than the header; quote any cell that holds "{delimiter}"')
            if any(cells) and list(map(_name, cells)) != list(map(_name, header)):
                yield place, _table_row(header, cells + [""] * len(header), place)
            place = f"{path}:{above + reader.line_num + 1}"
    except csv.Error as error:
        raise InputError(f"{place}: can't be read as CSV: {error}; check its quotes") from error


def _find_header(path: Path, lines: list[str]) -> tuple[int, str]:
    """The first line that names `audio` or `text`, and the delimiter that shows the most fields in it."""
    for index, line in enumerate(lines):
        fields = {each: {_name(cell).strip('"') for cell in line.split(each)} & set(FIELDS) for each in DELIMITERS}
        delimiter = max(fields, key=lambda each: len(fields[each]))
        if fields[delimiter] & {"audio", "text"}:
            return index, delimiter
    raise InputError(f"{path}: expected JSON Lines, or a table whose header has an audio or a text column")


def _table_row(header: list[str], cells: list[str], place: str) -> dict[str, Any]:
    columns = list(zip(header, cells, strict=False))
    row: dict[str, Any] = _once(((_name(name), cell or None) for name, cell in columns if _name(name) in FIELDS), place)
    pairs = {field: list(_pairs(row.get(field), field, place).items()) for field in ("slots", "context")}
    for name, cell in columns:
        if cell and (column := PAIR_COLUMN.fullmatch(name)):
            pairs["context" if _name(column[1]) == "context" else "slots"].append((column[2], cell))
    return row | {field: _once(some, place) for field, some in pairs.items()}


def _kaldi_clips(folder: Path) -> Iterator[Clip]:
    if not (folder / "wav.scp").exists():
        raise InputError(f"{folder}: a Kaldi data folder needs wav.scp and text; give any other manifest as a file")
    if (folder / "segments").exists():
        raise InputError(f"{folder / 'segments'}: segments are not supported; give each utterance a file of its own")
    recordings, texts = _kaldi_table(folder / "wav.scp"), _kaldi_table(folder / "text")
    for place, entry in recordings.values():
        if entry.endswith("|") or entry.startswith("|"):
            raise InputError(f"{place}: this is a command, and commands are never run; give an audio file's path")
    for table, other, name in (recordings, texts, "text"), (texts, recordings, "wav.scp"):
        for utterance, (place, _) in table.items():
            if utterance not in other:
                raise InputError(f'{place}: the utterance "{utterance}" is not in {name}')
    for utterance, (place, entry) in recordings.items():
        text = " ".join(re.sub(r"<[^\s>]*>|\[[^\s\]]*\]", " ", texts[utterance][1]).split())  # <unk>, [noise]
        yield Clip(_audio_path(entry.strip('"'), [folder, Path()], place), text, labelled=False, place=place)


def _kaldi_table(path: Path) -> dict[str, tuple[str, str]]:
    table = {}
    for place, line in _lines(path, read_text(path)):
        utterance, *rest = line.split(maxsplit=1)
        if utterance in table:
            raise InputError(f'{place}: the utterance "{utterance}" is given twice')
        table[utterance] = place, "".join(rest)
    return table


def _clip(row: Mapping[str, Any], folder: Path, place: str) -> Clip:
    for field in "audio", "text", "intent":
        if not isinstance(row.get(field), str | None):
            raise InputError(f'{place}: "{field}" must be a string or null')
    audio, text, intent = (row.get("audio") or "").strip(), row.get("text"), (row.get("intent") or "").strip()
    slots, context = (_pairs(row.get(field), field, place) for field in ("slots", "context"))
    if not audio and not (text and text.strip()):
        raise InputError(f'{place}: needs "audio", or "text" to speak')
    if slots and not intent:
        raise InputError(f"{place}: has slots but no intent")
    return Clip(
        audio=_audio_path(audio, [folder], place) if audio else None,
        text=text,
        intent=None if intent.lower() in ("", "null") else intent,
        slots={name: value for name, value in slots.items() if value is not None},
        labelled="intent" in row,
        context=context,
        place=place,
    )


def _pairs(value: Any, field: str, place: str) -> dict[str, Any]:
    """A JSON object, or `room=hall; state=on`."""
    if not value or isinstance(value, dict):
        return value or {}
    if isinstance(value, str):
        if value.lstrip().startswith("{"):
            return _json(value, f"{place}: {field}")
        pairs = [piece.partition("=") for piece in re.split(r"[;\n]|,(?=[^,;=]*=)", value) if piece.strip()]
        if all(name.strip() and sign and "=" not in rest for name, sign, rest in pairs):
            return _once(((name.strip(), rest.strip()) for name, _, rest in pairs), place)
    raise InputError(f'{place}: "{field}" must be a JSON object, or pairs such as room=hall; state=on')


def _audio_path(written: str, folders: list[Path], place: str) -> Path:
    if not written or "\0" in written:
        raise InputError(f"{place}: expected the path of an audio file")
    paths = [folder / each for folder in folders for each in (written, written.replace("\\", "/"))]
    return next(filter(exists, paths), paths[0])


def _name(written: str) -> str:
    return written.strip().lower()


def _once(pairs: Iterable[tuple[str, Any]], place: str) -> dict[str, Any]:
    found = {}
    for name, value in pairs:
        if name in found:
            raise InputError(f'{place}: "{name}" is given twice')
        found[name] = value
    return found
