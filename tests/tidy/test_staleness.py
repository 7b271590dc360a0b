"""A memory is stale when something that it names was in the code and is gone."""

import json

import pytest

from kcpgit import Store
from kcpgit.staleness import allowance
from tests.world import write

BILLING = (
    "def charge_card(order):\n    return gateway.send(order, retries=3)\n\n\ndef refund(order):\n    return None\n"
)
WITHOUT = BILLING.replace("charge_card", "take_payment")
NOTE = "Always go through `charge_card`, which retries."


def on(date):
    return {"env": {"GIT_AUTHOR_DATE": f"{date}T12:00:00Z", "GIT_COMMITTER_DATE": f"{date}T12:00:00Z"}}


@pytest.fixture
def billing(shop):
    shop.commit({"src/billing.py": BILLING})
    return shop


@pytest.mark.parametrize(
    ("text", "file", "before", "after", "name"),
    [
        ("Call charge_card twice at most.", "a.py", BILLING, WITHOUT, "charge_card"),
        ("`Invoice.total()` rounds.", "a.py", "class Invoice:\n  total = 1\n", "total = 1\n", "Invoice"),
        ("Wrap it in useCheckout.", "a.ts", "export const useCheckout = 1", "", "useCheckout"),
        ("Set POSTGRES_PORT=5433.", "ci.yml", "POSTGRES_PORT: 1\n", "DB_PORT: 1\n", "POSTGRES_PORT"),
        (
            "Pass --skip-cache on CI.",
            "a.py",
            'add("--skip-cache")\nskip_cache = 1\n',
            "skip_cache = 1\n",
            "--skip-cache",
        ),
        ("Pass --fast on CI.", "a.py", 'add("--fast")\nfast = 1\n', "fast = 1\n", "--fast"),
        ("Run `make seed` first.", "Makefile", "seed:\n\t./seed\n", "all:\n\t./seed\n", "make seed"),
        ("Run pnpm db:reset first.", "package.json", '{"scripts": {"db:reset": "x"}}', "{}", "pnpm db:reset"),
        ("`shop reconcile --all` is slow.", "a.py", 'command("reconcile")', "pass", "reconcile"),
        ("See scripts/deploy.sh:12 for the order.", "scripts/deploy.sh", "true\n", None, "scripts/deploy.sh"),
        ("The order is in deploy.sh.", "scripts/deploy.sh", "true\n", None, "scripts/deploy.sh"),
        ("Fixtures live in `tests/data/`.", "tests/data/a.json", "{}", None, "tests/data"),
        ("Like this:\n```py\ncharge_card(order)\n```", "a.py", BILLING, WITHOUT, "charge_card"),
        ("支払いはcharge_cardを使う。", "a.py", BILLING, WITHOUT, "charge_card"),
        ("Usa `año_fiscal`.", "a.py", "año_fiscal = 1\n", "periodo = 1\n", "año_fiscal"),
        (NOTE, "a.py", BILLING, "# charge_card was here\npass  # not charge_card\n", "charge_card"),
    ],
)
def test_the_mark_names_what_is_gone_and_the_commit_that_removed_it(shop, text, file, before, after, name):
    shop.commit({file: before})
    id = shop.add(text)
    assert shop.reason(id) == ""
    removal = shop.commit({file: after, "CHANGELOG.md": f"Removed {name}\n"})
    shop.commit({"other.py": "pass\n"})
    assert shop.reason(id).startswith(f"{name} is gone") and f"(removed in {removal[:8]})" in shop.reason(id)


@pytest.mark.parametrize(
    "change",
    [
        {"src/billing.py": BILLING.replace("(order, retries=3)", "(\n        order,\n        retries=3,\n    )")},
        {"src/billing.py": BILLING.replace("\n", "\r\n")},
        {"src/billing.py": BILLING.replace("None", "True")},
        {"src/billing.py": None, "shop/payments.py": BILLING},
        {"src/billing.py": None, "src/billing/cards.py": BILLING[:70], "src/billing/refunds.py": "x = 1\n"},
        {"src/billing.py": "def refund(order):\n    return None\n", "src/cards.py": BILLING[:70]},
    ],
    ids=["reformatted", "line ends", "edited elsewhere", "renamed", "split", "moved to another file"],
)
def test_a_change_that_takes_nothing_away_is_no_alarm(billing, change):
    text = "`charge_card` in src/billing.py retries."
    id = billing.add(text, paths=["src/billing.py", "src/billing.py::charge_card"])
    billing.commit(change)
    assert billing.store.get(id).stale == ""


