"""`tidy` lists each kind of concern, and each action that it offers settles that concern and can be undone."""

import json

import pytest

from kcpgit import Store
from kcpgit.errors import ChangedError, KcpgitError
from kcpgit.history import event_log
from kcpgit.memory import merge
from kcpgit.tidy.concerns import Action, ConcernKind, Verb
from tests.world import write

PAGE = "agent-memory/reviewer/MEMORY.md"
EARLIER = {"created": "2025-01-01"}


def stale(shop):
    shop.commit({"cards.py": "def charge_card(): ...\n"})
    shop.add("Always go through `charge_card`.")
    shop.commit({"cards.py": "def take_payment(): ...\n"})


def contradiction(shop):
    shop.add("Use Redis for sessions.", **EARLIER)
    shop.add("We moved off Redis; sessions are in Postgres.")


def duplicate(shop):
    shop.add("Run the migrations before the tests.", **EARLIER)
    shop.add("Always run the migrations before the integration tests.")


def conflict(shop):
    versions = [f"# Ports\n- The test database is on port {port}.\n".encode() for port in (5432, 5433, 6000)]
    shop.commit({PAGE: merge.merge(PAGE, *versions).data})


def conflict_in_a_title(shop):
    path = "agent-memory/memories/ports.md"
    versions = [f"---\nid: ports\ntitle: {title}\n---\nIt is 5433.\n".encode() for title in ("A", "'B: b'", "C")]
    shop.commit({path: merge.merge(path, *versions).data})


def todo(shop):
    shop.add("Quote commas in the CSV export", category="todo")
    shop.commit({"export.py": "pass\n"}, "Quote commas in CSV exports")


def page(shop):
    lines = [f"- Rule {number} is about {'area' * (number % 7)}{number}.\n" for number in range(170)]
    shop.commit({PAGE: "".join(["## Never\n", *lines])})


def unused(shop):
    id = shop.add("The office is closed in August.", pinned=True)
    for number in range(10):
        event = {"session": f"s{number}", "memories": [id]}
        event_log.append(shop.store.checkout, event | {"category": "given", "why": "start"})
        event_log.append(shop.store.checkout, event | {"category": "relevance", "bore_on_the_work": []})


def digests(shop):
    shop.commit({"agent-memory/sessions/2020-01/old.md": "---\ncreated: 2020-01-05\n---\nFixed the login page.\n"})


KINDS = [stale, contradiction, duplicate, conflict, todo, page, unused, digests]


def files_of(shop):
    paths = shop.git("ls-files", "agent-memory", ":!agent-memory/.deleted").splitlines()
    return {path: (shop.root / path).read_bytes() for path in paths}


def test_every_kind_is_listed_worst_first_and_the_commands_leave_it_all_clear_for_the_team(shop):
    for make in reversed(KINDS):
        if make is not conflict:
            make(shop)
    conflict_in_a_title(shop)
    head = shop.git("rev-parse", "HEAD")
    listed = shop.world.json(shop.root, "tidy")
    assert [item["kind"] for item in listed] == [make.__name__ for make in KINDS]
    assert shop.git("rev-parse", "HEAD") == head and shop.git("status", "--porcelain") == ""
    assert shop.store.status()["to_tidy"] == 8 and "8 items" in shop.kcp("status").stdout
    text = shop.kcp("tidy").stdout
    assert all(item["reason"] in text and item["command"] in text for item in listed)

    for concern in shop.store.tidy():
        shop.run(concern.actions[0])
    assert shop.kcp("tidy").stdout == "All clear.\n"
    assert shop.store.check() == [] and shop.git("status", "--porcelain") == ""
    assert shop.clone("teammate").listed() == []


