import re

import pytest

from kcpgit import Store
from tests.history.samples import Transcript
from tests.world import write

TWO_PRICES = "Customers saw two prices, because each worker kept its own copy."
PARTLY = "This reverts the main part of commit 3f79695be9, but keeps the comment."
CLASH = "Error: Bind for 0.0.0.0:5432 failed: port is already allocated"


@pytest.fixture
def reverted(history):
    history.commit("Add prices", {"prices.py": "read()\n"})
    tried = history.commit("Cache prices in the worker", {"prices.py": "cached(read)()\n"})
    return tried, history.revert(tried, TWO_PRICES)


def test_a_revert_is_suggested_until_it_is_promoted(world, store, reverted):
    (suggestion,) = world.json(store.root, "suggest")
    assert (suggestion["kind"], suggestion["summary"], suggestion["paths"]) == ("revert", TWO_PRICES, ["prices.py"])
    assert tuple(item["id"] for item in suggestion["evidence"]) == reverted
    assert "Tried and taken back: Cache prices" in world.kcp(store.root, "suggest").stdout

    saved = world.json(store.root, "promote", suggestion["id"], "--note", "Read them each time.")
    assert store.get(saved["id"]).paths == ["prices.py"] and store.suggestions() == []
    assert Store.open(world.clone(store.root, "teammate")).suggestions() == []
    store.delete(saved["id"])
    assert len(store.suggestions()) == 1


def test_a_dismissal_outlasts_a_rebase_and_a_rebuild_and_can_be_undone(world, store, history, reverted):
    (suggestion,) = store.suggestions()
    world.kcp(store.root, "suggest", "--dismiss", suggestion.id[:6])
    history.git("rebase", "-q", "--force-rebase", "HEAD~3", env={"GIT_COMMITTER_NAME": "Other"})
    world.kcp(store.root, "scan", "--rebuild")
    assert store.suggestions() == [] and history.git("status", "--porcelain") == ""
    assert [item.id for item in store.suggestions(dismissed=True)] == [suggestion.id]
    world.kcp(store.root, "suggest", "--undismiss", suggestion.id)
    assert [item.id for item in store.suggestions()] == [suggestion.id]
    assert "lists them" in world.kcp(store.root, "suggest", "--dismiss", "../x", check=False).stderr


@pytest.mark.parametrize("reason", ["", "Pushed by mistake, it was not ready.", "This is no longer needed.", PARTLY])
def test_a_revert_that_teaches_nothing_is_not_suggested(store, history, reason):
    history.revert(history.commit("Cache prices", {"app.py": "cached()\n"}), reason)
    assert store.suggestions() == []


def test_a_change_that_came_back_is_not_suggested(store, history, reverted):
    history.commit("Cache prices in the worker", {"prices.py": "shared(read)()\n"})
    assert store.suggestions() == []


def test_a_revert_whose_files_are_gone_is_not_suggested(store, history, reverted):
    history.git("rm", "-q", "prices.py")
    assert store.suggestions() == []


def test_a_fix_that_took_several_commits_is_suggested(store, history):
    for number, name in enumerate(["header", "footer", "menu"]):
        history.commit(f"Fix the colour contrast of the {name}\n\nBecause it was faint.", {"site.css": str(number)})
    tries = [
        history.commit("Fix the flaky login test by waiting longer", {"login.py": "1"}),
        history.commit("Fix the flaky login test: retry", {"login.py": "2"}),
        history.commit(
            "Fix the flaky login test\n\nTwo tests shared a cookie jar, so order mattered.", {"login.py": "3"}
        ),
    ]
    (suggestion,) = store.suggestions()
    assert suggestion.commits == tries and "cookie jar" in suggestion.summary and "3 tries" in suggestion.title


def test_a_repeated_correction_is_suggested_until_a_memory_says_it(world, store):
    Transcript(world, store.root, "s1").user("No, use pnpm instead of npm.").user("Never commit to main.")
    Transcript(world, store.root, "s2", "2026-11-21T10:00:00.000Z").user("Always use pnpm here, not npm.")
    (suggestion,) = store.suggestions()
    assert (suggestion.summary, len(suggestion.evidence)) == ("Always use pnpm here, not npm.", 2)
    store.add("Install packages with pnpm, never with npm.")
    assert store.suggestions() == []


