"""Sessions, history and statistics over HTTP."""

from datetime import UTC, datetime, timedelta

from tests.history.samples import Transcript
from tests.web.samples import plant, work_a_session
from tests.world import write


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


def test_failures_are_counted_and_can_be_filtered_for(viewer, world, store):
    work_a_session(store, "failing")
    Transcript(world, store.root, "calm").user("Run pytest").runs("pytest -q", "1 passed")
    assert {row["id"]: row["failures"] for row in viewer.get("sessions")} == {"failing": 1, "calm": 0}
    assert viewer.ids("sessions?failed=true") == ["failing"]
    assert [entry["cmd"] for entry in viewer.get("sessions/failing?failed=true")["entries"]] == ["pytest -v"]
    assert [hit["cmd"] for hit in viewer.get("history/search?q=pytest&failed=true")] == ["pytest -v"]


def test_a_teammates_digest_is_found_and_names_its_author(viewer, world, store):
    write(store.root / "agent-memory/sessions/2026-01/queue.md", "---\nsession: theirs\n---\nMoved the queue.\n")
    world.git(store.root, "add", "-A")
    world.git(store.root, "commit", "-qm", "Digest", "--author", "Teammate <teammate@example.invalid>")
    work_a_session(store, "mine")
    assert [(row["id"], row["author"]) for row in viewer.get("sessions?q=queue")] == [("theirs", "Teammate")]


def test_the_charts_add_up_to_the_totals_in_the_users_own_days(viewer, world, store):
    now = datetime.now(UTC)
    transcript = Transcript(world, store.root, "long", (now - timedelta(days=9)).isoformat()).user("Start")
    transcript.says("Done", timestamp=now.isoformat())
    day = now.date() - timedelta(days=2)
    plant(store, "evening1", f"created: {day}T02:00:00Z")
    stats = viewer.get("stats?days=7&zone=America/Los_Angeles")
    assert sum(row["sessions"] for row in stats["days"]) == stats["sessions"] == 1
    assert [row["day"] for row in stats["days"] if row["memories"]] == [str(day - timedelta(days=1))]
    assert viewer.call("GET", "stats?zone=Nowhere").status == 400
