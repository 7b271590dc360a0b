"""Git commands that rewrite a remote, discard uncommitted work, or mistake a memory commit for the agent's own."""

import os

from kcpgit import places
from kcpgit.guard import paths
from kcpgit.guard.decision import Decision, Scene, quoted
from kcpgit.shell.commands import Command
from kcpgit.shell.expansion import resolve
from kcpgit.shell.options import Options

TRIGGERS = (
    *("push ", "reset ", "clean ", "checkout ", "restore ", "switch ", "stash ", " am ", " ame"),
    *("worktree ", "submodule ", "read tree ", "reflog "),
)

_VALUED = {
    "push": "-o --push-option --repo --receive-pack --exec",
    "clean": "-e --exclude",
    "checkout": "-b -B --orphan --conflict",
    "switch": "-c -C --create --force-create --orphan",
    "restore": "-s --source",
    "commit": "-m --message -F --file -C -c --author --date",
    "stash": "-m --message",
}
_SHARED_BRANCHES = ("main", "master", "trunk", "develop", "production", "kcpgit/memory")
_MEMORY_WRITERS = ("add", "update", "delete", "restore", "commit", "import", "promote")


class GitCall:
    """A git command, past git's own options."""

    def __init__(self, command: Command) -> None:
        own = Options(command.argv[1:], "-C -c --git-dir --work-tree --namespace", stop=True)
        self.verb, *arguments = own.operands or [""]
        self.options = Options(arguments, _VALUED.get(self.verb, ""))
        self.cwd = command.cwd
        for folder in own.values("-C"):
            self.cwd = resolve(folder, self.cwd)
        self._is_here = bool(self.cwd) and not command.remote

    @property
    def checkout(self) -> places.Checkout | None:
        return places.enclosing(self.cwd) if self._is_here else None


def check(command: Command, scene: Scene) -> Decision | None:
    if command.program != "git":
        return None
    call, shown = GitCall(command), quoted(" ".join(command.argv))
    if call.options.has("--help"):
        return None
    if call.verb == "push" and (harm := _push_harm(call, scene)):
        return Decision("deny", f"{shown} {harm}", "force-push")
    if instead := _instead_of_discarding(call, scene):
        return Decision("deny", f"{shown} discards uncommitted work, which git cannot bring back. {instead}", "discard")
    if _rewrites_top_commit(call) and _memory_commit_on_top(call, scene):
        reason = (
            f"The newest commit is a memory commit that kcpgit made, so {shown} would hit it and not yours. "
            "Make a new commit, or find yours with `git log` and use `git commit --fixup COMMIT`."
        )
        return Decision("deny", reason, "memory-commit")
    return None


def _push_harm(call: GitCall, scene: Scene) -> str:
    options, refspecs = call.options, call.options.operands[1:]
    if options.has("-n --dry-run"):
        return ""
    if options.has("-f --force --mirror") or any(refspec.startswith("+") for refspec in refspecs):
        return (
            "is a force-push, which can erase other people's commits. "
            "Pull and push again, or on a branch of your own use `git push --force-with-lease`."
        )
    leased, deleting = options.has("--force-with-lease"), options.has("-d --delete")
    if options.has("--prune") or (leased and options.has("--all --branches")):
        return "can rewrite or delete any branch on the remote. Push the one branch that you mean."
    for refspec in refspecs or ["HEAD"]:
        branch = refspec.rpartition(":")[2].removeprefix("refs/heads/")
        branch = _current_branch(call, scene) if branch in ("HEAD", "@") else branch
        removed = deleting or refspec.startswith(":")
        if (removed or leased) and branch in (*_SHARED_BRANCHES, *_default_branch(call.checkout)):
            harm = "deletes" if removed else "is a force-push to"
            return f"{harm} {branch}, which others build on. Use `git revert` or a new branch, or ask the user."
    return ""


def _current_branch(call: GitCall, scene: Scene) -> str:
    for earlier in (GitCall(command) for command in reversed(scene.earlier) if command.program == "git"):
        if earlier.verb in ("checkout", "switch") and not earlier.options.after_dashes:
            return [*earlier.options.values("-b -B -c -C --create"), *earlier.options.operands, ""][0]
    return call.checkout.branch if call.checkout else ""


def _default_branch(checkout: places.Checkout | None) -> list[str]:
    try:
        with open(os.path.join(checkout.common_dir, "refs/remotes/origin/HEAD") if checkout else "", "rb") as file:
            return [os.fsdecode(file.readline().strip()).removeprefix("ref: refs/remotes/origin/")]
    except OSError:
        return []


