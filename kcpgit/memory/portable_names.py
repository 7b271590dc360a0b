"""File names that git on another system could not check out, which stops a teammate's whole checkout."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from kcpgit.places import text_of
from kcpgit.problems import Problem

_DEVICE = re.compile(r"(?:con|prn|aux|nul|conin\$|conout\$|com[\d¹²³]|lpt[\d¹²³]) *(?:[.:].*)?", re.IGNORECASE)
_FORBIDDEN = re.compile(r'[<>:"|?*\\\x00-\x1f]')
_UNDECODED = re.compile("[\udc80-\udcff]")


def problems(paths: Iterable[str]) -> Iterator[Problem]:
    """Also of names that differ only in case, or in how Unicode spells an accent."""
    first_spelling: dict[str, str] = {}
    for path in sorted(paths):
        names = text_of(path).split("/")
        fault = next(filter(None, map(fault_in, names)), None)
        if fault:
            yield Problem(path, 1, "name", f"{fault}; rename it")
        for count in range(1, len(names) + 1):
            spelling = "/".join(names[:count])
            twin = first_spelling.setdefault(unicodedata.normalize("NFD", spelling).casefold(), spelling)
            if twin != spelling:
                message = f"macOS or Windows cannot tell {spelling} from {twin}; rename one"
                yield Problem(path, 1, "name", message)
                break


def fault_in(name: str) -> str | None:
    """Why some system cannot hold a file or folder of this name."""
    if _DEVICE.fullmatch(name):
        return f"Windows cannot check it out, since {name} is the name of a device there"
    if forbidden := _FORBIDDEN.search(name):
        return f"Windows cannot check it out, since its name holds {forbidden.group()!r}"
    if name.endswith((".", " ")):
        return f"Windows cannot check it out, since {name!r} ends in a dot or a space"
    if _UNDECODED.search(name):
        return "macOS cannot check it out, since its name is not UTF-8"
    return None
