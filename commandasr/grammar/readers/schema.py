"""The shape of the YAML files. `python -m commandasr.grammar.readers.schema` prints it as JSON Schema."""

import json
from functools import cache
from typing import Annotated, Any, Literal, NotRequired, Required

from pydantic import ConfigDict, Field, GetCoreSchemaHandler, TypeAdapter, ValidationError, with_config
from pydantic_core import ErrorDetails, core_schema
from typing_extensions import TypedDict

from commandasr.grammar.readers.parsing import Located, number_or_text
from commandasr.grammar.readers.yaml_data import QUOTE_ADVICE
from commandasr.grammar.syntax import Place, suggestion

MAX_DIGITS = 40
MAX_DECIMALS = 3


class _KeepPlace:
    """Passes text through as it is, where pydantic would make a plain `str` of it."""

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        return core_schema.is_instance_schema(str)

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        return {"type": ["string", "number", "boolean"]}  # an editor reads an unquoted `on` or `5` as one of these


Text = Annotated[Located, _KeepPlace()]
Length = Annotated[int, Field(ge=1, le=MAX_DIGITS)]
closed = with_config(ConfigDict(extra="forbid"))

# "in" and "from" are keywords in Python.
_In = TypedDict("_In", {"in": Text})
_From = TypedDict("_From", {"from": int})


@closed
class ValueEntry(_In, total=False):
    """A value: "in" is what is said, and "out" is what the slot gets."""

    out: Any
    sounds_like: Text | list[Text]
    context: dict[str, Any] | None
    metadata: Any


@closed
class RangeEntry(_From, total=False):
    """Numbers, with both ends included."""

    to: Required[int]
    step: int
    type: Literal["number", "percentage", "temperature", "ordinal"]
    fractions: Literal["halves", "tenths"]
    decimals: Annotated[int, Field(ge=0, le=MAX_DECIMALS)]
    multiplier: Annotated[float, Field(allow_inf_nan=False)]
    digits: bool
    words: bool
    words_language: str


@closed
class DigitsEntry(TypedDict):
    """How many digits."""

    min: NotRequired[Length]
    max: Length


@closed
class ListEntry(TypedDict, total=False):
    """A list has one of these keys."""

    values: list[Text | ValueEntry]
    range: RangeEntry
    digits: Length | DigitsEntry
    wildcard: bool
    duration: bool
    time: bool


Lists = dict[Text, list[Text | ValueEntry] | ListEntry]


@closed
class ConditionEntry(TypedDict, total=False):
    """ "slot" copies the context's value into a slot: true, or the slot's name."""

    value: Text | list[Text] | None
    slot: Text


Conditions = dict[str, Text | list[Text] | ConditionEntry | None]


@closed
class BlockEntry(TypedDict, total=False):
    """Sentences in Home Assistant's form."""

    sentences: Required[list[Text]]
    slots: dict[str, Any] | None
    requires_context: Conditions | None
    excludes_context: Conditions | None
    lists: Lists
    expansion_rules: dict[Text, Text]
    required_keywords: list[Text]
    response: Any
    metadata: Any
    settings: Any
    inferred_domain: Any
    name_domains: Any


@closed
class IntentEntry(TypedDict):
    data: list[BlockEntry]


@closed
class ExampleEntry(TypedDict, total=False):
    """A test: "say" or "audio", and the intent, which is null if there must be none."""

    say: Text
    audio: Text
    intent: Required[Text | None]
    slots: dict[str, Any]
    context: dict[str, Any]


@closed
class SettingsEntry(TypedDict, total=False):
    ignore_whitespace: bool
    filter_with_regex: bool


@closed
class GrammarFile(TypedDict, total=False):
    """A commandasr grammar."""

    language: Text
    intents: dict[Text, list[Text] | IntentEntry] | None
    lists: Lists | None
    expansion_rules: dict[Text, Text] | None
    skip_words: list[Text] | None
    tests: list[ExampleEntry] | None
    settings: SettingsEntry | None
    responses: Any


