"""Seeded nonsense. Every parser and editor gives a result or a KcpgitError, and an edit changes only what it names."""

import contextlib
import random
from dataclasses import replace

import pytest

from kcpgit import KcpgitError
from kcpgit.memory import dates, frontmatter, items, pages, parse, write
from kcpgit.memory.lint import lint
from kcpgit.memory.merge import merge
from kcpgit.memory.redact import hidden_spans, redact
from kcpgit.memory.similarity import fingerprint

MEMORY = "agent-memory/memories/x.md"
PAGE = "agent-memory/rev/MEMORY.md"
YAML = [
    *("id: x", "tags:", "title: ", "deny: ", "a", "b: ", "\n", "\n", "\n", "\n  ", "\n- ", "\r\n", " ", "\t", "\xa0"),
    *("&a ", "*a", "? ", " # ", "...", *"[]{},#'\"“”:!|>\x07é"),
]
MARKDOWN = [
    *("a\n", "b c\n", "\n", "\n", "- a\n", "- b\n", "* c\n", "  - a\n", "    - d\n", "\t1. e\n", "-\n", "  f\n"),
    *("G:\n", "# a\n", "## b\n", "#\n", "---\n", "===\n", "```\n", "- ```\n", "| a | b |\n", "|-|-|\n", "| c |\n"),
    *("|\n", "<!--\n", "-->\n", "> a\n", "a", "\r", "\x0c\n"),
]
DATES = ["2026", "12", "1", "25", "99999999999", "Dec", "pm", "CET", *"-/. :TZ+e½٣"]
NEAR_SECRETS = [
    *("password", "token", "API key", "PASS", " is ", "name", "mysql -p", "curl -u ", "--password ", "Bearer "),
    *("postgres://a:", "Cookie: ", "<private>", "</private>", "<password>", "[REDACTED]", "q7Zk2" * 8, "hunter2X9"),
    *("|-|-|\n", "```\n", "**", "${", "\r\n", " ", " ", "\n", "\n  ", ": ", " = ", *"=:\"'`|@,;(){}[]\\#İ\xa0\t"),
]
ROUNDS = 300


def nonsense(rng, pieces, most):
    return "".join(rng.choices(pieces, k=rng.randint(0, most)))


@pytest.fixture(params=range(2))
def rng(request):
    return random.Random(request.param)


def test_frontmatter(rng):
    for _ in range(ROUNDS):
        header = rng.choice(YAML[:4]) + nonsense(rng, YAML, 12)
        data = f"---\n{header}\n---\nBody\n".encode()
        lint([(MEMORY, data)], lambda id: False)
        with contextlib.suppress(KcpgitError):
            frontmatter.set_key(header, ["b", "c"], ["d"])
        try:
            before = parse.parse(MEMORY, data)
        except KcpgitError:
            continue
        after = parse.parse(MEMORY, write.edited(data, {"project": "p", "tags": ["new"]}))
        assert after == replace(before, project="p", tags=["new"], version=after.version), header


def test_pages(rng):
    for _ in range(ROUNDS):
        data = nonsense(rng, MARKDOWN, 12).encode()
        with contextlib.suppress(KcpgitError):
            for bullet in parse.bullets(PAGE, data):
                assert pages.with_block_replaced(PAGE, data, bullet.id, None) != data
            assert b"fresh" in pages.with_bullet(data, "fresh", rng.choice([None, "b"]))
            assert items.wordings(PAGE, data).keys() == items.items_of(PAGE, data)
            assert items.without(PAGE, data, []) == data
        fingerprint(data.decode())


def test_merges(rng):
    for _ in range(ROUNDS // 3):
        path, pieces = rng.choice([(PAGE, MARKDOWN), (PAGE, MARKDOWN), ("agent-memory/config.yaml", YAML)])
        base = rng.choices(pieces, k=8)
        sides = [
            "".join(piece if rng.random() < 0.7 else nonsense(rng, pieces, 2) for piece in base).encode() for _ in "ab"
        ]
        result = merge(path, "".join(base).encode(), *sides)
        assert result == merge(path, "".join(base).encode(), *reversed(sides))


def test_dates_and_bytes(rng):
    for _ in range(ROUNDS):
        with contextlib.suppress(KcpgitError):
            assert dates.parse_date(nonsense(rng, DATES, 9)).endswith("Z")
        with contextlib.suppress(KcpgitError):
            data = rng.choice([b"", b"\xff\xfe", b"\xef\xbb\xbf"]) + rng.randbytes(rng.randint(0, 12))
            assert "\0" not in parse.parse(MEMORY, data).content


def test_secrets(rng):
    token = "ghp" + "_" + "x4Lm9" * 8
    for _ in range(ROUNDS):
        before, after = (nonsense(rng, NEAR_SECRETS, 10) for _ in "ab")
        text = f"{before} {token} {after}"
        edges = [edge for secret in hidden_spans(text) for edge in (secret.start, secret.end)]
        assert edges == sorted(edges) and 0 <= edges[0] < edges[-1] <= len(text), text
        assert "x4Lm9" not in redact(text).text, text
