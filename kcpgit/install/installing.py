"""Install, uninstall, and the definitions of a new agent. Each returns its edits, for the caller to show and save."""

import os
from collections.abc import Iterable, Sequence

from kcpgit import hosts, places
from kcpgit.config_edits.piece import HOOKS, Piece
from kcpgit.git.repo import Repo
from kcpgit.hosts import Host
from kcpgit.hosts.target import PROJECT, TEAM, Target
from kcpgit.install import agents, guidance, launchers
from kcpgit.install.detection import detected
from kcpgit.install.edits import Edits
from kcpgit.places import Checkout


def install(names: Iterable[str], target: Target, *, hooks: bool = True) -> Edits:
    edits = Edits(target.checkout)
    chosen = [hosts.load(name) for name in names]
    roster = agents.Roster(target.checkout, chosen) if target.checkout and hooks else None
    if target.checkout:
        _clear_old_layout(chosen, target.checkout, edits)
    for host in chosen:
        launchers.add(host, target, edits, with_hooks=hooks)
        _set_ignore_rules(host, target, edits)
        _add_skills(host, target, edits)
        if hooks:
            _add_instructions(host, target, edits)
        if roster:
            _add_agents(host, target, roster, edits)
    if hooks and target.scope != PROJECT:
        _remove_unread_sections(chosen, target, edits)
    return edits


def _clear_old_layout(chosen: Sequence[Host], checkout: Checkout, edits: Edits) -> None:
    """Release 0.1 wrote a clone's own installation into files that git sees. What was not committed is taken out."""
    if not any(found.is_misplaced for host in chosen for found in launchers.in_project_settings(host, checkout, edits)):
        return
    target = Target(PROJECT, checkout)
    in_use = _files_in_use(target, edits, apart_from=chosen)
    for host in chosen:
        found = launchers.in_project_settings(host, checkout, edits)
        pieces: list[Piece] = [one.piece for one in found if one.is_misplaced]
        if pieces or not host.installer().reads_project_settings:
            pieces += host.installer().retired_pieces(target)
            pieces += [piece for piece in _guidance_pieces(host, target) if _real(piece) not in in_use]
        for piece in pieces:
            _remove(piece, edits, committed_too=False)


def _set_ignore_rules(host: Host, target: Target, edits: Edits) -> None:
    """Local settings are hidden from git, and the team's are not."""
    if target.checkout and target.scope == PROJECT:
        for found in launchers.in_local_settings(host, target.checkout, edits):
            if rule := launchers.ignore_rule(found.piece, edits):
                edits.add(rule)
    elif target.checkout:
        for found in launchers.in_project_settings(host, target.checkout, edits):
            if rule := launchers.ignore_rule(found.piece, edits):
                edits.remove(rule)


def _add_file(piece: Piece, target: Target, edits: Edits) -> None:
    """For one clone alone, a file is written only if git will not see it."""
    git, rule = edits.git_for(piece.path), launchers.ignore_rule(piece, edits)
    if git is None or rule is None:
        edits.add(piece)
    elif target.scope == TEAM:
        edits.add(piece)
        edits.remove(rule)
    elif git.is_tracked(piece.path):
        return
    elif edits.text(piece.path):  # It is ours from before, the user's, or the team's and not yet committed.
        edits.add(piece)
    elif git.can_hide(piece.path):
        edits.add(piece)
        edits.add(rule)
    else:
        edits.remarks.append(f"{edits.shown(piece.path)} was left out, as git would see it; use --team to commit it.")


def _add_skills(host: Host, target: Target, edits: Edits) -> None:
    """A plugin brings the skills itself, though not to teammates."""
    has_them = target.scope != TEAM and host.installer().has_plugin(target.checkout)
    for skill in guidance.skills(host, target):
        if has_them:
            _remove(skill, edits, committed_too=False)
        else:
            _add_file(skill, target, edits)


def _add_instructions(host: Host, target: Target, edits: Edits) -> None:
    if instructions := guidance.instructions(host, target, edits):
        _add_file(instructions, target, edits)


def _add_agents(host: Host, target: Target, roster: agents.Roster, edits: Edits) -> None:
    for piece in roster.in_the_way(host):
        _remove(piece, edits, committed_too=target.scope == TEAM)
    for name in roster.with_memory():
        if target.scope == TEAM:
            for definition in roster.definitions(name, host):
                if edits.text(definition.path):  # Unless it has just been removed.
                    _add_file(agents.InDefinition(host, definition), target, edits)
        # With only a page, it may be a teammate's own agent, which a committed definition would hide.
        may_be_a_teammates = target.scope == TEAM and not roster.definitions(name)
        if not (may_be_a_teammates or roster.objection(name) or roster.is_defined_in(host, name)):
            _add_file(roster.new_definition(host, name), target, edits)


def _remove_unread_sections(chosen: Sequence[Host], target: Target, edits: Edits) -> None:
    """Such as the CLAUDE.md that release 0.1 created, which hides AGENTS.md."""
    in_use = _files_in_use(target, edits, apart_from=())
    for host in chosen:
        for section in guidance.sections(host, target):
            if _real(section) not in in_use:
                _remove(section, edits, committed_too=True)


def uninstall(names: Iterable[str], target: Target) -> Edits:
    """What a host that stays also uses is left.

    In a project this covers `--team` too, unless the team's files are committed and this clone has its own to remove.
    """
    edits = Edits(target.checkout)
    chosen = [hosts.load(name) for name in names]
    checkout = target.checkout
    if checkout is None:
        for host in chosen:
            launchers.remove_from_list(host, None, edits)
        _remove_from_folder(chosen, target, edits, committed_too=True)
    elif target.scope == TEAM:
        _uninstall_team(chosen, checkout, edits)
    else:
        _uninstall_project(chosen, checkout, edits)
    return edits


