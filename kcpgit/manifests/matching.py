"""Whether a manifest is about a command, as people really type commands."""

from kcpgit.manifests import patterns
from kcpgit.manifests.manifest import Manifest
from kcpgit.shell.commands import Command
from kcpgit.shell.wrappers import is_python, program_name

_SCRIPT_SUFFIXES = (".sh", ".py", ".js", ".rb", ".bat", ".ps1", ".phar")
_SAME_PROGRAM = {"mvnw": "mvn", "gradlew": "gradle", "py.test": "pytest", "gmake": "make"}
_TAKE_SEVERAL_GOALS = ("mvn", "gradle", "make", "sbt", "rake", "ant")
_INTERPRETERS = ("sh", "bash", "zsh", "node", "ruby", "php", "perl")
_RUN_LOCAL_PROGRAMS = ("yarn", "pnpm", "bun")
_MATCHED_CHARACTERS = 2000
_WORDS_FOR_A_PATTERN = 2
"""A regular expression ranks like a program with one subcommand."""


class Reading:
    """One way to read a command: its words, and the names that a manifest may use for the first."""

    def __init__(self, argv: list[str]) -> None:
        self.argv = argv
        self.names = names_of(argv[0])

    def words_matched(self, manifest: Manifest) -> int:
        """How many words the manifest names; 0 if it is about another command. A runaway raises TimeoutError."""
        if manifest.pattern:
            return _WORDS_FOR_A_PATTERN if self._fits_pattern(manifest) else 0
        return max((len(phrase) for phrase in manifest.phrases if self._fits_phrase(phrase)), default=0)

    def _fits_phrase(self, phrase: tuple[str, ...]) -> bool:
        """The subcommands must come first among the arguments, options and their values aside."""
        program, *wanted = phrase
        if program not in self.names:
            return False
        may_be_a_value = False
        for argument in self.argv[1:]:
            if not wanted:
                break
            parts = argument.split(":")  # As in `gradle :app:test`.
            is_option = argument.startswith(("-", "+"))
            if wanted[0] in (argument, parts[0], parts[-1]):
                del wanted[0]
            elif not (is_option or may_be_a_value or program in _TAKE_SEVERAL_GOALS):
                return False
            may_be_a_value = argument.startswith("-") and "=" not in argument
        return not wanted

    def _fits_pattern(self, manifest: Manifest) -> bool:
        """Patterns are tried from the start of the command, so that `echo mvn test` is not Maven."""
        line = " ".join(self.argv)
        if not any(program in line for program in manifest.programs):
            return False
        pattern = patterns.compiled(manifest.pattern)
        first, *arguments = self.argv
        for spelling in {first, first.removeprefix("./"), *self.names}:
            text = " ".join([spelling, *arguments])[:_MATCHED_CHARACTERS]
            if pattern.match(text, timeout=patterns.SECONDS):
                return True
        return False


def readings(command: Command) -> list[Reading]:
    """The ways to read a command, most telling first: `bash ci.sh` is also `ci.sh`, and `yarn jest` also `jest`."""
    argv = command.argv
    found = [argv]
    if len(argv) > 1 and not argv[1].startswith("-"):
        if command.program in _INTERPRETERS or is_python(command.program):
            found.insert(0, argv[1:])
        elif command.program in _RUN_LOCAL_PROGRAMS:
            found.append(argv[1:])
    if command.words != argv:
        found.append(command.words)
    return [Reading(words) for words in found]


def names_of(word: str) -> set[str]:
    """What a program may be called in a manifest: `./mvnw` is `mvn`, `pip3.12` is `pip`, `ci/build.sh` is `build`."""
    name = program_name(word)
    stem = name.rpartition(".")[0] if name.endswith(_SCRIPT_SUFFIXES) else name
    unversioned = stem.rstrip("0123456789.").removesuffix("-")
    return {name, stem, unversioned, _SAME_PROGRAM.get(stem, stem)}
