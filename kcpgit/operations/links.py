"""`link` and `unlink`: attaching a store that is a repository of its own, and cloning it outside this one."""

import os
import re
import tempfile

from kcpgit import files, places, settings
from kcpgit.errors import KcpgitError
from kcpgit.git.ref_names import USUAL_DEFAULTS
from kcpgit.git.repo import Repo
from kcpgit.operations import configure, former_links, init
from kcpgit.operations.workspace import Options, Workspace, clone_of
from kcpgit.places import STORE, Checkout
from kcpgit.settings import config_file, links, safeguards
from kcpgit.settings.links import Link
from kcpgit.sync import remote

_SECONDS_FOR_ANOTHER_CLONE = 6
_FORGE_FILE = re.compile(r"\..*|[^/]*\.md|(?:README|LICEN[CS]E|COPYING|CODEOWNERS)[^/]*", re.IGNORECASE)
"""What a forge puts into a new repository."""


def link(workspace: Workspace, name: str, url: str | None, *, team: bool, default: bool) -> list[str]:
    """Without `url`, the link is one that the settings name already. Returns what to tell the user."""
    if workspace.label:
        raise KcpgitError("Only a project can link a store; run this in the project's repository.")
    checkout = workspace.checkout
    if team:
        workspace.require_store()
    url = _whole(url) if url is not None else _named_url(workspace, name)
    new = links.checked(name, url)
    is_offered = new in workspace.settings.offered_links.values()
    _require_unused(workspace, new, may_replace=is_offered)
    is_known = is_offered or new in workspace.settings.links.values()
    scope = "team" if team else "local"
    entries = _entries_without(checkout, scope, name)

    clone(workspace, new, url)
    notices = []
    if is_offered:
        _set_accepted(checkout, name, [str(new)])
    elif team or not is_known:
        notices += configure.configure(workspace, "links", [*entries, str(new)], scope, accept=False)
        if team:
            _set_accepted(checkout, name, [str(new)])
    if is_offered or team:  # This clone's own entry would hide the team's, and any later change of it.
        _remove_entry(workspace, "local", name)
    if default:
        notices += configure.configure(workspace, "write_to", name, scope)
    if workspace.settings.unaccepted.get("write_to") == name:
        notices.append("The team saves all new memory there; to do so too, run `kcpgit config --accept write_to`.")
    return notices + former_links.with_unsent_memory(workspace)


def unlink(workspace: Workspace, name: str, *, team: bool) -> list[str]:
    """The clone stays: other repositories may link it, and it may hold memory that was never sent."""
    checkout = workspace.checkout
    in_force = workspace.settings
    old = in_force.offered_links.get(name) if team and name not in in_force.links else None
    old = old or in_force.link_named(name)
    notices = []
    for scope in ("user", "local", "team") if team else ("user", "local"):
        notices += _remove_entry(workspace, scope, name)
        if config_file.written_at(settings.path_of(scope, checkout)).get("write_to") == name:
            notices += configure.configure(workspace, "write_to", None, scope)
    _set_accepted(checkout, name, [])
    if name in workspace.settings.offered_links:
        notices.append(f"The team's settings still name it; `kcpgit unlink {name} --team` takes it out for everyone.")
    if os.path.isdir(root := clone_of(old).root):
        notices.append(f"Its clone stays in {root}; linking it again uses that.")
        former_links.remember(workspace, old)
    return notices + former_links.with_unsent_memory(workspace)


def clone(workspace: Workspace, link: Link, url: str = "", *, background: bool = False) -> None:
    """Make sure that the link has a clone that holds a store. `url` is the link's own, with any credentials."""
    url = url or link.url
    root = clone_of(link).root
    folder = places.private_folder(os.path.dirname(root))
    with files.locked(f"{root}.lock", _SECONDS_FOR_ANOTHER_CLONE):
        if not os.path.isdir(root):
            with tempfile.TemporaryDirectory(dir=folder, prefix=".", ignore_cleanup_errors=True) as scratch:
                os.rename(_checked_clone(workspace, link, url, scratch, background), root)
        linked = Workspace(clone_of(link), workspace.options, link=link.name)
        _require_known_format(linked, link)
        if url != link.url:
            _replace_credentials(linked, link, url)
        if not linked.exists:
            init.init(linked)
    former_links.remember(workspace, link)


def _replace_credentials(linked: Workspace, link: Link, url: str) -> None:
    """Other repositories use this clone too, so credentials that work do not give way to ones that do not."""
    if url in linked.remote_urls:
        return
    if reason := remote.try_reading(linked.repo, link.name, url, linked.settings["sync.timeout"]):
        reason = links.without_credentials(reason)
        raise KcpgitError(f"{link.url} cannot be read with those credentials ({reason}); check them, and link again.")
    linked.repo.run("remote", "set-url", "--", "origin", url)


