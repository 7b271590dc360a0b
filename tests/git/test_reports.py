"""What sync, status and review tell their reader, and that their advice works."""


def test_the_advice_after_a_squashed_memory_pull_request_brings_the_branch_level(world, team):
    remote, ana, ben = team
    world.protect(remote.path)
    ana.store.update(ana.store.add("Port is 5433").id, "Port is 5434")
    assert ana.sync().notices[-1].endswith("git pull --rebase")
    ben.git("fetch")
    ben.git("merge", "--squash", "origin/kcpgit/memory")
    ben.git("commit", "-m", "Land the memory")
    remote.git("fetch", ben.path, "main:main")

    advice = ana.sync().notices[-1].rpartition(": git ")[2]
    assert ana.git("log", "-1", "--format=%s") == "memory: catch up with origin"
    ana.git(*advice.split())
    assert ana.git("rev-parse", "HEAD") == ben.git("rev-parse", "HEAD") and ana.git("status", "--porcelain") == ""
    assert ana.sync().notices == []


def test_memory_saved_after_its_branch_was_deleted_can_be_brought_along(team):
    remote, ana, _ = team
    ana.git("switch", "-c", "done")
    ana.git("push", "-u", "origin", "done")
    remote.git("branch", "-D", "done")
    late = ana.store.add("An afterthought")
    assert "origin has no branch done (if it was merged, run `kcpgit restore ID`" in ana.sync().notices[0]
    ana.git("switch", "main")
    assert (ana.path / ana.store.restore(late.id).path).exists()


def test_status_counts_what_sync_will_send_and_what_other_branches_lend(team):
    _, ana, ben = team
    ana.git("switch", "-c", "feature")
    ana.store.add("A fact")
    assert ana.store.status()["to_send"] == len(ana.sync().sent) == 1
    assert ana.store.status()["to_send"] == 0

    assert "only on other branches: 1 on feature" in ben.kcp("sync").stderr
    ben.store.configure("sync.review", True, "local")
    assert ben.store.status()["beyond"] == {}


def test_a_conflict_reads_as_words_in_a_gist(team):
    _, ana, ben = team
    port = ana.store.add("Port is 5433", title="The database")
    ana.sync()
    ben.sync()
    ana.store.update(port.id, "Port is 6000")
    ben.store.update(port.id, "Port is 7000")
    ana.sync()
    ben.sync()
    assert ben.store.get(port.id).gist.startswith("Two versions, not yet settled: Port is ")
