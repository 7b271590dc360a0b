"""What kcpgit's fetches leave alone, which fetch a read goes by, and the background."""

import time

import pytest

from kcpgit import background
from kcpgit.sync import fetch_schedule
from tests.git.conftest import script


def users_refs(clone):
    return clone.git("for-each-ref", "refs/heads", "refs/remotes", "refs/tags")


def fetch_job(clone, **env):
    clone.world.run(clone.path, *background.command("kcpgit.hooks.fetch_job"), env=env)
    assert not clone.world.error_log()


def push_a_branch(clone, name, fact):
    clone.git("switch", "-qc", name)
    clone.store.add(fact)
    clone.git("push", "-u", "origin", name)


@pytest.mark.parametrize("fetch", [lambda clone: clone.sync(), lambda clone: clone.sync(background=True), fetch_job])
def test_no_fetch_of_ours_disarms_a_lease(team, fetch):
    remote, ana, ben = team
    ana.git("switch", "-qc", "feature")
    ana.code()
    ana.git("push", "-u", "origin", "feature")
    ben.git("pull", "origin", "feature")
    ben.code("theirs.py")
    ben.git("push", "origin", "HEAD:feature")
    ana.git("commit", "--amend", "-m", "Reworded")
    fetch(ana)
    ana.git("push", "--force-with-lease", check=False)
    assert "theirs.py" in remote.git("ls-tree", "feature")


def test_a_sync_moves_only_the_tracking_ref_that_the_branch_contains(team):
    _, ana, ben = team
    ana.git("config", "--add", "remote.origin.fetch", "+refs/pull/*/head:refs/remotes/origin/pr/*")
    ana.git("config", "fetch.pruneTags", "true")
    ana.git("update-ref", "refs/remotes/origin/pr/1", "HEAD")
    ana.git("tag", "mine")
    ben.store.add("On main")
    ben.sync()
    push_a_branch(ben, "other", "On another branch")
    ana.sync()
    assert ana.git("rev-parse", "origin/main") == ana.git("rev-parse", "HEAD")
    assert ana.found("another") == [("shared", "other")]
    before = ana.git("for-each-ref", "refs/remotes", "refs/tags")
    assert "origin/pr/1" in before and "mine" in before and "other" not in before
    ana.code()
    ana.store.add("By the memory branch")
    assert ana.sync().sent_to == "refs/heads/kcpgit/memory"
    assert ana.git("for-each-ref", "refs/remotes", "refs/tags") == before


@pytest.mark.parametrize("users_is_later", [False, True])
@pytest.mark.parametrize("change", ["moved", "rewound", "deleted"])
def test_a_read_goes_by_the_later_of_the_users_fetch_and_ours(team, change, users_is_later):
    _, ana, ben = team
    push_a_branch(ben, "feature", "Zebra one")
    ben.store.add("Zebra two")
    ben.git("push")
    ana.git("fetch")
    ana.sync()
    assert len(ana.found("zebra")) == 2
    ben.store.add("Zebra three")
    source, count = {"moved": ("HEAD", 3), "rewound": ("HEAD~2", 1), "deleted": ("", 0)}[change]
    ben.git("push", "--force", "origin", f"{source}:feature")
    if users_is_later:
        ana.git("fetch", "--prune")
    else:
        ana.sync()
    assert len(ana.found("zebra")) == count


def test_a_damaged_branch_or_one_named_head_does_not_disturb_a_sync(team):
    remote, ana, ben = team
    ben.code()
    ben.git("push", "origin", "HEAD:refs/heads/HEAD")
    ana.sync()
    ana.sync()
    text = f"tree {remote.git('rev-parse', 'main^{tree}')}\nauthor nobody\ncommitter nobody\n\nDamaged\n"
    damaged = remote.git("hash-object", "-w", "-t", "commit", "--literally", "--stdin", stdin=text)
    remote.git("update-ref", "refs/heads/damaged", damaged)
    ana.git("config", "fetch.fsckObjects", "true")
    ana.store.add("A fact")
    assert ana.sync().sent_to == "refs/heads/main"


def test_the_background_fetch_brings_a_correction_and_changes_no_branch_or_file(team):
    _, ana, ben = team
    saved = ben.store.add("The port is 5433")
    ben.sync()
    ana.sync()
    ben.store.update(saved.id, "The port is 6000")
    ben.sync()
    before = users_refs(ana)
    fetch_job(ana)
    assert [memory.content for memory in ana.store.search("port")] == ["The port is 6000"]
    assert users_refs(ana) == before and "5433" in (ana.path / saved.path).read_text()


