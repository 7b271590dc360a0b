"""Git commands that rewrite a remote, discard work, or mistake a memory commit for the agent's own."""

import os
import posixpath
from functools import cached_property

from kcpgit import places
from kcpgit.guard import disposable
from kcpgit.guard.context import GuardContext, ask_git
from kcpgit.guard.decision import Decision, deny, quoted
from kcpgit.shell import paths
from kcpgit.shell.commands import Command
from kcpgit.shell.options import GivenOptions

# " am " and " ame" stand for `--amend`, which git lets one cut short.
TRIGGERS = (
    *("push ", "reset ", "clean ", "checkout ", "restore ", "switch ", "stash ", " am ", " ame"),
    *("worktree ", "submodule ", "read tree ", "reflog ", "branch ", "update ref "),
)

_VALUED = {
    "push": "-o --push-option --repo --receive-pack --exec",
    "clean": "-e --exclude",
    "checkout": "-b -B --orphan --conflict",
    "switch": "-c -C --create --force-create --orphan",
    "restore": "-s --source",
    "commit": "-m --message -F --file -C -c --author --date",
    "stash": "-m --message",
    "update-ref": "-m",
}
_SHARED_BRANCHES = ("main", "master", "trunk", "develop", "production", "kcpgit/memory")
_MEMORY_WRITERS = ("add", "update", "delete", "restore", "commit", "import", "promote")
_ONE_COMMIT_BACK = [head + step for head in ("HEAD", "@") for step in ("~", "~1", "^", "^1")]
_STASH_FIRST = "Set the changes aside with `git stash push -- PATH`, or ask the user to run it."


class GitCall:
    """A git command, past git's own options."""

    def __init__(self, command: Command) -> None:
        own = GivenOptions(command.argv[1:], "-C -c --git-dir --work-tree --namespace", stop=True)
        self.verb, *self.arguments = own.operands or [""]
        self.options = GivenOptions(self.arguments, _VALUED.get(self.verb, ""))
        self.shown = quoted(" ".join(command.argv))
        self.cwd = command.cwd
        for folder in own.values("-C"):
            self.cwd = paths.resolve(folder, self.cwd)
        self._is_elsewhere = command.remote or own.has("--git-dir --work-tree")

    @cached_property
    def checkout(self) -> places.Checkout | None:
        if self._is_elsewhere or not os.path.isabs(self.cwd):
            return None
        return places.enclosing(self.cwd)

    @property
    def subcommand(self) -> str:
        return self.options.operands[0] if self.options.operands else ""


def check(command: Command, context: GuardContext) -> Decision | None:
    if command.program != "git":
        return None
    call = GitCall(command)
    if call.options.has("--help"):
        return None
    if call.verb == "push":
        return _check_push(call, context)
    if call.checkout and context.is_made(paths.real(call.checkout.common_dir)):
        return None  # The session may delete this whole repository, so it may discard a part.
    return _check_discard(call, context) or _check_branch_deletion(call, context) or _check_top_commit(call, context)


def _earlier_calls(context: GuardContext) -> list[GitCall]:
    """The line's git commands so far, the latest first."""
    return [GitCall(command) for command in reversed(context.earlier) if command.program == "git"]


# Pushing


def _check_push(call: GitCall, context: GuardContext) -> Decision | None:
    options = call.options
    refspecs = options.operands[1:]
    if options.has("-n --dry-run"):
        return None
    if options.has("-f --force --mirror") or any(refspec.startswith("+") for refspec in refspecs):
        reason = f"{call.shown} is a force-push, which can erase other people's commits."
        instead = "on a branch of your own use `git push --force-with-lease --force-if-includes`"
        return deny("force-push", f"{reason} Pull and push again, or {instead}.")
    is_leased = options.has("--force-with-lease")
    if options.has("--prune") or (is_leased and options.has("--all --branches")):
        reason = f"{call.shown} can rewrite or delete any branch on the remote."
        return deny("force-push", f"{reason} Push the one branch that you mean.")
    for refspec in refspecs or ["HEAD"]:
        deletes = options.has("-d --delete") or refspec.startswith(":")
        if not (deletes or is_leased):
            continue
        branch = refspec.rpartition(":")[2].removeprefix("refs/heads/")
        if branch in ("HEAD", "@"):
            branch = _current_branch(call, context)
        if _is_shared(branch, call):
            harm = "deletes" if deletes else "is a force-push to"
            reason = f"{call.shown} {harm} {branch}, which others build on."
            return deny("force-push", f"{reason} Use `git revert` or a new branch, or ask the user.")
    return None


