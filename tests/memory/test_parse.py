"""A file as people really save it reads the same as a clean one."""

from dataclasses import replace

import pytest

from kcpgit import KcpgitError
from kcpgit.memory import dates, parse

PATH = "agent-memory/memories/x.md"
CLEAN = "---\nid: k3f9\ntitle: Café port\ntags: [docker, tests]\ncreated: 2026-12-25T09:14:00Z\n---\nSet the pört.\n"


def read(text, path=PATH):
    return replace(parse.parse(path, text if isinstance(text, bytes) else text.encode()), version="")


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "  \n")),
        "\n\n" + CLEAN.rstrip(),
        CLEAN.replace("title:", "Title :").replace("tags", "TAGS").replace("id: ", "id:"),
        CLEAN.replace("\n---\nSet", "\n...\n\nSet"),
        CLEAN.replace("Café", "Cafe\u0301"),
        "\ufeff\ufeff" + CLEAN,
        CLEAN.replace("---", "---\xa0").replace("Café port", "Café\xa0port"),
        CLEAN.replace("Café port", "“Café port”"),
        *(
            CLEAN.replace(" [docker, tests]", tags)
            for tags in (
                " docker, tests",
                """ '["docker", "tests"]'""",
                " #docker #Tests",
                " [#docker, #tests]",
                "\n\t- docker\n\t- tests",
                "\n- '#Docker'\n- tests",
                " docker; tests",
                " [“docker”, “tests”]",
                " docker\ntags: [tests]",
                "\n  – docker\n  – tests",
                "\n\xa0\xa0* docker\n\xa0\xa0* tests",
            )
        ),
        *(
            CLEAN.replace("created: 2026-12-25T09:14:00Z", date)
            for date in (
                "created: 2026-12-25 10:14:00 +01:00",
                "date: 25 Dec 2026 9:14",
                "created_at: 1798190040",
                "created: 12/25/2026 9:14 AM",
                "created: 25.12.2026 09:14",
                "created: Fri Dec 25 01:14:00 PST 2026",
                "created: 25 de diciembre de 2026, 9:14",
                "created: Fri Dec 25 2026 10:14:00 GMT+0100",
                "created: 9:14 UTC, 25 Dec 2026",
                'created: "Fri, 25 Dec 2026 09:14:00 GMT"',
            )
        ),
    ],
)
def test_it_reads_the_same(saved):
    assert read(saved) == read(CLEAN)


@pytest.mark.parametrize(
    "title",
    [
        "Fix: the thing",
        "no",
        "2026-01-02",
        "1.10",
        "[WIP] x",
        "Fix #12 now",
        "@here",
        "`x` y",
        "*",
        'a "b": c',
        "%d",
        "[WIP]",
        "{x}",
        "!important thing",
        "&nbsp in titles",
    ],
)
def test_a_title_stays_text(title):
    assert read(f"---\ntitle: {title}\ntags: [a]\n---\nBody\n").title == title


@pytest.mark.parametrize(
    ("written", "rules"),
    [
        ("[git push --force*, *prod*]", ["git push --force*", "*prod*"]),
        ('[*.{a,b}, "c, d"]', ["*.{a,b}", "c, d"]),
        ("make clean\ndeny: make wipe", ["make clean", "make wipe"]),
        ("close #5 now # why", ["close #5 now"]),
        ("\n  - “make wipe”", ["make wipe"]),
        ('"C:\\Users\\wipe"', ["C:\\Users\\wipe"]),
    ],
)
def test_no_rule_is_silently_lost_or_changed(written, rules):
    assert read(f"---\ndeny: {written}\n---\nBody\n").deny == rules


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("数据库连接池必须在测试结束后关闭", "gbk"),
        ("認証トークンの期限はミリ秒で計算する", "shift_jis"),
        ("Use “smart” quotes – always", "cp1252"),
        ("- `InProgress` → `ChipSelect`", "utf-8"),
        ("Thé — à", "cp1252"),
        ("¿qué?", "utf-8"),
        ("---\n\n```", "utf-8"),
    ],
)
def test_text_is_read_in_its_own_encoding(text, encoding):
    assert read(text.encode(encoding)).content == text


def test_utf_8_with_a_stray_byte_still_opens():
    assert read(CLEAN.encode().replace("ö".encode(), "ö".encode("cp1252"))).tags == ["docker", "tests"]


