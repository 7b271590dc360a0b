"""Checking an installation: that each piece is there, that its commands run, and that the host will run them."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kcpgit import hosts, places, settings
from kcpgit.config_edits.piece import HOOKS, INSTRUCTIONS, MCP, SKILL, Command
from kcpgit.errors import KcpgitError
from kcpgit.git.repo import GitError, Repo
from kcpgit.hosts import Host
from kcpgit.hosts.event import PROBE
from kcpgit.hosts.target import PLUGIN, PROJECT, TEAM, USER, Target
from kcpgit.install import agents, guidance, launchers
from kcpgit.install.detection import detected
from kcpgit.install.edits import Edits, parsing
from kcpgit.install.launchers import Installed
from kcpgit.places import Checkout

NEVER_FIRED = "never fired here"

_RECENT_SECONDS = 24 * 3600
_PROBE_SECONDS = 30
_START_HOOK_SECONDS = 30
"""How long before a session's first record its first hook may have fired."""
_OPTIONS = {PROJECT: "", TEAM: " --team", USER: " --user"}


@dataclass
class Check:
    area: str
    """`kcpgit`, or a host."""
    subject: str
    status: str
    """`ok`, `note` or `problem`."""
    detail: str


def examine(checkout: Checkout | None, names: list[str]) -> list[Check]:
    """The hosts in `names`; if there are none, those that kcpgit is installed in."""
    checks = list(_basics(checkout))
    if checks[0].status == "problem":  # Without git, the rest cannot be judged.
        return checks
    expected = names or detected(checkout)
    for name in names or hosts.NAMES:
        try:
            found = list(_Examination(hosts.load(name), checkout).checks())
        except KcpgitError as error:
            found = [Check(name, "settings", "problem", str(error))]
        if not found and name in expected:
            found = [
                Check(name, "kcpgit", "problem" if names else "note", f"not installed; run `kcpgit install {name}`")
            ]
        checks += found
    if all(check.area == "kcpgit" for check in checks):
        checks.append(Check("kcpgit", "hosts", "note", "none is connected; run `kcpgit install`"))
    return checks


def _basics(checkout: Checkout | None) -> Iterator[Check]:
    yield _git(checkout)
    if checkout and checkout.has_store:
        yield Check("kcpgit", "store", "ok", checkout.store)
    elif links := settings.load(checkout).links:
        yield Check("kcpgit", "store", "ok", f"linked: {', '.join(links)}")
    else:
        yield Check("kcpgit", "store", "note", "none here, so hooks read and write no memory; run `kcpgit init`")
    for problem in settings.load(checkout).problems:
        yield Check("kcpgit", "settings", "problem", problem.sentence)
    log = os.path.join(places.user_state(), "errors.log")
    if os.path.exists(log) and time.time() - os.path.getmtime(log) < _RECENT_SECONDS:
        yield Check("kcpgit", "errors", "note", f"one was logged at {_clock(os.path.getmtime(log))}; see {log}")


def _git(checkout: Checkout | None) -> Check:
    program = shutil.which("git")
    if not program:
        return Check("kcpgit", "git", "problem", "not on the PATH; install git 2.39 or newer")
    try:
        if checkout:
            Repo(checkout).require_usable()
    except GitError as error:
        return Check("kcpgit", "git", "problem", f"it refuses this repository; `git status` says what to do ({error})")
    return Check("kcpgit", "git", "ok", program)


