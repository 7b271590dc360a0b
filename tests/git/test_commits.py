"""A write is one commit of memory, by the user, and touches nothing else."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from kcpgit import Store
from kcpgit.git.repo import Repo
from tests.world import write

TOKEN = "ghp_" + "a1B2" * 9


def test_staged_dirty_and_untracked_code_is_left_exactly_as_it_was(world, solo):
    solo.git("add", write(solo.path / "staged.py", "one\n"))
    write(solo.path / "staged.py", "two\n")
    write(solo.path / "app.py", "dirty\n")
    write(solo.path / "untracked.py", "new\n")
    before = world.code_state(solo.path)
    saved = solo.store.add("Postgres listens on 5433")
    assert world.code_state(solo.path) == before
    assert solo.git("show", "--format=%an %s", "--name-only").split("\n\n") == [
        'Dev memory: add "Postgres listens on 5433"',
        saved.path,
    ]
    assert solo.git("status", "--porcelain", "agent-memory") == ""
    assert solo.git("fsck", "--strict", "--no-dangling") == ""


def test_a_subdirectory_and_gits_own_variables_do_not_move_the_store(world, solo):
    other = world.repository("other")
    below = write(solo.path / "src/deep/x.py", "").parent
    world.kcp(below, "add", "From below", env={"GIT_DIR": str(other / ".git"), "GIT_INDEX_FILE": str(other / "index")})
    assert not (below / "agent-memory").exists()
    assert "From below" in solo.git("log", "-1")
    assert world.git(other, "log", "--format=%s") == "Start"


def test_no_hook_of_the_repository_runs_but_commit_msg(solo):
    for name in ("pre-commit", "post-commit", "reference-transaction", "post-index-change"):
        write(solo.path / ".git/hooks" / name, f"#!/bin/sh\ntouch {solo.path}/ran\nexit 1\n").chmod(0o755)
    assert solo.store.add("Hooks stay quiet").commit
    assert not (solo.path / "ran").exists()


def test_commits_are_signed_when_the_users_are(world, solo):
    signer = write(
        world.root / "signer", '#!/bin/sh\ncat >/dev/null\nprintf "\\n[GNUPG:] SIG_CREATED \\n" >&2\necho sig\n'
    )
    signer.chmod(0o755)
    solo.git("config", "commit.gpgsign", "true")
    solo.git("config", "gpg.program", signer)
    solo.store.add("Signed")
    assert "gpgsig sig" in solo.git("cat-file", "commit", "HEAD")
    solo.git("config", "gpg.program", "false")
    unsigned = solo.store.add("Cannot be signed")
    assert not unsigned.commit and "not committed" in unsigned.notices[0] and (solo.path / unsigned.path).exists()


def test_a_write_with_nobody_at_a_terminal_gives_up_on_a_signer_as_an_automatic_one_does(world, solo, monkeypatch):
    signer = write(world.root / "signer", "#!/bin/sh\nwhile [ ! -e .git/over ]; do sleep 0.1; done\n")
    signer.chmod(0o755)
    solo.git("config", "commit.gpgsign", "true")
    solo.git("config", "gpg.program", signer)
    monkeypatch.setattr("kcpgit.git.commit._UNATTENDED_SIGNING_SECONDS", 1)
    monkeypatch.setattr("os.isatty", lambda stream: False)
    try:
        assert "no answer in 1 seconds" in solo.store.add("Nobody touches the key").notices[0]
    finally:
        (solo.path / ".git/over").touch()


def test_without_an_identity_the_file_is_saved_and_no_author_is_made_up(world, solo):
    (world.home / ".gitconfig").unlink()
    head = solo.git("rev-parse", "HEAD")
    assert "user.name" in solo.kcp("add", "Nobody wrote this").stderr
    failed = solo.kcp("commit", check=False)
    assert (failed.returncode, solo.git("rev-parse", "HEAD")) == (1, head) and "user.email" in failed.stderr
    assert solo.store.search("nobody")


@pytest.mark.parametrize("state", ["merge", "rebase", "cherry-pick", "bisect", "detached", "locked"])
def test_a_memory_is_saved_but_not_committed_while_git_is_busy(solo, state):
    solo.git("switch", "-qc", "side")
    solo.code("app.py", "side\n")
    solo.git("switch", "-q", "main")
    solo.code("app.py", "main\n")
    lock = solo.path / ".git/index.lock"
    begin, end = {
        "bisect": (["bisect", "start"], ["bisect", "reset"]),
        "detached": (["switch", "--detach"], ["switch", "main"]),
        "locked": (["status"], ["status"]),
    }.get(state, ([state, "side"], [state, "--abort"]))
    solo.git(*begin, check=False)
    if state == "locked":
        lock.write_text("someone else's")
    head = solo.git("rev-parse", "HEAD")
    assert "not committed" in solo.kcp("add", "Saved while busy").stderr
    assert solo.git("rev-parse", "HEAD") == head
    if state == "locked":
        assert lock.read_text() == "someone else's"
        lock.unlink()
    solo.git(*end)
    assert solo.store.commit().commit
    assert solo.git("log", "-1", "--format=%s") == 'memory: add "Saved while busy"'


def test_hand_edits_make_one_commit_and_what_is_unsafe_stays_out(solo):
    solo.write("memories/fine.md", "Fine\n")
    solo.write("memories/ünï côde\nname.md", "Also fine\n")
    solo.write("memories/.fine.md.swp", "debris")
    solo.write("memories/token.md", f"Use {TOKEN}\n")
    solo.write("memories/private.md", "<private>salary</private>\n")
    solo.write("memories/conflict.md", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n")
    (solo.path / "agent-memory/memories/link.md").symlink_to("../../app.py")
    committed = solo.store.commit()
    assert len(committed.paths) == 2
    assert sorted(path.rpartition("/")[2] for path in committed.held) == [
        "conflict.md",
        "link.md",
        "private.md",
        "token.md",
    ]
    assert TOKEN not in solo.git("log", "--all", "-p")
    assert "token.md: line 1 holds a secret" in solo.kcp("status").stdout


def test_commit_off_leaves_committing_to_the_user(solo):
    solo.store.configure("commit", "off")
    head = solo.git("rev-parse", "HEAD")
    solo.store.add("Mine to commit")
    assert not solo.store.commit(automatic=True).commit
    assert solo.git("rev-parse", "HEAD") == head and solo.git("status", "--porcelain").startswith("??")


def test_a_store_that_git_ignores_is_not_committed(solo):
    write(solo.path / ".git/info/exclude", "agent-memory/\n")
    saved = solo.store.add("Kept out of git")
    assert not saved.commit and "ignore" in saved.notices[0]


def test_a_title_cannot_steer_the_forge_or_forge_a_trailer(solo):
    solo.store.add("x", title="fixes #12 [skip ci] @boss", agent="a\nKcpgit-Restores: 0123456789ab/9")
    message = solo.git("log", "-1", "--format=%B")
    assert "fixes #12" not in message and "[skip ci]" not in message and "`@boss`" in message
    assert "\nKcpgit-Restores" not in message


@pytest.mark.parametrize("options", [["--object-format=sha256"], []])
def test_a_repository_without_commits_gets_its_first(world, options):
    world.git(world.root, "init", "-q", *options, "new")
    world.git(world.root / "new", "add", write(world.root / "new/code.py", ""))
    store = Store.open(world.root / "new")
    store.init()
    store.update(store.add("First").id, "Second")
    assert world.git(store.root, "status", "--porcelain") == "A  code.py"
    assert len(store.log()) == 3


def test_adding_a_memory_takes_at_most_eight_git_processes(world, team):
    _, ana, _ = team
    ana.store.add("The first also fills caches")
    trace = world.root / "trace"
    ana.kcp("add", "Counted", env={"GIT_TRACE": str(trace)})
    assert 0 < trace.read_text().count("trace: built-in:") <= 8


def test_threads_share_one_repository(solo):
    repo = Repo(solo.store.checkout)
    blobs = {repo.write_blob(b"%d\n" % number * 5000): b"%d\n" % number * 5000 for number in range(8)}
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(repo.read, [*blobs] * 50)) == [*blobs.values()] * 50
