"""Seeded properties of the merge."""

from hypothesis import given, settings
from hypothesis import strategies as st

from kcpgit.memory import parse
from kcpgit.memory.document import Document
from kcpgit.memory.merge import three_way, unsettled

PATH = "agent-memory/memories/x.md"
WORDS = st.sampled_from(["alpha", "beta", "gamma", "delta", "omega"])
BLOCKS = st.one_of(
    WORDS.map("- {}\n".format),
    WORDS.map("  - {}\n".format),
    WORDS.map("\nAbout {}.\n".format),
    WORDS.map("\n```\n{}\n\n- x\n```\n".format),
)
seeded = settings(derandomize=True, deadline=None, max_examples=250, database=None)


@st.composite
def documents(draw):
    keys = {
        "tags": f"[{', '.join(draw(st.lists(WORDS, unique=True, min_size=1)))}]",
        "title": draw(WORDS),
        "extra": "\n  inner: " + draw(WORDS),
    }
    header = "".join(f"{key}: {keys[key]}\n" for key in draw(st.lists(st.sampled_from(sorted(keys)), unique=True)))
    sections = (
        f"\n## {name}\n" + "".join(draw(st.lists(BLOCKS, unique=True, max_size=4)))
        for name in draw(st.lists(WORDS, unique=True, max_size=3))
    )
    text = (f"---\n{header}---\n" if header else "") + "".join(sections)
    return text.replace("\n", draw(st.sampled_from(["\n", "\n", "\r\n"]))).encode()


def outer_blocks(data):
    return {
        block.key for block in Document(PATH, data).blocks if block.kind != "comment" and not block.raw.startswith(" ")
    }


@seeded
@given(documents(), documents(), documents())
def test_the_merge_is_symmetric_and_idempotent(base, ours, theirs):
    merged = three_way(PATH, base, ours, theirs)
    assert merged == three_way(PATH, base, theirs, ours)
    assert three_way(PATH, base, merged, merged) == merged
    assert three_way(PATH, base, base, ours) == ours
    assert three_way(PATH, ours, merged, ours) == merged


@seeded
@given(documents(), documents(), documents())
def test_nothing_new_is_lost_and_nothing_deleted_returns(base, ours, theirs):
    merged = three_way(PATH, base, ours, theirs)
    before, first, second, after = map(outer_blocks, (base, ours, theirs, merged))
    living = (first & second) | ((first | second) - before)
    assert living <= after and all(key.startswith("##") for key in after - living)
    before, first, second, after = (set(parse.parse(PATH, data).tags) for data in (base, ours, theirs, merged))
    assert after == (first & second) | ((first | second) - before)


def test_two_values_for_one_key_are_both_kept():
    base, ours, theirs = (
        f"---\ntitle: {title}\nupdated: {day}\n---\nBody\n".encode()
        for title, day in (("A", "2026-01-01"), ("B", "2026-01-03"), ("C", "2026-01-02"))
    )
    merged = three_way(PATH, base, ours, theirs)
    memory = parse.parse(PATH, merged)
    assert (memory.title, memory.updated[:10]) == ("B", "2026-01-03")
    assert b"the other title was C" in merged and unsettled(merged)
