"""The main job: remember, edit, find."""

import pytest

from kcpgit import KcpgitError, Store
from kcpgit.errors import ChangedError
from tests.world import write

TOKEN = "ghp_" + "a1B2" * 9


def test_the_main_job_from_the_command_line(world):
    _, (first, second) = world.team()
    saved = world.json(
        first, "add", "-", "--category", "bugfix", "--tag", "#Docker,tests", stdin="Postgres port clashes"
    )
    assert saved["action"] == "added"
    file = first / saved["path"]
    file.write_text(file.read_text() + "Set POSTGRES_PORT=5433.\n")
    for clone in (first, second):
        world.kcp(clone, "sync")
        (hit,) = world.json(clone, "search", "which port does postgres use?")
        assert (hit["id"], hit["tags"], hit["trust"]) == (saved["id"], ["docker", "tests"], "reviewed")
        assert "5433" in hit["gist"]


def test_init_adopts_a_hand_made_store_and_can_run_twice(world):
    root = world.repository()
    page = write(root / "agent-memory/reviewer/MEMORY.md", b"# Mine\r\n* Cents, never floats\r\n")
    readme = write(root / "agent-memory/README.md", "Ours\n")
    for _ in range(2):
        world.kcp(root, "init")
    assert page.read_bytes() == b"# Mine\r\n* Cents, never floats\r\n" and readme.read_text() == "Ours\n"
    assert world.git(root, "rev-list", "--count", "HEAD") == "2" and world.git(root, "status", "--porcelain") == ""
    assert Store.open(root).search("floats")[0].agent == "reviewer"


def test_a_repeat_updates_and_a_look_alike_is_linked(store):
    first = store.add("Postgres listens on port 5433", tags="db")
    again = store.add("postgres  listens on port 5433!", tags=["docker"])
    assert (again.id, again.action, again.tags) == (first.id, "updated", ["db", "docker"])
    for text in ("Postgres listens on port 5434", "Redis listens on port 5433", "Postgres never listens on port 5433"):
        other = store.add(text)
        assert other.action == "added" and first.id in other.related and first.id in " ".join(other.notices)
    assert store.get(first.id).content == "Postgres listens on port 5433"


def test_the_same_words_are_another_fact_in_another_project_or_under_another_title(store):
    assert store.add("Run make test", project="api").id != store.add("Run make test", project="web").id
    assert store.add("See the log", title="Crash A").id != store.add("See the log", title="Crash B").id


def test_secrets_and_private_sections_never_reach_the_disk(world, store):
    saved = store.add(f"Use {TOKEN}. <private>Salary</private>", title=f"Key {TOKEN}", tags=[TOKEN], triggers=[TOKEN])
    store.update(saved.id, f"Now {TOKEN}")
    assert "Redacted" in " ".join(store.note("reviewer", TOKEN + " x").notices) and len(saved.notices) == 2
    history = world.git(store.root, "log", "--all", "-p").lower()
    assert TOKEN[4:20].lower() not in history and "salary" not in history


def test_update_leaves_alone_what_it_does_not_name(store):
    saved = store.add("Write the docs", category="todo", tags=["a"], project="p", pinned=True)
    done = store.update(saved.id[:4], status="done", project="")
    assert (saved.status, done.status, done.tags, done.project, done.pinned) == ("open", "done", ["a"], "", True)
    with pytest.raises(ChangedError):
        store.update(saved.id, "Stale edit", expect_version=saved.version)


def test_a_bullet_can_be_reworded_and_deleted_by_its_id(store):
    store.note("reviewer", "Cents, never floats")
    store.note("reviewer", "Stay")
    reworded = store.update(store.search("floats")[0].id, "Cents, never doubles")
    assert "- Cents, never doubles\n" in store.agent_page("reviewer")
    store.delete(reworded.id)
    assert "Cents" not in store.agent_page("reviewer") and "- Stay\n" in store.agent_page("reviewer")


