"""Reading and writing memories over HTTP."""

import os
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from kcpgit.git import local_copies
from kcpgit.history.capture import Capture
from tests.web.samples import plant
from tests.world import write


def commits(world, store):
    return int(world.git(store.root, "rev-list", "--count", "HEAD"))


def test_the_list_takes_an_id_as_kimi_memorys_does(viewer, store):
    wanted, _ = store.add("Wanted."), store.add("Other.")
    assert [memory["content"] for memory in viewer.ok("GET", f"memories?id={wanted.id}")] == ["Wanted."]
    assert viewer.ok("GET", "memories?id=999") == []


def test_add_edit_and_delete_are_a_commit_each(viewer, world, store):
    other = store.add("Tests run in Docker.")
    before = commits(world, store)
    body = {"content": "Use port 5433.", "category": "bugfix", "project": "api", "tags": ["#DB"]}
    added = viewer.ok("POST", "memories", body | {"related_ids": [other.id]})
    assert (store.get(added["id"]).tags, added["related_ids"]) == (["db"], [other.id])

    assert viewer.call("PUT", f"memories/{added['id']}", {"content": "Use port 5434."}).status == 200
    edited = store.get(added["id"])
    assert (edited.content, edited.category, edited.project) == ("Use port 5434.", "bugfix", "api")
    assert (edited.tags, edited.related) == (["db"], [other.id])

    viewer.ok("DELETE", f"memories/{added['id']}")
    assert viewer.call("GET", f"memories/{added['id']}").status == 404
    assert commits(world, store) == before + 3
    assert world.git(store.root, "status", "--porcelain") == ""


def test_an_empty_value_clears_a_field_and_a_fetched_object_can_be_sent_back(viewer, store):
    id = store.add("Use port 5433.", project="api", tags=["db"]).id
    viewer.ok("PUT", f"memories/{id}", viewer.get(f"memories/{id}") | {"tags": []})
    assert (store.get(id).tags, store.get(id).project) == ([], "api")


def test_a_write_based_on_an_older_version_is_refused_with_the_current_one(viewer, store):
    read = store.add("Retry twice.")
    file = store.root / read.path
    write(file, file.read_text().replace("twice", "thrice"))
    refused = viewer.call("PUT", f"memories/{read.id}", {"content": "Never retry.", "version": read.version})
    assert (refused.status, refused.json["current"]["content"]) == (409, "Retry thrice.")
    assert viewer.call("DELETE", f"memories/{read.id}?version={read.version}").status == 409
    assert "thrice" in file.read_text()


def test_of_several_saves_of_one_version_exactly_one_wins(viewer, store):
    read = store.add("Retry twice.")

    def save(number):
        return viewer.call("PUT", f"memories/{read.id}", {"content": f"Retry {number}.", "version": read.version})

    with ThreadPoolExecutor(6) as pool:
        assert sorted(reply.status for reply in pool.map(save, range(6))) == [200, *[409] * 5]


def test_several_saves_from_one_base_are_all_merged(viewer, store):
    base = viewer.get(f"memories/{store.add('Retry twice.').id}")

    def save(number):
        viewer.ok("PUT", f"memories/{base['id']}", {"tags": [f"tag{number}"], "base": base})
        viewer.get("memories?q=retry")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save, range(4)))
    assert len(store.get(base["id"]).tags) == 4


def test_an_edit_changes_only_its_own_lines_and_a_deletion_can_be_undone_whole(viewer, store):
    header = "tags:\n  - db  # the main one\n  # then the rest\n  - CI\nupdated: 2020-01-01"
    file = plant(store, "byhand11", header, "Conect to postgres://app:app@localhost.\n\n<private>Ask Dana.</private>")
    before = file.read_text().splitlines()
    base = viewer.get("memories/byhand11")
    changes = {"content": base["content"].replace("Conect", "Connect"), "tags": [*base["tags"], "new"]}
    viewer.ok("PUT", "memories/byhand11", changes | {"base": base})
    edited = file.read_text()
    new_lines = [line for line in edited.splitlines() if line not in before and not line.startswith("updated")]
    assert new_lines == ["  - new", "Connect to postgres://app:app@localhost."]
    assert len(edited.splitlines()) == len(before) + 1

    viewer.ok("DELETE", "memories/byhand11")
    copies = sorted(local_copies.all_copies(store.checkout), key=lambda copy: copy.file.stat().st_mtime_ns)
    for number, copy in enumerate(copies):  # As if the edit and the deletion fell in one second.
        os.utime(copy.file, (copies[-1].time + number / 10,) * 2)
    viewer.ok("POST", "memories/byhand11/restore")
    assert file.read_text() == edited


def test_a_memory_says_when_it_was_last_given(viewer, store):
    id = store.add("Retry twice.").id
    assert viewer.get(f"memories/{id}")["given"] == {"times": 0, "last": ""}
    Capture(store.checkout, store.settings, session="s1", host="claude-code").given([id], "prompt")
    given = viewer.get(f"memories/{id}")["given"]
    assert given["times"] == 1 and given["last"]


def test_a_secret_is_redacted_and_the_caller_is_told(viewer, store):
    secret = "ghp" + "_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    added = viewer.ok("POST", "memories", {"content": f"The bot uses {secret}."})
    assert secret not in (store.root / added["path"]).read_text()
    assert "Redacted" in added["notices"][0]


