"""The questions that the guards ask about branches. Git answers them, so it does not matter how it keeps its refs."""

from collections.abc import Sequence

from kcpgit.git.repo import Repo
from kcpgit.places import Checkout


class Branches:
    def __init__(self, checkout: Checkout) -> None:
        self.repo = Repo(checkout)

    def default_of(self, remote: str) -> str:
        """The remote's default branch, if this clone knows it."""
        target = self.repo.ask("symbolic-ref", "-q", f"refs/remotes/{remote}/HEAD") or ""
        return target.removeprefix(f"refs/remotes/{remote}/")

    def has_ref(self, name: str) -> bool:
        """Whether `git checkout NAME` finds a branch, a tag or a remote's branch."""
        patterns = [f"refs/{kind}/{name}" for kind in ("heads", "tags", "remotes", "remotes/*")]
        found = self._lines("for-each-ref", "--format=%(refname)", *patterns)
        return any(ref.endswith(f"/{name}") for ref in found)  # A pattern also matches the refs below it.

    def count_only_on(self, branches: Sequence[str], gone: Sequence[str]) -> int:
        """How many commits of `branches` no branch, tag or remote would hold once the refs in `gone` are deleted."""
        wanted = {f"refs/heads/{branch}" for branch in branches}
        revisions = []
        form = "--format=%(objectname) %(refname) %(symref)"
        for line in self._lines("for-each-ref", form, "refs/heads", "refs/tags", "refs/remotes"):
            commit, ref, target = line.split(" ")
            if ref in wanted:
                revisions.append(commit)
            elif ref not in gone and not target:
                revisions.append(f"^{commit}")
        if all(revision.startswith("^") for revision in revisions):
            return 0
        return int(self.repo.run("rev-list", "--count", "--stdin", stdin="\n".join(revisions).encode()))

    def _lines(self, *args: str) -> list[str]:
        output = self.repo.ask(*args) or ""
        return [line for line in output.split("\n") if line]
