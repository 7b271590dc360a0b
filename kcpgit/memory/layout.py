"""Names inside the store: which file is what, and how ids and paths are made."""

import hashlib
import os
import re

from kcpgit.errors import KcpgitError
from kcpgit.memory.portable_names import fault_in
from kcpgit.memory.unicode import ascii_words, normalized
from kcpgit.places import STORE, os_path, text_of

CONFIG = f"{STORE}/config.yaml"
RECORDS = f"{STORE}/.deleted"
"""The folder of deletion records."""
SETTLED = f"{STORE}/.settled"
"""The folder of settlements, which say that a concern of `tidy` was looked at."""
RESERVED_FOLDERS = ("memories", "sessions", "manifests")
SHORTEST_LINK = 4
"""A link written by hand may be a prefix of an id, as long as this or longer."""

_LETTERS = "abcdefghjkmnpqrstvwxyz"
_ALPHABET = _LETTERS + "0123456789"
_AGENT_NAME = re.compile(r"\w[\w .@+-]{0,63}")
_SLUG_LENGTH = 40
_INVISIBLE = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")


def kind_of(path: str) -> str | None:
    """`memory`, `session` or `page` (an agent's MEMORY.md); None for any other file."""
    top, *parts = path.split("/")
    if top != STORE or not parts or not path.lower().endswith((".md", ".markdown")):
        return None
    if any(part.startswith(".") for part in parts) or parts[0] == "manifests" or parts[0].lower() == "readme.md":
        return None
    if parts[-1].lower() == "memory.md" and len(parts) <= 2 and parts[0] not in RESERVED_FOLDERS:
        return "page"
    return "session" if parts[0] == "sessions" else "memory"


def agent_of(path: str) -> str:
    """The agent whose folder holds `path`, if any."""
    parts = path.split("/")
    if len(parts) <= 2 or parts[1] in RESERVED_FOLDERS:
        return ""
    return text_of(parts[1])


def page_path(agent: str) -> str:
    """Where a new page goes. A plugin's agent, `plugin:name`, gets the folder `plugin-name`."""
    folder = agent.replace(":", "-")
    is_taken = folder.lower() in (*RESERVED_FOLDERS, "readme.md", "config.yaml")
    if is_taken or not _AGENT_NAME.fullmatch(folder) or fault_in(folder):
        raise KcpgitError(f"{agent!r} cannot name an agent; use letters, digits and hyphens, as in code-reviewer.")
    return f"{STORE}/{os_path(folder)}/MEMORY.md"


def page_paths(root: str | os.PathLike[str]) -> list[str]:
    """The agents' pages in the checkout at `root`. No symlink is followed."""
    paths = []
    for folder in _entries(os.path.join(root, STORE)):
        if folder.is_dir(follow_symlinks=False) and folder.name not in RESERVED_FOLDERS:
            files = [file.name for file in _entries(folder.path) if file.is_file(follow_symlinks=False)]
            paths += [f"{STORE}/{folder.name}/{name}" for name in files]
    return sorted(path for path in paths if kind_of(path) == "page")


def existing_page(root: str | os.PathLike[str], agent: str) -> str | None:
    """The page that belongs to an agent, however its host spells the name.

    Case is ignored, since some file systems cannot hold both spellings. A colon or a dot may be a hyphen in the
    folder's name. A plugin's agent without a page of its own shares that of its bare name.
    """
    by_folder = {agent_of(path): path for path in reversed(page_paths(root))}
    by_loose_name = {_loosely(folder): path for folder, path in by_folder.items()}
    for name in (agent, agent.rpartition(":")[2]):
        if found := by_folder.get(name) or by_loose_name.get(_loosely(name)):
            return found
    return None


def find_page(root: str | os.PathLike[str], agent: str) -> str:
    """The agent's page, or where it would go."""
    return existing_page(root, agent) or page_path(agent)


def agent_folder(root: str | os.PathLike[str], agent: str) -> str:
    """The name under which an agent's bullets are listed. Any name is taken, since hosts send what they like."""
    page = existing_page(root, agent) if agent else None
    return agent_of(page) if page else agent.replace(":", "-")


def is_inside(path: str) -> bool:
    """Whether writing to `path` stays in the store on every file system, symlinks aside."""
    top, *parts = path.split("/")
    for part in parts:
        name = _INVISIBLE.sub("", part).split(":")[0].rstrip(". ").lower()
        if name in (".git", "git~1") or not part.strip(". ") or "\\" in part or "\0" in part:
            return False
    return top == STORE and bool(parts)


def new_id() -> str:
    return _spell_id(os.urandom(8))


def derived_id(*source: str) -> str:
    """An id for what has none written down, the same in every clone."""
    text = normalized("NFC", "\0".join(map(text_of, source)))
    return _spell_id(hashlib.sha256(text.encode("utf-8", "surrogateescape")).digest())


def link_names(id: str) -> list[str]:
    """Each way in which `related` or `supersedes` may name this id."""
    return [id, *(id[:length] for length in range(SHORTEST_LINK, len(id)))]


def new_path(id: str, title: str, created: str, kind: str = "memory") -> str:
    name = "-".join(filter(None, [_slug(title), _slug(id) or derived_id(id)]))
    if kind == "session":
        return f"{STORE}/sessions/{created[:7]}/{created[:10]}-{name}.md"
    return f"{STORE}/memories/{created[:7]}/{name}.md"


def blob_id(data: bytes, hash_name: str = "sha1") -> str:
    """The id that git gives this content."""
    return hashlib.new(hash_name, b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def version_of(data: bytes) -> str:
    """A file's version: the same whether or not git converted its line ends."""
    return blob_id(data.replace(b"\r\n", b"\n"))


def _entries(folder: str) -> "list[os.DirEntry[str]]":
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _spell_id(entropy: bytes) -> str:
    # It starts with a letter, so that no YAML reader takes it for a number.
    return _LETTERS[entropy[0] % len(_LETTERS)] + "".join(_ALPHABET[byte % 32] for byte in entropy[1:8])


def _slug(text: str) -> str:
    slug = "-".join(ascii_words(text[:200]))
    if len(slug) <= _SLUG_LENGTH:
        return slug
    whole_words = slug[: _SLUG_LENGTH + 1].rpartition("-")[0]
    return whole_words or slug[:_SLUG_LENGTH]


def _loosely(agent: str) -> str:
    return re.sub(r"[:./]", "-", agent).casefold()
