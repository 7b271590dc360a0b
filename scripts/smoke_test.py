"""kcpgit's main job, on any system: `python scripts/smoke_test.py`, with `kcpgit` and git on the PATH.

A memory goes from one clone to another, each host's installed hook line answers, and git sees nothing of the install.
It all happens in a scratch folder, with a scratch home.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_KEPT_VARIABLES = ("PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC", "TEMP", "TMP", "TMPDIR", "LANG")
_HOSTS = ("claude-code", "opencode", "kimi", "gemini", "copilot", "cursor")  # Codex waits for its user's approval.
_FACT = "The staging database resets every Monday, según Begoña."


def main(scratch: Path) -> None:
    home, remote, first, second = (scratch / name for name in ("a home", "remote.git", "first", "second"))
    home.mkdir()
    (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.invalid\n[init]\ndefaultBranch = main\n")
    env = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    env |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home))

    def run(folder: Path, program: str, *arguments: object, stdin: str = "") -> str:
        argv = [shutil.which(program) or program, *map(str, arguments)]
        done = subprocess.run(argv, cwd=folder, env=env, input=stdin, capture_output=True, encoding="utf-8")
        if done.returncode:
            sys.exit(f"{argv} exited {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    run(scratch, "git", "init", "--bare", remote)
    run(scratch, "git", "clone", remote, first)
    run(first, "git", "commit", "--allow-empty", "-m", "Start")
    run(first, "kcpgit", "init")
    run(first, "git", "push", "-u", "origin", "main")
    run(scratch, "git", "clone", remote, second)
    run(first, "kcpgit", "add", _FACT)
    for clone in (first, second):
        run(clone, "kcpgit", "sync")
    assert _FACT in run(second, "kcpgit", "search", "when does staging reset?")

    run(second, "kcpgit", "install", *_HOSTS)
    assert run(second, "git", "status", "--porcelain") == ""
    run(second, "kcpgit", "doctor", *_HOSTS)
    push = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git push --force"}}
    assert '"deny"' in run(second, "kcpgit", "hook", "claude-code", stdin=json.dumps(push))
    run(second, "kcpgit", "uninstall")
    assert not (second / ".claude").exists()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        main(Path(folder).resolve())
    print("ok")
