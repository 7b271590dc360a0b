"""Checks after a write."""

import os

import pytest

from kcpgit.hooks.syntax_check import after_write
from tests import tools
from tests.world import write


@pytest.fixture
def root(world):
    return world.repository()


@pytest.fixture
def check(root):
    return lambda name, content: after_write(str(write(root / name, content)), name, os.environ["PATH"])


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.py", "x = 1\ndef f(:\n", 2),
        ("a.py", "if x:\n    a\n  b\n", 3),
        ("a.py", "x = 1\nreturn x\n", 2),
        ("pkg/a.json", '{\n"a": 1\n"b": 2}', 3),
        ("package.json", '{\n// no\n"a": 1}', 2),
        ("tsconfig.json", '{\n/* a\nb */ "a" 1}', 3),
        ("a.yaml", "a: 1\nb: c: d\n", 2),
        ("a.yml", "a: 1\r\n---\r\nb: *gone\r\n", 3),
        ("ci.yml", "a: ${{ x }}\n b: 1\n", 2),
        ("a.toml", "a = 1\nb = \n", 2),
        ("a.toml", "a = 1\nb = [", 2),
        ("agent-memory/memories/a.md", "---\ntitle: Open\nThe body.\n", 1),
        ("agent-memory/memories/a.md", "---\ntitle: x\ntags:\n  - a\n b: [\n---\nThe body.\n", 5),
    ],
)
def test_an_error_comes_back_with_its_file_and_line(check, name, content, line):
    message = check(name, content)
    assert message.startswith(name)
    assert f"line {line}" in message


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.py", "\ufeffx = '\\d'\r\n"),
        ("a.py", "# coding: latin-1\nx = 'é'\n".encode("latin-1")),
        ("a.json", '{"a": 1}'.encode("utf-16")),
        ("tsconfig.base.json", '{"url": "http://a/*", // note\n "b": [1,],}'),
        ("a.yaml", "a: !Ref x\nb: &b 1\nc: *b\n---\nd: 2\n"),
        ("chart/templates/a.yaml", "{{- if .Values.a }}\na: 1\n{{- end }}\n"),
        ("a.toml", "\ufeff[a]\r\nb = 1\r\n"),
        ("a.ts", "const = ;"),
        ("a.json", b"\x00\x01\xff\x00\x00\x00"),
        ("a.txt", "{"),
        ("docs/a.md", "---\ntitle: Open\n"),
        ("agent-memory/memories/a.md", "---\ntitle: Fix: the thing\n---\nThe body.\n"),
    ],
)
def test_what_is_valid_or_cannot_be_checked_passes(check, name, content):
    assert check(name, content) == ""


def test_a_missing_file_passes(root):
    assert after_write(str(root / "gone.py"), "gone.py", "") == ""


def test_typescript_is_checked_by_the_projects_compiler(check, root, monkeypatch):
    (root / "node_modules").mkdir()
    (root / "node_modules/typescript").symlink_to(tools.require("tsc").resolve().parent.parent)
    monkeypatch.setenv("PATH", str(tools.BIN), prepend=":")
    write(root / "tsconfig.json", "{}")
    assert "line 2" in check("src/a.ts", "const a = 1;\nconst b = ;\n")
    assert check("src/a.tsx", "import x from 'gone';\nconst a: number = 'text';\nconst b = <p>{a}</p>;\n") == ""
