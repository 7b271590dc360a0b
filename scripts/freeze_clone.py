"""Use an installed release of kcpgit as a team would, and freeze one person's clone with its remote and her home.

    python -m scripts.freeze_clone VENV/bin/kcpgit tests/contract/clone_VERSION

tests/contract/test_upgrade.py checks that the result carries on with today's code. A frozen clone is never changed.
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

from tests.contract.freezing import freeze
from tests.world import World, write

# Above any real process id, so that a session's host is gone on every machine.
GONE_PID = "99999999"


class Team:
    """Ana's clone is the one that is frozen. Of Ben's there remains only what he pushed."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.ids: dict[str, str] = {}
        self.ana = world.repository("clone")
        write(self.ana / "AGENTS.md", "# Rules\n\nWrite tests first.\n")
        world.commit_all(self.ana, "Add the rules")
        self.kcp("init")
        self.remote = world.root / "remote.git"
        world.git(world.root, "init", "-q", "--bare", self.remote)
        self.git("remote", "add", "origin", self.remote)
        self.git("push", "-qu", "origin", "main")
        self.git("remote", "set-head", "origin", "main")
        self.ben = world.clone(self.remote, "ben", "--config", "user.name=Ben")

    def git(self, *arguments: object) -> str:
        return self.world.git(self.ana, *arguments)

    def kcp(self, *arguments: object) -> None:
        self.world.kcp(self.ana, *arguments)

    def add(self, name: str, text: str, *options: str) -> None:
        self.ids[name] = self.world.json(self.ana, "add", text, *options)["id"]

    def note(self, name: str, text: str) -> None:
        self.kcp("agent", "note", "reviewer", text)
        self.ids[name] = self.world.json(self.ana, "search", text)[0]["id"]

    def ben_shares(self, *arguments: object) -> None:
        for command in (["sync"], arguments, ["sync"]):
            self.world.kcp(self.ben, *command)

    def hook(self, session: str, event: str, **fields: Any) -> None:
        """Send one of Claude Code's events to the hook that is installed for it."""
        hooks = json.loads((self.ana / ".claude/settings.local.json").read_bytes())["hooks"]
        command = hooks[event][-1]["hooks"][0]["command"].replace("$PPID", GONE_PID)
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.ana), **fields}
        self.world.run(self.ana, "sh", "-c", command, stdin=json.dumps(payload))


def save_and_delete(team: Team) -> None:
    team.add("port", "Postgres listens on port 5432.", "--tag", "database", "--pin")
    team.add("rule", "Releases go through CI.", "--deny", "make deploy")
    team.add("deleted", "The staging server is called walrus.")
    team.add("restored", "Invoices are numbered by the ledger.")
    team.note("bullet", "Money is an integer of cents.")
    team.note("deleted bullet", "Indent with tabulators.")
    team.note("last bullet", "Timestamps carry a timezone.")
    team.kcp("sync")
    team.git("push", "-q", "origin", "main:before-the-deletions")

    team.kcp("update", team.ids["port"], "--content", "Postgres listens on port 5433.")
    for name in ("deleted", "deleted bullet", "restored"):
        team.kcp("delete", team.ids[name], "--yes")
    team.kcp("sync")
    team.kcp("restore", team.ids["restored"])
    team.kcp("sync")

    team.add("reset away", "The mascot is an axolotl.")
    team.git("reset", "-q", "--hard", "HEAD~1")
    team.add("personal", "I prefer short answers.", "--global")


def work_on_branches(team: Team) -> None:
    team.git("switch", "-qc", "feature")
    write(team.ana / "export.py", "print('unpushed')\n")
    team.world.commit_all(team.ana, "Start the exporter")
    team.add("on a branch", "The exporter writes parquet.")
    team.kcp("sync")

    team.git("switch", "-qc", "experiment", "main")
    team.add("withdrawn", "Cache everything in memcached.")
    team.kcp("sync")
    team.world.git(team.remote, "update-ref", "-d", "refs/kcpgit/branches/experiment")
    team.kcp("sync")
    team.git("switch", "-q", "main")


