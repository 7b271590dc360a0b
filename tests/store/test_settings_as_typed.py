"""A settings file as people really type it means what it seems to, or says why not."""

import pytest

from kcpgit.memory.merge import merge
from tests.world import write


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("guard:\n  deny: [a]\nlang: es\nguard:\n  ask: [b]\n", "guard.deny", ["a"]),
        ("guard:\n  deny:\n    - *prod*\n    - b\n  sql: read-only\n", "guard.deny", ["*prod*", "b"]),
        ("guard:\n\xa0\xa0deny:\xa0[“npm\xa0publish”]\n", "guard.deny", ["npm publish"]),
        ("guard.deny: rm {a,b}\n", "guard.deny", ["rm {a,b}"]),
        ("guard.deny: null\n", "guard.deny", []),
        ("guard.read_only_agents: auditor, reviewer\n", "guard.read_only_agents", ["auditor", "reviewer"]),
        ("guard:\n  sql: false\n", "guard.sql", "off"),
        ("sync:\n  remote: ~\n", "sync.remote", ""),
    ],
)
def test_it_means_what_it_seems_to(store, text, key, value):
    write(store.root / ".git/kcpgit/config.yaml", text)
    assert (store.settings[key], store.settings.problems) == (value, [])


def test_a_value_is_set_under_a_key_that_stands_twice(store):
    write(store.root / ".git/kcpgit/config.yaml", "sync:\n  timeout: 5\nsync:\n  remote: old\n")
    store.configure("sync.remote", "new", "local")
    assert (store.settings["sync.remote"], store.settings["sync.timeout"]) == ("new", 5)


def test_a_merge_keeps_both_parts_of_a_key_that_stands_twice():
    base = b"guard:\n  deny: [a]\nguard:\n  ask: [b]\n"
    merged = merge("agent-memory/config.yaml", base, base + b"lang: es\n", base + b"commit: off\n")
    assert merged.data.startswith(base)


def test_a_format_that_is_no_number_is_named(store):
    write(store.root / "agent-memory/config.yaml", "format: two\n")
    assert "format cannot be 'two'" in store.settings.problems[0].message
