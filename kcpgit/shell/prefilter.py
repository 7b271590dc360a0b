"""Quick tests that spare most lines a parse. The per-call hook imports this module, so it imports nothing."""

_PUNCTUATION = "\t\r\n!#$%&()*+,-.:;<=>?@[]^`{|}~"
_FLATTEN = str.maketrans(_PUNCTUATION, " " * len(_PUNCTUATION), "'\"\\")
_SEPARATE_COMMANDS = str.maketrans(";&|\r", "\n\n\n\n")
_HARMLESS_REDIRECTS = ("2>&1", "2>/dev/null", ">/dev/null", "2>$null")
_READING_PROGRAMS = {
    *("ls", "cat", "head", "tail", "wc", "grep", "rg", "find", "pwd", "cd", "echo", "which", "stat", "file", "diff"),
    *("dir", "get-childitem", "get-content", "get-location", "set-location", "select-string", "test-path"),
}
_READING_GIT_COMMANDS = ("status", "diff", "log", "show", "blame", "grep", "ls-files", "rev-parse")
# With one of these, a line may write, or may run another program.
_ACTING_MARKS = ("$", "`", "(", "{", ">", "-exec", "-ok", "-delete", "-fprint", "--output", "--pre")


def flatten(text: str) -> str:
    """Lower case, without quotes and backslashes, and with spaces for punctuation other than `/` and `_`."""
    return text.lower().translate(_FLATTEN)


def only_reads(line: str) -> bool:
    """Whether the line is plainly made of commands that change nothing, such as `ls`, `grep` and `git status`."""
    for redirect in _HARMLESS_REDIRECTS:
        line = line.replace(redirect, "")
    if any(mark in line for mark in _ACTING_MARKS):
        return False
    for command in line.lower().translate(_SEPARATE_COMMANDS).split("\n"):
        words = command.split()
        if not words or words[0] in _READING_PROGRAMS:
            continue
        if words[0] != "git" or len(words) < 2 or words[1] not in _READING_GIT_COMMANDS:
            return False
    return True


def may_matter(line: str, triggers: list[str] | None, dialect: str = "posix") -> bool:
    """Whether the guards need to see this line. `triggers` is what `guard.triggers` gave."""
    if triggers is None or "$'" in line:
        return True
    if dialect != "posix" and not only_reads(line):  # Its aliases and escapes are too many for a list of words.
        return True
    flat = flatten(" " + line.replace("/dev/null", "") + " ")
    if "\\" in line:  # A backslash may join two lines, spell a line end for printf, or part a Windows path.
        flat += flatten(line.replace("\\\n", "").replace("\\n", " ").replace("\\", "/") + " ")
    return any(trigger in flat for trigger in triggers)