def test_what_never_existed_is_not_gone(billing):
    id = billing.add(
        "`frob_widget` in lib/frob.py takes --dry-run.", paths=["lib/frob.py", "src/billing.py::frob", "x/*"]
    )
    billing.commit({"src/billing.py": WITHOUT})
    assert (billing.store.get(id).stale, billing.store.get(id).stale_reason) == ("", "")


def test_a_common_word_or_a_brand_counts_only_if_the_project_defined_it(shop):
    shop.commit({"setup.sh": 'echo "Press F12 on GitHub, then get the parent"\n'})
    id = shop.add("On GitHub, press `F12`, and run `go get` in the `parent`.")
    shop.commit({"setup.sh": "true\n"})
    assert shop.reason(id) == ""


def test_a_file_that_is_only_ignored_now_is_not_gone(shop):
    shop.commit({"conf/local.yaml": "a: 1\n"})
    id = shop.add("Put your port in conf/local.yaml.")
    shop.git("rm", "-q", "--cached", "conf/local.yaml")
    shop.commit({".gitignore": "local.yaml\n"})
    assert shop.reason(id) == ""


def test_a_file_that_was_renamed_and_then_deleted_is_gone(billing):
    id = billing.add("Cards are in src/billing.py.")
    billing.commit({"src/billing.py": None, "src/cards.py": BILLING})
    removal = billing.commit({"src/cards.py": None})
    assert billing.reason(id) == f"src/billing.py is gone (removed in {removal[:8]})"


def test_a_note_written_after_the_removal_is_not_outdated_by_it(billing):
    obsolete = billing.add(NOTE)
    billing.commit({"src/billing.py": WITHOUT})
    correction = billing.add("Go through `take_payment`, since `charge_card` leaked sockets on retries.")
    assert billing.reason(obsolete) and not billing.reason(correction)
    assert [memory.id for memory in billing.store.search("charge_card retries")] == [correction, obsolete]


def test_a_note_that_tells_of_the_removal_is_not_outdated_by_it(billing):
    id = billing.add("We replaced `charge_card` with `refund`.")
    billing.commit({"src/billing.py": WITHOUT})
    assert billing.reason(id) == ""
    billing.commit({"src/billing.py": "pass\n"})
    assert billing.reason(id).startswith("refund is gone")


def test_a_lesson_that_is_saved_before_its_work_is_committed_stays_fresh(billing):
    write(billing.root / "src/billing.py", WITHOUT)
    id = billing.add("`charge_card` leaked sockets; `take_payment` and `refund` do not.")
    billing.store.note("reviewer", "`charge_card` leaked sockets, so watch for that.")
    billing.commit({})
    assert billing.reason(id) == "" and billing.store.page_items("reviewer")[0].stale == ""
    billing.commit({"src/billing.py": "take_payment = 1\n"})
    assert billing.reason(id).startswith("refund is gone")


def test_a_removal_on_a_branch_counts_once_it_lands_though_it_is_older_than_the_note(billing):
    billing.git("switch", "-qc", "feature")
    removal = billing.commit({"src/billing.py": WITHOUT}, **on("2020-01-01"))
    billing.git("switch", "-q", "main")
    id = billing.add(NOTE)
    assert billing.reason(id) == ""
    billing.git("merge", "-q", "--no-edit", "feature")
    assert removal[:8] in billing.reason(id)


def test_the_mark_follows_the_branch_that_is_checked_out_and_goes_when_the_name_returns(billing):
    id = billing.add(NOTE)
    billing.git("switch", "-qc", "feature")
    billing.commit({"src/billing.py": WITHOUT})
    assert billing.reason(id)
    billing.git("switch", "-q", "main")
    assert not billing.reason(id)
    billing.git("switch", "-q", "feature")
    assert billing.reason(id)
    billing.git("revert", "--no-edit", "HEAD")
    assert not billing.reason(id)


