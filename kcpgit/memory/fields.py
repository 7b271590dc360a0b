"""Checking and cleaning what a caller asks to store."""

from collections.abc import Mapping
from typing import Any

from kcpgit.errors import KcpgitError
from kcpgit.memory import parse
from kcpgit.memory.dates import parse_date
from kcpgit.memory.frontmatter import as_bool
from kcpgit.memory.model import DATE_KEYS, LIST_KEYS, MAX_BYTES, TEXT_KEYS, TOO_LARGE
from kcpgit.memory.redact import PRIVATE, redact
from kcpgit.text import without_escapes

_SYNONYMS = {"tag": "tags", "path": "paths", "trigger": "triggers", "related_ids": "related", "pin": "pinned"}
_LONGEST_VALUE = 2000
_LONGEST_LIST = 500


class Cleaner:
    """Takes secrets out of each text that it is given, and remembers what to tell the caller."""

    def __init__(self) -> None:
        self._kinds: dict[str, None] = {}

    @property
    def notices(self) -> list[str]:
        notices = []
        if PRIVATE in self._kinds:
            notices.append("Dropped a <private> section.")
        if secrets := [kind for kind in self._kinds if kind != PRIVATE]:
            notices.append(f"Redacted before saving: {', '.join(secrets)}.")
        return notices

    def content(self, text: object) -> str:
        if not isinstance(text, str) or "\0" in text:
            raise KcpgitError("The content must be text; binary data cannot be a memory.")
        if len(text) > MAX_BYTES:
            raise KcpgitError(f"That cannot be saved: {TOO_LARGE}.")
        content = parse.tidy(self._text(text))
        if not content.strip():
            why = "Nothing is left without the <private> section" if PRIVATE in self._kinds else "The text is empty"
            raise KcpgitError(f"{why}; give some text to remember.")
        return content

    def fields(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Each field in its own type. None means "not named"; an empty value stays, and clears the field."""
        named = {_SYNONYMS.get(key, key): value for key, value in given.items() if value is not None}
        return {key: self._field(key, value) for key, value in named.items()}

    def _field(self, key: str, value: Any) -> Any:
        if key in LIST_KEYS:
            return self._list(key, value)
        if key in DATE_KEYS:
            return parse_date(str(value)) if value else ""
        if key == "pinned":
            return bool(as_bool(value))
        if key not in TEXT_KEYS:
            known = ", ".join((*TEXT_KEYS, *LIST_KEYS, *DATE_KEYS, "pinned"))
            raise KcpgitError(f"A memory has no field {key!r}; use one of {known}.")
        text = self._line(key, value)
        if key == "status" and text.lower() not in ("", "open", "done"):
            raise KcpgitError(f"{text!r} is not a status; use open or done.")
        return text.lower() if key in ("category", "status") else text

    def _list(self, key: str, value: Any) -> list[str]:
        if not isinstance(value, list | tuple | set):
            return parse.as_list(key, self._line(key, value))
        if len(value) > _LONGEST_LIST:
            raise KcpgitError(f"{key} has over {_LONGEST_LIST} entries; keep those that matter.")
        entries = [self._line(key, entry) for entry in value]
        if key == "tags":  # As in `--tag a,b --tag c`.
            entries = [tag for entry in entries for tag in parse.as_list(key, entry)]
        return parse.as_list(key, entries)

    def _line(self, key: str, value: object) -> str:
        if not isinstance(value, str | int | float) or "\0" in str(value) or len(str(value)) > _LONGEST_VALUE:
            raise KcpgitError(f"{key} must be text of at most {_LONGEST_VALUE} characters; shorten or correct it.")
        return " ".join(self._text(str(value)).split())

    def _text(self, text: str) -> str:
        redacted = redact(without_escapes(text.encode("utf-8", "replace").decode()))
        self._kinds.update(dict.fromkeys(redacted.kinds))
        return redacted.text