def test_filters_narrow_the_list_the_search_and_the_graph_alike(viewer, store):
    fields = {"project": "api", "category": "bugfix", "tags": ["db", "ci"], "agent": "reviewer", "paths": ["app.py"]}
    wanted = store.add("The cache needs Redis 7.", **fields)
    (store.root / "app.py").unlink()
    old = store.add("A stylesheet cache is kept by the CDN.", tags=["db"], created="2020-01-01")
    for query in ("project=api", "category=bugfix", "tags=db,ci", "agent=reviewer", "since=7d", "stale=true"):
        assert viewer.ids(f"memories?{query}") == viewer.ids(f"memories?q=cache&{query}") == [wanted.id], query
        assert [node["id"] for node in viewer.get(f"graph?{query}")["nodes"]] == [wanted.id], query
    assert viewer.ids("memories?before=2021-01-01") == [old.id]
    assert viewer.ids("memories?trust=reviewed") == []
    assert len(viewer.ids("memories?q=&project=&category=&tags=")) == 2


def test_matches_are_marked_even_deep_in_a_text_and_in_a_half_typed_word(viewer, store):
    store.add("🎉 filler " * 100 + "then Postgres refuses.", title="🎉 Postgres notes")
    for query in ("postgres", "postg"):
        marked = viewer.get(f"memories?q={query}")[0]["highlights"]
        assert marked["title"] == ["🎉 ", "Postgres", " notes"]
        assert marked["excerpt"][1::2] == ["Postgres"]


def test_any_text_is_a_query(viewer):
    for query in ('"', "NOT /", "\0", "(a OR", "日本語"):
        assert viewer.get(f"memories?q={quote(query)}") == []


def test_lists_are_paged(viewer, store):
    for number in range(55):
        write(store.root / f"agent-memory/memories/{number}.md", f"Widget number {number}.\n")
    first = viewer.call("GET", "memories")
    assert (len(first.json), first.headers["X-Total-Count"]) == (50, "55")
    for link in ("?limit=20", "?limit=20&q=widget"):
        seen = []
        while link:
            reply = viewer.call("GET", f"memories{link}")
            seen += [memory["id"] for memory in reply.json]
            link = reply.headers.get("Link", "").partition(">")[0][1:]
        assert len(seen) == len(set(seen)) == 55


def test_a_memory_comes_rendered_with_its_links_in_both_directions(viewer, store):
    old = store.add("# Sessions\nKept in **Redis**.")
    new = store.add("We sign tokens instead.", supersedes=[old.id])
    write(store.root / "agent-memory/memories/hand.md", f"---\nid: hand\nrelated: [{old.id}, lost]\n---\nBy hand.\n")
    shown = viewer.get(f"memories/{old.id}")
    assert shown["html"] == "<p>Kept in <strong>Redis</strong>.</p>\n"
    assert {link["id"]: link["relation"] for link in shown["links"]} == {new.id: "superseded by", "hand": "links here"}
    assert viewer.get("memories/hand")["links"][1] == {"relation": "related", "id": "lost", "memory": None}
    assert old.id not in viewer.ids("memories")
    assert old.id in viewer.ids("memories?superseded=true")


def test_bad_input_gets_a_4xx_with_a_reason_and_changes_nothing(viewer, world, store):
    id = store.add("Use port 5433.").id
    before = commits(world, store)
    bodies = [
        *(b"{", b"[]", b"null", b"\xff", b"[" * 100_000, b'{"content": "\\ud800"}', {"content": " "}, {"content": 5}),
        *({"content": "a\0"}, {"content": "x" * (1024**2 + 1)}),
        *({"content": "a", key: value} for key, value in [("tags", [1]), ("tags", {}), ("category", []), ("oops", 1)]),
        {"content": "a", "related_ids": ["nosuchid"]},
    ]
    queries = ["limit=0", "limit=x", "offset=-1", "offset=" + "9" * 5000, "since=soon", "trust=high", "stale=maybe"]
    calls = [
        *(
            (400, method, path, body)
            for body in bodies
            for method, path in [("POST", "memories"), ("PUT", f"memories/{id}")]
        ),
        *((400, "GET", f"memories?{query}", None) for query in queries),
        *((404, method, "memories/nosuchid", {"content": "a"}) for method in ("GET", "PUT", "DELETE")),
        (400, "POST", "memories", {}),
        *((400, "PUT", f"memories/{id}", {"content": "a", "base": base}) for base in ("x", {"tags": 1})),
        (400, "PUT", "files/agent-memory/a.md", {"text": "a"}),
        (404, "GET", "nowhere", None),
        (405, "PATCH", "memories", None),
    ]
    for status, *call in calls:
        reply = viewer.call(*call)
        assert (reply.status, bool(reply.json["error"])) == (status, True), str(call)[:100]
    assert commits(world, store) == before


def test_the_revision_changes_with_a_hand_edit_and_not_otherwise(viewer, store):
    saved = store.add("Retry twice.")
    revision = viewer.get("health")["revision"]
    assert viewer.get("health")["revision"] == revision
    write(store.root / saved.path, "Retry thrice.\n")
    assert viewer.get("health")["revision"] != revision
    assert viewer.get("memories")[0]["content"] == "Retry thrice."
