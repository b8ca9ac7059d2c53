"""The shape of the YAML files. `python -m commandasr.grammar.readers.schema` prints it as JSON Schema."""

import json
from typing import Annotated, Any, Literal, NotRequired, Required

from pydantic import ConfigDict, Field, GetCoreSchemaHandler, TypeAdapter, with_config
from pydantic_core import core_schema
from typing_extensions import TypedDict

from commandasr.grammar.readers.parsing import Located, number_or_text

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


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **TypeAdapter(GrammarFile).json_schema()}


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))
