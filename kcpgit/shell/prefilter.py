"""The test that spares most commands a parse. The per-call hook imports this module, so it imports nothing."""

_TO_SPACES = str.maketrans(dict.fromkeys("\t\r\n!#$%&()*+,-.:;<=>?@[]^`{|}~", " ") | dict.fromkeys("'\"\\"))


def flatten(text: str) -> str:
    """Lower case, without quotes and backslashes, and with spaces for punctuation other than `/` and `_`."""
    return text.lower().translate(_TO_SPACES)


def may_matter(line: str, triggers: list[str] | None) -> bool:
    """Whether the guards need to see this line. `triggers` is what `guard.triggers` gave."""
    if triggers is None or "$'" in line:
        return True
    flat = flatten(" " + line.replace("/dev/null", "") + " ")
    if "\\" in line:  # A backslash may join two lines, or spell a line end for printf.
        flat += flatten(line.replace("\\\n", "").replace("\\n", " ") + " ")
    return any(trigger in flat for trigger in triggers)
