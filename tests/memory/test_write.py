"""An edit changes only the lines that it must."""

import frontmatter
from hypothesis import given, settings
from hypothesis import strategies as st

from kcpgit.memory import pages, parse, write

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


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(
    st.lists(
        st.sampled_from(
            [
                "---",
                "\n",
                "\r\n",
                "id: x",
                "tags:",
                " ",
                "- ",
                "[",
                "]",
                "#",
                "'",
                '"',
                ":",
                "a",
                "&a",
                "*a",
                "```",
                "{",
                "|",
                "\t",
                "? ",
            ]
        ),
        max_size=30,
    )
)
def test_no_text_crashes_the_reader_or_the_editors(pieces):
    from kcpgit import KcpgitError

    data = ("---\n" + "".join(pieces)).encode()
    try:
        before = parse.parse("agent-memory/memories/x.md", data)
        assert parse.parse("agent-memory/memories/x.md", write.edited(data, {"project": "p"})).content == before.content
        assert b"fresh" in pages.with_bullet(data, "fresh", None)
    except KcpgitError as error:
        assert str(error)


def test_a_note_goes_under_its_heading_in_either_language():
    page = pages.with_bullet(pages.blank_page("rev", "es"), "uno\n## not a heading", "bugs")
    assert "## Bugs recurrentes\n- uno ## not a heading\n\n## Dec" in page.decode()
    assert pages.with_bullet(page, "Uno, not a heading!", None) == page
    assert pages.with_bullet(page, "dos", "Tools").decode().endswith("\n\n## Tools\n- dos\n")
    assert pages.cleared(page) == pages.blank_page("rev", "es")