def _uninstall_team(chosen: Sequence[Host], checkout: Checkout, edits: Edits) -> None:
    target = Target(TEAM, checkout)
    for host in chosen:
        if not host.installer().reads_project_settings:
            launchers.remove_from_list(host, checkout, edits)
    _remove_from_folder(chosen, target, edits, committed_too=True)
    # What the clone's own installations shared with the team's comes back, hidden from git.
    own = Target(PROJECT, checkout)
    staying = [host for host in hosts.load_all() if PROJECT in _scopes(host, checkout, edits)]
    roster = agents.Roster(checkout, staying)
    for host in staying:
        _add_skills(host, own, edits)
        if any(found.piece.label == HOOKS for found in launchers.find(host, checkout, edits)):
            _add_instructions(host, own, edits)
            _add_agents(host, own, roster, edits)


def _uninstall_project(chosen: Sequence[Host], checkout: Checkout, edits: Edits) -> None:
    has_own = any(PROJECT in _scopes(host, checkout, edits) for host in chosen)
    for host in chosen:
        launchers.remove_from_list(host, checkout, edits)
        for found in reversed(launchers.in_local_settings(host, checkout, edits)):
            _remove(found.piece, edits, committed_too=True)
    for worktree in _worktrees(checkout):
        is_here = worktree.root == checkout.root
        _remove_from_folder(chosen, Target(PROJECT, worktree), edits, committed_too=is_here and not has_own)
    if any(TEAM in _scopes(host, checkout, edits) for host in chosen):
        edits.remarks.append("The team's committed files were left; `kcpgit uninstall --team` removes them.")


def _remove_from_folder(chosen: Sequence[Host], target: Target, edits: Edits, *, committed_too: bool) -> None:
    """Everything of these hosts in a worktree, or for a USER target the skills and instructions."""
    in_use = _files_in_use(target, edits, apart_from=chosen)
    for host in chosen:
        pieces = _guidance_pieces(host, target)
        if target.checkout:
            for found in reversed(launchers.in_project_settings(host, target.checkout, edits)):
                if target.scope == PROJECT or found.scope == TEAM:
                    pieces.append(found.piece)
        if target.scope == PROJECT:
            pieces += host.installer().retired_pieces(target)
        for piece in pieces:
            if _real(piece) not in in_use:
                _remove(piece, edits, committed_too=committed_too)


def _remove(piece: Piece, edits: Edits, *, committed_too: bool) -> None:
    git = edits.git_for(piece.path)
    if edits.holds(piece) and (committed_too or git is None or not git.has_committed_ours(piece.path)):
        edits.remove(piece)
    if rule := launchers.ignore_rule(piece, edits):
        edits.remove(rule)


def define_agent(checkout: Checkout, name: str) -> Edits:
    """For the hosts that kcpgit is installed in; before any is, for the usual ones and those detected."""
    edits = Edits(checkout)
    chosen = [host for host in hosts.load_all() if _scopes(host, checkout, edits)]
    command = "install" if chosen else agents.BEFORE_INSTALL
    if not chosen:
        in_use = detected(checkout)
        chosen = [host for host in hosts.load_all() if host.is_usual or host.name in in_use]
    roster = agents.Roster(checkout, chosen)
    undefined = []
    for host in chosen:
        for definition in roster.definitions(name, host):
            edits.add(agents.InDefinition(host, definition))
        if not roster.is_defined_in(host, name):
            undefined.append(host)
    objection = roster.objection(name)
    if undefined and objection:
        edits.remarks.append(f"No new definition of {name} was written, as {objection}.")
    else:
        for host in undefined:
            # It was asked for, so it is left for git to see.
            _add_file(roster.new_definition(host, name, command), Target(TEAM, checkout), edits)
    return edits


def _scopes(host: Host, checkout: Checkout | None, edits: Edits) -> set[str]:
    return {found.scope for found in launchers.find(host, checkout, edits)}


def _guidance_pieces(host: Host, target: Target) -> list[Piece]:
    """Every skill, instruction and agent definition that may hold something of ours."""
    pieces = guidance.skills(host, target) + guidance.sections(host, target)
    if own_rules := host.installer().own_rules(target):
        pieces.append(own_rules)
    if target.checkout:
        pieces += [agents.InDefinition(host, found) for found in host.agents().in_project(target.checkout)]
    return pieces


def _files_in_use(target: Target, edits: Edits, apart_from: Sequence[Host]) -> set[str]:
    """The files in the target's folder that the other installed hosts need. Several hosts share some."""
    pieces: list[Piece] = []
    for host in hosts.load_all():
        if host in apart_from:
            continue
        for found in launchers.find(host, target.checkout, edits):
            scope = found.scope
            if scope == PROJECT and not host.installer().reads_project_settings:
                scope = TEAM  # Its two kinds of installation look the same.
            if scope == target.scope or (scope, target.scope) == (TEAM, PROJECT):
                installed = Target(scope, target.checkout)
                pieces += [found.piece, *guidance.skills(host, installed)]
                pieces += filter(None, [guidance.instructions(host, installed, edits)])
    return set(map(_real, pieces))


def _worktrees(checkout: Checkout) -> list[Checkout]:
    others = filter(None, map(places.enclosing, filter(os.path.isdir, Repo(checkout).worktrees())))
    return [checkout, *(one for one in others if one.common_dir == checkout.common_dir and one.root != checkout.root)]


def _real(piece: Piece) -> str:
    return os.path.realpath(piece.path)
