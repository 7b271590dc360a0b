"""Which commits were tried and taken back."""

from kcpgit.history.commits import messages
from kcpgit.history.commits.database import Commit, CommitIndex


def revert_of(index: CommitIndex, commit: Commit) -> Commit | None:
    """The commit that took this one back, unless that was itself taken back."""
    names = messages.names_of(commit.id, commit.subject)
    naming_it = f"number IN (SELECT number FROM reverts WHERE target IN ({', '.join('?' * len(names))}))"
    for revert in list(index.commits(naming_it, *names)):
        if _takes_back(index, revert, commit) and not revert_of(index, revert):
            return revert
    return None


def reverted_by(index: CommitIndex, revert: Commit) -> list[Commit]:
    """The commits that this one took back, as far as its message names them."""
    targets = messages.revert_targets(revert.subject, revert.body)
    if not targets:
        return []
    of_its_files = "SELECT number FROM changes WHERE path IN (SELECT path FROM changes WHERE number = ?)"
    found = [commit for target in targets if target for commit in index.with_prefix(target)]
    if not found:  # A rebase changes hashes, and a forge names the pull request.
        earlier = index.commits(f"noise = '' AND number IN ({of_its_files})", revert.number)
        found = [commit for commit in earlier if targets.intersection(messages.names_of(commit.id, commit.subject))]
    return [commit for commit in found if commit.order < revert.order and not commit.noise][:3]


def _takes_back(index: CommitIndex, revert: Commit, commit: Commit) -> bool:
    """Several commits can have one subject, as when a change is tried again."""
    return commit.order < revert.order and commit in reverted_by(index, revert)
