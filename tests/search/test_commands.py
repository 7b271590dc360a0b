from tests.search.notes import note


def test_reading_at_the_terminal(store, world):
    note(store, "k3f9x2ab", "Set the port to 5433.", title="Postgres clash", tags=["docker"], created="2025-01-02")
    note(store, "older111", "Ship on Mondays.", created="2025-01-01")
    root = store.root
    (hit,) = world.json(root, "search", "which", "port?", "--tag", "#Docker")
    assert {"id", "title", "gist", "category", "tags", "path", "created", "trust"} <= hit.keys() - {"content"}
    assert world.kcp(root, "search", "-", stdin="postgres").stdout == (
        "k3f9x2ab  Postgres clash\n    Set the port to 5433.\n    note · 2025-01-02 · local · #docker\n"
    )
    assert [m["content"] for m in world.json(root, "get", "k3f", "old")] == [
        "Set the port to 5433.",
        "Ship on Mondays.",
    ]
    assert world.kcp(root, "get", "k3f").stdout.endswith("trust: local\n\nSet the port to 5433.\n")
    assert [m["id"] for m in world.json(root, "recent", "--limit", "1")] == ["k3f9x2ab"]
    assert [line[0] for line in world.kcp(root, "timeline", "k3f").stdout.splitlines()] == [" ", ">"]
    assert world.json(root, "context")["ids"] == ["k3f9x2ab", "older111"]
    assert world.json(root, "reindex") == {"indexed": 2, "problems": {}}


def test_no_hits_is_success_and_mistakes_are_not(store, world):
    assert world.json(store.root, "search", "-rf hurts") == world.json(store.root, "search", "") == []
    assert world.kcp(store.root, "search", "port", "--limt", "3", check=False).returncode == 2
    for mistake in (["get", "nosuchid"], ["search", "port", "--since", "soonish"], ["search", "x", "--at", "nowhere"]):
        done = world.kcp(store.root, *mistake, check=False)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


def test_search_at_a_revision(store, world):
    saved = store.add("The port is 5432.")
    store.update(saved.id, "The port is 5433.")
    assert [m["gist"] for m in world.json(store.root, "search", "port", "--at", "HEAD~1")] == ["The port is 5432."]
