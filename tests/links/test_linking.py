"""link and unlink, and the links that a team's settings name."""

import re
from pathlib import Path

import pytest

from kcpgit import KcpgitError, Store
from kcpgit.settings.links import without_credentials
from tests.world import write


def everything(world, project):
    """The settings, the history and the clones."""
    settings = [path.read_text() for path in project.glob(".git/kcpgit/*.yaml")]
    clones = [path for path in world.home.glob(".local/share/kcpgit/links/*") if path.is_dir()]
    return settings, clones, world.git(project, "log", "--format=%h"), world.git(project, "status", "--porcelain")


def refusal(world, project, *arguments):
    before = everything(world, project)
    done = world.kcp(project, *arguments, check=False)
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1
    assert everything(world, project) == before
    return done.stderr


@pytest.mark.parametrize("name", ["../up", "a/b", "", "Two Words", ".git", "personal", "x" * 300])
def test_an_unfit_name_is_refused(world, project, remote, name):
    assert "cannot be named" in refusal(world, project, "link", name, remote)


@pytest.mark.parametrize("url", ["", "nowhere", "--upload-pack=x", "-x:y", "ssh://-x/y", "ext::x", "/no\nwhere"])
def test_what_is_no_url_is_refused(world, project, url):
    assert "not a git repository's" in refusal(world, project, "link", "--", "platform", url)


def test_a_wrong_repository_is_refused(world, project):
    assert "cannot be cloned" in refusal(world, project, "link", "platform", world.root / "missing.git")
    assert "holds other files" in refusal(world, project, "link", "platform", world.repository("code"))
    assert "is this repository" in refusal(world, project, "link", "platform", ".")
    newer = world.project("newer")
    write(newer / "agent-memory/config.yaml", "format: 2\n")
    world.commit_all(newer)
    assert "upgrade kcpgit" in refusal(world, project, "link", "platform", newer)


def test_a_name_or_a_url_is_linked_once(world, api, remote):
    assert "in use" in refusal(world, api.root, "link", "platform", world.project("other"))
    assert "linked already" in refusal(world, api.root, "link", "second", remote + "/")
    before = everything(world, api.root)
    world.kcp(api.root, "link", "platform", remote)
    assert everything(world, api.root) == before


def test_an_unknown_link_is_named(world, api):
    for arguments in (["unlink", "x"], ["add", "Text", "--to", "x"], ["config", "write_to", "x"]):
        assert "No store is linked as 'x'" in refusal(world, api.root, *arguments)


def test_unlinking_keeps_what_was_never_sent(world, billing, remote):
    saved = billing.add("Staging resets every Monday.")
    said = world.kcp(billing.root, "unlink", "platform").stderr
    assert "clone stays" in said and "never sent" in said
    assert not billing.has_memory and not billing.writes_to
    billing.link("again", remote)
    assert billing.get(saved.id).link == "again"


def test_a_teams_link_counts_once_accepted_and_again_after_its_url_changes(world, remote):
    _, (ana, teammate) = world.team()
    world.kcp(ana, "link", "platform", remote, "--team")
    world.kcp(ana, "add", "--to", "platform", "Staging resets every Monday.")
    world.kcp(ana, "sync")
    world.kcp(teammate, "sync")
    assert world.json(teammate, "search", "staging") == []
    assert "`kcpgit link platform`" in world.kcp(teammate, "status").stdout
    assert "does not count here" in refusal(world, teammate, "add", "Text", "--to", "platform")

    world.kcp(teammate, "link", "platform")
    assert [hit["link"] for hit in world.json(teammate, "search", "staging")] == ["platform"]

    other = world.project("other")
    Store.open(other).add("Staging is gone.")
    write(teammate / "agent-memory/config.yaml", f"format: 1\nlinks:\n  platform: {other}\n")
    assert world.json(teammate, "search", "staging") == []
    world.kcp(teammate, "config", "--accept")
    assert [hit["title"] for hit in world.json(teammate, "search", "staging")] == ["Staging is gone."]


def test_memory_that_was_not_sent_before_the_team_moved_a_link_is_named_until_it_is(world, api, remote):
    api.link("platform", remote, team=True)
    api.sync()
    saved = api.linked("platform").add("Staging resets every Monday.")
    moved = Path(remote).rename(world.root / "moved.git")
    write(api.root / "agent-memory/config.yaml", f"format: 1\nlinks: [platform {moved}]\n")
    assert "never sent" in world.kcp(api.root, "status").stdout

    said = world.kcp(api.root, "config", "--accept").stderr
    send, move = re.findall("`(.*?)`", said)
    world.run(api.root, "sh", "-c", f"{move} && {send}")
    api.sync()
    assert api.get(saved.id).trust == "reviewed"
    assert api.status()["former_links"] == []


