"""Suggestions from commits: reverts with reasons, fixes that took several tries, and fixes that gave something up."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from kcpgit.history import passages
from kcpgit.history.commits import messages, reverts
from kcpgit.history.commits.database import BULK, Commit, CommitIndex
from kcpgit.history.digests.small_talk import subject_words
from kcpgit.history.index import query
from kcpgit.history.suggestions.suggestion import MOST_PATHS, Evidence, Suggestion, SuggestionKind, id_for
from kcpgit.history.wording import one_line

_RECENT_COMMITS = 5000
"""What older commits teach has mostly stopped being true."""
_SECONDS_BETWEEN_TRIES = 60 * 24 * 3600
_TRIES_OF_A_STRUGGLE = 3
_WORDS_OF_AN_EXPLANATION = 8
_FILES_OF_ONE_LESSON = 6

# A slip, a change that is to return, or the end of a stopgap.
_TEACHES_NOTHING = re.compile(
    r"""\b(?:
    by\ (?:mistake|accident) | (?:accidentally|mistakenly)\ (?:committed|pushed|merged|included) | not\ intended\ for
    | wrong\ (?:branch|commit|patch|version) | commit\ message | premature\w* | retake | accidental
    | (?:will|can|to)\ (?:be\ )?re-?(?:appl|land|do|enabl)\w* | (?:next|following|separate|later)\ (?:commit|patch)e?s?
    | temporarily | temporary\ (?:fix|workaround|hack|change|measure) | no\ longer\ (?:needed|necessary|required)
    | not\ (?:needed|necessary)\ any\w* | (?:fixed|resolved)\ (?:upstream|now) | now\ (?:that|fixed|enabled|supported)
    )\b""",
    re.VERBOSE,
)
_TRIES_AGAIN = re.compile(
    r"\b(?:again|for real|(?:really|actually|properly|finally) fix\w*"
    r"|(?:2nd|3rd|second|third|another) (?:try|attempt)|(?:take|try|attempt) #?[2-9])\b"
)
_GIVES_UP = re.compile(
    r"^(?:remove|drop|disable|revert|downgrade|replace\b.+\b(?:with|by)|switch|stop using|(?:don't|do not) use)\b"
    r"|\b(?:instead of|rather than|en (?:vez|lugar) de)\b"
)
_WORDS_OF_GIVING_UP = subject_words("remove drop disable revert replace switch use instead")
_CLEANS_UP = re.compile(r"^(?:\S+ ){1,3}(?:duplicate\w*|unused|dead|stray|leftover|redundant|mock|comments?)\b")
_IS_ABOUT_DOCS = re.compile(r"\W*docs?\b", re.IGNORECASE)
_SCOPES = re.compile(r"^(?:\S+: )+")
_FELL_SHORT = re.compile(
    r"\b(?:fix|patch|commit|attempt)\b[^.]{0,120}\b(?:incomplete|insufficient|not (?:enough|sufficient)|only partial)"
)


class _Fix(NamedTuple):
    commit: Commit
    files: set[str]
    words: set[str]


def suggestions(index: CommitIndex, root: str) -> Iterator[Suggestion]:
    """`root` is the checkout's. What is about files that are all gone is left out."""
    recent = list(islice(index.commits("noise = ''"), _RECENT_COMMITS))
    found: list[Suggestion] = []
    for tries in _series_of_fixes(index, recent[::-1]):
        found += _about_fixes(index, root, tries)
    for commit in recent:
        if messages.is_revert(commit.subject, commit.body):
            found += _about_revert(index, root, commit)
    for commit in _last_to_give_up(index, recent):
        found += _about_dead_end(index, root, commit)

    cited: set[str] = set()
    for suggestion in found:
        if cited.isdisjoint(suggestion.commits):
            cited.update(suggestion.commits)
            yield suggestion


