"""Crashes, races, full disks, hostile remotes."""

import errno
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from kcpgit import KcpgitError
from tests.world import write


def git_wrapper(world, script):
    """An environment in which `script` runs before each git command."""
    write(world.root / "bin/git", f'#!/bin/sh\n{script}\nexec {shutil.which("git")} "$@"\n').chmod(0o755)
    return {"PATH": f"{world.root}/bin:{world.env['PATH']}"}


def test_sixteen_writers_at_once_all_succeed(solo):
    commands = [("add", f"Fact {n}") if n % 2 else ("agent", "note", "reviewer", f"Bullet {n}") for n in range(16)]
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda command: solo.kcp(*command), commands))
    assert solo.store.count() == 8 and solo.read("reviewer/MEMORY.md").count("- Bullet") == 8
    assert solo.git("status", "--porcelain") == "" and solo.git("rev-list", "--count", "HEAD") == "18"


@pytest.mark.parametrize("step", ["fast-import", "commit-tree", "checkout-index", "update-index", "update-ref", "push"])
def test_a_kill_at_any_step_loses_nothing_and_leaves_no_lock(world, team, step):
    remote, ana, ben = team
    ben.store.add("From Ben")
    ben.sync()
    ana.store.add("Acknowledged")
    killer = git_wrapper(world, f'case " $* " in *" {step} "*) {shutil.which("git")} "$@"; kill -9 $PPID; exit;; esac')
    assert ana.kcp("sync", env=killer, check=False).returncode == -9
    assert list((ana.path / ".git").glob("**/*.lock")) == list((ana.path / ".git/kcpgit").glob("**/*.lock"))
    ana.sync()
    assert "Acknowledged" in remote.text("main") and "From Ben" in remote.text("main")
    assert ana.store.count() == 2 and ana.git("status", "--porcelain") == ""


@pytest.mark.parametrize("call", ["replace", "unlink"])
def test_our_own_locks_are_cleared_after_a_crash(world, solo, call):
    """Die holding index.lock, or with git's ref lock as a killed `update-ref` leaves it."""
    crash = f"""
import os, kcpgit
real = os.{call}
def die(path, *rest, **more):
    if str(path).endswith("index.lock") or (str(path).endswith("moving-ref") and "main.lock" in open(path).read()):
        if str(path).endswith("moving-ref"):
            open(".git/refs/heads/main.lock", "w").write(open(path).readline())
        os._exit(9)
    real(path, *rest, **more)
os.{call} = die
kcpgit.Store.open(".").add("Interrupted")
"""
    assert world.run(solo.path, "python", "-c", crash, check=False).returncode == 9
    lock = solo.path / (".git/index.lock" if call == "replace" else ".git/refs/heads/main.lock")
    assert lock.exists()
    assert solo.store.add("The next command").commit and not lock.exists()
    solo.store.commit()
    assert solo.store.count() == 2 and solo.git("status", "--porcelain") == ""


def test_someone_elses_lock_stops_the_exchange_and_is_left_alone(team):
    _, ana, ben = team
    ben.store.add("From Ben")
    ben.sync()
    lock = write(ana.path / ".git/index.lock", "")
    assert "locked" in ana.store.sync().waiting and lock.exists()
    lock.unlink()
    assert len(ana.sync().received) == 1


def test_a_full_disk_leaves_the_old_file(solo, monkeypatch):
    saved = solo.store.add("Before the disk filled")

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full)
        solo.store.update(saved.id, "After")
    assert solo.store.get(saved.id).content == "Before the disk filled" and solo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("step", ["fetch", "checkout-index"])
def test_a_file_edited_during_sync_is_not_overwritten(world, team, step):
    _, ana, ben = team
    page = ana.write("reviewer/MEMORY.md", "- old\n")
    ana.sync()
    ben.sync()
    ben.store.note("reviewer", "from ben")
    ben.sync()
    typing = f'case " $* " in *" {step} "*) grep -q typed {page} || echo "- typed" >> {page};; esac'
    ana.kcp("sync", env=git_wrapper(world, typing))
    assert sorted(page.read_text().splitlines()) == ["- from ben", "- old", "- typed"]


def test_a_file_that_cannot_be_committed_neither_stops_sync_nor_reads_as_a_deletion(team):
    _, ana, ben = team
    ana.write("reviewer/MEMORY.md", "- old\n")
    ana.sync()
    ben.sync()
    ben.store.note("reviewer", "from ben")
    ben.store.add("Something else")
    ben.sync()
    page = ana.write("reviewer/MEMORY.md", "- old\n- mine\n<<<<<<< half settled\n")
    assert len(ana.sync().received) == 1 and "half settled" in page.read_text()
    page.write_text("- old\n- mine\n")
    ana.sync()
    assert sorted(page.read_text().splitlines()) == ["- from ben", "- mine", "- old"]


@pytest.mark.parametrize(
    ("ssh", "words"),
    [
        ("sleep 60 #", "gave no answer"),
        ("echo Permission denied >&2; false", "wants credentials"),
        ("false", "cannot be reached"),
    ],
)
def test_a_silent_or_closed_remote_ends_in_a_message_with_the_commit_safe(solo, ssh, words):
    solo.git("remote", "add", "origin", "ssh://localhost/repo.git")
    solo.git("config", "core.sshCommand", ssh)  # It stands in for ssh: no connection is made.
    solo.store.configure("sync.timeout", 1)
    solo.write("memories/safe.md", "Safe\n")
    with pytest.raises(KcpgitError, match=words):
        solo.sync()
    assert solo.git("status", "--porcelain") == ""


def test_nothing_fetched_writes_outside_the_store(world, team):
    remote, ana, ben = team
    outside = world.root / "outside"
    outside.mkdir()

    def tree(*rows):
        return world.git(ben.path, "mktree", stdin="".join(f"{row}\n" for row in rows))

    blob = world.git(ben.path, "hash-object", "-w", "--stdin", stdin="Planted\n")
    link = world.git(ben.path, "hash-object", "-w", "--stdin", stdin=str(outside))
    inner = tree(f"100644 blob {blob}\tplanted.md")
    rows = [f"040000 tree {inner}\t{name}" for name in ("..", ".git", "fine", "local-link")]
    store = tree(*ben.git("ls-tree", "HEAD:agent-memory").splitlines(), *rows, f"120000 blob {link}\tlink")
    root = tree(ben.git("ls-tree", "HEAD", "app.py"), f"040000 tree {store}\tagent-memory")
    ben.git("push", "origin", f"{ben.git('commit-tree', root, '-p', 'HEAD', '-m', 'Hostile')}:refs/heads/main")
    (ana.path / "agent-memory/local-link").symlink_to(outside)
    ana.sync()
    assert [path.relative_to(ana.path).as_posix() for path in ana.path.glob("agent-memory/*/planted.md")] == [
        "agent-memory/fine/planted.md"
    ]
    assert not list(outside.iterdir()) and not (ana.path / "planted.md").exists() and not ana.has("link")
    assert remote.git("log", "-1", "--format=%s", "main") == "Hostile"


def test_the_merge_driver_never_runs_code_from_the_checkout(solo):
    write(solo.path / "kcpgit/__init__.py", "open('ran', 'w')\n")
    names = {name: write(solo.path / name, f"- {name}\n") for name in ("A", "B")}
    write(solo.path / "O", "")
    command = solo.git("config", "merge.kcpgit.driver").replace("%P", "x.md").replace("%", "")
    subprocess.run(command, shell=True, cwd=solo.path, check=True)
    assert names["A"].read_text() == "- A\n- B\n" and not (solo.path / "ran").exists()