def test_edit_commits_what_the_editor_leaves(world, store):
    saved = store.add("Before")
    world.kcp(store.root, "edit", saved.id, env={"EDITOR": "sed -i s/Before/After/"})
    assert world.git(store.root, "log", "-1", "--format=%s") == 'memory: update "After"'


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        ("  ", {}),
        ("<private>all</private>", {}),
        ("x" * 1024**2, {}),
        ("a\0b", {}),
        ("x", {"colour": "red"}),
        ("x", {"related": ["nope"]}),
        ("x", {"status": "maybe"}),
        ("x", {"tags": [{}]}),
    ],
    ids=range(8),
)
def test_bad_input_is_refused_and_leaves_nothing(world, store, content, fields):
    with pytest.raises(KcpgitError):
        store.add(content, **fields)
    assert store.count() == 0 and world.git(store.root, "status", "--porcelain") == ""


@pytest.mark.parametrize("name", ["../x", "memories", "a/b", ".git", "nul", ""])
def test_an_agents_name_cannot_lead_elsewhere(store, name):
    with pytest.raises(KcpgitError, match="cannot name an agent"):
        store.note(name, "x")


def test_a_symlink_never_leads_a_write_outside_the_store(world, store):
    (store.root / "agent-memory/memories").symlink_to(world.home)
    with pytest.raises(KcpgitError, match="symlink"):
        store.add("Escape")
    assert not list(world.home.rglob("*.md"))


def test_a_broken_file_is_named_never_rewritten_and_stops_nothing(world, store):
    broken = write(store.root / "agent-memory/memories/broken.md", b"---\nid: x\nnever closed")
    store.add("Works all the same")
    assert "broken.md: its frontmatter is never closed" in world.kcp(store.root, "status").stdout
    assert store.search("works") and broken.read_bytes() == b"---\nid: x\nnever closed"


def test_the_personal_store_is_written_only_on_request_and_read_everywhere(world, store):
    for folder in (world.root, world.repository("bare")):
        refused = world.kcp(folder, "add", "x", check=False)
        assert refused.returncode == 1 and "init" in refused.stderr and "--global" in refused.stderr
    saved = world.json(world.root, "add", "--global", "I prefer tabs")
    assert [memory.source for memory in store.search("tabs")] == ["personal"]
    store.update(saved["id"], "I prefer spaces")
    assert world.json(world.root, "search", "spaces") and not list(store.root.glob("agent-memory/memories"))


def test_which_store(world, store):
    world.kcp(world.root, "--store", store.root, "add", "By flag")
    world.kcp(world.root, "add", "By variable", env={"KCPGIT_STORE": str(store.root / "agent-memory")})
    assert store.count() == 2
    assert "not a store" in world.kcp(store.root, "add", "x", "--store", "elsewhere", check=False).stderr


def test_agents_from_the_command_line(world, project):
    world.kcp(project, "agent", "new", "revisor", "--lang", "es")
    world.kcp(
        project,
        "agent",
        "note",
        "revisor",
        "Céntimos",
        "--section",
        "conventions",
        env={"LANG": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    )
    assert "## Convenciones del proyecto\n- Céntimos" in world.kcp(project, "agent", "show", "revisor").stdout
    world.kcp(project, "agent", "clear", "revisor")
    assert [(agent["name"], agent["bullets"]) for agent in world.json(project, "agent", "list")] == [("revisor", 0)]


def test_a_server_sees_its_own_write_to_the_personal_store_at_once(store):
    saved = Store.personal().add("I prefer tabs")
    store = Store.open(store.root, max_age=3600)
    store.get(saved.id)
    store.update(saved.id, "I prefer spaces")
    assert store.get(saved.id).content == "I prefer spaces"


def test_a_session_has_one_digest(store):
    first = store.save_digest("session-1", "Began the work")
    second = store.save_digest("session-1", "Finished the work")
    assert (second.path, second.action, second.content) == (first.path, "updated", "Finished the work")


def test_pasted_terminal_output_loses_its_colour_codes(world, store):
    store.add("\x1b[1;31merror\x1b[0m\x1b[K: the quokka build broke", title="\x1b[31mwombat\x1b[m failure")
    (found,) = store.search("wombat")
    assert (found.title, found.content) == ("wombat failure", "error: the quokka build broke")
    assert world.kcp(store.root, "check", check=False).returncode == 0
