"""What a memory's text names: identifiers, flags, commands and paths."""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from kcpgit.memory.model import Memory
from kcpgit.places import STORE

_LONGEST_TEXT = 100_000
_LONGEST_POINTER = 500

# Text in backticks, or a run of characters with something in it that prose does not have.
_CODE_LIKE = re.compile(
    r"(?a)`[^`\n]{3,200}`"
    r"|(?<![\w./\[\]-])(?=[\w.\[\]-]{0,80}?(?:[_/]|\w\.[a-z]|[a-z\d][A-Z]|[A-Z]{2}[a-z]|\w\(\)|--[a-z]))"
    r"[\w./\[\]-]+(?:\(\))?"
)
_LINK = re.compile(r"\b\w{1,20}://\S+|\]\([^)\s]*\)")
_TOKEN = re.compile(r"[\w./\[\]*~-]+")
_WORD = re.compile(r"[\w-]+")
_COMPOUND = re.compile(r"_[^\W_]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")
_FLAG = re.compile(r"--(?!help$|version$)[a-z][\w-]+")
_FILE_NAME = re.compile(
    r"""(?x)\.(?:py|pyi|[cm]?[jt]sx?|vue|svelte|astro|go|rs|rb|php|java|kts?|scala|swift|cs|[ch](?:c|pp)?|exs?|dart|lua
    |sh|bash|ps1|sql|proto|graphql|tf|ya?ml|toml|json|ini|cfg|conf|xml|gradle|html|s?css|md|rst|txt|ron|mk|lock)$
    |^\w*(?:Docker|Make|Gem|Rake|Just|Proc|Jenkins)file$|^\.\w+rc$"""
)
_TASK = re.compile(r"(?:^|[`$;&] ?|\b[Rr]un |\b[Uu]se |\bwith )(make|just) ([a-z][\w:.-]*\w)")
_SCRIPT = re.compile(r"\b(?:npm run|(?:pnpm|yarn|bun)(?: run)?) ([a-z][\w:.-]*\w)")
_COMMAND = re.compile(r"`[a-z./][\w./-]* [a-z]+[ `]")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_LINE_START = re.compile(r"^\W*(?:\d+[.)]|title:|name:)?")

# How a note says that a name has gone. Each is looked for right beside the name.
_GONE_BEFORE = r"""(?ix)
    \b(?:removed|deleted|dropped|retired|renamed|replaced|replaces|formerly|previously|used\ to\ \w+(?:\ \w+)?
    |(?:moved|migrated|switched)\ (?:off|from|away\ from)(?:\ of)?|(?:removal|deletion|absence)\ of|no\ longer\ \w+
    |no\ more|got\ rid\ of|stopped\ using|eliminad[oa]|elimin(?:amos|ó)|quitamos|ya\ no\ \w+)
    :?(?:\ (?:the|our|old|legacy|el|la))*\W{1,4}(?:[\w./-]+[./])?$"""
_GONE_AFTER = r"""(?ix)
    ^\W{1,5}(?:\w+\ )?(?:(?:(?:was|were|is|are|got|has\ been|have\ been)\ (?:now\ |since\ )?)?
    (?:removed|deleted|dropped|retired|renamed|replaced|eliminated|gone)\b|removal|no\ longer\ exists?|does\ not\ exist
    |ya\ no\ existe|(?:se|fue)\ (?:elimin|renombr|reemplaz))"""


class Mention(NamedTuple):
    name: str
    """As the text spells it."""
    line: str
    word: str = ""
    """As `words.words_in` spells it. A path has none."""
    is_vague: bool = False
    """Whether it may be someone else's name, or no name at all. It then counts only if the project defined it."""


def lines_of(memory: Memory) -> list[str]:
    """The memory's text, then its title if that was written apart from it."""
    lines = memory.content[:_LONGEST_TEXT].split("\n")
    if memory.title.removesuffix("…") not in " ".join(memory.content[:1000].split()):
        lines.append(memory.title)
    return lines


def mentions_in(memory: Memory) -> Iterator[Mention]:
    is_long = len(memory.content) > _LONGEST_POINTER
    is_fenced = False
    for line in lines_of(memory):
        if _FENCE.match(line):
            is_fenced = not is_fenced
            continue
        text = _LINK.sub(" ", line) if "/" in line or "](" in line else line
        yield from _tasks_in(text.strip(), line)
        for found in _CODE_LIKE.findall(text):
            for mention in _mentions_in_code(found, line):
                if is_fenced and mention.word and not mention.name.startswith("--"):
                    yield mention._replace(is_vague=True)  # An example makes up names of its own.
                elif not (is_long and mention.name.endswith(".md")):  # To a long note, that is further reading.
                    yield mention


def says_it_is_gone(mention: Mention) -> bool:
    """As in "we moved off X" and "X was renamed"."""
    before, _, after = mention.line.partition(mention.name)
    return bool(re.search(_GONE_BEFORE, before[-200:]) or re.match(_GONE_AFTER, after))


def line_key(line: str) -> int:
    """Equal for lines with the same words, whatever their marks and spacing. Zero for a line without any."""
    words = re.findall(r"\w+", _LINE_START.sub("", line))
    if not words:
        return 0
    return int.from_bytes(hashlib.blake2b(" ".join(words).encode("utf-8", "replace"), digest_size=7).digest())


def _tasks_in(text: str, line: str) -> Iterator[Mention]:
    if "make " in text or "just " in text:
        for runner, task in _TASK.findall(text):
            yield Mention(f"{runner} {task}", line, f"{runner} {task}")
    if "npm " in text or "yarn " in text or "bun " in text:
        for script in _SCRIPT.finditer(text):
            yield Mention(script[0], line, f"npm run {script[1]}")


def _mentions_in_code(code: str, line: str) -> Iterator[Mention]:
    """A plain word counts only where it is marked as code, and stands alone or is a subcommand."""
    is_quoted = code.startswith("`")
    tokens = [token.rstrip(".") for token in _TOKEN.findall(code)]
    is_alone = len(tokens) == 1 and (is_quoted or code.endswith("()"))
    for at, token in enumerate(tokens):
        if "/" in token or _FILE_NAME.search(token):
            yield from _path_mention(token, line)
            continue
        for word in _WORD.findall(token):
            if _FLAG.fullmatch(word):
                yield _flag_mention(word, line)
            elif _COMPOUND.search(word):
                yield Mention(word, line, word, is_vague=not is_quoted and _may_be_a_brand(word))
            elif is_quoted and "-" in word.strip("-"):
                yield Mention(word, line, word)
            elif is_alone or (at == 1 and _is_command(code)):
                yield Mention(word, line, word, is_vague=True)


def _may_be_a_brand(word: str) -> bool:
    """As GitHub and PostgreSQL are."""
    return word[0].isupper() and "_" not in word


def _is_command(code: str) -> bool:
    return bool(_COMMAND.match(code)) and not _TASK.match(code) and not _SCRIPT.search(code)


def _path_mention(token: str, line: str) -> Iterator[Mention]:
    """Notes name each other by their file names, and those are not code."""
    path = token.removeprefix("./").strip("/")
    if path.count("[") != path.count("]") or (path.startswith("[") and path.endswith("]")):
        path = path.strip("[]/")
    is_another_note = STORE in path or (path.endswith(".md") and "/" not in path)
    if path and not is_another_note and "*" not in path:
        yield Mention(path, line)


def _flag_mention(flag: str, line: str) -> Mention:
    """Some libraries define `--dry-run` as "dry-run". A single word without its dashes could be anything."""
    bare = flag.removeprefix("--")
    return Mention(flag, line, bare if "-" in bare else flag)
