"""Checks after an agent writes a file: a syntax error goes back to the agent with its line.

Each format's parser is imported when a file of that format is written.
"""

import os
import re
import sys
import warnings
from typing import NamedTuple

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.places import STORE

_MAX_BYTES = 2 * 1024**2
_TEMPLATE_MARKS = r"(?m)^[ \t]*\{[{%]|\{\{-? *(\.|include )"  # Of Jinja and Helm.
# JSON files whose readers allow comments and trailing commas.
_LOOSE_JSON = (
    r"(^|/)(\.vscode/.*|\.zed/.*|\.?devcontainer.*|[tj]sconfig.*|\.eslintrc|\.babelrc|\.oxlintrc|api-extractor"
    r"|appsettings.*|launchSettings|biome|deno|opencode|turbo|tslint|typedoc|pyrightconfig|rush)\.json$"
)


class _Fault(NamedTuple):
    line: int
    message: str
    column: int = 0


def after_write(path: str, shown: str, search_path: str) -> str:
    """What is wrong with the file, as a message that calls it `shown`; "" if nothing is, or if that cannot be told.

    `search_path` is where to look for the project's own Python and Node.
    """
    extension = os.path.splitext(path)[1].lower()
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > _MAX_BYTES:
            return ""
        if shown.startswith(f"{STORE}/") and extension in (".md", ".markdown"):
            return _check_memory(path, shown)
        fault = _fault_in(path, extension, search_path)
    except (OSError, KcpgitError, RecursionError, MemoryError):
        return ""
    if fault is None:
        return ""
    place = f"line {fault.line}, column {fault.column}" if fault.column else f"line {fault.line}"
    return f"{shown} has a syntax error at {place}: {fault.message.rstrip('.')}. Correct it before you go on."


def _fault_in(path: str, extension: str, search_path: str) -> _Fault | None:
    match extension:
        case ".py" | ".pyi":
            return _python(path, search_path)
        case ".ts" | ".tsx" | ".mts" | ".cts":
            return _typescript(path, search_path)
        case ".json":
            return _json(path)
        case ".yaml" | ".yml":
            return _yaml(_text(path))
        case ".toml":
            return _toml(_text(path))
    return None


def _bytes(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _text(path: str) -> str:
    return re.sub(r"\r\n?", "\n", files.decode(_bytes(path)).text)


def _check_memory(path: str, name: str) -> str:
    from kcpgit.memory import layout, pages, parse

    try:
        if layout.kind_of(name):
            parse.read_all(name, _bytes(path))
    except KcpgitError as error:
        return f"{name} cannot be read as a memory, so no search will find it: {error}."
    return pages.fill_notice(name, _bytes(path)) if layout.kind_of(name) == "page" else ""


def _python(path: str, search_path: str) -> _Fault | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(_bytes(path), path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        from kcpgit.hooks import compilers

        if compilers.newer_python_accepts(path, search_path):
            return None
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        return _Fault(getattr(error, "lineno", None) or 1, f"{error.args[0]} (as Python {version} reads it)")
    return None


def _typescript(path: str, search_path: str) -> _Fault | None:
    from kcpgit.hooks import compilers

    found = re.search(r"\((\d+),(\d+)\): error (TS\d+: .*)", compilers.typescript_report(path, search_path))
    if found is None:
        return None
    return _Fault(int(found[1]), found[3].strip(), int(found[2]))


def _json(path: str) -> _Fault | None:
    import json

    from kcpgit import jsonc

    text = _text(path)
    try:
        if re.search(_LOOSE_JSON, path.replace(os.sep, "/")):
            jsonc.parse(text)
        else:
            json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        return _Fault(error.lineno, error.msg, error.colno)
    return None


def _yaml(text: str) -> _Fault | None:
    """It is only parsed, never built, so custom tags pass and aliases cost nothing."""
    import yaml

    anchors = set()
    try:
        for event in yaml.parse(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors and event.start_mark:
                return _Fault(event.start_mark.line + 1, f"no anchor is named {event.anchor}")
            anchors.add(getattr(event, "anchor", None))
    except yaml.MarkedYAMLError as error:
        if re.search(_TEMPLATE_MARKS, text) or not error.problem_mark:
            return None
        message = str(error.problem)
        if error.context_mark:
            message += f", {error.context} from line {error.context_mark.line + 1}"
        return _Fault(error.problem_mark.line + 1, message)
    except yaml.reader.ReaderError as error:
        before = text.partition(chr(error.character))[0]
        return _Fault(before.count("\n") + 1, error.reason)
    return None


def _toml(text: str) -> _Fault | None:
    import tomllib

    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:  # Before Python 3.14, only its text tells the place.
        message, _, place = str(error).rpartition(" (at ")
        if numbers := re.fullmatch(r"line (\d+), column (\d+)\)", place):
            return _Fault(int(numbers[1]), message, int(numbers[2]))
        return _Fault(len(text.splitlines()), message)
    return None
