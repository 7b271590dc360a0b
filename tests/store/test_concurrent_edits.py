"""An edit that names its base is merged with whatever was saved meanwhile."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from kcpgit.errors import KcpgitError, NotFoundError, UnreadableError
from kcpgit.memory.merge.edits import EditConflictError
from kcpgit.operations import commit
from tests.world import write

STEPS = "- Stop the workers.\n- Migrate.\n- Start the workers."
PAGE = "agent-memory/reviewer/MEMORY.md"


def replace_in(file, old, new):
    write(file, file.read_text().replace(old, new))


def test_changes_to_neighbouring_lines_and_to_tags_are_all_kept(store):
    base = store.add(STEPS, tags=["db", "old"])
    file = store.root / base.path
    replace_in(file, "Migrate.", "Migrate twice.")
    replace_in(file, "[db, old]", "[db, old, theirs]")
    saved = store.update(base.id, STEPS.replace("Stop", "Drain"), tags=["db", "ours"], base=base)
    assert saved.content == "- Drain the workers.\n- Migrate twice.\n- Start the workers."
    assert set(saved.tags) == {"db", "ours", "theirs"}

    undone = store.update(saved.id, base=saved, **saved.replaced)
    assert (undone.content, undone.tags) == (STEPS.replace("Migrate.", "Migrate twice."), ["db", "old", "theirs"])


@pytest.mark.parametrize("word", ["Alter", "Zap"], ids=["ours sorts first", "ours sorts last"])
def test_a_conflict_saves_nothing_and_gives_both_versions_with_the_rest_merged(store, word):
    base = store.add(STEPS, title="Deploys")
    store.update(base.id, STEPS.replace("Migrate.", "Migrate twice.") + "\n- Tell support.", title="Releases")
    version = store.get(base.id).version
    with pytest.raises(EditConflictError) as raised:
        store.update(base.id, STEPS.replace("Migrate", word).replace("Stop", "Drain"), title="Ships", base=base)
    conflict = raised.value
    merged = "- Drain the workers.\n- {}.\n- Start the workers.\n- Tell support."
    assert conflict.ours == {"title": "Ships", "content": merged.format(word)}
    assert conflict.theirs == {"title": "Releases", "content": merged.format("Migrate twice")}
    assert store.get(base.id).version == version
    assert store.update(base.id, base=conflict.current, **conflict.ours).content == merged.format(word)


def test_a_merge_leaves_hidden_text_as_it_is_on_disk(store):
    text = "Conect to postgres://app:s3cr3tpw@localhost/db.\n\n<private>Ask Dana.</private>\n\nThen wait.\n"
    file = write(store.root / "agent-memory/db.md", text)
    (base,) = store.recent()
    replace_in(file, "wait", "migrate")
    store.update(base.id, base.content.replace("Conect", "Connect"), base=base)
    assert file.read_text() == text.replace("Conect", "Connect").replace("wait", "migrate")


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_bullet_is_followed_through_a_rewording_and_a_new_heading(store, is_committed):
    file = write(store.root / PAGE, "## Checks\n- Look for nulls.\n")
    store.commit()
    write(file, "## Checks\n- Look for nulls.\n- Read the migration first.\n")
    if is_committed:
        store.commit()
    nulls, migration = store.page_items("reviewer")
    write(file, "## Review\n- Look for nulls.\n- Read each migration first.\n")
    store.update(nulls.id, "Look for None.", base=nulls)
    assert file.read_text() == "## Review\n- Look for None.\n- Read each migration first.\n"
    if is_committed:
        with pytest.raises(EditConflictError, match="same text") as raised:
            store.update(migration.id, "Read the tests first.", base=migration)
        assert raised.value.theirs == {"content": "Read each migration first."}


def test_a_bullet_that_was_never_committed_is_followed_too(store):
    file = write(store.root / PAGE, "## Checks\n- Read the migration first.\n")
    (base,) = store.page_items("reviewer")
    replace_in(file, "the migration", "each migration")
    with pytest.raises(EditConflictError):
        store.update(base.id, "Read the tests first.", base=base)


def test_a_broken_file_and_a_deleted_one_are_told_apart(store):
    base = store.add("Retry twice.")
    write(store.root / base.path, "---\ntags: [refunds]\nsee the wiki\n---\nRetry twice.\n")
    with pytest.raises(UnreadableError, match=base.path):
        store.update(base.id, "Never retry.", base=base)
    (store.root / base.path).unlink()
    with pytest.raises(NotFoundError, match="deleted"):
        store.update(base.id, "Never retry.", base=base)


def test_a_whole_file_is_edited_without_its_secrets_and_keeps_them_and_its_line_ends(store):
    text = "## Old\r\n- Use postgres://app:s3cr3tpw@localhost/db.\r\n- Wait.\r\n"
    file = write(store.root / PAGE, text)
    base = store.file_text(PAGE)
    assert "s3cr3tpw" not in base
    write(file, text + "- Retry.\r\n")
    saved = store.save_file(PAGE, base.replace("Old", "New"), base)
    assert file.read_bytes().decode() == text.replace("Old", "New") + "- Retry.\r\n"
    store.undo(saved)
    assert file.read_bytes().decode() == text + "- Retry.\r\n"


@pytest.mark.parametrize("path", ["agent-memory/config.yaml", "app.py", "agent-memory/../README.md"])
def test_only_memory_can_be_edited_as_a_file(store, path):
    write(store.root / "README.md", "Hello\n")
    for attempt in (store.file_text, store.delete_file, lambda path: store.save_file(path, "x", "")):
        with pytest.raises(KcpgitError):
            attempt(path)


def test_a_superseded_memory_cannot_be_pinned(store):
    old = store.add("Use Redis.")
    new = store.add("Sessions are in Postgres.", supersedes=[old.id])
    with pytest.raises(KcpgitError, match=f"superseded.*{new.id}"):
        store.update(old.id, pinned=True)


def test_a_todo_that_gets_another_category_leaves_the_open_todos(store):
    id = store.add("Quote commas.", category="todo").id
    store.update(id, category="convention")
    assert store.recent(status="open") == []
    assert store.update(id, category="todo").status == "open"


def test_a_deletion_is_undone_with_what_was_deleted_and_not_with_an_edit_set_aside_before(store):
    saved = store.add("Retry twice.")
    replace_in(store.root / saved.path, "twice", "thrice")
    store.restore(saved.id, at=saved.commit)
    store.restore(saved.id, at=store.uncommitted_versions(saved.id)[0]["version"])
    store.update(saved.id, pinned=True)
    store.delete(saved.id)
    assert store.restore(saved.id).pinned


def test_status_is_read_on_one_thread_while_another_writes(store):
    with commit.writing(store._workspace), ThreadPoolExecutor() as pool:
        assert pool.submit(store.status).result()["to_tidy"] == 0