def test_hand_written_notes_and_bullets_go_stale_and_an_edit_elsewhere_in_them_changes_nothing(billing):
    note, page = "agent-memory/cards.md", "agent-memory/reviewer/MEMORY.md"
    billing.commit({note: f"# Cards\n\n{NOTE}\n", page: f"- {NOTE}\n- Count in cents.\n"})
    billing.commit({"src/billing.py": WITHOUT})
    billing.commit({note: f"# Cards and refunds\n\n{NOTE}\n", page: f"- {NOTE}\n- Count in pence.\n"})
    assert billing.reason(note)
    assert [bullet.stale for bullet in billing.store.page_items("reviewer")] == ["stale", ""]


def test_notes_that_arrive_after_the_removal_are_judged_by_when_they_were_written(billing, tmp_path):
    billing.commit({"notes/old.md": f"{NOTE}\n"})
    billing.commit({"src/billing.py": WITHOUT})
    billing.commit({"notes/new.md": "Sockets leaked in `charge_card`.\n"})
    billing.store.import_from(billing.root / "notes")
    billing.store.import_from(write(tmp_path / "elsewhere/far.md", "Mock `charge_card` in tests.\n").parent)
    stale = {memory.content for memory in billing.store.recent(stale=True)}
    assert stale == {NOTE, "Mock `charge_card` in tests."}


def test_correcting_the_line_clears_the_mark_and_tagging_does_not(billing):
    id = billing.add(NOTE)
    billing.commit({"src/billing.py": WITHOUT})
    billing.store.update(id, tags=["payments"])
    assert billing.reason(id)
    billing.store.update(id, "Go through `take_payment`, which was `charge_card` once.")
    assert not billing.reason(id)


def test_a_confirmation_holds_for_the_team_through_a_squash_until_something_else_goes(billing):
    id = billing.add("`charge_card` and `refund` both retry.")
    billing.git("switch", "-qc", "feature")
    billing.commit({"src/billing.py": WITHOUT})
    billing.kcp("update", id, "--confirm")
    assert not billing.reason(id) and billing.git("status", "--porcelain") == ""
    billing.git("switch", "-q", "main")
    billing.git("merge", "-q", "--squash", "feature")
    billing.commit({}, "Squashed")
    teammate = billing.clone("teammate")
    assert not teammate.reason(id)
    teammate.commit({"src/billing.py": "take_payment = 1\n"})
    assert teammate.reason(id).startswith("refund is gone") and "charge_card" not in teammate.reason(id)


def test_a_name_that_returns_and_goes_again_needs_a_new_confirmation(billing):
    id = billing.add(NOTE)
    billing.commit({"src/billing.py": WITHOUT})
    billing.store.add(NOTE)
    assert not billing.reason(id)
    billing.commit({"src/billing.py": BILLING})
    again = billing.commit({"src/billing.py": WITHOUT})
    assert again[:8] in billing.reason(id)


def test_cited_code_is_judged_before_its_removal_is_committed(billing):
    citations = {"file": "src/billing.py", "symbol": "src/billing.py::charge_card", "glob": "src/*.py"}
    ids = {name: billing.add(f"About the {name}", paths=[path]) for name, path in citations.items()}

    def marks():
        return {name: billing.store.get(id).stale for name, id in ids.items()}

    write(billing.root / "src/billing.py", BILLING.replace("retries=3", "retries=5"))
    assert marks() == {"file": "", "symbol": "changed", "glob": ""}
    assert [memory.id for memory in billing.store.recent(stale="changed")] == [ids["symbol"]]
    billing.store.update(ids["symbol"], confirm=True)
    assert marks()["symbol"] == ""
    write(billing.root / "src/billing.py", WITHOUT)
    assert billing.reason(ids["symbol"]) == "charge_card is gone from src/billing.py (not committed yet)"
    billing.git("checkout", "src")
    billing.git("mv", "src", "lib")
    assert set(marks().values()) == {""}
    assert billing.store.get(ids["file"]).stale_reason == "src/billing.py is now lib/billing.py"
    billing.git("rm", "-rf", "lib")
    assert set(marks().values()) == {"stale"}


def test_a_fix_that_is_committed_after_its_memory_does_not_change_it(billing):
    write(billing.root / "src/billing.py", BILLING.replace("retries=3", "retries=5"))
    id = billing.add("Five retries ride out a deploy.", paths=["src/billing.py::charge_card"])
    assert billing.store.get(id).stale == ""
    billing.commit({})
    assert billing.store.get(id).stale == ""
    billing.commit({"src/billing.py": BILLING.replace("retries=3", "retries=9")})
    assert billing.store.get(id).stale == "changed"


