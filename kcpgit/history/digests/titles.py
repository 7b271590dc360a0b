"""A digest's title: the clause of the agent's account that best names its subject."""

import os
import re

from kcpgit.history.digests.account import Account, capitalised
from kcpgit.history.digests.sentences import StoryPart, names_code, with_code_masked
from kcpgit.history.digests.small_talk import subject_words
from kcpgit.search import lexicon

_LONGEST = 100
_SHORTEST_CLAUSE = 40
_REQUEST_CHARS = 300

_DANGLING = lexicon.STOP_WORDS | {"even", "followed", "causing"}
_CLAUSE_END = re.compile(
    r"[;:,] | [—–-] | (?:because|which|so|by|due to|instead of|rather than|when|while|after|since|even|but"
    r"|porque|cuando|para|en (?:vez|lugar) de|pero) "
)
_CONDITION = re.compile(r"(?i)(?:(?:when|if|in|after|while|since|cuando|si|al|en) [^,]{3,160}(?:, |$))+")
_POINTS_BACK = re.compile(r"(?:it|this|that|they|these|there|esto|eso)\b", re.IGNORECASE)

_PARENTHESIS = r" \([^()]*\)"
_PADDING = (
    r" in (?:the )?[\w./-]+/[\w.-]+(?: file)?",
    r"(?i)^(?:the|an?|el|la) ",
    r"(?i)^(?:bug|issue|problem) (?:occurred|happened) when ",
    r"(?i)^fix (?=[a-z]+s )",
    r"(?<=^bug)(?: was| is)(?= in )| has been fixed$",
)
# "The bug was in the parser, which was dropping quotes" is "parser was dropping quotes".
_BUG_IN_X_THAT = re.compile(
    r"(?i)^(?:bug|issue|problem) (?:was |is )?in (?:the )?(.+?),? (?:that|which) (?=was|(?!occurred|caused)\w+ed\b)"
)


def choose(account: Account, request: str, main_path: str, error: str = "") -> str:
    """`request` is what the user asked for. It helps to choose, and none of it goes into the title.

    If the agent said nothing, the title names the file, and the `error` that the change to it ended.
    """
    asked = subject_words(request[:_REQUEST_CHARS])
    of_the_problem = account.said(StoryPart.PROBLEM)[:1] + account.headlines
    of_the_rest = account.said(StoryPart.PROBLEM)[1:2]
    of_the_rest += account.said(StoryPart.CAUSE)[:1] + account.said(StoryPart.FIX)[:1]
    merits: dict[str, int] = {}
    for sentences, head_start in ((of_the_problem, 2), (of_the_rest, 0)):
        for sentence in sentences:
            for clause in _clauses(sentence):
                merits.setdefault(clause, head_start + _merit(clause, asked))
    if not merits and error:
        return _cut(f"Fixed {main_path} for {error}")
    if not merits:
        return f"Changed {main_path}"

    best = max(merits, key=lambda clause: merits[clause])
    is_vague = len(subject_words(best)) < 3 or _POINTS_BACK.match(best)
    if is_vague and not names_code(best):
        return f"{os.path.basename(main_path)}: {best}"
    return capitalised(best).replace("`", "")


def _merit(clause: str, asked: set[str]) -> int:
    """How good a title the clause would make. Words that the user's request has too count most."""
    words = subject_words(clause)
    merit = 2 * min(len(words & asked), 3) + min(len(words), 5)
    if names_code(clause):
        merit += 1
    if len(clause.split()) < 5:
        merit -= 2
    if clause.endswith("…"):
        merit -= 1
    if _POINTS_BACK.match(clause) or _CONDITION.fullmatch(with_code_masked(clause)):
        merit -= 4
    return merit


def _clauses(sentence: str) -> list[str]:
    """The sentence, and what follows its opening "When ...,", each cut to the length of a title."""
    sentence = _without(_PARENTHESIS, sentence).rstrip(".:!")
    clauses = [sentence]
    if condition := _CONDITION.match(with_code_masked(sentence)):
        clauses.append(sentence[condition.end() :])
    clauses = [_cut(_without_padding(clause)) for clause in clauses]
    return [clause for clause in clauses if subject_words(clause)]


def _without_padding(text: str) -> str:
    text = re.sub(r"`([\w./-]+/[\w.-]+)`", r"\1", text)  # So that a path counts as padding.
    for pattern in _PADDING:
        text = _without(pattern, text)
    text = re.sub(r"^(`[^`]+`) (?:function|method|class)\b", r"\1", text)
    return _BUG_IN_X_THAT.sub(r"\1 ", text)


def _cut(text: str) -> str:
    """At the end of a clause if there is one, and otherwise after a word."""
    if len(text) <= _LONGEST:
        return text
    ends = [found.start() for found in _CLAUSE_END.finditer(with_code_masked(text))]
    if fitting := [end for end in ends if _SHORTEST_CLAUSE <= end <= _LONGEST]:
        return _without_dangling_words(text[: fitting[-1]])
    return _without_dangling_words(text[:_LONGEST].rpartition(" ")[0] or text[:_LONGEST]) + "…"


def _without(pattern: str, text: str) -> str:
    """`text` without the matches of `pattern` that are outside code spans."""
    for found in reversed(list(re.finditer(pattern, with_code_masked(text)))):
        text = text[: found.start()] + text[found.end() :]
    return text


def _without_dangling_words(text: str) -> str:
    words = text.split()
    while len(words) > 1 and words[-1] in _DANGLING:
        words.pop()
    return " ".join(words).rstrip(",;:")