def _current_branch(call: GitCall, context: GuardContext) -> str:
    for earlier in _earlier_calls(context):
        if earlier.verb in ("checkout", "switch") and not earlier.options.after_dashes:
            created = earlier.options.values("-b -B -c -C --create")
            return created[0] if created else earlier.subcommand
    return call.checkout.branch if call.checkout else ""


def _is_shared(branch: str, call: GitCall) -> bool:
    if branch in _SHARED_BRANCHES:
        return True
    if not branch or call.checkout is None:
        return False
    return branch == ask_git(call.checkout).default_of(call.subcommand or "origin")


# Discarding what is not committed


def _check_discard(call: GitCall, context: GuardContext) -> Decision | None:
    instead = _instead_of_discarding(call, context)
    if not instead:
        return None
    return deny("discard", f"{call.shown} discards uncommitted work, which git cannot bring back. {instead}")


def _instead_of_discarding(call: GitCall, context: GuardContext) -> str:
    """What to do instead, if the call discards work. The tree is not consulted: it can change before the call runs."""
    options = call.options
    if call.verb == "reset" and options.has("--hard"):
        return "Use `git stash` to set changes aside, or `git reset --keep` to move the branch and keep them."
    if call.verb == "reset" and options.has("--merge"):
        return "Use `git reset --keep` to move the branch and keep what is staged, or `git merge --abort` for a merge."
    if call.verb == "clean" and not _cleans_harmlessly(call, context):
        return "List the files with `git clean -n` and remove them by name, or use `git stash -u`."
    if call.verb == "stash" and call.subcommand in ("drop", "clear"):
        return "Leave the stash, or use `git stash pop`, which drops it once it is applied."
    expires_reflog = call.verb == "reflog" and call.subcommand == "expire"
    if expires_reflog and options.has("--all") and not options.has("-n --dry-run"):
        return "Leave the reflog, which holds the stashes too."
    return _STASH_FIRST if _overwrites_files(call, context) else ""


def _cleans_harmlessly(call: GitCall, context: GuardContext) -> bool:
    if call.options.has("-n --dry-run -i --interactive"):
        return True
    return _are_disposable(call.options.operands, call, context)


def _are_disposable(names: list[str], call: GitCall, context: GuardContext) -> bool:
    return bool(names) and not any(disposable.loss(name, call.cwd, context) for name in names)


def _overwrites_files(call: GitCall, context: GuardContext) -> bool:
    options = call.options
    is_forced = options.has("-f --force")
    match call.verb:
        case "checkout":
            return is_forced or _checks_out_paths(call)
        case "switch":
            return is_forced or options.has("--discard-changes")
        case "restore":
            only_unstages = options.has("-S --staged") and not options.has("-W --worktree")
            return not only_unstages and not _chooses_by_hand(options)
        case "rm":
            return is_forced and not options.has("--cached -n --dry-run")
        case "checkout-index":
            return is_forced and not options.has("--prefix")
        case "read-tree":
            return options.has("--reset") and options.has("-u")
        case "worktree":
            worktree = paths.real(paths.resolve(options.operands[-1], call.cwd)) if options.operands else ""
            return is_forced and call.subcommand == "remove" and not context.is_made(worktree)
        case "submodule":
            return is_forced and call.subcommand in ("deinit", "update")
    return False


def _chooses_by_hand(options: GivenOptions) -> bool:
    """Picking hunks, or one side of a conflict."""
    return options.has("-p --patch --ours --theirs")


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
    extension = posixpath.splitext(name)[1].removeprefix(".")
    looks_like_file = extension.isalpha() and len(extension) <= 4 and extension != "x"  # release/2.x is a branch.
    if not looks_like_file and not os.path.lexists(paths.resolve(name, call.cwd)):
        return False
    return not (call.checkout and ask_git(call.checkout).has_ref(name))