def change_settings(team: Team) -> None:
    """Ben loosens two safeguards, and Ana accepts only the first."""
    team.kcp("config", "history.auto_scan", "off", "--user")
    team.kcp("config", "context.budget", "5000", "--local")
    team.ben_shares("config", "guard.sql", "off", "--team")
    team.kcp("sync")
    team.kcp("config", "--accept")
    team.ben_shares("config", "guard.allow", "make deploy", "--team")
    team.kcp("sync")


def install(team: Team) -> None:
    own_hook = {"hooks": [{"type": "command", "command": "echo done"}]}
    settings = {"permissions": {"allow": ["Bash(make test)"]}, "hooks": {"Stop": [own_hook]}}
    write(team.ana / ".claude/settings.local.json", json.dumps(settings, indent=2) + "\n")
    team.kcp("install", "claude-code", "opencode")


def hold_sessions(team: Team) -> None:
    """One session ends and gets its digest. The other's host is killed, so its digest is still owed."""
    for session, module, closing in [
        ("ended", "tokens.py", "Tokens refresh before they expire."),
        ("killed", "retry.py", "Uploads retry with jitter."),
    ]:
        tests = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}}
        file = {"file_path": str(write(team.ana / module, "pass\n")), "content": "pass\n"}
        team.hook(session, "SessionStart", source="startup")
        team.hook(session, "UserPromptSubmit", prompt=f"Fix the bug in {module}")
        team.hook(session, "PreToolUse", **tests)
        team.hook(session, "PostToolUseFailure", error="Exit code 1\nKeyError: 'expiry'", **tests)
        team.hook(session, "PostToolUse", tool_name="Write", tool_input=file)
        team.hook(session, "PostToolUse", tool_response={"stdout": "1 passed", "stderr": ""}, **tests)
        team.hook(session, "Stop", last_assistant_message=closing)
        if session == "ended":
            team.hook(session, "SessionEnd", reason="other")
            team.kcp("sync")


def scan_a_transcript(team: Team) -> None:
    """Its host then deletes it, so the history index holds the only copy."""
    row = {
        "type": "user",
        "sessionId": "forgotten",
        "uuid": "u1",
        "cwd": str(team.ana),
        "timestamp": "2026-01-01T00:00:00Z",
        "message": {"role": "user", "content": "Why does the zeppelin cache need flushing?"},
    }
    transcript = write(team.world.home / ".claude/projects/clone/forgotten.jsonl", json.dumps(row) + "\n")
    team.kcp("scan")
    transcript.unlink()


def leave_work_undone(team: Team) -> None:
    team.ben_shares("add", "Backups run at midnight.")
    team.add("unsent", "The linter forbids wildcard imports.")
    write(team.ana / "agent-memory/notes/by-hand.md", "# Fonts\n\nThe brochure is set in Garamond.\n")
    team.kcp("reindex")
    team.kcp("search", "port")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kcpgit", type=Path, help="the release's command, in its virtual environment")
    parser.add_argument("folder", type=Path, help="a new folder for the result")
    options = parser.parse_args()
    options.folder.mkdir()
    bin_folder = options.kcpgit.absolute().parent

    with tempfile.TemporaryDirectory() as scratch:
        world = World(scratch)
        world.env["PATH"] = f"{bin_folder}:{world.env['PATH']}"
        team = Team(world)
        save_and_delete(team)
        work_on_branches(team)
        change_settings(team)
        install(team)
        hold_sessions(team)
        scan_a_transcript(team)
        leave_work_undone(team)

        python = team.git("config", "merge.kcpgit.driver").split()[0]
        package = world.run(scratch, python, "-c", "import kcpgit; print(*kcpgit.__path__)").stdout.strip()
        paths = {"{python}": python, "{package}": package, "{bin}": str(bin_folder), "{root}": str(world.root)}
        freeze(world, options.folder, paths)
    write(options.folder / "ids.json", json.dumps(team.ids, indent=2) + "\n")
    write(options.folder / ".gitattributes", "* -text\n")


if __name__ == "__main__":
    main()
