"""A typed Python function as a tool: a small schema, forgiving arguments, and errors that say what to change."""

import contextlib
import inspect
import json
from collections.abc import Callable
from typing import Any

import pydantic

from kcpgit.errors import KcpgitError

_CONFIG = pydantic.ConfigDict(extra="forbid", coerce_numbers_to_str=True)
_SCHEMA_KEYS = ("type", "enum", "description")


class Signature:
    """The arguments of a tool, which are the function's parameters after the store."""

    def __init__(self, function: Callable[..., object]) -> None:
        parameters = list(inspect.signature(function).parameters.values())[1:]
        fields: dict[str, Any] = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        self._name = function.__name__
        self._model = pydantic.create_model(self._name, __config__=_CONFIG, **fields)
        full = self._model.model_json_schema()
        self._properties = {name: _small(schema) for name, schema in full["properties"].items()}
        self.schema: dict[str, Any] = {"type": "object", "properties": self._properties}
        if "required" in full:
            self.schema["required"] = full["required"]

    def check(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The arguments to call the function with. A null counts as left out."""
        given = {name: self._listed(name, value) for name, value in arguments.items() if value is not None}
        try:
            return dict(self._model.model_validate(given))
        except pydantic.ValidationError as error:
            faults = {str(fault["loc"][0]): fault for fault in reversed(error.errors())}
            advice = [self._advice(name, fault["type"], fault["msg"]) for name, fault in reversed(faults.items())]
            raise KcpgitError(f"Call {self._name} again: {'; '.join(advice)}.") from None

    def _listed(self, name: str, value: object) -> object:
        """Models often send one value, or a list written as a string, where a list is due."""
        if self._properties.get(name, {}).get("type") != "array" or not isinstance(value, str | int):
            return value
        text = str(value).strip()
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(parsed := json.loads(text), list):
                return parsed
        parts = [text] if name == "triggers" else text.split(",")
        return [part.strip() for part in parts if part.strip()]

    def _advice(self, name: str, fault: str, message: str) -> str:
        if fault == "missing":
            return f"add `{name}`, which is required"
        if fault == "extra_forbidden":
            return f"leave out `{name[:40]}` (the arguments are {', '.join(self._properties) or 'none'})"
        return f"`{name}` {message.removeprefix('Input ').removeprefix('List ').removeprefix('Value error, ')}"


def _small(schema: dict[str, Any]) -> dict[str, Any]:
    """Only what a model needs, as every session pays for the schemas."""
    choices = [choice for choice in schema.get("anyOf", []) if choice.get("type") != "null"]
    merged = (choices[0] if len(choices) == 1 else {}) | schema
    small = {key: merged[key] for key in _SCHEMA_KEYS if key in merged}
    if "items" in merged:
        small["items"] = _small(merged["items"])
    return small | ({"anyOf": [_small(choice) for choice in choices]} if len(choices) > 1 else {})