@pytest.mark.parametrize("make", [*KINDS, conflict_in_a_title])
def test_each_action_settles_its_concern_in_one_commit_and_can_be_undone(shop, make):
    make(shop)
    [concern] = shop.store.tidy()
    before = files_of(shop)
    for action in concern.actions:
        head = shop.git("rev-parse", "HEAD")
        settled = shop.store.settle(action)
        assert shop.listed() == [], action
        assert shop.git("rev-parse", f"{settled.commit}^") == head
        shop.store.undo(settled)
        assert files_of(shop) == before and shop.git("status", "--porcelain") == ""
        assert shop.listed() == [(concern.kind, concern.ids)]


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("Use `moment` for dates.", "We no longer use moment.", "contradiction"),
        ("Sessions are cached in Redis.", "We moved off Redis in March.", "contradiction"),
        ("We use Travis CI.", "Migrated from Travis CI to GitHub Actions.", "contradiction"),
        ("Never use lodash.", "Use lodash for deep merges.", "contradiction"),
        ("Use yarn.", "Use pnpm instead of yarn, since it is quicker.", "contradiction"),
        ("Usamos Redis para las sesiones.", "Ya no usamos Redis.", "contradiction"),
        ("The test database is on port 5433.", "The test database is on port 6000.", "contradiction"),
        ("Always squash before merging.", "Never squash before merging.", "contradiction"),
        ("Deploy on Fridays.", "Do not deploy on Fridays.", "contradiction"),
        ("Run the linter before the tests.", "Run the linter after the tests.", "contradiction"),
        ("Use npm to install packages.", "Use pnpm to install packages.", "contradiction"),
        ("Prices are stored in cents.", "All prices are stored in cents, as integers.", "duplicate"),
        ("Usamos Moment para las fechas.", "Hemos migrado de Moment a date-fns.", "contradiction"),
        ("Usamos Moment para las fechas.", "Hemos dejado de usar Moment.", "contradiction"),
        ("Use Redis for rate limits.", "We moved off Redis for sessions.", None),
        ("Use Redis for sessions.", "Never use Redis for queues.", None),
        ("Redis was too slow for us.", "We moved off Redis.", None),
        ("Staging listens on port 5433.", "Production listens on port 5432.", None),
        ("Bug 1201 crashes the importer on start.", "Bug 1377 crashes the importer on start.", None),
        (
            "The importer crashes on Windows when the disk is full.",
            "The importer crashes on Linux when the disk is full.",
            None,
        ),
        ("Run `make lint` before you push.", "Run `make docs` before you push.", None),
    ],
)
def test_pairs(shop, old, new, kind):
    ids = [shop.add(old, **EARLIER), shop.add(new)]
    assert shop.listed() == ([(kind, ids)] if kind else [])


def test_other_projects_and_other_agents_may_differ(shop):
    shop.add("Use Redis.", project="api")
    shop.add("We moved off Redis.", project="worker")
    for agent in ("reviewer", "tester"):
        shop.store.note(agent, "Count all prices in cents.")
    assert shop.listed() == []


def test_the_same_words_under_another_title_are_another_fact(shop):
    shop.add("Packaging is broken.", title="Bug 1562313 in the calendar")
    shop.add("Packaging is broken.", title="Bug 1787097 in the mailer")
    assert shop.listed() == []


def test_a_large_store_finds_a_new_pair_without_comparing_everything_again(shop):
    shop.commit({f"agent-memory/n{n}.md": f"Topic{n} has thing{n} near place{n}.\n" for n in range(210)})
    assert shop.listed() == []
    id = shop.add("Topic7 has thing7 near place7, always.")
    [(kind, ids)] = shop.listed()
    assert kind == "duplicate" and id in ids


def test_keeping_both_holds_until_one_of_them_changes(shop):
    contradiction(shop)
    [(_, (old, new))] = shop.listed()
    shop.kcp("tidy", "keep", new[:6], old)
    shop.store.update(old, tags=["cache"])
    assert shop.listed() == []
    shop.store.update(old, "Use Redis for sessions and carts.")
    assert shop.listed() == [("contradiction", [old, new])]


def test_two_teammates_settle_the_same_items_without_a_conflict_and_the_last_release_carries_on(world, not_upgraded):
    _, (ana, ben, cat) = world.team(3)
    store = Store.open(ana)
    ids = [store.add(text).id for text in ("The port is 5433.", "The port is 6000.")]
    store.sync()
    Store.open(ben).sync()
    for clone in (ana, ben):
        world.kcp(clone, "tidy", "keep", *ids)
    world.git(ana, "push", "-q")
    world.git(ben, "-c", "merge.kcpgit.driver=false", "pull", "-q", "--no-rebase", "--no-edit")
    world.git(ben, "push", "-q")
    not_upgraded.kcp(cat, "sync")
    not_upgraded.kcp(cat, "add", "Deploys take an hour.")
    not_upgraded.kcp(cat, "check")
    assert len(not_upgraded.json(cat, "recent")) == 3
    not_upgraded.kcp(cat, "sync")
    store.sync()
    assert store.count() == 3 and store.tidy() == []


def test_a_merge_loses_no_fact_rule_or_link(shop):
    retired = shop.add("Skip the migrations.")
    other = shop.add(
        "Run the migrations before the tests.\n\nThey take a minute.",
        tags=["db"],
        pinned=True,
        deny=["pytest --no-migrations"],
        supersedes=[retired],
        category="convention",
    )
    kept = shop.add("Always run the migrations before the tests.", tags=["ci"], related=[other])
    pointer = shop.add("Fixtures come next.", related=[other])
    shop.kcp("tidy", "merge", other, "--into", kept)
    merged = shop.store.get(kept)
    assert merged.content == "Always run the migrations before the tests.\n\nThey take a minute."
    assert (merged.tags, merged.pinned, merged.deny) == (["ci", "db"], True, ["pytest --no-migrations"])
    assert (merged.supersedes, merged.related, merged.category) == ([retired], [], "convention")
    assert shop.store.get(pointer).related == [kept] and shop.store.check() == []