def test_a_partial_clone_gets_the_memorys_files_with_the_fetch_and_not_the_codes(world, team):
    remote, _, ben = team
    remote.git("config", "uploadpack.allowFilter", "true")
    partial = remote.clone("partial", "--filter=blob:none")
    ben.code()
    push_a_branch(ben, "feature", "Zebra fact")
    ben.store.save_digest("s1", "Zebra session")
    ben.sync()
    fetch_job(partial)
    missing = partial.git("rev-list", "--objects", "--missing=print", "--all").count("?")
    remote.path.rename(world.root / "offline")
    assert missing == 1 and len(partial.found("zebra")) == 2


def test_what_vanished_during_a_background_fetch_is_not_sent_again(world, team):
    remote, ana, _ = team
    world.protect(remote.path)
    rejected = ana.store.add("Rejected claim")
    ana.sync()
    remote.git("branch", "-D", "kcpgit/memory")
    fetch_job(ana)
    assert ana.sync().withheld == [rejected.path]


def test_a_sessions_start_fetches_once_in_a_while_unless_that_is_off(team):
    _, ana, ben = team

    def start(clone):
        event = f'{{"hook_event_name": "SessionStart", "source": "startup", "session_id": "s", "cwd": "{clone.path}"}}'
        clone.kcp("hook", "claude-code", stdin=event)

    ben.store.configure("sync.fetch", "off", "local")
    start(ben)
    assert fetch_schedule.is_due(ben.store.checkout)
    ben.store.add("News from Ben")
    ben.git("push")
    start(ana)
    assert not fetch_schedule.is_due(ana.store.checkout)
    deadline = time.monotonic() + 60
    while not ana.found("news") and time.monotonic() < deadline:
        time.sleep(0.1)
    assert ana.found("news") == [("reviewed", "")]


def test_each_failure_doubles_the_wait_and_status_shows_it_until_a_sync_works(world, team, monkeypatch):
    remote, ana, _ = team

    def is_due_in(minutes):
        later = time.time() + minutes * 60
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: later)
            return fetch_schedule.is_due(ana.store.checkout)

    ana.git("remote", "set-url", "origin", world.root / "gone.git")
    fetch_job(ana)
    assert not is_due_in(19) and is_due_in(21)
    fetch_job(ana)
    assert not is_due_in(39) and is_due_in(41)
    assert "cannot be reached" in ana.store.status()["sync_error"]
    ana.git("remote", "set-url", "origin", remote.path)
    ana.sync()
    assert not is_due_in(9) and is_due_in(11) and not ana.store.status()["sync_error"]


def test_the_background_opens_no_window_for_a_password(world, team, http_remote):
    _, ana, _ = team
    ana.git("remote", "set-url", "origin", http_remote(lambda path, body: 401))
    askpass = script(world.root / "askpass", f"touch {world.root}/asked")
    helper = script(world.root / "helper", "echo $GCM_INTERACTIVE $(git config credential.interactive) > $HOME/told")
    ana.git("config", "core.askPass", askpass)
    ana.git("config", "credential.helper", helper)
    fetch_job(ana, GIT_ASKPASS=str(askpass), SSH_ASKPASS=str(askpass))
    assert "wants credentials" in ana.store.status()["sync_error"]
    assert not (world.root / "asked").exists() and (world.home / "told").read_text() == "never false\n"


def test_the_background_runs_ssh_in_batch_mode(world, team):
    _, ana, _ = team
    ana.git("remote", "set-url", "origin", "ssh://localhost/repo.git")
    script(world.root / "bin/ssh", 'echo "$@" > $HOME/arguments; exit 1')  # It stands in for ssh.
    fetch_job(ana, PATH=f"{world.root}/bin:{world.env['PATH']}")
    assert "BatchMode=yes" in (world.home / "arguments").read_text()


def test_the_background_runs_no_program_that_came_through_git(world, team):
    _, ana, _ = team
    script(ana.path / "upload.sh", f'touch {world.root}/ran; exec git upload-pack "$@"')
    world.commit_all(ana.path)
    ana.git("config", "remote.origin.uploadpack", "./upload.sh")
    fetch_job(ana)
    assert "upload.sh" in ana.store.status()["sync_error"]
    assert "upload.sh" in ana.kcp("sync", "--background", check=False).stderr
    assert not (world.root / "ran").exists()


def test_a_background_sync_moves_no_code_branch_at_either_end(team):
    remote, ana, ben = team
    ben.store.add("From Ben")
    ben.sync()
    ana.store.add("From Ana")
    ana.write("memories/typed.md", "Typed by hand\n")
    before = users_refs(ana), remote.git("rev-parse", "main")
    assert ana.sync(background=True).sent_to == "refs/heads/kcpgit/memory"
    assert (users_refs(ana), remote.git("rev-parse", "main")) == before
    assert ana.found("ben") == [("reviewed", "")]
    ben.sync()
    assert "From Ana" in remote.text("main")