def of_commit(index: CommitIndex, root: str, commit: Commit) -> tuple[str, dict[str, object]]:
    """The content and fields with which `promote` saves any one commit."""
    explanation = messages.explanation(commit.subject, commit.body)
    paragraphs = [explanation or commit.subject, f"From commit {commit.id[:12]} ({commit.ts[:10]})."]
    if revert := reverts.revert_of(index, commit):
        paragraphs.append(f"Taken back in {revert.id[:12]}. {messages.reason(revert.subject, revert.body)}".strip())
    category = "bugfix" if messages.is_fix(commit.subject) else "decision"
    paths = _present(root, index.files_of(commit)) if commit.file_count <= BULK else []
    return "\n\n".join(paragraphs), {"title": one_line(commit.subject, 120), "category": category, "paths": paths}


def _about_revert(index: CommitIndex, root: str, revert: Commit) -> Iterator[Suggestion]:
    reason = messages.reason(revert.subject, revert.body)
    tried = reverts.reverted_by(index, revert)[::-1]
    is_at_length = tried and len(reason.split()) >= _WORDS_OF_AN_EXPLANATION
    if not (is_at_length or passages.gives_a_reason(reason) or passages.tells_of_trouble(reason)):
        return
    if _teaches_nothing(revert):
        return
    paths = _present(root, index.files_of(revert))
    if _has_lost_its_files(revert, paths) or reverts.revert_of(index, revert):
        return
    if any(_was_tried_again(index, commit, revert) for commit in tried):
        return
    title = revert.subject
    if tried:
        title = f"Tried and taken back: {messages.without_pull_request(tried[0].subject)}"
    id = id_for(SuggestionKind.REVERT, f"{revert.time} {revert.subject}")
    yield Suggestion(id, SuggestionKind.REVERT, one_line(title, 120), reason, _evidence([*tried, revert]), paths)


def _teaches_nothing(commit: Commit) -> bool:
    message = f"{commit.subject} {messages.explanation(commit.subject, commit.body)}"
    return bool(_TEACHES_NOTHING.search(" ".join(message.lower().split())))


def _was_tried_again(index: CommitIndex, tried: Commit, revert: Commit) -> bool:
    """It is itself a revert; or a later commit has its subject, or cites it or its revert."""
    if messages.is_revert(tried.subject, tried.body):
        return True
    subject = query.quoted(messages.without_pull_request(tried.subject))
    cited = [f'"{commit.id[: messages.CITED_LENGTH]}"*' for commit in (tried, revert)]
    expression = " OR ".join([f"subject: ^{subject}", *cited])
    found = index.commits("number IN (SELECT rowid FROM words WHERE words MATCH ?)", expression)
    return any(commit.order > revert.order for commit in found)


def _series_of_fixes(index: CommitIndex, oldest_first: list[Commit]) -> list[list[Commit]]:
    """Fixes of one problem: each follows another within weeks, in the same file, and cites it or has its subject."""
    series: list[list[_Fix]] = []
    by_file: dict[str, list[list[_Fix]]] = {}
    for commit in oldest_first:
        is_fix = messages.is_fix(commit.subject) and not messages.is_revert(commit.subject, commit.body)
        if not is_fix or commit.file_count > BULK or _IS_ABOUT_DOCS.match(commit.subject):
            continue
        fix = _as_fix(index, commit)
        nearby = (tries for file in sorted(fix.files) for tries in reversed(by_file.get(file, [])))
        tries = next((tries for tries in nearby if _follows(fix, tries[-1])), [])
        if not tries:
            series.append(tries)
        tries.append(fix)
        for file in fix.files:
            by_file.setdefault(file, []).append(tries)
    return [[fix.commit for fix in tries] for tries in series if len(tries) > 1]


def _as_fix(index: CommitIndex, commit: Commit) -> _Fix:
    return _Fix(commit, set(index.files_of(commit)), subject_words(_SCOPES.sub("", commit.subject)))


def _follows(fix: _Fix, earlier: _Fix) -> bool:
    if fix.commit.time - earlier.commit.time > _SECONDS_BETWEEN_TRIES:
        return False
    if earlier.commit.id[: messages.CITED_LENGTH] in fix.commit.body:
        return True
    if len(fix.words & earlier.words) < 2:
        return False
    # "Fix the order of A" and "Fix the order of B" are two fixes. A second try names all of the first one's problem.
    return _says_it_is_a_retry(fix.commit) or _problem(earlier.commit) <= fix.words