def test_superseding_keeps_what_the_successor_replaced_before(shop):
    first, second, new = (shop.add(text) for text in ("Use Redis.", "Carts live in Redis.", "We moved off Redis."))
    for concern in shop.store.tidy():
        shop.run(concern.actions[0])
    assert set(shop.store.get(new).supersedes) == {first, second}


def test_replacing_a_pinned_or_guarding_memory_says_what_is_lost(shop):
    old = shop.add("Use Redis.", pinned=True, deny=["redis-cli flushall"], **EARLIER)
    new = shop.add("We moved off Redis.")
    lost = "the guard against `redis-cli flushall`, and the pin that gives it to every agent"
    [concern] = shop.store.tidy()
    assert concern.actions[0].loses == lost and f"# loses {lost}" in shop.kcp("tidy").stdout
    for refused in (concern.actions[0].command, f"kcpgit tidy merge --into {new} {old}"):
        assert json.loads(shop.kcp("guard", "--json", refused, check=False).stdout)["decision"] == "deny"
    assert lost in shop.run(concern.actions[0]).stderr
    assert lost in shop.store.add("Sessions are in Postgres.", supersedes=[old]).notices[0]
    assert "guard" not in shop.store.add("No cache.", supersedes=[old], deny=["redis-cli flushall"]).notices[0]
    assert lost in shop.kcp("delete", old).stderr


def test_moved_bullets_keep_their_heading_children_and_stale_mark(shop):
    shop.commit({"cards.py": "def charge_card(): ...\n"})
    shop.commit({PAGE: "## Never\n- Call `charge_card` twice:\n  - it bills twice.\n- Push on Fridays.\n"})
    shop.commit({"cards.py": "pass\n"})
    shop.kcp("tidy", "move", shop.store.page_items("reviewer")[1].id)
    assert (shop.root / PAGE).read_text() == "## Never\n- Push on Fridays.\n"
    [moved] = shop.store.recent()
    assert moved.content == "Never:\n\nCall `charge_card` twice:\n- it bills twice."
    assert (moved.agent, moved.stale) == ("reviewer", "stale")


def test_a_move_takes_the_headings_that_it_empties_and_counts_the_room_that_they_leave(shop):
    frame = "# Reviewer\n\n## Recurring bugs\n"
    lessons = "".join(f"\n## Lesson {number}\n\n- Fact {number}.\n" for number in range(50))
    shop.commit({PAGE: f"{frame}- The longest of them all.\n{lessons}"})
    shop.kcp("tidy", "move", "reviewer")
    left = (shop.root / PAGE).read_text()
    assert left.startswith(f"{frame}\n## Lesson")
    assert (left.count("## Lesson"), left.count("- Fact"), shop.store.count()) == (29, 29, 22)


def test_a_file_that_cannot_be_read_is_named_as_unchecked(shop):
    shop.commit({PAGE: "- Not\0text\n"})
    assert f"{PAGE} was not checked: it is not text" in shop.kcp("tidy").stderr


def test_a_private_bullet_is_never_moved(shop):
    write(shop.root / PAGE, "- Ask <private>Dana at home</private> first.\n")
    with pytest.raises(KcpgitError, match="Nothing"):
        shop.store.settle(Action(Verb.MOVE, (shop.store.page_items("reviewer")[0].id,)))


def test_a_page_that_was_kept_is_listed_again_when_it_overflows(shop):
    page(shop)
    shop.kcp("tidy", "keep", "reviewer")
    shop.store.note("reviewer", "One more thing.")
    assert shop.listed() == []
    shop.commit({PAGE: (shop.root / PAGE).read_text() + "".join(f"- Extra{n}.\n" for n in range(40))})
    [concern] = shop.store.tidy()
    assert "oversized" in concern.reason
    shop.run(concern.actions[0])
    assert shop.listed() == [] and shop.store.count() + len(shop.store.page_items("reviewer")) == 211


