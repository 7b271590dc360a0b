"""One manifest, whichever format it was written in, and the commands that it is about."""

from typing import NamedTuple

from kcpgit.shell.wrappers import is_python, program_name

_SCRIPT_ENDS = (".sh", ".py", ".js", ".rb", ".bat", ".phar")
_SAME_PROGRAM = {"mvnw": "mvn", "gradlew": "gradle", "py.test": "pytest", "gmake": "make"}
_TAKE_GOALS = ("mvn", "gradle", "make", "sbt", "rake", "ant")
_INTERPRETERS = ("sh", "bash", "zsh", "node", "ruby", "php", "perl")
_RUN_LOCAL_PROGRAMS = ("yarn", "pnpm", "bun")


class Manifest(NamedTuple):
    """Plain data, so that it can be cached. docs/manifests.md explains each key."""

    name: str
    tier: str
    """`team`, `user` or `bundled`."""
    path: str
    hash: str
    command: str
    """As it was written, with the subcommand."""
    phrases: tuple[tuple[str, ...], ...]
    """A program and its subcommands, for each alternative. Empty if `pattern` is used."""
    pattern: str
    programs: tuple[str, ...]
    """What a matching command starts with; "" if that cannot be told from the pattern."""
    hint: str
    mode: str
    """`keep_matching`, `drop_matching`, `general`, `none`, or "" when the manifest says nothing of filtering."""
    patterns: tuple[str, ...]
    keep: tuple[str, ...]
    headings: tuple[str, ...]
    frames: tuple[str, ...]
    blocks: tuple[tuple[str, str], ...]
    recognise: tuple[str, ...]
    whole_with: tuple[str, ...]
    max_lines: int
    truncation_message: str
    on_failure: str
    log: bool

    @property
    def is_bundled(self) -> bool:
        return self.tier == "bundled"


def readings(words: list[str], argv: list[str]) -> list[list[str]]:
    """The ways to read a command, innermost first: `bash ci.sh` is also `ci.sh`, and `yarn jest` also `jest`."""
    found = [argv] if words == argv else [argv, words]
    program = program_name(argv[0])
    runs_another = program in _INTERPRETERS + _RUN_LOCAL_PROGRAMS or is_python(program)
    if runs_another and len(argv) > 1 and not argv[1].startswith("-"):
        is_script = program not in _RUN_LOCAL_PROGRAMS
        found.insert(0 if is_script else 1, argv[1:])
    return found


def names_of(word: str) -> set[str]:
    """What a program may be called in a manifest: `./mvnw` is `mvn`, `pip3.12` is `pip`, `ci/build.sh` is `build`."""
    name = program_name(word)
    stem = name.rpartition(".")[0] if name.endswith(_SCRIPT_ENDS) else name
    return {name, stem, _SAME_PROGRAM.get(stem, stem), stem.rstrip("0123456789.").removesuffix("-")}


def has_subcommand(phrase: tuple[str, ...], arguments: list[str]) -> bool:
    """Whether the words after the phrase's program come first among the arguments, options and their values aside."""
    wanted = list(phrase[1:])
    may_be_value = False
    for argument in arguments:
        if not wanted:
            break
        if wanted[0] in (argument, argument.partition(":")[0], argument.rpartition(":")[2]):
            del wanted[0]
        elif not (argument.startswith(("-", "+")) or may_be_value or phrase[0] in _TAKE_GOALS):
            return False
        may_be_value = argument.startswith("-") and "=" not in argument
    return not wanted
