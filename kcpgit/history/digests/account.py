"""An agent's account of a piece of work, sorted into problem, cause and fix. Every word is the agent's own."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from kcpgit.history.digests import sentences, small_talk
from kcpgit.history.digests.sentences import Sentence, StoryPart, prose_of
from kcpgit.history.wording import one_line

_LABELS = {StoryPart.PROBLEM: "Problem", StoryPart.CAUSE: "Cause", StoryPart.FIX: "Fix"}

# For a sentence with no heading above it, in the order that they are tried on its `prose_of`.
_NAMES_THE_CAUSE = r"""
    \bcause\ (?:\w+\ ){0,4}(?:is|was)\b | \b(?:caused\ by|culprit|turn(?:s|ed)\ out)\b | ^(?:the\ )?reason\b
    | ^(?:this|that|it)\ (?:happen|occurr?|was|is|fail)\w*\ (?:because|due\ to)\b
    | \b(?:la\ causa|causad[oa]\ por|se\ deb(?:e|ia)\ a|el\ (?:motivo|culpable|origen)|resulta\ que)\b
    | ^(?:\w+\ )?(?:pasaba|ocurria|fallaba)\ porque\b
"""
_NAMES_THE_PROBLEM = r"\b(?:the\ (?:problem|issue|bug)(?:\ is|\ was|:)|el\ (?:problema|fallo|error)\ (?:es|era|esta))"
_DESCRIBES_A_FIX = r"""
    ^(?:(?:so|also|then|now|i|i've|we|have)\ )*(?:
        added|changed|modified|updated|removed|replaced|moved|renamed|wrapped|fixed|made|implemented|refactored
        |switched|extracted|introduced|rewrote|set|pinned|raised|bumped|reverted|created|dropped|deleted|wrote
        |swapped|allocated|initiali[sz]ed|guarded|corrected|converted|reordered|restored|upgraded|increased
    )\b
    | ^(?:the|this|my)\ (?:fix|solution|change|implementation)\b | ^to\ fix\b
    | ^(?:(?:lo|la|le|tambien|ya)\ )*(?:
        he\ (?!encontrado)\w+[ai]do|anadi|agregue|cambie|corregi|arregle|elimine|quite|reemplace|sustitui
        |modifique|actualice|movi|renombre|puse|hice|cree|ajuste|solucione|resolvi
    )\b
    | ^(?:la\ (?:solucion|correccion)|el\ (?:arreglo|cambio))\b
"""
_GIVES_A_REASON_FOR_A_CHANGE = r",\ so\ i(?:'ve|\ have)?\ (?:\w+ed|made|set|put|wrote)\b"
_IN_THE_PAST = r"^(?!.*\b(?:is|are|has|have|es|esta|son)\b).*\w(?:ed|ia|ian)\b"
_SAYS_HOW_IT_IS_NOW = r"\b(?:now|no\ longer|ahora|ya\ no)\b"
_DESCRIBES_A_PROBLEM = r"""
    \b(?:was|were|had|would|wasn't|weren't|didn't|did\ not|couldn't|could\ not|never|but\ not|instead\ of|because)\b
    | \b(?:fail(?:ed|s|ing)|crash\w+|broke\w*|raised|threw|lost|ignored|missing|wrong\w*|incorrect\w*|leak\w+|hung)\b
    | \b(?:\w+aban?|era|eran|habia|tenia|perdia|devolvia|ocurria|rompia|hacia|nunca|porque|falla|mal)\b
    | \ben\ (?:vez|lugar)\b | \b(?:is|it's|es)\ (?:a|una)\ regres+ion\b(?!\ test)
    | ^(?:the\ (?:problem|issue|bug)|el\ (?:problema|fallo|error))\b
"""

# "I fixed the bug in the parser", "I fixed the bug where the list was empty", "I fixed the bug by sorting it".
_I_FIXED_A_BUG = re.compile(r"(?i)^(?:I(?:'ve| have)? )?(?:fixed|resolved|solved) (?=.{0,80}\b(?:bug|issue|problem)\b)")
_WHERE = re.compile(r"\b(?:bug|issue|problem)\b.{0,80}?(?: where|, in which|:) ")
_BY_OR_TO = re.compile(r"\b(?:bug|issue|problem)\b(?: in \S+| for \S+)?(?P<link> (?:by|to) )(?=\w)")
_INTRODUCTION = re.compile(
    r"""^(?:
        the\ (?:root\ |real\ |actual\ |underlying\ )?(?:cause|problem|issue|bug)\ (?:here\ )?(?:was|is)
        (?:\ that|:|(?!\ (?:in|with|on|at)\b))
        | (?:this|that|it)\ (?:happened|occurred|was)\ because | the\ fix\ (?:is|was)(?:\ to|:)?
        | i\ (?:\w+\ ){0,3}found\ (?:it|the\ (?:root\ )?(?:cause|problem|issue|bug)):
        | (?:he\ encontrado|encontr[eé])\ (?:el|la)\ \w+: | la\ soluci[oó]n\ (?:fue|es):? | la\ causa:
        | (?:la\ causa(?:\ real|\ ra[ií]z)?|el\ (?:problema|fallo|error))\ (?:era|es|fue)(?:\ que|:)?
        | i(?:'ve|\ have)?(?=\ (?:also\ )?\w+ed\b)
    )\ +""",
    re.IGNORECASE | re.VERBOSE,
)
_LINE_NUMBERS = re.compile(
    r" \((?:at |around )?(?:lines?|l[ií]neas?) \d[^)]*\)| (?:at|on|around|after) lines? \d+(?:(?:-| and )\d+)?"
)
_PATH = re.compile(r"(?P<path>[\w./~-]*\w\.\w+)(?::\d+(?:-\d+)?)?")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u3040-\u9fff]")
_FULL_PATH = re.compile(r"[\w.~-]*/[\w./-]*\.\w+")


@dataclass
class Account:
    parts: dict[StoryPart, list[Sentence]] = field(default_factory=dict)
    headlines: list[str] = field(default_factory=list)
    """What it said that it had fixed, without saying how: "race condition in `FileBasedCache`"."""

    def said(self, part: StoryPart) -> list[str]:
        return [sentence.text for sentence in self.parts.get(part, [])]

    @property
    def explains(self) -> bool:
        return StoryPart.PROBLEM in self.parts or StoryPart.CAUSE in self.parts

    @property
    def sentences(self) -> list[str]:
        return [text for part in _LABELS for text in self.said(part)]

    def add(self, sentence: Sentence) -> None:
        if sentence.text not in self.sentences:
            self.parts.setdefault(sentence.part, []).append(sentence)

    def paragraphs(self, limit: int) -> list[str]:
        """The first sentences of each part, in about `limit` characters. Work with no problem behind it is no fix."""
        if not self.explains:
            return [_joined(said, limit) for said in self.parts.values()]
        shown: dict[StoryPart, str] = {}
        room = limit
        shortest_first = sorted(self.parts, key=lambda part: len(" ".join(self.said(part))))
        for part in shortest_first:
            share = room // (len(self.parts) - len(shown))
            shown[part] = f"{_LABELS[part]}: {_joined(self.parts[part], share)}"
            room -= len(shown[part])
        return [shown[part] for part in _LABELS if part in shown]


def read(message: str, changed_paths: Collection[str] = ()) -> Account:
    account = Account()
    told = []
    for sentence in sentences.split(message):
        text = small_talk.trimmed(_without_places(sentence.text, changed_paths))
        names_only_files = not small_talk.subject_words(_FULL_PATH.sub("", text))
        if names_only_files or sentence.part is StoryPart.ASIDE or _is_a_mere_phrase(text, sentence):
            continue
        if claim := _I_FIXED_A_BUG.match(text):
            _add_claim(account, text[claim.end() :])
        else:
            told.append(Sentence(text, sentence.part, sentence.is_list_item))

    part = _opening_part(told)
    for sentence in told:
        part = _part_of(sentence, part)
        account.add(Sentence(_INTRODUCTION.sub("", sentence.text), part, sentence.is_list_item))
    problem = account.parts.get(StoryPart.PROBLEM, [])
    if account.headlines and (not problem or problem[0].is_list_item):
        account.parts[StoryPart.PROBLEM] = [Sentence(account.headlines[0], StoryPart.PROBLEM), *problem]
    return account


def stated_causes(message: str) -> list[Sentence]:
    """The sentences that say outright what the problem or its cause was."""
    found = []
    for sentence in sentences.split(message):
        text = small_talk.trimmed(sentence.text)
        is_headed = sentence.part in (StoryPart.PROBLEM, StoryPart.CAUSE)
        if text and (is_headed or _says(_NAMES_THE_CAUSE, text) or _says(_NAMES_THE_PROBLEM, text)):
            part = StoryPart.PROBLEM if sentence.part is StoryPart.PROBLEM else StoryPart.CAUSE
            found.append(Sentence(_INTRODUCTION.sub("", text), part, sentence.is_list_item))
    return found


def capitalised(text: str) -> str:
    """A name such as `from_dict` or `os.path` keeps its case."""
    if re.match(r"[^\W\d_]+[ ,']", text) and text.partition(" ")[0].islower():
        return text[0].upper() + text[1:]
    return text


def _is_a_mere_phrase(text: str, sentence: Sentence) -> bool:
    """A few words on their own that tell of no problem and no fix: "Happy coding!", "Hasta luego."."""
    if sentence.part is not StoryPart.UNSAID or sentence.is_list_item or _UNSPACED_SCRIPT.search(text):
        return False
    is_short = len(text.split()) <= (6 if text.endswith("!") else 3)
    has_a_cue = _part_of(Sentence(text, StoryPart.UNSAID), StoryPart.UNSAID) is not StoryPart.UNSAID
    return is_short and not has_a_cue and not sentences.names_code(text)


def _add_claim(account: Account, fixed: str) -> None:
    """`fixed` is what came after "I fixed". The account that follows it usually says the same at more length."""
    if how := _BY_OR_TO.search(fixed):
        account.add(Sentence(fixed[how.end() :], StoryPart.FIX))
        if small_talk.subject_words(fixed[: how.start()]):  # "the redirect bug", and not just "the bug".
            account.headlines.append(fixed[: how.start("link")])
    elif where := _WHERE.search(fixed):
        account.headlines.append(fixed[where.end() :].replace('"', ""))
    else:
        account.headlines.append(fixed)


def _opening_part(told: list[Sentence]) -> StoryPart:
    """What comes before a cause or a fix is the problem, unless it says how things are: "Large files are refused"."""
    later_parts = {_part_of(sentence, StoryPart.UNSAID) for sentence in told[1:]}
    if StoryPart.CAUSE in later_parts:
        return StoryPart.PROBLEM
    if StoryPart.FIX in later_parts and told[0].part is StoryPart.UNSAID and _says(_IN_THE_PAST, told[0].text):
        return StoryPart.PROBLEM
    return StoryPart.FIX


def _part_of(sentence: Sentence, previous: StoryPart) -> StoryPart:
    """A sentence with no heading and no telling word goes on from the one before."""
    text = sentence.text
    if sentence.part is StoryPart.FIX and _says(f"^{_NAMES_THE_PROBLEM}", text):
        return StoryPart.CAUSE
    if sentence.part in (StoryPart.CAUSE, StoryPart.FIX):
        return sentence.part
    if _says(_NAMES_THE_CAUSE, text):
        return StoryPart.CAUSE
    if sentence.part is StoryPart.PROBLEM:
        return StoryPart.CAUSE if previous is StoryPart.CAUSE else StoryPart.PROBLEM
    if _says(_DESCRIBES_A_FIX, text) or _says(_SAYS_HOW_IT_IS_NOW, text):
        return StoryPart.FIX
    # In "It is cached, so I changed the key, or it would be shared", no problem comes before the change.
    reason, *change = re.split(_GIVES_A_REASON_FOR_A_CHANGE, prose_of(text), maxsplit=1)
    if _says(_DESCRIBES_A_PROBLEM, reason) and not sentence.is_list_item:
        return StoryPart.CAUSE if previous is StoryPart.CAUSE else StoryPart.PROBLEM
    return StoryPart.FIX if change else previous


def _says(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, prose_of(text), re.VERBOSE))


def _without_places(text: str, changed_paths: Collection[str]) -> str:
    """Line numbers soon change, and a changed file is best named from the project's root."""

    def from_the_root(found: re.Match[str]) -> str:
        named = [path for path in changed_paths if f"/{found['path']}".endswith(f"/{path}")]
        return max(named, key=len, default=found[0])

    return _PATH.sub(from_the_root, _LINE_NUMBERS.sub("", text))


def _joined(said: list[Sentence], limit: int) -> str:
    """As many whole sentences as fit, and at least the start of the first. A list goes on in the same line."""
    whole = ""
    text = ""
    for sentence in said:
        text = _continued(text, sentence)
        if whole and len(text) > limit:
            break
        if not text.endswith(":"):  # A sentence that leads to a list is shown only with some of the list.
            whole = text
    text = one_line(whole or text, limit + limit // 4)
    if text.count("`") % 2:
        text += "`"
    return text if text.endswith(("…", "。")) else text.rstrip(":.!") + "."


def _continued(text: str, sentence: Sentence) -> str:
    if not text or text.endswith((":", ".", "!", "。")):
        return f"{text} {capitalised(sentence.text)}".lstrip()
    if sentence.is_list_item:
        return f"{text}; {sentence.text}"
    return f"{text}. {capitalised(sentence.text)}"
