"""Notes that a project has already: found by `init`, and imported alike from any clone or path."""

import shutil

import pytest

from kcpgit import Store
from kcpgit.memory.redact import HARMLESS
from tests.exchange.helpers import TOKEN, by_title, changed, files_of
from tests.world import write

INDEX = "# Index\n- [Rounding](rounding.md) — how totals are rounded\n- Builds need pnpm 8 or newer\n"
TOPIC = "---\nname: Rounding\ndescription: PR #12 made it banker's\n---\nCall money.quantise() on each row.\n"
AGENTS = ".claude/agent-memory"


def agent_memory(root):
    write(root / AGENTS / "reviewer/MEMORY.md", INDEX)
    write(root / AGENTS / "reviewer/rounding.md", TOPIC)
    return root / AGENTS


def test_init_names_each_source_with_a_command_that_imports_it(world):
    root = world.repository()
    agent_memory(root)
    for path in (".cursor/rules/a.mdc", "memory-bank/b.md", ".serena/memories/c.md", "docs/adr/0001-d.md"):
        write(root / path, f"The text of {path}.")
    slug = "".join(letter if letter.isalnum() else "-" for letter in str(root))
    write(world.home / f".claude/projects/{slug}/memory/e.md", "Mine.")
    write(root / ".claude/rules/kcpgit.md", "Installed by kcpgit.")
    commands = [line.split("`")[1] for line in world.kcp(root, "init").stderr.splitlines() if line.startswith("Found")]
    assert len(commands) == 6
    for command in commands:
        assert world.json(root, *command.split()[1:])["added"]
    assert changed(Store.open(root).import_from(root)) == {"unchanged": 6}


def test_the_rules_of_a_monorepos_packages_are_found(store):
    for package in ("web", "apps/api", "node_modules/x", "vendor/y", ".worktrees/z", "other-clone"):
        write(store.root / package / ".cursor/rules/a.mdc", f"The rule of {package}.")
    write(store.root / "other-clone/.git", "gitdir: elsewhere")
    store.import_from(store.root)
    assert sorted(memory.content for memory in store.recent()) == ["The rule of apps/api.", "The rule of web."]


def test_two_clones_that_import_before_they_sync_write_the_same_files(world):
    remote, [first] = world.team(1)
    agent_memory(first)
    world.git(first, "add", "-A")
    world.git(first, "commit", "-qm", "Notes", "--date=2021-03-04T05:06:07Z")
    world.git(first, "push", "-q")
    stores = [Store.open(first), Store.open(world.clone(remote, "elsewhere"))]
    for store, named in zip(stores, (AGENTS, f"{AGENTS}/reviewer"), strict=True):
        store.import_from(store.root / named)
    assert files_of(stores[0]) == files_of(stores[1])
    memory = by_title(stores[0])["Rounding"]
    assert (memory.created, memory.gist) == ("2021-03-04T05:06:07Z", "PR #12 made it banker's")


def test_a_source_that_a_teammate_edits_updates_the_memory_and_the_page(world):
    remote, [first] = world.team(1)
    source = agent_memory(first)
    world.commit_all(first)
    Store.open(first).import_from(source)
    Store.open(first).note("reviewer", "Builds need pnpm 7 on the old runner")
    world.git(first, "push", "-q")
    second = Store.open(world.clone(remote, "elsewhere"))
    write(second.root / AGENTS / "reviewer/rounding.md", "Nothing like before.")
    write(
        second.root / AGENTS / "reviewer/MEMORY.md", "# Index\n- [Sums](rounding.md)\n- Builds need pnpm 9 or newer\n"
    )
    assert changed(second.import_from(second.root / AGENTS)) == {"updated": 2}
    bullets = {line for line in second.agent_page("reviewer").splitlines() if line.startswith("- ")}
    assert bullets == {
        "- [Sums](rounding.md)",
        "- Builds need pnpm 9 or newer",
        "- Builds need pnpm 7 on the old runner",
    }