@closed
class RhinoContext(TypedDict, total=False):
    expressions: Required[dict[Text, list[Text]]]
    slots: dict[Text, list[Text]] | None
    macros: dict[Text, list[Text]] | None


@closed
class RhinoFile(TypedDict, total=False):
    context: Required[RhinoContext]
    language: Text
    skip_words: list[Text] | None
    tests: list[ExampleEntry] | None


def typed(data: Any) -> Any:
    """Plain Python data for a slot or a context: unquoted numbers, true, false and null mean what they say."""
    if isinstance(data, Located):
        constants = {"true": True, "false": False, "null": None}
        return str(data) if data.quoted else constants.get(data.lower(), number_or_text(data))
    if isinstance(data, dict):
        return {str(key): typed(value) for key, value in data.items()}
    return [typed(item) for item in data] if isinstance(data, list) else data


def validate(shape: Any, data: Any, place: Place) -> Any:
    try:
        return _adapter(shape).validate_python(data)
    except ValidationError as failure:
        # Each branch of a union complains. The one that got furthest is the one that the author meant.
        errors = [(_trail(data, error["loc"]), error) for error in failure.errors()[:200]]
        trail, error = max(errors, key=lambda pair: len(pair[0]) + _insight(pair[1]))
        alike = [other for other_trail, other in errors if [k for k, _ in other_trail] == [k for k, _ in trail]]
        places = [getattr(part, "place", None) for pair in [("", data), *trail] for part in pair]
        if error["type"] == "extra_forbidden":
            places.pop()  # the fault is in the key, not its value
        where = next(filter(None, reversed(places)), place)
        raise where.error(_describe(error, alike, [key for key, _ in trail])) from None


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_adapter(GrammarFile).json_schema()}


@cache
def _adapter(shape: Any) -> TypeAdapter:
    return TypeAdapter(shape)


def _trail(data: Any, location: tuple[int | str, ...]) -> list[tuple[Any, Any]]:
    """The keys and values on the way to an error. Pydantic's location also holds the names of union branches."""
    trail = []
    for part in location:
        if isinstance(data, dict) and part in data:
            trail.append((next(key for key in data if key == part), data := data[part]))
        elif isinstance(data, list) and isinstance(part, int):
            trail.append((part, data := data[part]))
    return trail


def _insight(error: ErrorDetails) -> float:
    return {"extra_forbidden": 0.75, "missing": 0.5}.get(error["type"], 0 if error["type"] in _SHAPES else 0.25)


_SHAPES = {"is_instance_of": "text", "list_type": "a list", "dict_type": "a mapping", "int_type": "a whole number"}


def _describe(error: ErrorDetails, alike: list[ErrorDetails], keys: list[Any]) -> str:
    names = [key for key in keys if isinstance(key, str)]
    inside = f'"{names[-1]}"' if names else "the top level"
    if error["type"] == "extra_forbidden":
        known = [key for shape in _SHAPES_WITH_KEYS for key in shape.__annotations__ if key != keys[-1]]
        return f'unknown key "{keys[-1]}"; {suggestion(keys[-1], known, "check its indentation, or remove it")}'
    if error["type"] == "missing":
        return f'{inside} needs the key "{error["loc"][-1]}"'
    found = "nothing" if error["input"] is None else json.dumps(error["input"], ensure_ascii=False, default=repr)[:80]
    if error["type"] not in _SHAPES:
        return f"{inside} has {found}: {error['msg'].replace('Input', 'it')}"
    expected = " or ".join(dict.fromkeys(_SHAPES[other["type"]] for other in alike if other["type"] in _SHAPES))
    advice = QUOTE_ADVICE if "text" in expected else 'items start with "- ", and keys end with ":"'
    return f"{inside} has {found} where {expected} was expected; {advice}"


_SHAPES_WITH_KEYS = (
    *(ValueEntry, RangeEntry, DigitsEntry, ListEntry, ConditionEntry, BlockEntry),
    *(IntentEntry, ExampleEntry, SettingsEntry, GrammarFile, RhinoContext, RhinoFile),
)

if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))
