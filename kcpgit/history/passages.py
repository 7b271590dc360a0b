"""Finding the few sentences of a message that hold a reason or a decision, in English or Spanish."""

import re
from collections.abc import Collection

from kcpgit.history.wording import one_line, rough_stem, without_fenced_code

LONGEST = 360

_FEWEST_WORDS = 3
_WORTH_OF_A_REASON = 2
"""In matched words."""
_HEADING = re.compile(r"^(?:#+ .*|\*\*[^*]{1,40}\*\*:?)$", re.MULTILINE)
_PARAGRAPH_BREAK = re.compile(r"\n[ \t]*(?=\n)|(?:^|\n) *(?:[-*+]|\d+[.)]) +")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.) +")
_OPENS_A_LIST = re.compile(r"(?<=[.!?]) [\w ]{1,30}:$")
_REFERS_BACK = re.compile(r"(?:This|That|It) (?:in turn |also )?(?:caus|le[ad]|result|br[eo]|ma[kd]|mean)")
_GIVES_A_REASON = re.compile(
    r""",\ so\ (?!far) | \b(?:
    # A cause or a purpose.
    because | otherwise | so\ that | due\ to | in\ order\ (?:not\ )?to | to\ (?:avoid|prevent|stop) | or\ else | hence
    | since\ (?:it|they|we|the|this|that|there|some|an?) | the\ reason | that(?:'s|\ is)\ why | turn(?:s|ed)\ out
    | root\ cause | caus(?:es|ed|ing) | le(?:d|ads?)\ to | result(?:s|ed|ing)\ in | without\ (?:it|this)
    | porque | ya\ que | debido\ a | para\ (?:evitar|que) | de\ lo\ contrario
    # What goes wrong.
    | broke | breaks | would\ (?:\w+\ )?(?:fail|break) | crash(?:es|ed) | deadlock(?:s|ed) | hangs | hung
    | corrupt(?:s|ed) | time[sd]\ out | rejects | refuses | romp(?:e|ía)
    # A constraint or a decision.
    | on\ purpose | deliberate(?:ly)? | intentional(?:ly)? | work(?:s|ing)?.?around | must(?!\ be\ backported)
    | (?:do\ not|don't|never)\ (?:use|remove|change|raise|lower|enable|add|call|upgrade) | requires | cannot | can't
    | decided | agreed | we\ chose | settled\ on | a\ prop[oó]sito | decidimos
    )\b""",
    re.VERBOSE,
)
_TELLS_OF_TROUBLE = re.compile(
    r"""n't\b | \b(?:
    not | never | too | wrong\w* | worse | regress\w+ | fail\w* | br[eo]a?k\w* | slow\w* | problem\w* | bugs? | leak\w*
    | los[te]\w* | twice | stale | flaky | crash\w* | races? | exhaust\w+ | exceed\w* | limits? | drops | kills
    | hanging | stall\w* | conflicts | blocked | vulnerab\w+ | returns?\ [45]\d\d
    )\b""",
    re.VERBOSE,
)


def tells_of_trouble(text: str) -> bool:
    """A weaker sign of a reason, for a text that is likely to hold one."""
    return bool(_TELLS_OF_TROUBLE.search(text.lower()))


def gives_a_reason(text: str) -> bool:
    return bool(_GIVES_A_REASON.search(" ".join(text.lower().split())))


def reason_in(text: str, words: Collection[str] = ()) -> str:
    """The best passage, if it gives a reason."""
    if not gives_a_reason(text):
        return ""
    return best(text, words, needs_a_reason=True)


def best(text: str, words: Collection[str] = (), *, needs_a_reason: bool = False) -> str:
    """A run of whole sentences, on one line: the earliest of those with the most of `words`, and with a reason."""
    sentences = sentences_of(text)

    def worth(passage: str) -> int:
        matched = count_matches(passage, words)
        return matched + _WORTH_OF_A_REASON if gives_a_reason(passage) else matched

    # Where there are words to look for, a passage opens with a sentence that matters.
    starts = [start for start, sentence in enumerate(sentences) if not words or worth(sentence)] or [0]
    candidates = [_run_with(sentences, start) for start in starts]
    if needs_a_reason:
        candidates = list(filter(gives_a_reason, candidates))
    passage = max(candidates, key=worth, default="")
    if passage.isascii() and len(passage.split()) < _FEWEST_WORDS:
        return ""
    return passage


def count_matches(text: str, words: Collection[str]) -> int:
    """How many of `words` the text has, whatever their endings."""
    lowered = text.lower()
    stems = {rough_stem(word) for word in words}
    return sum(stem in lowered for stem in stems)


def opening(text: str) -> str:
    """The first sentences, on one line."""
    return _run_from(sentences_of(text))


def sentences_of(text: str) -> list[str]:
    """Without headings and blocks of code."""
    found = []
    for paragraph in _PARAGRAPH_BREAK.split(_HEADING.sub("", without_fenced_code(text))):
        is_indented_block = all(line.startswith(("    ", "\t")) for line in paragraph.strip("\n").splitlines())
        if not is_indented_block:
            *whole, last = _SENTENCE_BREAK.split(" ".join(paragraph.replace("**", "").split()))
            found += [*whole, _ended(last)]
    return [sentence for sentence in found if sentence]


def _ended(sentence: str) -> str:
    """With a full stop, which the item of a list lacks."""
    if re.search(r"(?:\w|[^.!?][)`])$", sentence):
        return f"{sentence}."
    return sentence


def _run_with(sentences: list[str], position: int) -> str:
    """From that sentence on. "This caused a crash" needs the one before it too, if both fit."""
    if position and _REFERS_BACK.match(sentences[position]):
        both = sentences[position - 1 : position + 1]
        if len(" ".join(both)) < LONGEST:
            return _run_from(sentences[position - 1 :])
    return _run_from(sentences[position:])


def _run_from(sentences: list[str]) -> str:
    """As many of the first as fit."""
    passage = one_line(" ".join(sentences[:1]), LONGEST)
    for sentence in sentences[1:]:
        if len(passage) + len(sentence) >= LONGEST:
            break
        passage += f" {sentence}"
    return _OPENS_A_LIST.sub("", passage)