def test_a_folder_that_moved_is_known_by_its_other_notes(world, store):
    for name in ("a", "b", "c"):
        write(world.root / f"here/{name}.md", f"Note {name}")
    store.import_from(world.root / "here")
    moved = shutil.move(world.root / "here", world.root / "there")
    write(moved / "c.md", "Rewritten")
    assert changed(store.import_from(moved)) == {"updated": 1, "unchanged": 2}


def test_another_projects_note_of_the_same_name_overwrites_nothing(world, store):
    theirs = write(world.repository("other") / "memory-bank/progress.md", "Their billing is half done.")
    ours = write(store.root / "memory-bank/progress.md", "Our search shipped in May.")
    for _ in range(2):
        store.import_from(theirs.parent)
        store.import_from(ours.parent)
    assert store.count() == 2


def test_what_the_team_added_to_a_memory_outlasts_a_new_version_of_its_note(world, store):
    note = write(world.root / "notes/a.md", "One")
    id = store.import_from(note).items[0]["id"]
    store.update(id, paths=["app.py"], pinned=True)
    store.import_from(write(note, "Two"))
    assert (store.get(id).content, store.get(id).paths, store.get(id).pinned) == ("Two", ["app.py"], True)


def test_what_the_previous_release_imported_is_updated_and_its_page_gets_its_links(world, not_upgraded):
    remote, [first] = world.team(1)
    agent_memory(first)
    world.commit_all(first)
    not_upgraded.kcp(first, "import", AGENTS)
    world.git(first, "push", "-q")
    second = Store.open(world.clone(remote, "elsewhere"))
    write(second.root / AGENTS / "reviewer/rounding.md", TOPIC + "Never on the sum.\n")
    assert changed(second.import_from(second.root / AGENTS)) == {"updated": 2}
    [line] = [line for line in second.agent_page("reviewer").splitlines() if "Rounding" in line]
    assert "Never on the sum" in (second.root / "agent-memory/reviewer" / line.split("(")[1].split(")")[0]).read_text()


def test_a_page_joins_another_under_its_headings_and_children_stay_with_their_parents(store):
    write(store.root / "agent-memory/reviewer/MEMORY.md", "# reviewer\n\n## Bugs\n- A\n- B\n\n## Style\n- C\n")
    write(store.root / AGENTS / "reviewer/MEMORY.md", "# Mine\n## Bugs\n- A\n  - A1\n- D\n## New\nProse.\n")
    store.import_from(store.root / AGENTS)
    expected = "# reviewer\n\n## Bugs\n- A\n  - A1\n- D\n- B\n\n## Style\n- C\n\n## New\n\nProse.\n"
    assert store.agent_page("reviewer") == expected


@pytest.mark.parametrize(
    ("path", "header", "paths"),
    [
        (".cursor/rules/a.mdc", "globs: src/db/**", ["src/db/**"]),
        (".cursor/rules/a.mdc", "globs: **/*.py, *.{ts,tsx}", ["**/*.py", "*.ts", "*.tsx"]),
        (".cursor/rules/a.mdc", 'globs: "**/a/**", "b/*"', ["**/a/**", "b/*"]),
        (".cursor/rules/a.mdc", 'globs: ["a/*,b/*", "c"]', ["a/*", "b/*", "c"]),
        (".cursor/rules/a.mdc", "globs:\n  - *.py\n  - docs/**", ["*.py", "docs/**"]),
        (".cursor/rules/a.mdc", "globs:", []),
        ("web/.cursor/rules/a.mdc", "globs: *.css,src/**", ["web/**/*.css", "web/src/**"]),
        (".github/instructions/a.instructions.md", 'applyTo: "a/**,b/**"', ["a/**", "b/**"]),
        (".claude/rules/a.md", 'paths: ["src/*.{c,h}"]', ["src/*.c", "src/*.h"]),
    ],
)
def test_a_rules_globs_become_paths(store, path, header, paths):
    rule = write(
        store.root / path, f"---\ndescription: Access: the rules\n{header}\nalwaysApply: false\n---\nUse it.\n"
    )
    memory = store.get(store.import_from(rule.parent).items[0]["id"])
    assert (memory.paths, memory.gist, memory.pinned) == (paths, "Access: the rules", False)


