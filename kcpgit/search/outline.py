"""A short description of a source file: its leading doc comment and its main symbols."""

import ast
import re
import textwrap
import warnings
from pathlib import PurePosixPath
from typing import NamedTuple

from kcpgit.memory.redact import redact

_SUMMARY_CHARS = 400
_MOST_SYMBOLS = 40
_LONGEST_LINE = 500  # Longer lines are minified code or data.
_PROSE = {".md", ".mdx", ".markdown", ".rst", ".adoc"}
_C_FAMILY = {".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".m", ".mm", ".cs", ".java", ".dart"}

_PREAMBLE = re.compile(
    r"#!|<\?(php|xml)|<!doctype|[\"']use \w+[\"']|@echo|#\s*(include|import|pragma|ifndef|define)\b|#\["
    r"|(package|import|using|use|namespace|module|require|declare|set -)\b",
    re.IGNORECASE,
)
_BLOCKS = {"/*": "*/", "<!--": "-->", '"""': '"""', "'''": "'''", "{-": "-}", "(*": "*)", "--[[": "]]", "<#": "#>"}
_LINE_COMMENT = re.compile(r"(//[/!]?|#+|--(?!-)|;+|%+)")
_DIRECTIVE = re.compile(
    r"-\*-|(en)?coding[:=]|vim?:|eslint|prettier|@ts-|@flow|go:|\+build|frozen_string|shellcheck|syntax="
    r"|(type|ruff|mypy|pylint|flake8):|noqa"
)
_LICENCE = re.compile(r"copyright|licensed (to|under)|SPDX-|all rights reserved|\blicense,|LICENSE file", re.IGNORECASE)

_MODIFIERS = (
    r"(?:(?:export|default|declare|pub(?:\([\w ]+\))?|public|protected|internal|static|final|abstract|sealed|open"
    r"|data|async|unsafe|partial|local|suspend|override|case|typedef)\s+)*"
)
_DECLARATIONS = [
    re.compile(
        rf"\s{{0,4}}{_MODIFIERS}(?:class|interface|struct|enum(?: class)?|trait|record|object|protocol|module|defmodule"
        r"|type|function\*?|func|fn|fun|def|sub|message|service)\s+(?:\([^()]*\)\s*|self\.)?([^\W\d][\w.]*)"
    ),
    re.compile(r"export\s+(?:const|let|var)\s+(\w+)"),
    re.compile(r"(?:const|let)\s+(\w+)\s*=\s*(?:async\s*)?(?:function\b|\([^()]*\)\s*=>|\w+\s*=>)"),
    re.compile(r"(?:module\.)?exports\.(\w+)\s*="),
    re.compile(r"([\w-]+)\s*\(\)\s*\{"),
    re.compile(r"(?i)create\s+(?:or replace\s+)?(?:table|view|function|procedure)\s+(?:if not exists\s+)?\"?([\w.]+)"),
]
_C_FUNCTION = re.compile(r"(?:\s+(?:public|protected|internal)\s|(?=\w))[\w<>\[\]:,*& ]*?[\s*&:](\w+)\s*\(")


class Outline(NamedTuple):
    summary: str
    symbols: list[str]


def outline(path: str, text: str) -> Outline:
    suffix = PurePosixPath(path).suffix.lower()
    lines = [line for line in text.splitlines() if len(line) <= _LONGEST_LINE]
    if suffix in _PROSE:
        summary, symbols = _prose(text.splitlines())
    elif suffix in (".py", ".pyi") and (module := _python_module(text)):
        summary, symbols = ast.get_docstring(module) or _leading_comment(lines), _python_symbols(module)
    else:
        summary, symbols = _leading_comment(lines), _declared(lines, suffix)
    summary = redact(summary).text  # Before it is cut, as half a secret is not recognised.
    short = textwrap.shorten(summary[: 4 * _SUMMARY_CHARS], _SUMMARY_CHARS, placeholder="…")
    if short == "…":  # It has no space to cut at, as in Chinese.
        short = summary[:_SUMMARY_CHARS]
    return Outline(short, list(dict.fromkeys(symbols))[:_MOST_SYMBOLS])


def _python_module(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _python_symbols(module: ast.Module) -> list[str]:
    """Public classes and functions, then the classes' methods."""
    kinds = ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
    top = [node for node in module.body if isinstance(node, kinds)]
    methods = [node for owner in top if isinstance(owner, ast.ClassDef) for node in owner.body]
    return [node.name for node in [*top, *methods] if isinstance(node, kinds) and not node.name.startswith("_")]


def _declared(lines: list[str], suffix: str) -> list[str]:
    patterns = [*_DECLARATIONS, _C_FUNCTION] if suffix in _C_FAMILY else _DECLARATIONS
    names = []
    for line in lines:
        for pattern in patterns:
            if match := pattern.match(line):
                names.append(match[1])
                break
    return names


def _leading_comment(lines: list[str]) -> str:
    """The first comment that comes before any code, and is not a licence or a tool's directive."""
    rest = [line.strip() for line in reversed(lines[:200])]
    while rest:
        if not rest[-1] or _PREAMBLE.match(rest[-1]):
            rest.pop()
            continue
        comment = _take_comment(rest)
        if comment is None:
            break
        words = " ".join(line for line in comment if re.search(r"\w", line) and not _DIRECTIVE.match(line))
        if words and not _LICENCE.search(words):
            return words
    return ""


def _take_comment(rest: list[str]) -> list[str] | None:
    """Pop one comment off the reversed lines, without its markers. None if code comes first."""
    taken = []
    if opener := next((mark for mark in _BLOCKS if rest[-1].startswith(mark)), None):
        rest[-1] = rest[-1].removeprefix(opener)
        while rest:
            line, closed, _ = rest.pop().partition(_BLOCKS[opener])
            taken.append(line.strip("*! "))
            if closed:
                break
        return taken
    while rest and not _PREAMBLE.match(rest[-1]) and (marker := _LINE_COMMENT.match(rest[-1])):
        taken.append(rest.pop()[marker.end() :].strip())
    return taken or None


def _prose(lines: list[str]) -> Outline:
    """A document's first paragraph, and its headings."""
    text = re.sub(r"\A---\n.*?\n---\n|^```.*?^```", "", "\n".join(lines), flags=re.DOTALL | re.MULTILINE)
    headings = [heading.strip()[:80] for heading in re.findall(r"^[#=]{1,3} +(\S.*)", text, re.MULTILINE)]
    for paragraph in re.sub(r"^[#=<].*", "", text, flags=re.MULTILINE).split("\n\n"):
        if paragraph.strip()[:1].isalnum():
            return Outline(paragraph.strip(), headings)
    return Outline("", headings)
