"""What is particular to GitHub, GitLab and the rest: their addresses, their refusals, and how to ask for a review."""

import re
import shlex
from urllib.parse import quote

from kcpgit.git.repo import reason_in
from kcpgit.memory.redact import redact

_URL = re.compile(r"(?:[\w+]+://(?:[^/]*@)?(?P<host>[^/:]*)(?::\d*)?|(?:[^/]*@)?(?P<ssh_host>[^/:]+):)?(?P<path>.*)")
_NOISE = re.compile(
    r"(Enumerating|Counting|Compressing|Writing|Receiving|Resolving|Unpacking|Analyzing|Validating|Storing|Checking)"
    r" (objects|deltas|commits|packfile|index|connectivity)|Delta compression|Total \d|Processing changes"
    r"|hook declined to update|failed to push some refs|\W*$"
)
_DECORATION = re.compile(r"\x1b\[[\d;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]|^\s*(?:error:|ERROR:|- )")
_NO_REASON = re.compile(r"(pre-receive )?hook declined")
_LONGEST_REASON = 600
_ADVICE_BY_SIGN = {
    r"gitlab": "open a merge request from {head} (if none is open): "
    "glab mr create --source-branch {head} --target-branch {base} --fill",
    r"dev\.azure\.com|visualstudio\.com|\bTF\d{6}": "open a pull request from {head} (if none is open): "
    "az repos pr create --source-branch {head} --target-branch {base}",
    r"bitbucket\.org": "open a pull request from {head} (if none is open): {site}/pull-requests/new?{query}",
    r"bitbucket": "open a pull request from {head} to {base} (if none is open).",
    r"codeberg\.org|gitea|forgejo": "open a pull request from {head} (if none is open): {site}/compare/{range}",
    r"gerrit|googlesource\.com": "squash {head} into one commit, and push that to refs/for/{base}.",
    r"github|\bGH0\d\d": "open a pull request from {head} (if none is open): "
    "gh pr create --base {base} --head {head} --fill",
}
_USUAL_ADVICE = (
    "open a pull request from {head} (if none is open). On GitHub: gh pr create --base {base} --head {head} --fill"
)


def repository_at(url: str) -> str:
    """`host/path`, which is the same however one repository is reached: by ssh, by HTTPS or as a folder."""
    parts = _URL.match(url)
    assert parts is not None
    host = parts["host"] or parts["ssh_host"] or ""
    return f"{host.lower()}/{parts['path'].strip('/').removesuffix('.git')}"


def how_to_land(url: str, refusal: str, head: str, base: str) -> str:
    """A forge is known by its host's name, or else by the words of its refusal."""
    repository = repository_at(url)
    host = repository.partition("/")[0]
    return _advice_for([host, refusal]).format(
        head=shlex.quote(head),
        base=shlex.quote(base),
        site=f"https://{repository}",
        query=f"source={quote(head)}&dest={quote(base)}",
        range=f"{quote(base)}...{quote(head)}",
    )


def _advice_for(clues: list[str]) -> str:
    for clue in clues:
        for sign, advice in _ADVICE_BY_SIGN.items():
            if re.search(sign, clue, re.IGNORECASE):
                return advice
    return _USUAL_ADVICE


def said_by_remote(stderr: str) -> list[str]:
    """Git marks each such line, except where ssh passes it on."""
    lines = [line for line in stderr.splitlines() if line.startswith(("remote:", "ERROR:"))]
    return meaningful([line.removeprefix("remote:") for line in lines])


def meaningful(lines: list[str]) -> list[str]:
    """Without progress, rulers and colours."""
    plain = [_DECORATION.sub("", line).strip() for line in lines]
    return [line for line in plain if not _NOISE.match(line)]


def reason_for_rejection(stderr: str, status: str) -> str:
    """Some forges explain in lines of their own, some in git's `[remote rejected] (STATUS)`, and some in both."""
    lines = said_by_remote(stderr)
    status = status.partition("(")[2].removesuffix(")")
    if not (lines and _NO_REASON.fullmatch(status)):
        lines.insert(0, status)
    return in_one_line(lines)


def reason_for_failure(stderr: str) -> str:
    """For a command that ended before any ref was looked at."""
    local = [line for line in stderr.splitlines() if not line.startswith(("remote:", "ERROR:"))]
    return in_one_line([*said_by_remote(stderr), reason_in("\n".join(local))])


def in_one_line(lines: list[str]) -> str:
    text = "; ".join(line.rstrip(".:") for line in dict.fromkeys(lines) if line)
    return redact(text).text[:_LONGEST_REASON] or "no reason given"
