"""The turns of a session that did the work, each with the agent's account of it."""

import os
import re
from dataclasses import dataclass, field

from kcpgit.history import categories
from kcpgit.history.digests import account, agent_messages
from kcpgit.history.digests.account import Account
from kcpgit.history.digests.agent_messages import TranscribedTurn
from kcpgit.history.digests.sentences import Sentence, StoryPart
from kcpgit.history.digests.small_talk import subject_words
from kcpgit.history.event_reader import Logged, of_category

_TEST_OR_PROSE = re.compile(r"(?:^|/)(?:tests?|testing|spec|docs?)/|(?:^|[/_.])(?:tests?|spec)[_.]|\.(?:md|rst|txt)$")


@dataclass
class Turn:
    events: list[Logged] = field(default_factory=list)
    closing: str = ""
    paths: list[str] = field(default_factory=list)
    """The files that it changed, code before tests and prose."""
    account: Account = field(default_factory=Account)
    transcribed: TranscribedTurn = field(default_factory=TranscribedTurn)

    @property
    def request(self) -> str:
        return " ".join(event.get("text", "") for event in of_category(self.events, "prompt"))


def working_turns(log: list[Logged], changed_paths: list[str]) -> list[Turn]:
    """The turns that changed any of these files, in order."""
    turns = _split(log, changed_paths)
    _add_transcript(turns, log)
    for position, turn in enumerate(turns):
        if turn.paths:
            turn.account = account.read(turn.closing, changed_paths)
            _fill_gaps(turn, turns[max(0, position - 1) : position + 2])
    return [turn for turn in turns if turn.paths]


def main_turn(turns: list[Turn]) -> Turn:
    """The one that best explains a change to the code. Of two that name a cause, the later may correct the earlier."""

    def importance(turn: Turn) -> tuple[bool, bool, bool, int]:
        changed_code = not _TEST_OR_PROSE.search(turn.paths[0])
        explains = turn.account.explains
        size = 0 if explains else sum(event.get("added", 0) + event.get("removed", 0) for event in turn.events)
        return bool(turn.account.parts), changed_code, explains, size

    return max(reversed(turns), key=importance)


def _split(log: list[Logged], changed_paths: list[str]) -> list[Turn]:
    """A turn that failed or was interrupted has no closing message, so it goes on in the next."""
    turns = [Turn()]
    for event in log:
        turn = turns[-1]
        turn.events.append(event)
        is_edit = event["category"] in categories.FILE_CHANGES
        if is_edit and event.get("path") in changed_paths and event["path"] not in turn.paths:
            turn.paths.append(event["path"])
            turn.paths.sort(key=lambda path: bool(_TEST_OR_PROSE.search(path)))
        elif event["category"] == "turn_end":
            turn.closing = event.get("text", "")
            turns.append(Turn())
    return turns


def _add_transcript(turns: list[Turn], log: list[Logged]) -> None:
    """Pair turns with the transcript's by the files that they edited, from the end, which is all that is read."""
    ends = of_category(log, "turn_end")
    transcribed = agent_messages.read(ends[-1]["host"], ends[-1].get("transcript", "")) if ends else []
    for turn in reversed(turns):
        for position in reversed(range(len(transcribed))):
            if any(transcribed[position].said_before_editing(path) is not None for path in turn.paths):
                turn.transcribed = transcribed[position]
                del transcribed[position:]
                break
        if not turn.closing and turn.transcribed.messages:  # Some hosts' hooks do not give the closing message.
            turn.closing = turn.transcribed.messages[-1]


def _fill_gaps(turn: Turn, around: list[Turn]) -> None:
    """After a bare "Done.", the explanation is in what was said on the way, or in the turn just before or after."""
    if not turn.account.parts:
        for report in of_category(turn.events, "subagent_stop"):
            if any(event.get("agent_id") == report.get("agent_id") for event in _edits(turn)):
                turn.account = account.read(report.get("text", ""), turn.paths)
    if not turn.account.explains:
        for sentence in _diagnosis(turn, [other for other in around if not other.paths]):
            turn.account.add(sentence)


def _diagnosis(turn: Turn, neighbours: list[Turn]) -> list[Sentence]:
    """Of the agent's guesses on the way, only the last counts. A turn that changed nothing must be on this subject."""
    for message in reversed(turn.transcribed.messages):
        if causes := account.stated_causes(message):
            return causes
    about = [
        *map(os.path.basename, turn.paths),
        *turn.account.sentences,
        *(edit.get("diff", "") for edit in _edits(turn)),
    ]
    subject = subject_words(" ".join(about))
    for neighbour in neighbours:
        causes = account.stated_causes(neighbour.closing)
        told = account.read(neighbour.closing, turn.paths)
        if not causes and told.explains:
            causes = [*told.parts.get(StoryPart.PROBLEM, []), *told.parts.get(StoryPart.CAUSE, [])]
        if subject & subject_words(" ".join(sentence.text for sentence in causes)):
            return causes
    return []


def _edits(turn: Turn) -> list[Logged]:
    return [edit for edit in of_category(turn.events, *categories.FILE_CHANGES) if edit.get("path") in turn.paths]