@pytest.mark.parametrize("kind", ["type: feedback", "metadata:\n  type: Feedback"])
def test_a_topic_file_is_read_in_place(kind):
    memory = read(f"---\nname: Feed\ndescription: PR #12 moved the feed\n  to Heron # mine\n{kind}\n---\nBody\n")
    assert (memory.title, memory.gist, memory.category) == ("Feed", "PR #12 moved the feed to Heron", "feedback")
    assert read("---\nname: Theirs\ntitle: Ours\n---\nBody\n").title == "Ours"


def test_an_issue_number_is_no_comment():
    memory = read("---\nproject: Team #4\ncategory: bug #was note\npinned: true #1\ntriggers:\n- error #7 # why\n---\n")
    assert (memory.project, memory.category, memory.pinned, memory.triggers) == ("Team #4", "bug", True, ["error #7"])


def test_warn_is_read_like_deny():
    assert read("---\nwarn: make clean, all\nwarn: [*prod*]\n---\nBody\n").warn == ["make clean, all", "*prod*"]


@pytest.mark.parametrize("code", ["```yaml\n---\nhosts: web\n```", "~~~\n===\na\n~~~", "- ```sh\n  make\n  ```"])
def test_a_fence_ends_at_its_closing_line(code):
    page = f"## A\n\n{code}\n\n## B\n- one\n"
    assert [item.category for item in parse.read_all("agent-memory/rev/MEMORY.md", page.encode())] == ["a", "b"]


def test_a_plain_file_is_a_memory_with_an_id_from_its_path():
    memory = read("\n# Heading\n\nThe text.\n")
    assert (memory.title, memory.gist) == ("Heading", "The text.")
    assert memory.id == read("Other text").id != read("Other text", "agent-memory/memories/y.md").id
    assert read("---\nA rule, then prose.\n---\nMore\n").content.startswith("---")


def test_a_long_documents_gist_is_its_prose():
    code = "import a from 'a'\n" * 20
    document = f"# Style\n\n## Imports\n\n```tsx\n{code}```\n\n## Order\n\nThird-party imports go first.\n"
    assert read(document).gist == "Third-party imports go first."
    assert read(f"```\n{code}```\n").gist.startswith("``` import a")


def test_a_long_memory_gets_a_short_gist():
    gist = read("A sentence of some length goes here. " * 50).gist
    assert len(gist) <= 200 and gist.endswith("here.")


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"\x89PNG\0\0\x01\x02" + bytes(range(256)), "not text"),
        ("A note with a NUL \0 in it.\n", "not text"),
        ("A note with one NUL \0 in it.\n\n", "not text"),
        (b"\0\0\0\1" * 20, "not text"),
        ("x" * (1024**2 + 1), "1 MiB"),
        ("---\nid: x\nText\n", "never closed"),
        ("---\nx: " + "[" * 200_000 + "\n---\n", "nests deeper"),
        (
            "---\na0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(24)) + "---\n",
            "aliases",
        ),
        ("---\nx: &x [*x]\n---\n", "aliases"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(data, reason):
    with pytest.raises(KcpgitError, match=reason):
        read(data)


def test_any_headings_are_read_in_a_page():
    page = "Notas\n=====\n\n* uno\n  sigue\n1. dos\n\n### Other\nProse.\n\n```\n- not a bullet\n\n# no heading\n```\n"
    found = parse.read_all("agent-memory/rev/MEMORY.md", page.encode())
    assert [(item.category, item.content[:3]) for item in found] == [
        ("notas", "uno"),
        ("notas", "dos"),
        ("other", "Pro"),
        ("other", "```"),
    ]
    assert {item.agent for item in found} == {"rev"}


@pytest.mark.parametrize(
    "page",
    [
        "`" * 1_000_000 + "x`",
        "# " + "h" * 900_000 + "\n- a" * 20_000,
        "---\ntitle: a" + "\u0301\u0316" * 250_000 + "\n---\nb",
        "a" + "\u0301\u0316" * 250_000,
    ],
    ids=["backticks", "heading", "marks in a title", "marks in a text"],
)
@pytest.mark.timeout(30, func_only=True)
def test_a_megabyte_built_to_be_slow_is_read(page):
    """Each of these would take minutes, or gigabytes, if its cost grew with the square of its size."""
    assert parse.read_all("agent-memory/rev/MEMORY.md", page.encode())


def test_date_filters():
    bounds = [dates.parse_bound(text) for text in ("1y", "3mo", "2w", "7d", "1h", "30m")]
    assert bounds == sorted(set(bounds)) and bounds[-1] < dates.now()
    for text in ("soon", "Dec 2026", "12/11/26", "01/02/2026", "2026-12-25 09:14 IST", "999999y"):
        with pytest.raises(KcpgitError, match="7d"):
            dates.parse_bound(text)
