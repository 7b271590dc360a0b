"""A tool's arguments: a small schema, forgiving parsing, and errors that say what to change."""

import contextlib
import inspect
import json
from collections.abc import Callable
from typing import Annotated, Any

import pydantic
from pydantic_core import ErrorDetails

from kcpgit.errors import KcpgitError

Json = dict[str, Any]
Words = list[str] | None
Limit = Annotated[int, pydantic.Field(ge=1)]

MOST_RESULTS = 100

_CONFIG = pydantic.ConfigDict(extra="forbid", coerce_numbers_to_str=True)
_SCHEMA_KEYS = ("type", "enum", "description")
_PHRASE_LISTS = ("triggers", "warn")
"""Lists whose entries may hold commas."""


class Signature:
    """The arguments of a tool, which are its function's parameters after the store."""

    def __init__(self, function: Callable[..., object]) -> None:
        _, *parameters = inspect.signature(function).parameters.values()
        fields: Json = {}
        for parameter in parameters:
            is_required = parameter.default is parameter.empty
            fields[parameter.name] = (parameter.annotation, ... if is_required else parameter.default)
        self._name = function.__name__
        self._model = pydantic.create_model(self._name, __config__=_CONFIG, **fields)

        full = self._model.model_json_schema()
        self._properties = {name: _reduced(schema) for name, schema in full["properties"].items()}
        self.schema: Json = {"type": "object", "properties": self._properties}
        if "required" in full:
            self.schema["required"] = full["required"]

    def parse(self, arguments: Json) -> Json:
        """The arguments to call the function with. A null counts as left out."""
        given = {name: self._as_list_if_due(name, value) for name, value in arguments.items() if value is not None}
        try:
            return dict(self._model.model_validate(given))
        except pydantic.ValidationError as error:
            advice: dict[str, str] = {}
            for fault in error.errors():
                name = str(fault["loc"][0])
                advice.setdefault(name, self._advice(name, fault))
            raise KcpgitError(f"Call {self._name} again: {'; '.join(advice.values())}.") from None

    def _as_list_if_due(self, name: str, value: object) -> object:
        """Models often send one value, or a list written as a string, where a list is due."""
        wants_list = self._properties.get(name, {}).get("type") == "array"
        if not wants_list or not isinstance(value, str | int):
            return value
        text = str(value).strip()
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(parsed := json.loads(text), list):
                return parsed
        parts = [text] if name in _PHRASE_LISTS else text.split(",")
        return [part.strip() for part in parts if part.strip()]

    def _advice(self, name: str, fault: ErrorDetails) -> str:
        if fault["type"] == "missing":
            return f"add `{name}`, which is required"
        if fault["type"] == "extra_forbidden":
            return f"leave out `{name[:40]}` (the arguments are {', '.join(self._properties) or 'none'})"
        complaint = fault["msg"].removeprefix("Input ").removeprefix("List ").removeprefix("Value error, ")
        return f"`{name}` {complaint}"


def named(**fields: object) -> Json:
    """The arguments that were given."""
    return {name: value for name, value in fields.items() if value is not None}


def _reduced(schema: Json) -> Json:
    """Only what a model needs, since every session pays for the schemas."""
    choices = [choice for choice in schema.get("anyOf", []) if choice.get("type") != "null"]
    if len(choices) == 1:
        schema = choices[0] | schema
    reduced = {key: schema[key] for key in _SCHEMA_KEYS if key in schema}
    if "items" in schema:
        reduced["items"] = _reduced(schema["items"])
    if len(choices) > 1:
        reduced["anyOf"] = [_reduced(choice) for choice in choices]
    return reduced
