"""An agent's message as plain sentences, each with the part of the story that its heading announces."""

import enum
import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

from kcpgit.history.wording import code, folded


class StoryPart(enum.Enum):
    PROBLEM = enum.auto()
    CAUSE = enum.auto()
    FIX = enum.auto()
    ASIDE = enum.auto()
    """How it was tested, lists of files, examples, benefits."""
    UNSAID = enum.auto()


@dataclass
class Sentence:
    text: str
    part: StoryPart
    is_list_item: bool = False


# Tried in this order on a heading in lower case, without accents.
_HEADINGS = {
    StoryPart.ASIDE: r"""
        test\w* | verif\w+ | validation | results? | output | files? | examples? | usage | benefits? | impact | features
        | next\ steps | deliverables? | patch | status | before | after | why\ (?:this|it)\ works | how\ it\ works
        | pruebas? | resultados? | archivos? | ficheros? | ejemplos? | proximos\ pasos | siguientes\ pasos | antes
    """,
    StoryPart.CAUSE: r"causes? | why | diagnosis | causa | por\ que | motivo | diagnostico",
    StoryPart.UNSAID: r"summary | overview | fixed | resumen",
    StoryPart.FIX: r"""
        (?<!bug\ )fix(?:es)? | solutions? | changes? | what\ (?:i\ |was\ )?(?:did|changed|done) | implementation
        | notes? | notas?
        | solucion | arreglo | correccion | cambios? | (?:que|lo\ que)\ (?:hice|cambie)
    """,
    StoryPart.PROBLEM: r"problems? | issues? | bugs? | symptoms? | analysis | problemas? | error | fallo | sintomas?",
}
_MOST_HEADING_WORDS = 4
_LABEL = re.compile(r"(?:\*\*(?P<bold>[^*]+?):?\*\*(?: \([^)]*\))?(?::|(?<=:\*\*)|$)|(?P<plain>[^\W\d][\w ]{2,25}):) *")
_CODE_SPAN = re.compile(r"(`+).+?\1")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bej)[.!?][\"')]? +(?=[^\s.])|[。！？]")
_DECORATION = re.compile("[\u2600-\u27bf\u2b50\ufe0f\U0001f300-\U0001faff]")
_SHORT_CODE_LINES = 2
_SHORT_CODE_CHARS = 110


def split(message: str) -> list[Sentence]:
    reader = _MessageReader()
    tokens = MarkdownIt("commonmark").enable("table").parse(message)
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type in ("fence", "code_block"):
            reader.code_block(token.content)
        elif before and before.type == "heading_open":
            reader.heading(token.content, level=len(before.markup))
        elif before and before.type == "paragraph_open":
            reader.paragraph(token.content, in_list=before.level > 0)
    return reader.sentences


def prose_of(text: str) -> str:
    """For matching phrases: lower case, without accents, and with each code span as "code"."""
    return folded(_CODE_SPAN.sub("code", text))


def names_code(text: str) -> bool:
    return bool(re.search(r"`|\w_\w|\w\.\w|\w\(\)|[a-z][A-Z]", text))


def with_code_masked(text: str) -> str:
    """The same length as `text`, so that a position found in one holds in the other."""
    return _CODE_SPAN.sub(lambda span: "X" * len(span[0]), text)


class _MessageReader:
    def __init__(self) -> None:
        self.sentences: list[Sentence] = []
        self._part = StoryPart.UNSAID
        self._level = 0
        """The level of the heading that set `_part`."""

    def heading(self, text: str, level: int) -> None:
        if part := _part_announced_by(text):
            self._part = part
            self._level = level
            return
        if level <= self._level:
            self._part = StoryPart.UNSAID
        if len(text.split()) > _MOST_HEADING_WORDS:
            self._add(re.sub(r"^\d+\. +", "", text), in_list=True)

    def paragraph(self, text: str, in_list: bool) -> None:
        for line in re.split(r"(?<![\w,])\n|\n(?![a-z`(])", text):  # Not where a sentence was only wrapped.
            label = _LABEL.match(line)
            part = label and _part_announced_by(label["bold"] or label["plain"])
            if not (label and part):
                self._add(line, in_list)
            elif in_list:  # A label in a list is about its own item alone.
                outer_part = self._part
                if outer_part is not StoryPart.ASIDE:
                    self._part = part
                self._add(line[label.end() :], in_list=False)
                self._part = outer_part
            else:
                self._part = part
                self._add(line[label.end() :], in_list)

    def code_block(self, text: str) -> None:
        """A line or two of code complete the sentence that led to them. More is left to the diff."""
        if not (self.sentences and self.sentences[-1].text.endswith(":") and self.sentences[-1].part is self._part):
            return
        lines = [line.strip() for line in text.splitlines()]
        lines = [line for line in lines if line and not line.startswith(("# ", "// "))]
        lead = self.sentences[-1]
        if 0 < len(lines) <= _SHORT_CODE_LINES and sum(map(len, lines)) <= _SHORT_CODE_CHARS:
            lead.text += " " + code(" ".join(lines))
        elif re.search(
            r"\b(?:from|to|was|is|with|by|like this|as follows|example|de|a|por|asi):$", prose_of(lead.text)
        ):
            self.sentences.pop()
        else:
            lead.text = lead.text.removesuffix(":")

    def _add(self, line: str, in_list: bool) -> None:
        line = " ".join(_without_emphasis(_DECORATION.sub("", line)).split())
        if self.sentences and re.fullmatch(r"(?:to|with|por|a):", line.lower()):  # "Changed X" ... "to:"
            if self.sentences[-1].text.endswith("`"):
                self.sentences[-1].text += f" {line.lower()}"
            return
        start = 0
        for end in [*(found.end() for found in _SENTENCE_END.finditer(with_code_masked(line))), len(line)]:
            if text := line[start:end].strip():
                self.sentences.append(Sentence(text, self._part, is_list_item=in_list and start == 0))
            start = end


def _part_announced_by(heading: str) -> StoryPart | None:
    words = re.findall(r"[^\W\d]+", prose_of(heading))
    if re.match(r"changes? made", " ".join(words)):
        return StoryPart.FIX
    if len(words) > _MOST_HEADING_WORDS or "code" in words[1:] or re.match(r"\w+ed\b", " ".join(words[:-1])):
        return None  # It is a sentence of its own, such as "Added tests".
    for part, pattern in _HEADINGS.items():
        if re.search(rf"\b(?:{pattern})\b", " ".join(words), re.VERBOSE):
            return part
    return None


def _without_emphasis(text: str) -> str:
    """Bold marks and the targets of links go, except inside code."""
    for found in reversed(list(re.finditer(r"\*\*(\S.*?)\*\*|\[([^\]]+)\]\([^)]+\)", with_code_masked(text)))):
        start, end = found.span(found.lastindex or 0)
        text = text[: found.start()] + text[start:end] + text[found.end() :]
    return text
