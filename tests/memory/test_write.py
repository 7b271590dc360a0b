"""An edit changes only the lines that it must."""

import frontmatter
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kcpgit.memory import parse, write
from kcpgit.memory.frontmatter import set_key

HAND_MADE = (
    "\ufeff---\r\n# mine\r\nTitle: Fix: it  # why\r\nzeta: {a: 1}\r\ntags:\r\n  - a\r\n  - b  # keep\r\n---\r\n"
    "\r\nOne  \r\nTwo\r\n\r\n"
)
LINES = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1, max_size=30)


def test_unknown_keys_comments_order_and_line_ends_stay():
    data = HAND_MADE.encode()
    assert write.edited(data, {"tags": ["a", "b"]}, "One  \nTwo") == data
    assert write.edited(data, {"title": "New"}).decode() == HAND_MADE.replace("Fix: it", "New")
    assert write.edited(data, {"tags": ["b", "c"]}).decode() == HAND_MADE.replace("  - a\r\n", "").replace(
        "keep\r\n", "keep\r\n  - c\r\n"
    )
    assert write.edited(data, {}, "One  \nThree").decode() == HAND_MADE.replace("Two", "Three")


def test_a_file_keeps_its_encoding_while_that_can_hold_the_text():
    assert write.edited("Café\n".encode("cp1252"), {}, "Thé") == "Thé\n".encode("cp1252")
    assert write.edited("Café\n".encode("cp1252"), {}, "茶") == "茶\n".encode()
    assert write.edited("Café\n".encode("utf-16"), {"tags": ["x"]}).decode("utf-16") == "---\ntags: [x]\n---\nCafé\n"


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(LINES, st.lists(LINES, min_size=1, max_size=3))
def test_any_text_survives_our_writer_and_an_ordinary_reader(title, triggers):
    data = write.render({"title": title, "triggers": triggers, "tags": []}, "---\nid: forged\n---\nBody")
    assert frontmatter.loads(data.decode()).metadata == {"title": title, "triggers": triggers}
    assert parse.parse("agent-memory/memories/x.md", data).content == "---\nid: forged\n---\nBody"


@pytest.mark.parametrize(
    ("before", "path", "value", "after"),
    [
        ("title: Fix #12 now\nx: y\n", ["title"], "New", "title: New\nx: y\n"),
        ("title: 'a # b'  # why\n", ["title"], "New", "title: New  # why\n"),
        ("gist: >\n  one\n  # two\n\n# mine\nx: y\n", ["gist"], None, "\n# mine\nx: y\n"),
        ("commit: on #why\n", ["commit"], False, "commit: false #why\n"),
        ("tags: a\ntags: b\n", ["tags"], ["c"], "tags: [c]\n"),
        (
            "sync:\n    auto: on\nlang: es",
            ["sync", "review"],
            True,
            "sync:\n    auto: on\n    review: true\nlang: es\n",
        ),
        ("sync:\n  auto: on\nlang: es\n", ["sync", "auto"], None, "lang: es\n"),
        ("sync.auto: on\n", ["sync", "auto"], False, "sync.auto: false\n"),
        ("sync:  # later\n", ["sync", "auto"], False, "sync:  # later\n  auto: false\n"),
        ("sync: {remote: a}\n", ["sync", "branch"], "b", "sync: {remote: a, branch: b}\n"),
        ('{"title": "a"}\n', ["gist"], "b", "title: a\ngist: b\n"),
    ],
)
def test_one_key_is_set(before, path, value, after):
    assert set_key(before, path, value) == after


def test_a_new_tag_in_a_block_list_with_comments_is_one_new_line():
    text = "---\ntags:  # topics\n- Docker # why\n# more\n- #b\n\n# next\nx: y\n---\nBody\n"
    edited = write.edited(text.encode(), {"tags": ["docker", "b", "c"]})
    assert edited.decode() == text.replace("- #b\n", "- #b\n- c\n")


def test_a_new_file_is_plain_to_read():
    fields = {"title": "Ship it: 🚀", "tags": ["a", "b, c"], "warn": ["make *"], "created": "2026-12-25T09:14:22Z"}
    header = "title: 'Ship it: 🚀'\ntags: [a, \"b, c\"]\nwarn: [make *]\ncreated: 2026-12-25T09:14:22Z\n"
    assert write.render(fields, "Body").decode() == f"---\n{header}---\nBody\n"