# Deleting a branch


def _check_branch_deletion(call: GitCall, context: GuardContext) -> Decision | None:
    branches = _deleted_branches(call)
    if not branches or call.checkout is None:
        return None
    instead = "Use `git branch -d`, which deletes only what is merged. Keep the others, or ask the user to run it."
    if not all(paths.is_known(branch) for branch in branches):
        return deny("discard", f"{call.shown} deletes branches that are unknown until the command runs. {instead}")
    earlier = _earlier_calls(context)
    at_risk = [branch for branch in branches if not any(_keeps(other, branch) for other in earlier)]
    gone = [f"refs/heads/{branch}" for other in (call, *earlier) for branch in _deleted_branches(other)]
    gone += [ref for other in earlier for ref in _deleted_on_remote(other)]
    count = ask_git(call.checkout).count_only_on(at_risk, gone)
    if not count:
        return None
    commits = "1 commit" if count == 1 else f"{count} commits"
    return deny("discard", f"{call.shown} discards {commits} that no other branch, tag or remote holds. {instead}")


def _deleted_branches(call: GitCall) -> list[str]:
    """The local branches that the call deletes even if they are not merged."""
    options = call.options
    if call.verb == "update-ref" and options.has("-d") and call.subcommand.startswith("refs/heads/"):
        return [call.subcommand.removeprefix("refs/heads/")]
    if call.verb != "branch" or options.has("-r --remotes"):
        return []
    if options.has("-D") or (options.has("-d --delete") and options.has("-f --force")):
        return options.operands
    return []


def _deleted_on_remote(call: GitCall) -> list[str]:
    """The remote-tracking refs that a push deletes."""
    if call.verb != "push":
        return []
    refspecs = call.options.operands[1:]
    if not call.options.has("-d --delete"):
        refspecs = [refspec[1:] for refspec in refspecs if refspec.startswith(":")]
    return [f"refs/remotes/{call.subcommand}/{branch}" for branch in refspecs]


def _keeps(call: GitCall, branch: str) -> bool:
    """Whether the call leaves the branch's commits on another ref: by a merge, a push, a tag or a new branch."""
    if call.options.has("-d -D --delete --squash --no-commit"):
        return False
    named = [operand.partition(":")[0] for operand in call.options.operands]
    if call.verb == "merge":
        return branch in named
    return call.verb in ("push", "tag", "branch") and branch in named[1:]


# Rewriting the top commit


def _check_top_commit(call: GitCall, context: GuardContext) -> Decision | None:
    if not (_rewrites_top_commit(call) and _memory_commit_is_on_top(call, context)):
        return None
    reason = f"The newest commit is a memory commit that kcpgit made, so {call.shown} would hit it and not yours."
    instead = "Make a new commit, or find yours with `git log` and use `git commit --fixup COMMIT`."
    for_good = "With `kcpgit config commit staged`, the user can have memory ride in their own commits."
    return deny("memory-commit", f"{reason} {instead} {for_good}")


def _rewrites_top_commit(call: GitCall) -> bool:
    """`reset --soft` is let through: it keeps the memory staged, so the next commit holds it again."""
    options = call.options
    if call.verb == "commit":
        return options.has("--amend") and not options.has("--dry-run")
    moves_back = len(options.operands) == 1 and call.subcommand in _ONE_COMMIT_BACK
    return call.verb == "reset" and moves_back and not options.has("--soft")


def _memory_commit_is_on_top(call: GitCall, context: GuardContext) -> bool:
    if call.checkout is None or not call.checkout.has_store:
        return False
    for command in reversed(context.earlier):
        if command.program == "git" and GitCall(command).verb in ("commit", "cherry-pick", "revert"):
            return False
        writes_memory = command.program == "kcpgit" and "".join(command.argv[1:2]) in _MEMORY_WRITERS
        if writes_memory and context.settings["commit"] is True:
            return True
    return ask_git(call.checkout).repo.head_is_memory_commit()
