"""Signs that an open todo has been done."""

import re
from typing import TYPE_CHECKING, NamedTuple

from kcpgit.memory import dates
from kcpgit.memory.model import Memory
from kcpgit.search import analysis, lexicon
from kcpgit.staleness import mentions, words
from kcpgit.staleness.code import Code
from kcpgit.staleness.code_index import Writing
from kcpgit.staleness.verdict import Verdict
from kcpgit.tidy.stances import keywords

if TYPE_CHECKING:
    from kcpgit.git.code_changes import CodeReader

_FEWEST_SHARED = 2
_SHARE_OF_THE_TODO = 0.75
_SHARE_OF_THE_SUBJECT = 0.5

_PREFIX = re.compile(r"(?i)^\W*(?:(?:todo|fixme)\b\W*)?(?:(?:we )?(?:need to|should|must|have to) )?")
_TAKES_OUT = re.compile(
    r"(?i)(?:remove|delete|drop|retire|rename|replace|get rid of|migrate (?:off|from)|quitar|eliminar)\b"
)
_PUTS_IN = re.compile(r"(?i)(?:add|create|implement|write|introduce|añadir|crear|implementar) (?:an? |the |new )*[`(]?")
_DOCUMENT = re.compile(r"[\w-]+\.md\b")
_NOT_FINISHED = re.compile(r"(?i)\b(?:revert|wip|todo|start|begin|prepare|plan|partial|stub|docs?)\b")
_TYPE_AND_NUMBER = re.compile(r"^\w+(?:\([^)]*\))?!?: |\(#\d+\)")
_MEANS_ANY_WORK = keywords("add create implement write make fix update support todo new later")


class Evidence(NamedTuple):
    key: str
    """The same for as long as the evidence is, through a rebase too."""
    text: str


def is_checkbox(memory: Memory) -> bool:
    """Whether it is a todo on a page."""
    return memory.kind == "bullet" and memory.content.startswith(("[ ] ", "TODO"))


def is_open(memory: Memory) -> bool:
    return memory.status == "open" or is_checkbox(memory)


def evidence_for(code: Code, todo: Memory, verdict: Verdict) -> Evidence | None:
    first_line = next((line for line in todo.content.split("\n") if mentions.line_key(line)), "")
    task = _PREFIX.sub("", todo.title)
    writing = code.index.writing_of(mentions.line_key(first_line))
    return (
        _ticked(todo)
        or _taken_out(task, verdict)
        or (writing and _put_in(code, todo, task, writing))
        or _committed(code, todo, task, writing)
    )


def _ticked(todo: Memory) -> Evidence | None:
    boxes = re.findall(r"(?m)^\s*[-*+] \[([ xX])\]", todo.content)
    if boxes and " " not in boxes:
        return Evidence("ticked", "Every box in it is ticked.")
    return None


def _taken_out(task: str, verdict: Verdict) -> Evidence | None:
    """It asks for X to be removed, and X is gone."""
    for gone in verdict.gone:
        if _TAKES_OUT.match(task) and gone.name.rpartition("/")[2] in task:
            return Evidence(gone.name, f"{gone}.")
    return None


def _put_in(code: Code, todo: Memory, task: str, writing: Writing) -> Evidence | None:
    """It asks for X to be added, and X has appeared since."""
    verb = _PUTS_IN.match(task)
    if not verb:
        return None
    named = _name_that_starts(task[verb.end() :], todo)
    if named is None:
        return None
    if not (code.index.has_word(named.word) if named.word else any(code.index.paths_cited_by(named.name))):
        return None

    def was_there(git: "CodeReader") -> bool:
        if not named.word:
            return git.has_path(writing.commit, named.name)
        return any(map(words.is_code, git.files_with_word(named.word.rpartition(" ")[2], writing.commit)))

    if code.answer(f"{named.name} in {writing.commit}", was_there):
        return None
    return Evidence(named.name, f"{named.name} is in the code, and was not when this was written.")


def _name_that_starts(text: str, todo: Memory) -> mentions.Mention | None:
    if document := _DOCUMENT.match(text):  # Anywhere else in a memory, such a name is that of another note.
        return mentions.Mention(document[0], text)
    return next((found for found in mentions.mentions_in(todo) if text.startswith(found.name)), None)


def _committed(code: Code, todo: Memory, task: str, writing: Writing | None) -> Evidence | None:
    """A later commit whose subject says what the todo says, or gives its id."""
    wanted = keywords(task) - _MEANS_ANY_WORK
    is_specific = len(wanted) > _FEWEST_SHARED or (len(wanted) == _FEWEST_SHARED and not wanted & lexicon.EVERYDAY)
    probes = sorted(wanted, key=lambda stem: (-len(stem), stem))[:2] if is_specific else []
    since = writing.time if writing else dates.to_unix(todo.created)
    for probe in (todo.id, *map(analysis.spellings_of, probes)):
        for commit, subject in code.index.code_commits_since(since, probe):
            if probe != todo.id and not _says_the_same(wanted, subject):
                continue
            if _NOT_FINISHED.search(subject) and not _NOT_FINISHED.search(task):
                continue
            if not (writing and code.contains(writing.commit, commit)):
                return Evidence(subject[:60], f'The later commit {commit[:8]} says "{subject}".')
    return None


def _says_the_same(wanted: set[str], subject: str) -> bool:
    """A long subject holds the words of many a short todo by chance."""
    said = keywords(_TYPE_AND_NUMBER.sub("", subject)) - _MEANS_ANY_WORK
    shared = len(wanted & keywords(subject))
    return shared >= _SHARE_OF_THE_TODO * len(wanted) and shared >= _SHARE_OF_THE_SUBJECT * len(said)
