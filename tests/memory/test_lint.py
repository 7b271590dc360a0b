"""What `check` names."""

import pytest

from kcpgit.memory.lint import lint
from kcpgit.memory.merge import merge


def found(files):
    store = [(f"agent-memory/{name}", data) for name, data in files.items()]
    return [(p.path.partition("/")[2], p.line, p.kind) for p in lint(store, lambda id: False)]


@pytest.mark.parametrize(
    "name", ["aux.md", "COM1.tar.md", "nul/a.md", "why?.md", "redis: notes.md", "a\\b.md", "v1./a.md", "caf\udce9.md"]
)
def test_a_name_that_another_system_cannot_check_out(name):
    assert found({name: b"Text", "auxiliary.md": b"Text", "café (1).md": b"Text"}) == [(name, 1, "name")]


@pytest.mark.parametrize(
    ("first", "second"), [("Deploy.md", "deploy.md"), ("Rev/a.md", "rev/b.md"), ("cafe\u0301.txt", "caf\xe9.txt")]
)
def test_names_that_differ_only_in_case_or_normalisation(first, second):
    assert found({first: b"Text", second: b"Text"}) == [(second, 1, "name")]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "gbk"])
def test_a_file_that_is_not_utf_8(encoding):
    files = {"a.md": "El café está".encode(encoding), "b.md": "El café".encode("utf-8-sig"), "c.png": b"\x89PNG\0\0"}
    assert found(files) == [("a.md", 1, "encoding")]


def test_a_conflict_fails_until_it_is_settled():
    data = merge("a.md", *(f"---\nid: x\n---\n{text}\n".encode() for text in ("One", "Two", "Three"))).data
    assert found({"a.md": data}) == [("a.md", 4, "conflict")]
    assert found({"a.md": data.replace(b"Two\n", b"")}) == []
    assert found({"a.png.other-version-0123abcd": b"x"}) == [("a.png.other-version-0123abcd", 1, "conflict")]


def test_each_problem_has_its_line_in_the_file():
    files = {
        "a.md": b"\n---\nid: a\ncreated: 01/02/2026\nrelated:\n  - a\n  - gone\n---\nText",
        "b.md": b"---\ntitle: x\nid: a\n---\nText",
        "c.md": b"---\ntitle: x\nno colon here\n---\nText",
    }
    assert found(files) == [
        ("a.md", 4, "broken"),
        ("a.md", 7, "dangling-link"),
        ("b.md", 3, "duplicate-id"),
        ("c.md", 3, "broken"),
    ]
