"""Install, uninstall, and the definitions of a new agent."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from kcpgit import hosts
from kcpgit.config_edits import text_pieces
from kcpgit.config_edits.text_pieces import Piece
from kcpgit.errors import KcpgitError
from kcpgit.hosts.target import Target
from kcpgit.install import agents
from kcpgit.install.edits import Change, Edits
from kcpgit.places import Checkout

if TYPE_CHECKING:
    from kcpgit.hosts import Host

_USUAL_HOSTS = ("claude-code", "opencode", "kimi")


def detected(checkout: Checkout | None) -> list[str]:
    """The hosts whose program is on the PATH, or that have a folder here or in the user's home."""

    def is_here(host: "Host") -> bool:
        return bool(
            shutil.which(host.program) or os.path.isdir(host.user_folder()) or (checkout and _is_used(checkout, host))
        )

    return [name for name in hosts.NAMES if is_here(hosts.load(name))]


def _is_used(checkout: Checkout, host: "Host") -> bool:
    """A folder with nothing in it but the definitions that we wrote is no sign of its host."""
    folder = os.path.join(checkout.root, host.folder)
    only_ours = all(text_pieces.is_untouched(found.text) for found in host.agents().in_project(checkout))
    return os.path.isdir(folder) and not (only_ours and os.listdir(folder) == ["agents"])


def installations(name: str, checkout: Checkout | None) -> list[Target]:
    """The scopes in which kcpgit is installed for this host. One that only repeats the team's is not listed."""
    found = [Target("user")] if _is_installed(name, Target("user")) else []
    if checkout:
        own, team = Target("project", checkout), Target("team", checkout)
        portable = [piece for piece in _telling(name, team) if piece.label != text_pieces.PROJECT_LIST]
        portable = [piece for piece in portable if _holds(piece, team, exactly=True)]
        local = [piece for piece in _telling(name, own) if not any(_same(piece, other) for other in portable)]
        found += [team] * bool(portable) + [own] * any(_holds(one, own) for one in local)
    return found


def _is_installed(name: str, target: Target) -> bool:
    return any(_holds(piece, target) for piece in _telling(name, target))


def _telling(name: str, target: Target) -> list[Piece]:
    """The pieces that show an installation, since no other host or project shares them."""
    found = hosts.load(name).installer().pieces(target)
    listed = [piece for piece in found if piece.label == text_pieces.PROJECT_LIST]
    return listed or [piece for piece in found if piece.label in text_pieces.LAUNCHERS]


def _holds(piece: Piece, target: Target, *, exactly: bool = False) -> bool:
    try:
        return Edits(target).is_current(piece) if exactly else Edits(target).holds(piece)
    except KcpgitError:
        return not exactly and _may_hold_ours(piece)


def install(names: Iterable[str], target: Target, *, hooks: bool = True, dry_run: bool = False) -> list[Change]:
    edits = Edits(target)
    for name in names:
        for piece in wanted(name, target, edits):
            if hooks or piece.label in (text_pieces.MCP, text_pieces.SKILL):
                edits.add(piece)
                rule = _ignore_rule(piece, target)
                if rule and target.scope == "team":
                    edits.remove(rule)
                elif rule and not os.path.lexists(piece.path):  # A file that was there is the user's to commit.
                    edits.add(rule)
    return _finish(edits, dry_run)


def _ignore_rule(piece: Piece, target: Target) -> Piece | None:
    """For a piece in the checkout that says how to start kcpgit."""
    if target.checkout and piece.label in text_pieces.LAUNCHERS and piece.path.is_relative_to(target.root):
        return text_pieces.ignore_rule(target.checkout, piece.path)
    return None


def wanted(name: str, target: Target, edits: Edits) -> list[Piece]:
    """A host's pieces and agents. What the team has committed is not replaced by a path on this machine."""
    host = hosts.load(name)
    found = host.installer().pieces(target)
    if target.scope == "project":
        shared = [piece for piece in host.installer().pieces(replace(target, scope="team")) if edits.is_current(piece)]
        found = [next((other for other in shared if _same(piece, other)), piece) for piece in found]
    if checkout := target.checkout:
        found += [agents.definition(checkout, host, agent) for agent in agents.names(checkout)]
    return found


def uninstall(names: Iterable[str], target: Target, *, dry_run: bool = False) -> list[Change]:
    """In a project this covers `--team` too. What a host that stays also uses is left."""
    targets = [target, replace(target, scope="team")] if target.scope == "project" else [target]
    staying = [name for name in hosts.NAMES if name not in names and any(_is_installed(name, one) for one in targets)]
    needed = [piece for name in staying for piece in hosts.load(name).installer().pieces(target)]
    edits = Edits(target)
    for host in map(hosts.load, names):
        found = [piece for one in targets for piece in host.installer().pieces(one)]
        if target.checkout:
            found += agents.written(target.checkout, host)
            found += [text_pieces.instructions(target.root / name) for name in ("AGENTS.md", "CLAUDE.md")]
        for piece in found:
            if piece.is_shared or any(_same(piece, other) for other in needed):
                continue
            if _may_hold_ours(piece):
                edits.remove(piece)
            if rule := _ignore_rule(piece, target):
                edits.remove(rule)
    return _finish(edits, dry_run)


def define_agent(checkout: Checkout, agent: str) -> list[Change]:
    """For the hosts that kcpgit is installed in; before any is, for the usual ones and those detected."""
    installed = [name for name in hosts.NAMES if installations(name, checkout)]
    edits = Edits(Target("project", checkout))
    for name in installed or dict.fromkeys([*_USUAL_HOSTS, *detected(checkout)]):
        edits.add(
            agents.definition(checkout, hosts.load(name), agent, "install" if installed else agents.BEFORE_INSTALL)
        )
    return _finish(edits, dry_run=False)


def _finish(edits: Edits, dry_run: bool) -> list[Change]:
    changes = edits.changes()
    if not dry_run:
        edits.save()
    return changes


def _same(piece: Piece, other: Piece) -> bool:
    return piece.label == other.label and os.path.realpath(piece.path) == os.path.realpath(other.path)


def _may_hold_ours(piece: Piece) -> bool:
    """A broken file that we never wrote to is no reason to stop."""
    return isinstance(piece, text_pieces.Line) or "kcpgit" in text_pieces.read(piece.path).text
