"""Agents, sessions, history and statistics over HTTP."""

from tests.web.samples import work_a_session


def test_an_agents_context_is_exactly_what_the_command_prints(viewer, world, store):
    store.add("Money is kept in cents.", pinned=True)
    store.note("reviewer", "Check **migrations** first.")
    assert [agent["name"] for agent in viewer.get("agents")] == ["reviewer"]
    assert "<strong>migrations</strong>" in viewer.get("agents/reviewer")["html"]
    told = viewer.get("context?agent=reviewer")
    assert told["text"] + "\n" == world.kcp(store.root, "context", "--agent", "reviewer").stdout
    assert told["characters"] == len(told["text"]) and "cents" in told["text"]
    assert viewer.call("GET", "agents/nobody").status == 404


def test_sessions_are_this_machines_and_those_known_by_their_digest(viewer, store):
    work_a_session(store, "mine")
    digest = store.save_digest("mine", "Fixed the rounding.")
    store.save_digest("theirs", "Moved the queue.", created="2020-01-01")
    mine, theirs = viewer.get("sessions")
    assert (mine["id"], mine["local"], mine["digest"]["id"]) == ("mine", True, digest.id)
    assert (theirs["id"], theirs["local"]) == ("theirs", False)
    assert viewer.ids("sessions?limit=1&offset=1") == ["theirs"]


def test_a_history_hit_opens_in_its_session(viewer, store):
    work_a_session(store, "mine")
    (hit,) = viewer.get("history/search?q=banker")
    shown = viewer.get(f"sessions/{hit['id']}")
    assert (shown["id"], shown["match"]) == ("mine", hit["id"])
    assert viewer.call("GET", "sessions/unknown").status == 404


def test_statistics_have_a_row_for_each_day(viewer, store):
    store.add("Money is kept in cents.")
    work_a_session(store, "mine")
    days = viewer.get("stats?days=7")["days"]
    sums = {key: sum(day[key] for day in days) for key in days[0] if key != "day"}
    assert len(days) == 7
    assert sums == {
        "memories": 1,
        "sessions": 1,
        "commands": 2,
        "failed_commands": 1,
        "lines_kept": 11,
        "lines_removed": 90,
    }