def _problem(commit: Commit) -> set[str]:
    """The words of a subject, without those that say how: "Fix the flaky login test by waiting longer"."""
    summary = re.split(r" by |[:;,(]", _SCOPES.sub("", commit.subject))[0]
    return subject_words(_TRIES_AGAIN.sub("", summary.lower()))


def _about_fixes(index: CommitIndex, root: str, tries: list[Commit]) -> Iterator[Suggestion]:
    first, last = tries[0], tries[-1]
    if len(tries) < _TRIES_OF_A_STRUGGLE and not _says_it_is_a_retry(last):
        return
    paths = _present(root, index.files_of(last))
    if _has_lost_its_files(last, paths) or reverts.revert_of(index, last):
        return
    if summary := messages.reason(last.subject, last.body) or messages.passage(last.subject, last.body):
        id = id_for(SuggestionKind.HARD_FIX, f"{first.time} {first.subject}")
        title = one_line(f"Took {len(tries)} tries: {messages.without_pull_request(last.subject)}", 120)
        yield Suggestion(id, SuggestionKind.HARD_FIX, title, summary, _evidence(tries), paths)


def _says_it_is_a_retry(commit: Commit) -> bool:
    return bool(_TRIES_AGAIN.search(commit.subject.lower()) or _FELL_SHORT.search(" ".join(commit.body.split())))


def _last_to_give_up(index: CommitIndex, newest_first: list[Commit]) -> Iterator[Commit]:
    """Fixes like "Use X instead of Y", but not one whose matter a later such fix took up again in the same file."""
    later: list[_Fix] = []
    for commit in newest_first:
        summary = _SCOPES.sub("", commit.subject).lower()
        if not messages.is_fix(commit.subject) or not _GIVES_UP.search(summary) or _CLEANS_UP.search(summary):
            continue
        fix = _as_fix(index, commit)
        fix.words.difference_update(_WORDS_OF_GIVING_UP)
        if not any(fix.files & other.files and len(fix.words & other.words) >= 2 for other in later):
            yield commit
        later.append(fix)


def _about_dead_end(index: CommitIndex, root: str, fix: Commit) -> Iterator[Suggestion]:
    """Many teams never run `git revert`: what did not work is replaced by a fix, whose message says why."""
    if fix.file_count > _FILES_OF_ONE_LESSON or _IS_ABOUT_DOCS.match(fix.subject) or _teaches_nothing(fix):
        return
    if any(messages.revert_targets(fix.subject, fix.body)):  # `_about_revert` has judged it.
        return
    summary = _account_of_a_problem(messages.explanation(fix.subject, fix.body))
    paths = _present(root, index.files_of(fix))
    if not summary or _has_lost_its_files(fix, paths) or reverts.revert_of(index, fix):
        return
    id = id_for(SuggestionKind.DEAD_END, f"{fix.time} {fix.subject}")
    title = one_line(messages.without_pull_request(fix.subject), 120)
    yield Suggestion(id, SuggestionKind.DEAD_END, title, summary, _evidence([fix]), paths)


def _account_of_a_problem(explanation: str) -> str:
    """Its opening, where authors state the problem, and then its reason if that comes later."""
    opening = passages.opening(explanation)
    if passages.gives_a_reason(opening) or passages.tells_of_trouble(opening):
        return opening
    if reason := next(filter(passages.gives_a_reason, passages.sentences_of(explanation)), ""):
        return f"{opening} {one_line(reason, passages.LONGEST)}"
    return ""


def _present(root: str, paths: list[str]) -> list[str]:
    return [path for path in paths if os.path.lexists(os.path.join(root, path))][:MOST_PATHS]


def _has_lost_its_files(commit: Commit, present: list[str]) -> bool:
    return commit.file_count > 0 and not present


def _evidence(commits: list[Commit]) -> list[Evidence]:
    return [Evidence("commit", commit.id, commit.ts, commit.subject) for commit in commits]
