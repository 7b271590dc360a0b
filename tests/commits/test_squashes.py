"""Messages in which GitHub has listed the commits of a squashed branch."""

import pytest

from tests.commits.test_hooks import edit

SQUASHED = """\
fix: revert the address widget migration (#118)

* docs: add a backup runbook

Dumps are kept for 90 days, because the auditor asks for a quarter.

* fix: migrate to PlaceElement for address lookup

The classic lookup is deprecated, so PlaceElement is the way forward.

Co-authored-by: Dev <dev@example.invalid>

* chore: tidy

* fix: revert the address widget migration

Went back to the classic address lookup, because PlaceElement is blocked by CORS.

---------

Co-authored-by: Dev <dev@example.invalid>
"""
REASON = "Went back to the classic address lookup, because PlaceElement is blocked by CORS."


@pytest.fixture
def squashed(history):
    history.commit("Add the form", {"form.js": "widget = PlaceElement()\n"})
    return history.commit(SQUASHED, {"form.js": "widget = classicLookup()\n"})


def test_a_prompt_is_not_told_what_the_branch_itself_took_back(claude, squashed):
    told = claude.prompt("Migrate the address lookup to PlaceElement")
    assert REASON in told and "way forward" not in told


def test_why_an_edit_and_promote_give_the_commit_that_the_title_is_about(world, store, claude, squashed):
    promoted = store.get(world.json(store.root, "promote", squashed)["id"])
    why = world.json(store.root, "why", "form.js:1")["commits"][0]["snippet"]
    for text in (promoted.content, why, edit(claude, "form.js", "classicLookup", "other")):
        assert REASON in text and "auditor" not in text and "---" not in text


def test_another_of_its_commits_is_found_by_its_own_words(store, claude, squashed):
    question = "Does the backup runbook keep dumps for the auditor?"
    for text in (claude.prompt(question), store.search_commits(question)[0]["snippet"]):
        assert "90 days" in text and "CORS" not in text


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_plain_list_is_read_whole(store, history, gap):
    history.commit(f"Tune the pool (#7)\n\n* Cap the pool at ten{gap}* PgBouncer refuses more")
    assert store.search_commits("pool")[0]["snippet"] == "Cap the pool at ten. PgBouncer refuses more."


def test_a_list_by_hand_keeps_the_reason_below_it(store, history):
    history.commit("Tune the pool\n\n* Cap the pool at ten\n\n* Log waits\n\nPgBouncer refuses more.")
    assert "PgBouncer" in store.search_commits("pool")[0]["snippet"]
