"""What an agent is told when it starts."""

import pytest

from kcpgit import Store
from kcpgit.context import notes, start
from kcpgit.memory import dates
from tests.search.notes import fill, note
from tests.world import write


@pytest.fixture
def busy(store):
    fill(store, 100)
    write(store.root / "agent-memory/reviewer/MEMORY.md", "## Conventions\n- Use tabs\n")
    write(store.root / "agent-memory/auditor/MEMORY.md", "- Check consent\n")
    note(store, "pin", "Never deploy on Fridays.", pinned=True, created="2020-01-01")
    note(store, "todo", "Drop the legacy column.\n\nIt is unused.", category="todo", created="2020-01-01")
    note(store, "done", "Rename the table.", category="todo", status="done")
    note(store, "old", "Invoices are rounded half up.", created="2019-01-01")
    return store


def digest(store, id, text, branch="main", created=None):
    note(store, id, text, folder="sessions", branch=branch, created=created or dates.now())


def test_the_most_binding_comes_first(busy):
    built = start.build(busy, "reviewer", query="invoices")
    wanted = ["not orders", "Use tabs", "[pin] Never deploy", "column. It is unused.", "[old]", "100 memories"]
    places = [built.text.index(text) for text in wanted]
    assert places == sorted(places)
    assert "Check consent" not in built.text and "Rename the table" not in built.text
    assert built.omitted == 100


def test_many_memories_are_a_map_and_not_a_list_of_the_newest(store):
    for number in range(12):
        note(store, f"w{number}", f"Webhook {number} is signed.", category="decision", paths=["src/hooks/*.py"])
    for number in range(6):
        note(store, f"b{number}", f"Invoice {number} was late.", category="bugfix", tags=["billing"])
    built = start.build(store)
    assert built.ids == [] and built.text.endswith(
        "- 18 memories (decision 12, bugfix 6), on: webhook, signed, billing, invoice, late; about files in: src/hooks"
    )


def test_a_few_memories_are_their_own_map(store):
    note(store, "a", "The port is 5433.")
    Store.personal().add("I prefer tabs.")
    text = start.build(store).text
    assert "[a] The port is 5433. (local)" in text and "I prefer tabs. (local, personal)" in text


@pytest.mark.parametrize("budget", [1, 40, 120, 300, 999, 1000, 1500])
def test_the_budget_holds(busy, budget):
    text = start.build(busy, "reviewer", budget).text
    assert len(text) < budget
    assert budget < 300 or "Never deploy on Fridays" in text


def test_every_pin_is_named_before_any_is_given_whole(store):
    for number in range(12):
        note(store, f"pin{number}", f"Rule {number}.\n\n{'Because of reasons. ' * 50}", pinned=True)
    built = start.build(store)
    assert len(built.ids) == 12 and 0 < len(built.told) < 12 and len(built.text) < 6000


def test_todos_beyond_ten_are_counted(store):
    for number in range(25):
        note(store, f"todo{number}", f"Do thing {number}.", category="todo")
    built = start.build(store)
    assert (len(built.ids), built.omitted) == (10, 15) and "and 15 more" in built.text


def test_only_this_branchs_last_session_is_told_with_its_loose_ends(world, store):
    write(store.root / "app.py", "x = 1\n# TODO: retry\n")
    todos = "## TODOs left\n- `app.py:1` TODO: retry\n- `app.py:5` TODO: gone"
    failing = "## Failures\n- `pytest` failed; not seen to pass."
    digest(store, "first", f"Began the parser.\n\n{todos}", "parser", "2020-01-01")
    digest(store, "last", f"Parsed numbers.\n\n{failing}", "parser", "2020-01-02")
    digest(store, "other", "Fixed the logo.")
    assert "Fixed the logo." in start.build(store).text

    world.git(store.root, "switch", "-qc", "parser")
    assert start.build(store).text.split("\n\n")[1].splitlines() == [
        "## Where work on this branch stopped",
        "- [last] 2020-01-02: Parsed numbers. (observed in a session, local)",
        "- `pytest` failed; not seen to pass.",
        "- app.py:2 TODO: retry",
    ]


def test_a_long_account_is_given_only_of_unfinished_work(world, store):
    account = f"Fixed the logo.\n\n{'It was blurred. ' * 30}Use SVG."
    digest(store, "on-main", account)
    digest(store, "on-branch", account, "logo")
    assert "Fixed the logo." in start.build(store).text and "SVG" not in start.build(store).text
    world.git(store.root, "switch", "-qc", "logo")
    begun = start.build(store)
    assert "Use SVG." in begun.text
    assert notes.build(store, [store.get("on-branch")], "Prompt", "prompt", told=begun.told).text == ""


def test_the_default_branch_has_the_todos_that_merged_work_left(store):
    write(store.root / "app.py", "# TODO: retry\n")
    digest(store, "merged", "Sent webhooks.\n\n## TODOs left\n- `app.py:1` TODO: retry", "webhooks")
    assert start.build(store).text.endswith("stopped\n- app.py:1 TODO: retry")


def test_old_work_on_the_default_branch_is_finished_work(store):
    digest(store, "old", "Fixed the logo.", created="2020-01-01")
    assert start.build(store).text == ""


@pytest.mark.parametrize(
    ("project", "is_told"),
    [("", True), ("Project", True), ("acme/web_shop", True), ("web-shop", True), ("shop", False), ("llm", False)],
)
@pytest.mark.parametrize("pinned", [False, True])
def test_a_personal_memory_for_one_project_stays_there(world, store, project, is_told, pinned):
    world.git(store.root, "remote", "add", "origin", "git@example.invalid:acme/web-shop.git")
    Store.personal().add("My logs.db is in ~/scratch.", project=project, pinned=pinned)
    assert ("logs.db" in start.build(store, query="logs").text) == is_told
    assert store.search("logs")


def test_another_projects_todos_take_no_place_from_this_ones(store):
    note(store, "ours", "Drop the column.", category="todo", created="2020-01-01")
    personal = Store.personal()
    personal.add("First", project="llm")
    for number in range(12):
        note(personal, f"theirs{number}", f"Job {number}.", category="todo", project="llm")
    built = start.build(store)
    assert (built.ids, built.omitted) == (["ours"], 0)


def test_an_empty_store_says_nothing(world, store):
    store.new_agent("reviewer")
    assert world.json(store.root, "context", "--agent", "reviewer") == {"text": "", "ids": [], "omitted": 0}
