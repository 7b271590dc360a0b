"""Every setting: its default, its meaning, and the values that it takes."""

from typing import Any, NamedTuple

from kcpgit.errors import KcpgitError

FORMAT = 1
"""The newest format of a store that this release reads."""


class Setting(NamedTuple):
    default: Any
    """Its type is the setting's: bool, int, str or list."""
    help: str
    choices: tuple[str, ...] = ()
    """The words that a str may be, or those that a bool takes beside on and off."""
    team: bool = True
    """Whether the team's file may set it."""
    safer: str = ""
    """Which way a team's change needs no acceptance: `true`, `false`, `more` or `fewer` (entries of a list),
    `later` (in `choices`), or `never`. Empty if any change is harmless."""


SETTINGS: dict[str, Setting] = {
    "commit": Setting(
        True, "Commit each write. `staged` lets it ride in your next commit; off leaves it to you.", choices=("staged",)
    ),
    "message.prefix": Setting("memory:", "What the subjects of kcpgit's commits start with."),
    "message.trailers": Setting([], "Lines to end its commit messages with. `Signed-off-by` alone is your sign-off."),
    "lang": Setting("en", "The language of new MEMORY.md pages.", choices=("en", "es")),
    "git_repo": Setting("", "Where the personal store is.", team=False),
    "links": Setting([], "Linked stores, each as `NAME URL`. `kcpgit link` adds one.", safer="fewer"),
    "write_to": Setting("", "The linked store that takes new memory, in place of agent-memory/.", safer="never"),
    "search.model": Setting("", "An ONNX embedding model for semantic search: a hub name or a folder.", team=False),
    "context.budget": Setting(6000, "The most characters that `context` prints. Unless you set it, pages come on top."),
    "sync.remote": Setting("", "The remote to sync with, if not the one that `git push` uses.", team=False),
    "sync.branch": Setting(
        "kcpgit/memory", "The branch for memory that the default branch cannot take.", safer="never"
    ),
    "sync.review": Setting(False, "Take in and inject only reviewed memory and your own.", safer="true"),
    "sync.auto": Setting(False, "Sync in the background when sessions start and end.", safer="false"),
    "sync.sessions": Setting(True, "Send sessions' digests when syncing. Off keeps them here.", safer="false"),
    "sync.fetch": Setting(True, "Fetch in the background when a session starts.", safer="false"),
    "sync.timeout": Setting(20, "Seconds that a remote may stay silent.", team=False),
    "hints.enabled": Setting(True, "Give a short hint about a command, at most once a session."),
    "hints.skip": Setting(
        [
            *("ls", "cd", "pwd", "echo", "cat", "head", "tail", "wc", "sort", "uniq", "cut", "tr", "sed", "awk"),
            *("grep", "rg", "find", "diff", "cp", "mv", "rm", "mkdir", "touch", "chmod", "ln", "which", "xargs"),
            *("ps", "kill", "curl", "ssh", "tar", "python", "node", "git status", "git diff", "git log", "git show"),
            *("git add", "git commit", "git push", "git pull", "git fetch", "git checkout", "git branch"),
        ],
        "Commands that every model knows, which get no hint.",
    ),
    "filter.enabled": Setting(True, "Cut the noise from commands' output."),
    "filter.shell_functions": Setting(True, "Filter failing commands in Claude Code too, through shell functions."),
    "filter.keep_mb": Setting(64, "Megabytes of raw output to keep for `kcpgit output`.", team=False),
    "guard.sql": Setting(
        "destructive", "Which SQL to block.", choices=("off", "destructive", "read-only"), safer="later"
    ),
    "guard.read_only_agents": Setting([], "Agents that may only read databases.", safer="more"),
    "guard.deny": Setting([], "Patterns of commands to block, each with a reason if you like.", safer="more"),
    "guard.ask": Setting([], "Patterns of commands that need the user's approval.", safer="more"),
    "guard.allow": Setting([], "Exceptions: patterns of whole commands that no guard blocks.", safer="fewer"),
    "guard.regenerable": Setting([], "More folders of the project that may be deleted.", safer="fewer"),
    "guard.off": Setting([], "Built-in guards to turn off.", safer="fewer"),
    "capture.commands": Setting(True, "Log shell commands, and the ones that a guard blocked.", safer="false"),
    "capture.file_changes": Setting(True, "Log the diff of each file that an agent writes.", safer="false"),
    "capture.tools": Setting(True, "Log the names of other tool calls.", safer="false"),
    "capture.prompts": Setting(True, "Log prompts about bugs, decisions and architecture.", safer="false"),
    "capture.compactions": Setting(True, "Log compactions, with their summaries.", safer="false"),
    "capture.failures": Setting(True, "Log turns that failed.", safer="false"),
    "capture.subagents": Setting(True, "Log each subagent's task and report.", safer="false"),
    "capture.turns": Setting(True, "Log the end of each turn, with the closing message.", safer="false"),
    "capture.digests": Setting(True, "Keep a digest of each session that changed the project.", safer="false"),
    "capture.lessons": Setting(True, "Ask the agent to save a hard-won fix, a correction or a decision."),
    "capture.share_prompts": Setting(False, "Put logged prompts in digests, and so in git.", team=False),
    "history.auto_scan": Setting(True, "Index commits and transcripts in the background.", safer="false"),
    "history.recall": Setting(True, "Tell agents what earlier commits and conversations say.", safer="false"),
}


def known(key: str) -> Setting:
    if key not in SETTINGS:
        raise KcpgitError(f"There is no setting {key!r}; `kcpgit config` lists them.")
    return SETTINGS[key]


def defaults() -> dict[str, Any]:
    return {key: setting.default for key, setting in SETTINGS.items()}