def test_a_sparse_checkout_has_lost_nothing(billing):
    id = billing.add(NOTE, paths=["src/billing.py"])
    billing.git("sparse-checkout", "set", "agent-memory")
    assert not (billing.root / "src").exists() and billing.reason(id) == ""


def test_an_agent_is_told_how_to_settle_it_from_the_first_hook_in_a_fresh_clone(billing):
    id = billing.add(NOTE, pinned=True)
    billing.commit({"agent-memory/MEMORY.md": "- Mock `charge_card` in tests.\n"})
    removal = billing.commit({"src/billing.py": WITHOUT})
    clone = billing.clone("fresh")
    event = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "s", "cwd": str(clone.root)}
    told = clone.kcp("hook", "claude-code", stdin=json.dumps(event)).stdout
    assert told.count(f"charge_card is gone from src/billing.py (removed in {removal[:8]})") == 2
    assert f"kcpgit update {id} --confirm" in told and told.count("--confirm") == 2
    assert "--confirm" in clone.kcp("search", "retries").stderr


def test_a_hook_leaves_a_large_project_to_a_background_job(billing, monkeypatch):
    id = billing.add(NOTE)
    many = {f"lib/{number}.py": "pass\n" for number in range(allowance.HURRIED // allowance.FILE + 1)}
    billing.commit({"src/billing.py": WITHOUT, **many})
    jobs = []
    monkeypatch.setattr("kcpgit.background.start", lambda *arguments, cwd: jobs.append(arguments))
    assert Store.open(billing.root, wait=False).get(id).stale == ""
    [job] = jobs
    billing.world.run(billing.root, "python", "-m", *job)
    assert Store.open(billing.root, wait=False).get(id).stale == "stale"


def test_in_a_partial_clone_only_tidy_uses_the_network(billing):
    by_name = billing.add(NOTE)
    billing.commit({"src/billing.py": WITHOUT, "old.sh": "true\n"})
    by_path = billing.add("The order matters.", paths=["old.sh"])
    billing.commit({"old.sh": None})
    clone = billing.clone("partial", "--filter=blob:none")
    objects = clone.git("count-objects", "-v")
    assert clone.reason(by_path) and not clone.reason(by_name)
    assert clone.git("count-objects", "-v") == objects
    assert {id for _, (id,) in clone.listed()} == {by_name, by_path}
    assert clone.reason(by_name)


def test_a_shallow_clone_says_what_it_cannot_see_and_sees_it_once_deepened(billing):
    id = billing.add(NOTE)
    billing.commit({"src/billing.py": WITHOUT})
    clone = billing.clone("shallow", "--depth=1")
    assert "shallow" in clone.kcp("tidy").stderr and not clone.reason(id)
    clone.git("fetch", "-q", "--unshallow")
    assert clone.reason(id)


def test_a_damaged_index_and_rewritten_history_are_got_over(billing):
    id = billing.add(NOTE)
    billing.commit({"src/billing.py": WITHOUT})
    assert billing.world.json(billing.root, "get", id)[0]["stale"]
    [index] = (billing.root / ".git/kcpgit/cache").glob("code-*.sqlite")
    index.write_bytes(b"not a database" * 1000)
    assert billing.reason(id)
    billing.git("commit", "-q", "--amend", "-m", "Reworded")
    billing.git("reflog", "expire", "--expire=now", "--all")
    billing.git("gc", "-q", "--prune=now")
    assert billing.git("rev-parse", "HEAD")[:8] in billing.reason(id)


def test_odd_files_and_citations_do_no_harm(shop):
    (shop.root / "link.py").symlink_to("/etc/hostname")
    shop.commit({"bin.dat": b"\0old_name\0", 'we"ird\nñ.py': "old_name = 1\n"}, "Añadir \x1b[31m")
    id = shop.add("`old_name` matters.", paths=["../../etc/passwd::root", "link.py::x", "/", "a\\b[.py", "app.py::"])
    shop.commit({'we"ird\nñ.py': None})
    assert shop.reason(id).startswith("old_name is gone")