def test_a_recurring_error_is_suggested_until_a_memory_has_its_trigger(world, store):
    for session in ("s1", "s2"):
        transcript = Transcript(world, store.root, session).runs("docker compose up", CLASH, 1)
    transcript.calls("Write", file_path=str(store.root / "app.py"), content="").gets("ok").runs("docker compose up")
    (suggestion,) = store.suggestions()
    assert suggestion.kind == "recurring_error" and suggestion.paths == ["app.py"]
    world.kcp(store.root, "promote", suggestion.id)
    assert store.triggered_by(CLASH) and store.suggestions() == []


def test_a_fix_that_took_a_session_several_tries_is_suggested(world, store):
    transcript = Transcript(world, store.root)
    for _ in range(3):
        transcript.runs("docker compose up", CLASH, 1)
        transcript.calls("Write", file_path=str(store.root / "app.py"), content="").gets("ok")
    transcript.runs("docker compose up")
    (suggestion,) = store.suggestions()
    assert "failed 3 times" in suggestion.summary and suggestion.paths == ["app.py"]


def test_the_skills_steps_save_a_suggestion_as_one_commit(world, store, history, reverted):
    world.kcp(store.root, "install", "claude-code")
    skill = (store.root / ".claude/skills/kcpgit-suggest/SKILL.md").read_text()
    example = re.search(r"```markdown\n(.*?)```", skill, re.DOTALL)[1].replace("shop/", "")
    write(store.root / "agent-memory/memories/no-price-cache.md", example.replace("8be07a5512cd", reverted[1][:12]))
    world.kcp(store.root, "check")
    world.kcp(store.root, "commit")
    assert history.git("rev-parse", "HEAD~1") == reverted[1] and store.suggestions() == []


NO_KEYS = "KEYS is blocked on managed Redis, and SCAN is allowed."


@pytest.mark.parametrize(
    "subject", ["fix: replace KEYS with SCAN", "fix(cache): use SCAN instead of KEYS", "Drop KEYS to fix the purge"]
)
def test_a_fix_that_gave_something_up_is_suggested_after_the_reverts(store, history, reverted, subject):
    fix = history.commit(f"{subject}\n\n{NO_KEYS}", {"cache.py": "scan()\n"})
    revert, dead_end = store.suggestions()
    assert (revert.kind, dead_end.kind) == ("revert", "dead_end")
    assert (dead_end.summary, dead_end.commits, dead_end.paths) == (NO_KEYS, [fix], ["cache.py"])


@pytest.mark.parametrize(
    "message",
    [
        "fix: replace KEYS with SCAN",
        "fix: replace the screenshots with new ones\n\nThese are from production.",
        "fix: remove a duplicate import\n\nIt broke the build.",
        "fix: disable the cache temporarily\n\nIt hangs.",
    ],
)
def test_a_fix_that_gave_something_up_and_teaches_nothing_is_not_suggested(store, history, message):
    history.commit(message)
    assert store.suggestions() == []


def test_of_two_dead_ends_on_one_matter_the_later_is_suggested(store, history):
    history.commit("fix: use the API instead of browser login\n\nBrowsers are slow.", {"auth.js": "api()"})
    later = history.commit("fix: use browser login instead of the API\n\nThe API rejects us.", {"auth.js": "page()"})
    assert [suggestion.commits for suggestion in store.suggestions()] == [[later]]


def test_a_long_note_keeps_a_suggestion_only_if_it_says_it_in_one_place(store, reverted):
    filler = " ".join(f"step{number}" for number in range(40))
    scattered = store.add(f" {filler}\n\n".join(TWO_PRICES.split()), title="Handbook")
    assert len(store.suggestions()) == 1
    store.update(scattered.id, f"{scattered.content} {filler} {TWO_PRICES}")
    assert store.suggestions() == []
