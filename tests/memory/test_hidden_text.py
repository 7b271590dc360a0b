"""Secrets and private sections that were typed into a file: kept on disk through any edit, and kept out of git."""

import pytest

from kcpgit import KcpgitError
from kcpgit.memory.commit_checks import screen
from kcpgit.memory.hidden_text import keep_hidden
from kcpgit.memory.redact import HARMLESS, redact
from tests.world import write

KEY = "-----BEGIN " + "PRIVATE KEY-----\nq7Zk2q7Zk2q7Zk2q7Zk2\n-----END PRIVATE KEY-----"
NOTE = f"""Use the VPN.
<private>
Ask Ana.
</private>
DB_PASSWORD=Tr0ub4dorX
SMTP_PASSWORD=S3condOne
Call the desk <private>on 555 0100</private> first.
{KEY}
Last line.
"""
PAGE = "agent-memory/reviewer/MEMORY.md"


def after_edit(on_disk, old, new):
    shown = redact(on_disk).text
    assert old in shown
    return keep_hidden(on_disk.encode(), shown.replace(old, new).encode()).decode()


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new"),
    [("Use the", "Always use the"), ("Last line.", "Another."), ("SMTP_", "MAIL_"), ("DB_", "In staging, DB_")],
)
def test_an_edit_changes_only_what_it_names(old, new, line_end):
    note = NOTE.replace("\n", line_end)
    assert after_edit(note, old, new) == note.replace(old, new)


def test_lines_that_change_places_keep_their_own_secrets():
    first, second = "DB_PASSWORD=[REDACTED]\n", "SMTP_PASSWORD=[REDACTED]\n"
    assert "SMTP_PASSWORD=S3condOne\nDB_PASSWORD=Tr0ub4dorX\n" in after_edit(NOTE, first + second, second + first)


def test_a_secret_goes_with_its_mask_and_a_private_section_stays():
    rewritten = keep_hidden(NOTE.encode(), b"All new.\n").decode()
    assert "Tr0ub4dorX" not in rewritten
    assert "Ask Ana." in rewritten and "555 0100" in rewritten
    assert redact(rewritten).text.strip() == "All new."


def test_a_section_that_is_never_closed_stays_last():
    assert keep_hidden(b"One.\n<private>\nMine.\n", b"One.\nTwo.\n") == b"One.\nTwo.\n<private>\nMine.\n"


@pytest.mark.parametrize("new", ["It is [REDACTED]", f"DB_PASSWORD=[REDACTED] <!-- {HARMLESS} -->"])
def test_an_edit_that_would_expose_a_secret_is_refused(new):
    with pytest.raises(KcpgitError, match="would expose the password on line 5"):
        after_edit(NOTE, "DB_PASSWORD=[REDACTED]", new)


def test_an_update_leaves_hidden_text_on_disk_and_out_of_its_answer(world, store):
    path = write(store.root / "agent-memory/memories/vpn.md", f"---\nid: vpnnote1\n---\n{NOTE}")
    saved = store.update("vpnnote1", store.get("vpnnote1").content.replace("Last", "Final"), tags=["vpn"])
    assert path.read_text().endswith(NOTE.replace("Last", "Final"))
    assert "Tr0ub4dorX" not in repr(saved) and "Ana" not in repr(saved)
    assert "Tr0ub4dorX" not in world.git(store.root, "log", "--all", "-p")


def test_an_update_of_a_bullet_leaves_its_secret_on_disk(store):
    path = write(store.root / PAGE, "- Staging has DB_PASSWORD=Tr0ub4dorX set\n- Other\n")
    [hit] = store.search("staging")
    store.update(hit.id, "Production has DB_PASSWORD=[REDACTED] set")
    assert path.read_text() == "- Production has DB_PASSWORD=Tr0ub4dorX set\n- Other\n"


def test_a_line_marked_as_harmless_is_committed_shown_and_kept_through_an_update(world, store):
    line = f"Demo password: Demo4ever <!-- {HARMLESS} -->"
    write(store.root / "agent-memory/memories/demo.md", f"---\nid: demonote\n---\nOld.\n{line}\n")
    assert not store.commit().held
    store.update("demonote", store.get("demonote").content.replace("Old", "New"))
    assert f"New.\n{line}" in world.git(store.root, "show", "HEAD:agent-memory/memories/demo.md")


def test_the_mark_does_not_let_a_saved_secret_through(store):
    assert "Tr0ub4dorX" not in store.add(f"password: Tr0ub4dorX <!-- {HARMLESS} -->").content


def test_a_memory_with_a_secret_is_held_and_the_message_says_how_to_mark_it():
    data, [problem] = screen("agent-memory/memories/db.md", b"One.\nDB_PASS=Tr0ub4dorX\n")
    assert data is None and problem.line == 2 and HARMLESS in problem.message


def test_a_page_is_committed_without_its_new_secrets():
    page = b"- DB_PASS=Tr0ub4dorX\n- <private>mine</private>\n- Later note\n"
    data, problems = screen(PAGE, page)
    assert data == b"- DB_PASS=[REDACTED]\n- Later note\n" and len(problems) == 2
    assert keep_hidden(page, data + b"- A teammate's\n") == page + b"- A teammate's\n"


def test_what_git_has_already_holds_nothing_back():
    old = b"DB_PASS=Tr0ub4dorX\n"
    assert screen("agent-memory/memories/db.md", old + b"More.\n", [old]) == (old + b"More.\n", [])


@pytest.mark.parametrize(
    ("name", "is_held"),
    [("ghp" + "_" + "q7Zk2" * 8, True), ("db-password-tr0ub4dorx", True), ("reset-the-password-k3f9x2ab", False)],
)
def test_a_secret_in_a_files_name_holds_the_file(name, is_held):
    assert (screen(f"agent-memory/memories/{name}.md", b"Text.\n").data is None) == is_held


@pytest.mark.parametrize("path", [PAGE, "agent-memory/memories/db.md"])
@pytest.mark.parametrize("data", ["DB_PASS=Tr0ub4dorX\n".encode("utf-16"), b"- Set DB_PASS=Tr0ub4dorX now\0\n"])
def test_no_encoding_hides_a_secret_from_the_gate(path, data):
    assert b"Tr0ub4dorX" not in (screen(path, data).data or b"").replace(b"\0", b"")


def test_a_note_that_is_a_secret_only_under_its_heading_is_in_no_commit_message(world, store):
    store.note("reviewer", "Tr0ub4dor3x", "Passwords")
    assert "Tr0ub4dor3x" not in world.git(store.root, "log", "--all", "-p")
