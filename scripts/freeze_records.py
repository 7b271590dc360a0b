"""Freeze a clone with each kind of record that release 0.2 added, beside its remote, its link and her home.

    python -m scripts.freeze_records VENV/bin/kcpgit tests/contract/records_0_2

tests/contract/test_records.py checks that today's code reads the result. A frozen clone is never changed.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from scripts.freeze_clone import Team
from tests.contract.freezing import freeze
from tests.world import World, write

LINK_URL = "https://example.invalid/memory.git"


def delete_behind_a_squash(team: Team) -> None:
    """The squash drops the commits and their trailers, so only the records tell of the deletions."""
    team.add("deleted", "The staging server is called walrus.")
    team.note("bullet", "Money is an integer of cents.")
    team.note("deleted bullet", "Indent with tabulators.")
    team.git("push", "-q", "origin", "HEAD:refs/heads/before-the-deletions")
    for name in ("deleted", "deleted bullet"):
        team.kcp("delete", team.ids[name], "--yes")
    team.git("reset", "-q", "--soft", "origin/main")
    team.git("commit", "-qm", "Start the reviewer's page")


def settle_concerns(team: Team) -> None:
    billing = write(team.ana / "billing.py", "def fax_invoice():\n    pass\n\n\ndef print_invoice():\n    pass\n")
    team.world.commit_all(team.ana, "Add billing")
    team.add("confirmed", "Send overdue bills with `fax_invoice`.")
    team.add("stale", "Paper copies come from `print_invoice`.")
    write(billing, "def mail_invoice():\n    pass\n")
    team.world.commit_all(team.ana, "Mail the invoices")
    team.kcp("update", team.ids["confirmed"], "--confirm")

    team.add("earlier", "Use Redis for sessions.")
    team.add("later", "We moved off Redis; sessions are in Postgres.")
    team.kcp("tidy", "keep", team.ids["earlier"], team.ids["later"])


def leave_a_digest(team: Team) -> None:
    team.kcp("config", "history.auto_scan", "off", "--user")
    tests = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}}
    file = {"file_path": str(write(team.ana / "tokens.py", "pass\n")), "content": "pass\n"}
    events: list[dict[str, object]] = [
        {"hook_event_name": "UserPromptSubmit", "prompt": "Fix the expiry of tokens"},
        {"hook_event_name": "PostToolUseFailure", "error": "Exit code 1\nKeyError: 'token_expiry'", **tests},
        {"hook_event_name": "PostToolUse", "tool_name": "Write", "tool_input": file},
        {"hook_event_name": "PostToolUse", "tool_response": {"stdout": "1 passed", "stderr": ""}, **tests},
        {"hook_event_name": "Stop", "last_assistant_message": "Tokens refresh before they expire."},
        {"hook_event_name": "SessionEnd", "reason": "other"},
    ]
    for event in events:
        payload = json.dumps({"session_id": "ended", "cwd": str(team.ana), **event})
        team.world.kcp(team.ana, "hook", "claude-code", stdin=payload)
    team.world.commit_all(team.ana, "Refresh tokens")
    team.ids["digest"] = team.world.json(team.ana, "recent", "--category", "session_summary")[0]["id"]


def link_a_store(team: Team) -> None:
    """The link's clone is named after its URL, so that must be the same on every machine."""
    remote = team.world.root / "link.git"
    team.world.git(team.world.root, "init", "-q", "--bare", remote)
    team.git("config", "--global", f"url.{remote}.insteadOf", LINK_URL)
    team.kcp("link", "platform", LINK_URL, "--team")
    team.add("linked", "Sandboxes reset every Monday.", "--to", "platform")


def leave_work_unsent(team: Team) -> None:
    team.add("linked and unsent", "The registry throttles pulls.", "--to", "platform")
    team.kcp("config", "commit", "staged", "--local")
    team.add("staged and dropped", "The mascot is an axolotl.")
    team.git("reset", "-q", "--hard")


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
        delete_behind_a_squash(team)
        settle_concerns(team)
        leave_a_digest(team)
        team.kcp("config", "message.prefix", "chore(memory):", "--team")
        team.add("warning", "Migrations lock the orders table.", "--warn", "make migrate")
        link_a_store(team)
        team.git("push", "-q")
        team.kcp("sync")
        leave_work_unsent(team)

        for caches in list(world.root.rglob("kcpgit/cache")):
            shutil.rmtree(caches)
        (link,) = world.root.glob("home/.local/share/kcpgit/links/*/.git")
        repositories = {
            "clone": "clone/.git",
            "remote": "remote.git",
            "link": link.relative_to(world.root).as_posix(),
            "link-remote": "link.git",
        }
        python = team.git("config", "merge.kcpgit.driver").split()[0]
        freeze(world, options.folder, {"{python}": python, "{root}": str(world.root)}, repositories)
    write(options.folder / "ids.json", json.dumps(team.ids, indent=2) + "\n")
    write(options.folder / "repositories.json", json.dumps(repositories, indent=2) + "\n")
    write(options.folder / ".gitattributes", "* -text\n")


if __name__ == "__main__":
    main()