def test_accepting_the_teams_link_replaces_ones_own_of_that_name(world, api):
    other = world.project("other")
    write(api.root / "agent-memory/config.yaml", f"format: 1\nlinks: [platform {other}]\nwrite_to: platform\n")
    assert "`kcpgit config --accept write_to`" in world.kcp(api.root, "link", "platform").stderr
    assert [link["url"] for link in api.links()] == [str(other)] and not api.settings.offered_links


def test_a_visit_to_a_branch_from_before_the_link_leaves_it_accepted(world, store, remote):
    world.git(store.root, "branch", "older")
    store.link("platform", remote, team=True)
    world.git(store.root, "switch", "-q", "older")
    assert world.json(store.root, "status")["links"] == []
    world.git(store.root, "switch", "-q", "main")
    world.kcp(store.root, "add", "--to", "platform", "Staging resets every Monday.")
    world.git(store.root, "switch", "-q", "older")
    assert "never sent" in world.kcp(store.root, "status").stdout


def test_changing_the_teams_links_accepts_no_other(world, store, remote):
    write(store.root / "agent-memory/config.yaml", f"format: 1\nlinks: [other {world.project('other')}]\n")
    store.link("platform", remote, team=True)
    assert list(store.settings.links) == ["platform"]
    store.unlink("platform")
    assert not store.settings.links and list(store.settings.offered_links) == ["other", "platform"]
    store.unlink("platform", team=True)
    assert not store.settings.links and list(store.settings.offered_links) == ["other"]


def test_the_team_cannot_redirect_writes_unasked(api):
    write(api.root / "agent-memory/config.yaml", "format: 1\nwrite_to: platform\n")
    assert api.add("Staging resets every Monday.").link == ""


def test_a_default_link_that_is_gone_takes_no_write_elsewhere(api):
    api.configure("write_to", "platform")
    api.configure("links", None)
    with pytest.raises(KcpgitError, match=r"No store is linked .* write_to"):
        api.add("Staging resets every Monday.")


def test_credentials_stay_in_the_clone(world, project, remote):
    url = "https://ana:hunter2@127.0.0.1/memory.git"
    world.git(project, "config", "--global", f"url.{remote}.insteadOf", url)
    runs = [["link", "platform", url, "--team"], ["status"], ["status", "--json"], ["config"], ["sync"]]
    said = [world.kcp(project, *arguments) for arguments in runs]
    assert "https://127.0.0.1/memory.git" in said[0].stdout
    assert not any("hunter2" in done.stdout + done.stderr for done in said)
    assert "hunter2" not in world.git(project, "log", "-p", "--all") + world.git(remote, "log", "-p", "--all")


def test_a_password_that_git_would_split_is_refused_and_not_repeated(world, project):
    said = refusal(world, project, "link", "platform", "https://ana:hunter@127.0.0.1:9/two@127.0.0.1:9/memory.git")
    assert "%2F" in said and "two" not in said


def test_credentials_are_replaced_only_by_ones_that_work(world, project, remote):
    old, wrong, new = (f"https://ana:{word}@127.0.0.1/memory.git" for word in ("hunter1", "hunter2", "hunter3"))
    for url, leads_to in ((old, remote), (wrong, world.root / "refused"), (new, remote)):
        world.git(project, "config", "--global", "--add", f"url.{leads_to}.insteadOf", url)
    clone = world.json(project, "link", "platform", old)["store"]
    assert "hunter" not in refusal(world, project, "link", "platform", wrong)
    assert world.git(clone, "config", "remote.origin.url") == old
    world.kcp(project, "link", "platform", new)
    assert world.git(clone, "config", "remote.origin.url") == new


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("https://token@example.com/a.git", "https://example.com/a.git"),
        ("https://ana:p@ss/word@example.com/a.git", "https://example.com/a.git"),
        ("https://example.com/a.git?token=abc", "https://example.com/a.git"),
        ("ssh://git:word@example.com:22/a.git", "ssh://git@example.com:22/a.git"),
        ("ssh://git@example.com:22/a.git", "ssh://git@example.com:22/a.git"),
        ("https://example.com:8443/@team/a.git", "https://example.com:8443/@team/a.git"),
        ("git@example.com:a.git", "git@example.com:a.git"),
        ("no Password for 'https://token@example.com': no", "no Password for 'https://example.com': no"),
    ],
)
def test_credentials_are_taken_out(text, plain):
    assert without_credentials(text) == plain


def test_an_identity_set_only_in_the_project_serves_the_link(world, project, remote):
    world.git(project, "config", "user.email", "ana@example.invalid")
    world.git(project, "config", "--global", "--unset", "user.email")
    store = Store.open(project)
    store.link("platform", remote)
    assert store.linked("platform").add("Staging resets every Monday.").commit


def test_a_link_that_moves_to_a_newer_format_stops_nothing(api):
    own = api.add("Staging resets every Monday.")
    [link] = api.links()
    write(Path(link["store"], "config.yaml"), "format: 2\n")
    assert [hit.id for hit in api.search("staging")] == [own.id]
    assert api.count() == 1 and api.rules() == []
    assert "upgrade kcpgit" in api.status()["links"][0]["problem"]