class _Examination:
    """The checks of one host. There are none where kcpgit is not installed in it."""

    def __init__(self, host: Host, checkout: Checkout | None) -> None:
        self.host = host
        self.checkout = checkout
        self.edits = Edits(checkout)
        self.installed = launchers.find(host, checkout, self.edits)
        self.has_plugin = host.installer().has_plugin(checkout)
        self.firings = {event: host.last_fired(checkout, event) for event in host.hook().EVENTS}

    def checks(self) -> Iterator[Check]:
        if not (self.installed or self.has_plugin or launchers.expects_hooks(self.host, self.checkout, self.edits)):
            return
        pieces = [found.piece for found in self.installed]
        obstacles = list(self.host.installer().obstacles(self.checkout, pieces))
        for obstacle in obstacles:
            yield self._check(obstacle.subject, "problem", obstacle.detail)
        blocked = {obstacle.subject for obstacle in obstacles}
        each_once = {(found.piece.path, found.piece.label): found for found in self.installed}
        for found in each_once.values():
            check = self._launcher(found)
            if check.status != "ok" or check.subject not in blocked:
                yield check
        if self.has_plugin:
            yield self._plugin()
        else:
            yield from self._missing_launchers()
            yield from self._guidance()
        yield from self._agents()
        if HOOKS not in blocked and (self.has_plugin or any(piece.label == HOOKS for piece in pieces)):
            yield from self._session_without_hooks()
        yield from self._firings()

    def _launcher(self, found: Installed) -> Check:
        piece, mend = found.piece, self._mend(found.scope)
        text, where = self.edits.text(piece.path), self.edits.shown(piece.path)
        with parsing(piece.path):
            commands = piece.commands(text)
            missing_events = piece.missing_events(text)
            is_current = piece.added(text) == text
        for command in {str(command): command for command in commands}.values():
            if fault := self._fault(found, command):
                return self._check(piece.label, "problem", f"{where}: {fault}")
        if missing_events:
            return self._check(piece.label, "problem", f"{where} does not cover {', '.join(missing_events)}; {mend}")
        if not commands:
            return self._check(piece.label, "problem", f"{where} has no command for kcpgit; {mend}")
        if found.is_misplaced:
            return self._check(piece.label, "note", f"{where} serves no other worktree; {mend}")
        if not is_current:
            return self._check(piece.label, "note", f"{where} works, but is not what this kcpgit writes; {mend}")
        return self._check(piece.label, "ok", where)

    def _fault(self, found: Installed, command: Command) -> str:
        cure = "put this version of kcpgit on the PATH" if found.scope == TEAM else self._mend(found.scope)
        if found.piece.label == MCP:
            return "" if shutil.which(places.os_path(command[0])) else f"there is no program {command[0]}; {cure}"
        if not self._may_run(found, command):
            return f"a committed command that is not kcpgit's own was not tried; {self._mend(TEAM)}"
        complaint = _probe(command, self.checkout)
        return "" if complaint is None else f"its command does not reach kcpgit ({complaint}); {cure}"

    def _may_run(self, found: Installed, command: Command) -> bool:
        """What came through git is run only if it is exactly what `install --team` writes, or has written."""
        argv = Target(TEAM).hook_argv(self.host.name)
        line = Target(TEAM).hook_command(self.host.name)
        if command in (argv, line, line.replace("; exit 0", " || true")):
            return True
        git = self.edits.git_for(found.piece.path)
        return git is None or not git.is_tracked(found.piece.path)

    def _plugin(self) -> Check:
        complaint = _probe(Target(PLUGIN).hook_command(self.host.name), self.checkout)
        if complaint is not None:
            detail = f"its hooks do not reach kcpgit ({complaint}); put this version of kcpgit on the PATH"
            return self._check("plugin", "problem", detail)
        return self._check("plugin", "ok", "enabled")

    def _missing_launchers(self) -> Iterator[Check]:
        labels = {found.piece.label for found in self.installed}
        mend = self._mend(self._main_scope())
        if MCP not in labels:
            yield self._check(MCP, "problem", f"missing; {mend}")
        if HOOKS not in labels:
            # `install --no-hooks` writes no instructions either.
            instructions = guidance.instructions(self.host, self._main_target(), self.edits)
            has_instructions = instructions is not None and self.edits.holds(instructions)
            if has_instructions or launchers.expects_hooks(self.host, self.checkout, self.edits):
                yield self._check(HOOKS, "problem", f"missing; {mend}")
            else:
                yield self._check(HOOKS, "note", f"not installed, so there are no guards; {mend}")

    def _guidance(self) -> Iterator[Check]:
        target = self._main_target()
        pieces = guidance.skills(self.host, target)
        if instructions := guidance.instructions(self.host, target, self.edits):
            pieces.append(instructions)
        for label in (SKILL, INSTRUCTIONS):
            for piece in (piece for piece in pieces if piece.label == label):
                where = self.edits.shown(piece.path)
                if self.edits.holds(piece):
                    yield self._check(label, "ok", where)
                else:
                    yield self._check(label, "note", f"missing from {where}; {self._mend(target.scope)}")

    def _agents(self) -> Iterator[Check]:
        if self.checkout:
            for piece in agents.Roster(self.checkout, [self.host]).in_the_way(self.host):
                where = self.edits.shown(piece.path)
                yield self._check(piece.label, "problem", f"{where} hides or widens another definition; delete it")

    def _session_without_hooks(self) -> Iterator[Check]:
        """Only a note, since its user may have started that one session without hooks."""
        installer = self.host.installer()
        began = installer.last_session(self.checkout) if self.checkout else None
        last_firing = max(filter(None, self.firings.values()), default=0)
        if began and last_firing < began - _START_HOOK_SECONDS:
            detail = f"none ran in the session of {_clock(began)}; {installer.hidden_obstacles}"
            yield self._check(HOOKS, "note", detail)

    def _firings(self) -> Iterator[Check]:
        for event, when in self.firings.items():
            if when:
                yield self._check(event, "ok", f"last fired {_clock(when)}")
            else:
                yield self._check(event, "note", NEVER_FIRED)
        next_step = self.host.installer().next_step
        if next_step and not any(self.firings.values()):
            yield self._check("next step", "note", next_step)

    def _main_scope(self) -> str:
        scopes = {found.scope for found in self.installed}
        fallback = PROJECT if self.checkout else USER
        return next((scope for scope in (TEAM, PROJECT, USER) if scope in scopes), fallback)

    def _main_target(self) -> Target:
        scope = self._main_scope()
        return Target(scope, None if scope == USER else self.checkout)

    def _mend(self, scope: str) -> str:
        return f"run `kcpgit install {self.host.name}{_OPTIONS[scope]}`"

    def _check(self, subject: str, status: str, detail: str) -> Check:
        return Check(self.host.name, subject, status, detail)


def _probe(command: Command, checkout: Checkout | None) -> str | None:
    """Run a hook's command as a host would. None if kcpgit answers; otherwise what went wrong."""
    through_cmd = isinstance(command, str) and command.endswith("& exit 0")
    if isinstance(command, str) and not through_cmd:
        shell = ["powershell", "-NoProfile", "-Command"] if os.name == "nt" else ["sh", "-c"]
        command = [*shell, command]
    try:
        done = subprocess.run(
            command if isinstance(command, str) else [places.os_path(word) for word in command],
            shell=through_cmd,
            input=json.dumps({PROBE: True}).encode(),
            cwd=checkout.root if checkout else Path.home(),
            capture_output=True,
            timeout=_PROBE_SECONDS,
            check=False,
        )
    except OSError as error:
        return f"{command[0]}: {error.strerror}"
    except subprocess.TimeoutExpired:
        return f"no answer in {_PROBE_SECONDS} seconds"
    if done.stdout.strip() == PROBE.encode():
        return None
    lines = done.stderr.decode(errors="replace").strip().splitlines()
    return lines[-1][-200:] if lines else "no answer"


def _clock(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))