def _checked_clone(workspace: Workspace, link: Link, url: str, scratch: str, background: bool) -> str:
    """It is made aside, so that a repository that turns out to be the wrong one leaves nothing behind."""
    root = os.path.join(scratch, "clone")
    os.mkdir(root)
    cloned = Workspace(Checkout(root, os.path.join(root, ".git")), Options(cancelled=workspace.options.cancelled))
    if reason := remote.clone(cloned.repo, link.name, url, workspace.settings["sync.timeout"], background=background):
        reason = links.without_credentials(reason)
        raise KcpgitError(f"{link.url} cannot be cloned ({reason}); check the URL, and that git needs no prompt.")
    _check_out_default(cloned.repo)
    _require_known_format(cloned, link)
    has_code = not all(map(_FORGE_FILE.fullmatch, cloned.repo.tracked_files()))
    if has_code and not (cloned.exists and init.is_ours(cloned)):
        raise KcpgitError(f"{link.url} holds other files and no {STORE}/; link a store, or an empty repository.")
    _lend_identity(workspace.repo, cloned.repo)
    return root


def _check_out_default(repo: Repo) -> None:
    """A remote's HEAD may name a branch that nobody has pushed, and git then checks out nothing."""
    prefix = "refs/remotes/origin/"
    branches = [ref.removeprefix(prefix) for ref in repo.refs(prefix)]
    usual = [name for name in USUAL_DEFAULTS if name in branches]
    if branches and repo.head() is None:
        repo.run("checkout", "-q", "--track", prefix + (usual or branches)[0])


def _lend_identity(project: Repo, cloned: Repo) -> None:
    """Some people tell git who they are in each repository, and not once for all."""
    theirs = project.config()
    own = cloned.config()
    for key in ("user.name", "user.email"):
        if key in theirs and key not in own:
            cloned.run("config", "--", key, theirs[key])


def _require_known_format(linked: Workspace, link: Link) -> None:
    found = settings.load(linked.checkout).format
    if found > settings.FORMAT:
        raise KcpgitError(f"{link.url} has format {found}, which is newer than this kcpgit; upgrade kcpgit.")


def _whole(url: str) -> str:
    """A folder's path must hold from anywhere."""
    if os.path.isdir(folder := os.path.expanduser(url)) and not url.startswith("-"):
        return os.path.abspath(folder)
    return url


def _named_url(workspace: Workspace, name: str) -> str:
    named = workspace.settings.links | workspace.settings.offered_links
    if name not in named:
        raise KcpgitError("The settings name no such link; give both, as in `kcpgit link NAME URL`.")
    return named[name].url


def _require_unused(workspace: Workspace, new: Link, *, may_replace: bool) -> None:
    for other in workspace.settings.links.values():
        if other.name == new.name and other != new and not may_replace:
            raise KcpgitError(f"The name {new.name} is in use for {other.url}; choose another, or unlink that first.")
        if other.name != new.name and clone_of(other).root == clone_of(new).root:
            raise KcpgitError(f"{new.url} is linked already, as {other.name}; use that name, or unlink it first.")
    own_urls = [workspace.checkout.root, *map(links.without_credentials, workspace.remote_urls)]
    if clone_of(new).root in [clone_of(Link(new.name, url)).root for url in own_urls]:
        raise KcpgitError(f"{new.url} is this repository; link one that holds memory for several.")


def _remove_entry(workspace: Workspace, scope: str, name: str) -> list[str]:
    written = config_file.written_at(settings.path_of(scope, workspace.checkout))
    if name not in links.by_name(written.get("links", [])):
        return []
    entries = _entries_without(workspace.checkout, scope, name)
    return configure.configure(workspace, "links", entries or None, scope, accept=False)


def _entries_without(checkout: Checkout, scope: str, name: str) -> list[str]:
    written = config_file.written_at(settings.path_of(scope, checkout)).get("links", [])
    return [str(link) for link in links.by_name(written).values() if link.name != name]


def _set_accepted(checkout: Checkout, name: str, entries: list[str]) -> None:
    """Accept the team's link of this name, or withdraw that, and leave its other links as they stand."""
    accepted = safeguards.load_accepted(checkout)
    others = [entry for entry in accepted.get("links", []) if links.parse(entry).name != name]
    safeguards.save_accepted(checkout, accepted | {"links": others + entries})