def _instead_of_discarding(call: GitCall, scene: Scene) -> str:
    """What to do instead, if the call discards work. The tree is not consulted: it can change before the call runs."""
    options, first = call.options, call.options.operands[:1]
    forced = options.has("-f --force")
    if call.verb == "clean":
        regenerable = options.operands and not any(paths.loss(path, call.cwd, scene) for path in options.operands)
        harmless = regenerable or options.has("-n --dry-run -i --interactive")
        return "" if harmless else "List the files with `git clean -n` and remove them by name, or use `git stash -u`."
    if call.verb == "stash" and first in (["drop"], ["clear"]):
        return "Leave the stash, or use `git stash pop`, which drops it once it is applied."
    if call.verb == "reflog" and first == ["expire"] and options.has("--all") and not options.has("-n --dry-run"):
        return "Leave the reflog, which holds the stashes too."
    discards = {
        "reset": options.has("--hard"),
        "checkout": call.verb == "checkout" and (forced or _checks_out_paths(call)),
        "switch": forced or options.has("--discard-changes"),
        "restore": _restores_worktree(options),
        "rm": forced and not options.has("--cached -n --dry-run"),
        "checkout-index": forced and not options.has("--prefix"),
        "read-tree": options.has("--reset") and options.has("-u"),
        "worktree": forced and first == ["remove"],
        "submodule": forced and first in (["deinit"], ["update"]),
    }
    if not discards.get(call.verb):
        return ""
    if call.verb == "reset":
        return "Use `git stash` to set changes aside, or `git reset --keep` to move the branch and keep them."
    return "Set the changes aside with `git stash push -- PATH`, or ask the user to run it."


def _chooses_by_hand(options: Options) -> bool:
    """Picking hunks, or one side of a conflict."""
    return options.has("-p --patch --ours --theirs")


def _restores_worktree(options: Options) -> bool:
    return not _chooses_by_hand(options) and (options.has("-W --worktree") or not options.has("-S --staged"))


def _checks_out_paths(call: GitCall) -> bool:
    options = call.options
    if _chooses_by_hand(options) or options.has("-b -B --orphan -t --track --detach"):
        return False
    if options.after_dashes or len(options.operands) > 1 or options.has("--pathspec-from-file"):
        return True
    return any(_is_path(name, call) for name in options.operands)


def _is_path(name: str, call: GitCall) -> bool:
    """`git checkout NAME` takes a branch where there is one, and a path otherwise."""
    if name.startswith((".", "/", ":")) or name.endswith("/") or "*" in name:
        return True
    if call.checkout and _is_branch(name, call.checkout):
        return False
    extension = os.path.splitext(name)[1][1:]
    looks_like_file = extension.isalpha() and extension != "x" and len(extension) <= 4
    return looks_like_file or os.path.lexists(resolve(name, call.cwd))


def _is_branch(name: str, checkout: places.Checkout) -> bool:
    refs = [f"refs/{kind}/{name}" for kind in ("heads", "tags", "remotes", "remotes/origin")]
    if any(os.path.isfile(os.path.join(checkout.common_dir, ref)) for ref in refs):
        return True
    try:
        with open(os.path.join(checkout.common_dir, "packed-refs"), "rb") as packed:
            return any(os.fsdecode(line.strip()).partition(" ")[2] in refs for line in packed)
    except OSError:
        return False


def _rewrites_top_commit(call: GitCall) -> bool:
    """`reset --soft` is let through: it keeps the memory staged, so the next commit holds it again."""
    if call.verb == "commit":
        return call.options.has("--amend") and not call.options.has("--dry-run")
    one_back = [head + step for head in ("HEAD", "@") for step in ("~", "~1", "^", "^1")]
    moves = len(call.options.operands) == 1 and call.options.operands[0] in one_back
    return call.verb == "reset" and moves and not call.options.has("--soft")


def _memory_commit_on_top(call: GitCall, scene: Scene) -> bool:
    if not (call.checkout and scene.checkout and call.checkout.root == scene.checkout.root):
        return False
    for command in reversed(scene.earlier):
        if command.program == "git" and GitCall(command).verb in ("commit", "cherry-pick", "revert"):
            return False
        if command.program == "kcpgit" and command.argv[1:2] and command.argv[1] in _MEMORY_WRITERS:
            return True
    return scene.memory_commit_on_top()