@pytest.mark.parametrize(
    ("text", "files", "subject", "is_done"),
    [
        ("Remove `old_login` once SSO ships", {"auth.py": "pass\n"}, "Work", True),
        ("Add `retry_limit` to the client", {"client.py": "retry_limit = 3\n"}, "Work", True),
        ("Create docs/runbook.md", {"docs/runbook.md": "# Runbook\n"}, "Work", True),
        ("Add a SECURITY.md with our address", {"SECURITY.md": "Write to us.\n"}, "Work", True),
        ("TODO: cache exchange rates", {"rates.py": "pass\n"}, "Cache the exchange rates for an hour", True),
        ("Añadir paginación al listado de pedidos", {"a.py": "pass\n"}, "Añade paginación al listado de pedidos", True),
        ("Cifrar el envío de los códigos", {"a.py": "pass\n"}, "Cifra el envío de los códigos", True),
        ("Add `old_login` to the audit log", {"log.py": "old_login\n"}, "Work", False),
        ("Cache exchange rates", {"rates.py": "pass\n"}, "Round exchange rates", False),
        ("Cache exchange rates", {"rates.py": "pass\n"}, 'Revert "Cache exchange rates"', False),
        ("Cache exchange rates", {"plan.md": "Soon\n"}, "Cache exchange rates", False),
        ("Fix the tests", {"t.py": "pass\n"}, "Fix the tests", False),
    ],
)
def test_todos(shop, text, files, subject, is_done):
    shop.commit({"auth.py": "def old_login(): ...\n"}, "Cache exchange rates")
    id = shop.add(text, category="todo")
    assert shop.listed() == []
    shop.commit(files, subject)
    assert shop.listed() == ([("todo", [id])] if is_done else [])


def test_an_old_digest_ranks_lower_and_is_spared_if_something_links_to_it(shop):
    text = "Fixed the login page."
    digest = "agent-memory/sessions/2020-01/{}.md"
    shop.commit({digest.format(id): f"---\nid: {id}\ncreated: 2020-01-05\n---\n{text}\n" for id in ("olda", "oldb")})
    shop.commit({digest.format("new"): f"---\nid: new\n---\n{text}\n"})
    new, old, _ = shop.store.search("login page")
    assert new.id == "new" and old.score < new.score
    shop.add("Cookies need a domain.", related=["olda"])
    assert shop.listed() == [("digests", ["oldb"])]


def test_undo_keeps_later_edits_and_refuses_to_lose_one(shop):
    duplicate(shop)
    [concern] = shop.store.tidy()
    settled = shop.store.settle(concern.actions[0], "Migrate, then test.")
    kept = concern.actions[0].targets[1]
    shop.store.update(kept, "Migrate twice, then test.")
    with pytest.raises(ChangedError):
        shop.store.undo(settled)
    assert shop.store.count() == 1

    shop.commit({PAGE: "- First of all.\n- Second.\n- Third.\n"})
    settled = shop.store.settle(Action(Verb.DELETE, (shop.store.page_items("reviewer")[0].id,)))
    shop.commit({PAGE: "- Second.\n- Third.\n- Fourth.\n"})
    shop.store.undo(settled)
    assert (shop.root / PAGE).read_text() == "- First of all.\n- Second.\n- Third.\n- Fourth.\n"


def test_an_undone_deletion_stays_undone_through_a_sync(world):
    _, (ana, ben) = world.team(2)
    store, teammate = Store.open(ana), Store.open(ben)
    id = store.add("Deploys take an hour.").id
    settled = store.settle(Action(Verb.DELETE, (id,)))
    for step in (store.sync, teammate.sync, lambda: store.undo(settled), store.sync, teammate.sync):
        step()
    assert teammate.get(id).source == "project"


@pytest.mark.parametrize(
    "argv",
    [
        "keep nothing",
        "keep a b c",
        "merge {id} --into {id}",
        "supersede {id} --by nowhere",
        "move {id}",
        "resolve ../../etc/passwd x --keep first",
        "resolve agent-memory/config.yaml x --keep first",
        "prune --before someday",
    ],
)
def test_a_wrong_command_is_refused_and_changes_nothing(shop, argv):
    id = shop.add("Deploys take an hour.")
    head = shop.git("rev-parse", "HEAD")
    done = shop.kcp("tidy", *argv.format(id=id).split(), check=False)
    assert done.returncode and "unexpected" not in done.stderr
    assert shop.git("rev-parse", "HEAD") == head and shop.git("status", "--porcelain") == ""


def test_a_broken_settlement_is_passed_over(shop):
    stale(shop)
    shop.commit({"agent-memory/.settled/a.json": '{"ids": 5, "facts": [1]}', "agent-memory/.settled/b.json": b"\xff"})
    assert [concern.kind for concern in shop.store.tidy()] == [ConcernKind.STALE]


def test_status_does_not_wait_to_count_a_large_store(shop, monkeypatch):
    stale(shop)
    monkeypatch.setattr("kcpgit.operations.tidy._MOST_READ_FOR_A_COUNT", 0)
    assert shop.store.status()["to_tidy"] is None
    shop.store.tidy()
    assert shop.store.status()["to_tidy"] == 1
