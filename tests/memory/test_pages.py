"""Writing to an agent's page, and finding it."""

import pytest

from kcpgit.hooks import syntax_check
from kcpgit.hosts import native_memory
from kcpgit.hosts.event import CONTEXT_CAP
from kcpgit.memory import pages, parse
from kcpgit.memory.conflicts import unsettled
from kcpgit.memory.merge import merge
from tests.world import write

PATH = "agent-memory/rev/MEMORY.md"


def noted(page, text, section=None):
    return pages.with_bullet(page.encode(), text, section).decode()


def changed(page, old, new):
    id = next(bullet.id for bullet in parse.bullets(PATH, page) if bullet.content == old)
    return pages.with_block_replaced(PATH, page, id, new)


def test_a_note_goes_under_its_heading_in_either_language():
    page = pages.with_bullet(pages.blank_page("rev", "es"), "uno\n## not a heading", "bugs")
    assert "## Bugs recurrentes\n- uno ## not a heading\n\n## Dec" in page.decode()
    assert pages.with_bullet(page, "dos", "Tools").decode().endswith("\n\n## Tools\n- dos\n")
    assert pages.cleared(page) == pages.blank_page("rev", "es")


@pytest.mark.parametrize(
    ("page", "added"),
    [
        ("# Reviewer\n\n## Fixed, no longer true\n- old\n", "\n## Discovered patterns\n- new\n"),
        ("## Anti-patterns\n- old", "\n\n## Discovered patterns\n- new\n"),
        ("## Bugs recurrentes\n- old\n", "\n## Patrones descubiertos\n- new\n"),
        ("# Current\n- a\n# Archive\n- old\n", "\n# Discovered patterns\n- new\n"),
        ("## Patterns\n", "- new\n"),
        ("Some words.\n", "\n- new\n"),
    ],
)
def test_a_note_with_no_section_joins_no_unrelated_heading(page, added):
    assert noted(page, "new") == page + added


def test_part_of_a_heading_names_it_unless_the_rest_turns_its_meaning():
    page = "## Docker\n## Do not\n## Flaky tests\n"
    assert noted(page, "a", "flaky") == page + "- a\n"
    assert noted(page, "a", "Do") == page + "\n## Do\n- a\n"


def test_a_note_never_joins_a_lead_in_or_parts_a_child_from_its_parent():
    assert noted("## Bugs\nNever:\n- force\n", "a", "bugs") == "## Bugs\n- a\n\nNever:\n- force\n"
    for number in range(20):
        assert "- p\n  - c\n" in noted("## Bugs\n- p\n  - c\n", f"note {number}", "bugs")


def test_a_repeat_is_dropped_only_in_its_own_section():
    page = "## Do\n- Mock the database\n## Never\n## Recurring bugs\n- A race\n"
    assert noted(page, "mock the database!", "Do") == noted(page, "a race") == page
    assert "## Never\n- Mock the database\n" in noted(page, "Mock the database", "Never")
    assert noted(page, "Mock the database").count("Mock") == 2


def test_code_in_a_note_keeps_its_lines_and_cannot_swallow_the_page():
    page = noted("## Bugs\n", "Reset with:\n\n```sh\nmake stop  # wait\nmake seed\n```", "bugs")
    assert page == "## Bugs\n- Reset with:\n  ```sh\n  make stop  # wait\n  make seed\n  ```\n"
    assert len(parse.bullets(PATH, noted("## Bugs\n## Other\n- b\n", "```sh\nmake", "bugs").encode())) == 2


def test_a_deleted_bullet_takes_its_children_along():
    page = b"## D\n\n- Never:\n  - drop tables\n- Safe:\n  - read logs\n"
    assert changed(page, "Never:", None) == b"## D\n\n- Safe:\n  - read logs\n"


def test_deleting_one_of_two_versions_takes_out_their_note():
    page = merge(PATH, b"- port 1\n", b"- port 2\n", b"- port 3\n").data
    assert unsettled(PATH, page)
    assert changed(page, "port 2", None) == b"- port 3\n"


def test_the_writer_is_warned_as_a_page_fills(store):
    def notices(lines, width):
        write(store.root / PATH, "## Patterns\n" + "".join(f"- {n} {'word ' * width}\n" for n in range(lines)))
        return " ".join(store.note("rev", "One more").notices)

    assert notices(20, 5) == ""
    assert f"at most {CONTEXT_CAP}" in notices(100, 20)
    assert "nearly full, at 172 of 200 lines" in notices(170, 1)
    assert "fails `kcpgit check`" in notices(200, 1)


@pytest.mark.parametrize(
    ("folder", "agent"),
    [
        ("tools-reviewer", "tools:reviewer"),
        ("reviewer", "tools:reviewer"),
        ("team.reviewer", "team.reviewer"),
        ("team-reviewer", "team.reviewer"),
        ("Reviewer", "reviewer"),
    ],
)
def test_an_agent_finds_its_page_however_its_name_is_spelled(world, store, folder, agent):
    write(store.root / f"agent-memory/{folder}/MEMORY.md", "- Money is in cents\n")
    assert "Money is in cents" in world.kcp(store.root, "context", "--agent", agent).stdout
    assert world.json(store.root, "agent", "note", agent, "Dates are UTC")["path"] == f"agent-memory/{folder}/MEMORY.md"
    assert len(store.agents()) == 1


@pytest.mark.parametrize("agent", ["tools:reviewer", "tools.reviewer"])
def test_claude_codes_own_page_is_found_under_the_name_that_it_gives_it(store, agent):
    write(store.root / ".claude/agent-memory/tools-reviewer/MEMORY.md", "- Money is in cents\n")
    assert "Money is in cents" in str(native_memory.compare(store.checkout, "opencode", agent, []))


def test_a_file_edit_that_fills_a_page_is_answered_with_the_warning(store):
    page = write(store.root / PATH, "".join(f"- note {number}\n" for number in range(170)))
    assert "nearly full" in syntax_check.after_write(str(page), PATH, "")


def test_a_plugins_agent_prefers_its_own_page(store):
    store.note("tools:reviewer", "Mine")
    store.note("reviewer", "The team's")
    assert [item.content for item in store.page_items("tools:reviewer")] == ["Mine"]
    assert (store.root / "agent-memory/tools-reviewer/MEMORY.md").exists()