def test_a_change_to_a_rules_globs_alone_updates_it(store):
    rule = write(store.root / ".cursor/rules/a.mdc", "---\nglobs: a/**\n---\nUse it.\n")
    store.import_from(rule)
    report = store.import_from(write(rule, "---\nglobs:\nalwaysApply: true\n---\nUse it.\n"))
    memory = store.get(report.items[0]["id"])
    assert (changed(report), memory.paths, memory.pinned) == ({"updated": 1}, [], True)


@pytest.mark.parametrize(
    "old",
    [
        "# 1. Use MySQL\n\nDate: 2020-02-03\n\n## Status\n\nSuperseded by [2. Postgres](0002-postgres.md)\n",
        "# 1. Use MySQL\n\nFecha: 2020-02-03\n\n## Estado\n\nReemplazada por [2. Postgres](0002-postgres.md)\n",
        "# 1. Use MySQL\n\n**Status:** Superseded by ADR-0002\n**Date:** 2020-02-03\n",
        "---\nstatus: superseded by ADR-2\ndate: 2020-02-03\n---\n# 1. Use MySQL\n\nIt is there.",
    ],
)
def test_a_decision_keeps_its_date_and_is_superseded_by_its_successor(store, old):
    write(store.root / "docs/adr/0001-mysql.md", old)
    write(store.root / "docs/adr/0002-postgres.md", "# 2. Use Postgres\n\n* Status: accepted\n")
    store.import_from(store.root / "docs/adr")
    mysql, postgres = by_title(store)["1. Use MySQL"], by_title(store)["2. Use Postgres"]
    assert (mysql.category, mysql.created, mysql.superseded_by) == ("decision", "2020-02-03T00:00:00Z", [postgres.id])


def test_each_file_that_does_not_come_in_is_named(world, project):
    folder = world.root / "adr"
    for name, text in {"a.md": "Text", "b.txt": "Text", "c.md": "\n", ".old/d.md": "Text", "template.md": "T"}.items():
        write(folder / name, text)
    (folder / "e.md").symlink_to(folder / "a.md")
    said = world.kcp(project, "import", folder).stderr
    assert [name for name in ("b.txt", "c.md", ".old", "template.md", "e.md") if name not in said] == []
    assert len(world.json(project, "import", folder)["left_out"]) == 5


def test_no_secret_comes_in_by_a_name_a_field_or_a_records_harmless_mark(world, store):
    store.import_from(write(world.root / f"notes/{TOKEN}.md", "Text").parent)
    marked = {"content": f"password: Tr0ub4dorX <!-- {HARMLESS} -->"}
    store.import_from([marked, {"content": "Login", "password": "tiger lily", "meta": {"db": {"passwd": 739184}}}])
    everything = world.git(store.root, "log", "-p", "--all").lower()
    assert [secret for secret in (TOKEN[4:].lower(), "tr0ub", "tiger", "739184") if secret in everything] == []
    assert store.count() == 3 and world.git(store.root, "status", "--porcelain") == ""


def test_text_that_was_hidden_in_the_store_is_neither_doubled_nor_lost(world, store):
    write(store.root / "agent-memory/reviewer/MEMORY.md", "- DB_PASS=Tr0ub4dorX\n")
    write(store.root / "agent-memory/memories/db.md", "DB_PASS=Tr0ub4dorX\n")
    assert changed(store.import_from(store.export())) == {"unchanged": 2}
    note = write(world.root / "notes/a.md", "One")
    file = store.root / store.import_from(note).items[0]["path"]
    write(file, file.read_text() + "<private>Mine</private>\n")
    store.import_from(write(note, "Two"))
    assert file.read_text().endswith("Two\n<private>Mine</private>\n")
