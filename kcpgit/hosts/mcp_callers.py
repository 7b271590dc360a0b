"""Which worktree an MCP call comes from. The hook before the call leaves a file, and the server takes it.

The file's name has a hash of the call and the host's id for it. Its text is the root of the caller's worktree.
"""

import contextlib
import hashlib
import json
import os
import re
import time
from collections.abc import Mapping

from kcpgit import files, places
from kcpgit.places import Checkout

_CALL_ID_KEY = "claudecode/toolUseId"
_KEPT_SECONDS = 24 * 3600
"""A call can wait long for the user's approval."""
_MATCHED_BY_HASH_SECONDS = 600
"""A call that was refused leaves its file behind, which must not be taken for a later call that looks the same."""


def leave(checkout: Checkout, tool: str, arguments: object, call_id: str) -> None:
    name = f"{_hash(tool, arguments)}.{_plain(call_id)}"
    files.replace(os.path.join(_folder(checkout), name), os.fsencode(checkout.root), private=True, durable=False)


def take(checkout: Checkout, tool: str, arguments: object, meta: Mapping[str, object]) -> Checkout | None:
    """The worktree of `checkout`'s repository that this call comes from, if a hook has seen it."""
    call_id = _plain(str(meta.get(_CALL_ID_KEY, "")))
    with contextlib.suppress(OSError):
        for age, entry in _newest_first(checkout):
            call_hash, _, own_id = entry.name.partition(".")
            if call_id:
                is_this_call = own_id == call_id
            else:
                is_this_call = call_hash == _hash(tool, arguments) and age < _MATCHED_BY_HASH_SECONDS
            if is_this_call:
                with open(entry.path, "rb") as file:
                    root = os.fsdecode(file.read())
                os.unlink(entry.path)
                return places.enclosing(root)
    return None


def _newest_first(checkout: Checkout) -> "list[tuple[float, os.DirEntry[str]]]":
    """Each file with its age in seconds. Old ones are removed on the way."""
    found = []
    for entry in list(os.scandir(_folder(checkout))):
        with contextlib.suppress(FileNotFoundError):  # Another session's server has taken it.
            age = time.time() - entry.stat().st_mtime
            if age > _KEPT_SECONDS:
                os.unlink(entry.path)
            else:
                found.append((age, entry))
    return sorted(found, key=lambda pair: pair[0])


def _folder(checkout: Checkout) -> str:
    return os.path.join(checkout.state, "hooks", "mcp-calls")


def _hash(tool: str, arguments: object) -> str:
    return hashlib.sha256(json.dumps([tool, arguments or {}], sort_keys=True).encode()).hexdigest()[:32]


def _plain(call_id: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "", call_id)[:100]
