"""Telling the commits that explain nothing: those of bots, releases, version bumps, reformats, and kcpgit's own."""

import re
from enum import StrEnum

from kcpgit.git.code_history import LoggedCommit
from kcpgit.history.commits import messages
from kcpgit.places import STORE

_FILES_OF_A_SWEEP = 10

_BOT = re.compile(r"\[bot\]|\b(?:ro)?bot$|^(?:dependabot|renovate|greenkeeper|github.actions|semantic-release|weblate)")
_CODING_AGENT = re.compile(r"copilot|claude|codex|cursor|devin|jules")
_VERSION = r"\S*\d+\.\d+\S*"
_RELEASE = re.compile(
    rf"""
    \W*(?:chore\W+)?(?:prepar\w+\ (?:for\ )?)?releas\w+\W+(?:(?:version|for|of)\ )*
      (?:[\w/@-]+\ )?{_VERSION}(?:$|\ with\ the)
    | (?:version\ )?v?\d+\.\d+\S*(?:\ (?:release|commit))?$
    | (?:[\w-]+:\ )?(?:sync|updat|add)\w*\ (?:the\ )?(?:change\ ?log|release.notes)(?:\ entry)?(?:\ for\ \S+)?$
    | (?:chore:\ )?(?:change\ ?log|release.notes)(?::|$)
    """,
    re.VERBOSE,
)
_BUMP = re.compile(
    rf"""
    bump(?:s|ed)?(?:$|:|\ \S+$|\b.*(?:\d\.\d\S*(?:$|\ in\ )|\d\.\d+\.\d|\bversions?\b|\bdep|\bv\d))
    | up(?:dat|grad)\w+\ (?:(?:all|the|dev|non-major)\ )*(?:dep(?:s|endenc\w+)|lock\ ?files?)\b
    | up(?:dat|grad)\w+\ \S+\ (?:from\ \S+\ )?to\ {_VERSION}$
    """,
    re.VERBOSE,
)
_FORMATTER = r"black(?:en)?|prettier|clang-format|gofmt|rustfmt|isort|ruff|eslint|flake8|pep.?8|rubocop|pyupgrade"
_COSMETIC = re.compile(
    r"\b(?:(?:re-?|auto-?)?(?:format|indent)\w*|fmt|white.?spaces?|typos?|spelling|lint\w*|style|copyright|line.endings"
    rf"|pre-commit|{_FORMATTER})\b"
)
_ONLY_REFORMATS = re.compile(rf"style(?:\(.*\))?: |(?:\S+: )?(?:re-?)?(?:format|indent)\w* .*\b(?:{_FORMATTER})\b")
_OF_SOMETHING_ELSE = re.compile(r"(?<=\w )(?:formats?|style)\b")
"""As in "the date format"."""
# A subject that has only these words beside the cosmetic ones says nothing else.
_FILLER = re.compile(
    r"\b(?:(?:fix|appl|remov|updat|correct|clean|chang|error|issue|warning|file|comment|source|doc|test|cod)\w*"
    r"|run|ran|use|using|with|on|in|of|to|up|and|a|an|the|all|some|more|minor|small|few|assorted|various|only|trailing"
    r"|whole|entire|everything|project|repo\w*|tree|cargo|go|years?|grammar|chore|misc)\b"
)


class Noise(StrEnum):
    MEMORY = "memory"
    BOT = "bot"
    VERSION = "version"
    COSMETIC = "cosmetic"


def noise_of(commit: LoggedCommit) -> Noise | None:
    if _is_memory(commit):
        return Noise.MEMORY
    if messages.is_revert(commit.subject, commit.body):
        return None
    body = commit.body
    subject = messages.without_pull_request(commit.subject[: messages.LONGEST_SUBJECT]).lower().removesuffix(".")
    if _is_cosmetic(subject, body, len(commit.files)):
        return Noise.COSMETIC
    author = commit.author.lower()
    if _BOT.search(author) and not _CODING_AGENT.search(author):
        return Noise.BOT
    if _RELEASE.match(subject) or (_BUMP.search(subject) and not messages.has_reason(subject, body)):
        return Noise.VERSION
    return None


def _is_memory(commit: LoggedCommit) -> bool:
    if commit.files:
        return all(file.path.startswith(f"{STORE}/") for file in commit.files)
    return "\nSaved-by: kcpgit" in commit.body


def _is_cosmetic(subject: str, body: str, file_count: int) -> bool:
    """Whether it is like "Fix whitespace", and unlike "Strip whitespace from header values"."""
    if not _COSMETIC.search(subject):
        return False
    if _ONLY_REFORMATS.match(subject):
        return True
    if messages.has_reason(subject, body):
        return False
    if file_count > _FILES_OF_A_SWEEP and _COSMETIC.search(_OF_SOMETHING_ELSE.sub("", subject)):
        return True
    summary = subject.rpartition(": ")[2]
    says_more = re.search(r"[^\W\d]", _FILLER.sub("", _COSMETIC.sub("", summary)))
    return not says_more
