"""Checking an installation, piece by piece."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kcpgit import hosts, places, settings
from kcpgit.config_edits import text_pieces
from kcpgit.errors import KcpgitError
from kcpgit.hosts.target import Target
from kcpgit.install import installing
from kcpgit.install.edits import Edits
from kcpgit.places import Checkout

NEVER_FIRED = "never fired here"

_RECENT_SECONDS = 24 * 3600
_OPTIONS = {"project": "", "team": " --team", "user": " --user"}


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
    for name in names or hosts.NAMES:
        targets = installing.installations(name, checkout)
        for target in targets:
            checks += _pieces(name, target)
        if targets:
            checks += _firings(name, checkout)
        elif name in (names or installing.detected(checkout)):
            detail = f"not installed; run `kcpgit install {name}`"
            checks.append(Check(name, "kcpgit", "problem" if names else "note", detail))
    if all(check.area == "kcpgit" for check in checks):
        checks.append(Check("kcpgit", "hosts", "note", "none is connected; run `kcpgit install`"))
    return checks


def _basics(checkout: Checkout | None) -> Iterator[Check]:
    if git := shutil.which("git"):
        yield Check("kcpgit", "git", "ok", git)
    else:
        yield Check("kcpgit", "git", "problem", "not on the PATH; install git 2.39 or newer")
    if checkout and checkout.has_store:
        yield Check("kcpgit", "store", "ok", checkout.store)
    else:
        yield Check("kcpgit", "store", "note", "none here, so hooks read and write no memory; run `kcpgit init`")
    for problem in settings.load(checkout).problems:
        yield Check("kcpgit", "settings", "problem", problem)
    log = os.path.join(places.user_state(), "errors.log")
    if os.path.exists(log) and time.time() - os.path.getmtime(log) < _RECENT_SECONDS:
        yield Check("kcpgit", "errors", "note", f"one was logged at {_clock(os.path.getmtime(log))}; see {log}")


def _pieces(name: str, target: Target) -> Iterator[Check]:
    edits, mend = Edits(target), f"run `kcpgit install {name}{_OPTIONS[target.scope]}`"
    try:
        wanted = installing.wanted(name, target, edits)
        present = [piece for piece in wanted if edits.holds(piece)]
    except KcpgitError as error:
        yield Check(name, "settings", "problem", str(error))
        return
    needed = [text_pieces.MCP, text_pieces.SKILL]
    if any(piece.label not in needed for piece in present):  # Otherwise it was installed with --no-hooks.
        needed.append(text_pieces.HOOKS)
    for piece in wanted:
        where = edits.shown(piece.path)
        if piece not in present:
            is_needed = piece.label in needed
            yield Check(name, piece.label, "problem" if is_needed else "note", f"missing from {where}; {mend}")
        elif not edits.is_current(piece):
            yield Check(name, piece.label, "problem", f"{where} is out of date, or names another kcpgit; {mend}")
        elif piece.label == text_pieces.HOOKS and (fault := _hook_fault(name, target, piece.path)):
            yield Check(name, piece.label, "problem", fault)
        else:
            yield Check(name, piece.label, "ok", where)


def _hook_fault(name: str, target: Target, config: Path) -> str:
    if re.search(r'"disableAllHooks"\s*:\s*true', text_pieces.read(config).text):
        return f"disableAllHooks is set in {config}; remove it"
    try:
        done = subprocess.run(target.hook_argv(name), input=b"{}", capture_output=True, timeout=30, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return f"`{target.hook_argv(name)[0]}` does not run; put kcpgit on the PATH"
    return f"the hook fails: {done.stderr.decode(errors='replace').strip()[-200:]}" if done.returncode else ""


def _firings(name: str, checkout: Checkout | None) -> Iterator[Check]:
    host = hosts.load(name)
    times = {event: host.last_fired(checkout, event) for event in host.hook().EVENTS}
    for event, when in times.items():
        yield Check(name, event, "ok" if when else "note", f"last fired {_clock(when)}" if when else NEVER_FIRED)
    if host.installer().next_step and not any(times.values()):
        yield Check(name, "next step", "note", host.installer().next_step)


def _clock(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))
