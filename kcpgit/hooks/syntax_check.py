"""Checks after an agent writes a file: a syntax error goes back to the agent with its line."""

import os
import re
import sys

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.places import Checkout

MAX_BYTES = 2 * 1024**2

_SECONDS = 8
# JSON files whose readers allow comments and trailing commas.
_LOOSE_JSON = (
    r"(^|/)(\.vscode/.*|\.zed/.*|\.?devcontainer.*|[tj]sconfig.*|\.eslintrc|\.babelrc|\.oxlintrc|api-extractor"
    r"|appsettings.*|launchSettings|biome|deno|opencode|turbo|tslint|typedoc|pyrightconfig|rush)\.json$"
)


def after_write(path: str, checkout: Checkout | None) -> str:
    """What is wrong with the file, as a message for the agent; "" if nothing is, or if it cannot be checked."""
    path = os.path.realpath(os.path.join(checkout.root if checkout else "", path))
    shown = (path.removeprefix(checkout.root + os.sep) if checkout else path).replace(os.sep, "/")
    extension = os.path.splitext(path)[1].lower()
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > MAX_BYTES:
            return ""
        if extension in (".md", ".markdown"):
            return _memory(path, shown)
        problem = _CHECKS[extension](path) if extension in _CHECKS else ""
    except (OSError, KcpgitError, RecursionError, MemoryError):
        return ""
    return problem and f"{shown} has a syntax error at {problem.rstrip('.')}. Correct it before you go on."


def _bytes(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _text(path: str) -> str:
    return re.sub(r"\r\n?", "\n", files.decode(_bytes(path)).text)


def _memory(path: str, shown: str) -> str:
    from kcpgit.memory import layout

    if not layout.kind_of(shown):
        return ""
    from kcpgit.memory.parse import read_all

    try:
        read_all(shown, _bytes(path))
    except KcpgitError as error:
        return f"{shown} cannot be read as a memory, so no search will find it: {error}."
    return ""


def _python(path: str) -> str:
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            compile(_bytes(path), path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        if _newer_python_accepts(path):
            return ""
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        return f"line {getattr(error, 'lineno', None) or 1}: {error.args[0]} (as Python {version} reads it)"
    return ""


def _newer_python_accepts(path: str) -> bool:
    """The project may use syntax that is newer than the Python that kcpgit runs on."""
    import shutil

    names = [f"python3.{minor}" for minor in range(sys.version_info.minor + 6, sys.version_info.minor, -1)]
    code = "import sys; compile(open(sys.argv[1], 'rb').read(), 'file', 'exec'); print('valid')"
    return any(_output([python, "-I", "-S", "-c", code, path]).strip() for python in map(shutil.which, names) if python)


def _json(path: str) -> str:
    import json

    from kcpgit import jsonc

    text = _text(path)
    try:
        if re.search(_LOOSE_JSON, path.replace(os.sep, "/")):
            jsonc.parse(text)
        else:
            json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        return f"line {error.lineno}, column {error.colno}: {error.msg}"
    return ""


def _yaml(path: str) -> str:
    """Only parsed, never built, so custom tags pass and aliases cost nothing."""
    import yaml

    text = _text(path)
    anchors = set()
    try:
        for event in yaml.parse(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors:
                return f"line {event.start_mark.line + 1 if event.start_mark else 1}: no anchor is named {event.anchor}"
            anchors.add(getattr(event, "anchor", None))
    except yaml.MarkedYAMLError as error:
        is_template = re.search(r"(?m)^[ \t]*\{[{%]|\{\{-? *(\.|include )", text)
        if is_template or not error.problem_mark:
            return ""
        began = f", {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
        return f"line {error.problem_mark.line + 1}: {error.problem}{began}"
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(0, text.find(chr(error.character)))) + 1
        return f"line {line}: {error.reason}"
    return ""


def _toml(path: str) -> str:
    import tomllib

    text = _text(path)
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        message, _, where = str(error).rpartition(" (at ")
        return f"{where[:-1].replace('end of document', f'line {len(text.splitlines())}')}: {message}"
    return ""


def _typescript(path: str) -> str:
    """By the project's own compiler. With --listFilesOnly it reports syntax errors and checks no types."""
    import shutil

    folder, node = os.path.dirname(path), shutil.which("node")
    while not os.path.isfile(compiler := os.path.join(folder, "node_modules", "typescript", "bin", "tsc")):
        folder, below = os.path.split(folder)
        if not below:
            return ""
    options = ["--listFilesOnly", "--noResolve", "--noLib", "--target", "esnext", "--pretty", "false"]
    found = node and re.search(r"\((\d+),(\d+)\): error (TS\d+: .*)", _output([node, compiler, *options, path]))
    return f"line {found[1]}, column {found[2]}: {found[3].strip()}" if found else ""


def _output(argv: list[str]) -> str:
    """Run from the file system's root, as TypeScript 6 refuses a named file wherever it finds a tsconfig.json."""
    import subprocess

    try:
        done = subprocess.run(argv, cwd=os.sep, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        return ""
    return done.stdout.decode("utf-8", "replace")


_CHECKS = {
    **dict.fromkeys((".py", ".pyi"), _python),
    **dict.fromkeys((".yaml", ".yml"), _yaml),
    **dict.fromkeys((".ts", ".tsx", ".mts", ".cts"), _typescript),
    ".json": _json,
    ".toml": _toml,
}
