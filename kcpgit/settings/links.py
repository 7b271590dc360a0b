"""The entries of the setting `links`, each `NAME URL`. A URL in the settings never holds credentials."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from kcpgit.errors import KcpgitError

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
_TAKEN_NAMES = ("personal", "project", "remote")
_WEB_CREDENTIALS = re.compile(r"((?:http|ftp)s?://)(?:[^\s/:]*:(?!\d+/)\S*|[^\s/]*)@", re.IGNORECASE)
_WEB_QUERY = re.compile(r"(https?://[^\s?]*)\?[^\s']*", re.IGNORECASE)
_PASSWORD = re.compile(r"(://[^\s/:@]*):(?!\d+/)\S*@")
_UNENCODED_PASSWORD = re.compile(r"://[^\s/:@]*:(?!\d+/)\S*[/?#]\S*@")
_ADDRESS = re.compile(r"(?:https?|ssh|git|file)://[^\s-]\S*|(?:[\w.-]+@)?\w[\w.-]+:(?!:|//)[^\s@]+", re.IGNORECASE)


class Link(NamedTuple):
    name: str
    url: str

    def __str__(self) -> str:
        return f"{self.name} {self.url}"


def checked(name: str, url: str) -> Link:
    """The link as the settings may hold it."""
    if not _NAME.fullmatch(name) or name in _TAKEN_NAMES:
        advice = "use up to 40 lower-case letters, digits, - and _, as in `platform`"
        raise KcpgitError(f"A link cannot be named {without_credentials(name)[:80]!r}; {advice}.")
    if not (url.isprintable() and (os.path.isabs(url) or _ADDRESS.fullmatch(url))):
        raise KcpgitError(f"The URL for {name} is not a git repository's; give one that `git clone` takes.")
    if _UNENCODED_PASSWORD.search(url):  # Git would take a part of it for the host's name, and look that up.
        raise KcpgitError(f"The password in the URL for {name} holds /, ? or #; write those as %2F, %3F and %23.")
    return Link(name, without_credentials(url))


def parse(entry: str) -> Link:
    name, _, url = entry.strip().partition(" ")
    return checked(name, url.strip())


def by_name(entries: Iterable[str]) -> dict[str, Link]:
    """Of two with one name, the later counts."""
    return {link.name: link for link in map(parse, entries)}


def without_credentials(text: str) -> str:
    """Over HTTP a token can stand in the user's place, or in the query. The user of an ssh URL is no secret."""
    text = _WEB_CREDENTIALS.sub(r"\1", text)
    text = _WEB_QUERY.sub(r"\1", text)
    return _PASSWORD.sub(r"\1@", text)
