import pytest

from kcpgit import hosts
from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.history.index import search, sessions
from kcpgit.history.index.scanning import scan
from tests.history.record import CLOSING
from tests.history.samples import Transcript, install


@pytest.fixture
def months(world, root, checkout):
    """Three sessions, a month apart."""
    first = Transcript(world, root, "aa-1", "2026-09-01T10:00:00Z").user("Postgres will not start")
    first.runs("docker compose up", "Error: port is already allocated", 1)
    first.says("filler " * 500 + "Fixed the port clash by moving Postgres to 5433. " + "filler " * 500)
    Transcript(world, root, "aa-2", "2026-10-01T10:00:00Z").user("Port the parser to Rust").says("La migración acabó")
    Transcript(world, root, "bb-3", "2026-11-01T10:00:00Z").user("数据库连接超时了").says("Raised the C++ pool_size")
    scan(checkout)


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("how did we fix the port clash last month?", "moving Postgres to 5433"),
        ("fixing clashes", "moving Postgres to 5433"),
        ("allocated zeppelin", "already allocated"),
        ('"port the parser"', "Rust"),
        ("migracion", "migración"),
        ("连接超时", "数据库"),
        ("为什么连接会超时", "数据库"),
        ("pool_size", "C++"),
        ('NOT "c++ ( AND * OR: /', "C++"),
    ],
)
def test_any_text_is_a_query(checkout, months, query, wanted):
    assert wanted in search.search(checkout, query)[0]["snippet"]


def test_a_query_without_words_finds_nothing(checkout, months):
    assert [search.search(checkout, query) for query in ("", '"', "*?", "zeppelin")] == [[]] * 4


def test_filters(checkout, months):
    def matching(**filters):
        return {hit["session"] for hit in search.search(checkout, "port", **filters)}

    assert matching() == matching(host="claude-code", session="aa") == {"aa-1", "aa-2"}
    assert matching(since="2026-09-15") == matching(category="prompt") == {"aa-2"}
    assert matching(before="2026-09-15") == matching(kind="command") == {"aa-1"}
    assert matching(host="codex") == matching(agent="reviewer") == matching(project="ject") == set()
    assert [session["id"] for session in sessions.newest(checkout, since="2026-09-15")] == ["bb-3", "aa-2"]
    with pytest.raises(KcpgitError, match="not a date"):
        matching(since="soon")


def test_show_takes_a_prefix_or_a_hit(checkout, months):
    assert sessions.show(checkout, "bb-")["total"] == 2
    hit = search.search(checkout, "clash")[0]
    shown = sessions.show(checkout, hit["id"], limit=1)
    assert (shown["id"], [entry["id"] for entry in shown["entries"]]) == ("aa-1", [hit["id"]])
    with pytest.raises(KcpgitError, match="give more"):
        sessions.show(checkout, "aa-")
    with pytest.raises(NotFoundError):
        sessions.show(checkout, "zz")


def test_another_projects_session_is_shown_only_on_request(world, checkout):
    Transcript(world, world.repository("other"), "theirs").user("walrus")
    scan(checkout, everywhere=True)
    assert sessions.show(checkout, "theirs", everywhere=True)["title"] == "walrus"
    with pytest.raises(NotFoundError):
        sessions.show(checkout, "theirs")


def test_what_both_a_transcript_and_the_log_hold_counts_once(world, root, checkout, capture):
    Transcript(world, root).user("Fix the walrus bug").runs("make walrus", "built")
    capture().prompt("Fix the walrus bug")
    capture().command("make walrus", "built", 0)
    capture().blocked("git push --force", "It rewrites the remote.")
    scan(checkout)
    assert sorted(hit["category"] for hit in search.search(checkout, "walrus")) == ["command", "prompt"]
    session = sessions.show(checkout, "s1")
    assert [entry["category"] for entry in session["entries"]] == ["prompt", "command", "blocked"]
    assert (session["turns"], session["tool_calls"]) == (1, 1)


def test_a_session_known_only_from_events_has_its_subagents(checkout, capture):
    capture().turn_end("Done")
    capture(agent="reviewer", agent_id="a1").subagent_stop("The walrus is fine.")
    scan(checkout)
    [hit] = search.search(checkout, "walrus", agent="reviewer", kind="event")
    [top] = sessions.tree(checkout, hit["id"])
    assert (top["id"], top["turns"], [child["agent"] for child in top["subagents"]]) == ("s1", 1, ["reviewer"])


def test_a_subagent_known_only_by_name_stays_in_its_session(checkout, capture):
    for session in ("s1", "s2"):
        capture(session, host="kimi", agent="coder", agent_id="coder").subagent_stop("The walrus is fine.")
    assert scan(checkout).subagents == 0
    assert {hit["session"] for hit in search.search(checkout, "walrus", agent="coder")} == {"s1", "s2"}


def test_the_commands_over_every_hosts_recording(world, root):
    for host in hosts.readers():
        install(world, host)
    assert "6 sessions and 6 subagents" in world.kcp(root, "scan").stdout
    assert world.kcp(root, "scan").stdout.startswith("Nothing new")
    [hit] = world.json(root, "history", "search", "quokka", "encoding", "--host", "kimi")
    assert CLOSING in world.kcp(root, "history", "show", hit["parent"][:14]).stdout
    assert f"└─ {hit['session']}  coder" in world.kcp(root, "history", "tree").stdout
    assert world.kcp(root, "history", "list").stdout.count("1 subagent") == 6
    assert world.json(root, "history", "search", "-rf zeppelin") == []
    missing = world.kcp(root, "history", "show", "zz", check=False)
    assert missing.returncode == 1 and "history list" in missing.stderr
