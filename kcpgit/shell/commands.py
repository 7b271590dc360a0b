"""The commands that a shell line would run, found without running anything."""

import os
from itertools import count

from kcpgit.errors import KcpgitError
from kcpgit.shell.expansion import is_known, resolve, with_braces, with_tilde
from kcpgit.shell.known_output import printed
from kcpgit.shell.options import Options
from kcpgit.shell.parser import Parser
from kcpgit.shell.syntax import Block, Literal, Redirect, Script, Simple, Substitution, Variable, Word
from kcpgit.shell.wrappers import program_name, script_of, unwrap, unwrap_with_folders

__all__ = ["Command", "TooIntricateError", "follow", "simple_commands", "unwrap"]

_MAX_STEPS = 50_000
_MAX_VALUE = 100_000
_DECLARATIONS = ("export", "local", "declare", "readonly", "typeset")


class TooIntricateError(KcpgitError):
    """The line nests or repeats too much to be followed."""


class Command:
    """One simple command, and what surrounds it."""

    def __init__(self, cwd: str) -> None:
        self.argv: list[str] = []
        """Without wrappers and runners. Variables that the line does not set stay as written."""
        self.words: list[str] = []
        """With the wrappers."""
        self.assigned: dict[str, str] = {}
        """The variables that are set for this command alone."""
        self.cwd = cwd
        """Empty after a `cd` to somewhere unknown."""
        self.piped = False
        """Its output goes to another command, by a pipe or a substitution."""
        self.redirected = False
        """Its standard output goes to a file."""
        self.writes: list[str] = []
        """The files that it is redirected to."""
        self.appends: list[str] = []
        """Those of them that it adds to."""
        self.fed = False
        """It has input, from a pipe, a file or a heredoc."""
        self.stdin: str | None = None
        """That input, if the line spells it out."""
        self.stdin_files: list[str] = []
        """The files that the input comes from."""
        self.remote = False
        """It runs on another machine or in a container."""

    @property
    def program(self) -> str:
        return program_name(self.argv[0]) if self.argv else ""

    def copy(self) -> "Command":
        twin = Command(self.cwd)
        vars(twin).update(vars(self))
        return twin

    def running(self, words: list[str]) -> "Command":
        """Another command in the same surroundings."""
        command = self.copy()
        command.words = words
        command.argv, folders = unwrap_with_folders(words)
        for folder in folders:
            command.cwd = resolve(folder, command.cwd)
        return command

    def __repr__(self) -> str:
        return f"Command({self.argv})"


def simple_commands(line: str) -> list[Command]:
    """Each command in the order that it runs, with those in substitutions, `bash -c` and `eval`."""
    try:
        return [command for command in follow(line, Command("")) if command.argv]
    except TooIntricateError:
        return []


def follow(line: str, around: Command) -> list[Command]:
    """The same for a line that starts in the surroundings of `around`. A bare redirection has an empty `argv`."""
    variables = {"HOME": os.path.expanduser("~"), "TMPDIR": os.environ.get("TMPDIR") or "/tmp"}
    shell = _Shell(around.cwd, variables, [], count())
    try:
        shell.run(Parser(line).script(), around)
    except RecursionError:
        raise TooIntricateError("This line nests too deeply to be read; split it into simpler commands.") from None
    return shell.found


class _Shell:
    """Follows a script as a shell would, with its folder and variables. Every branch counts as taken."""

    def __init__(self, cwd: str, variables: dict[str, str], found: list[Command], steps: "count[int]") -> None:
        self.cwd = cwd
        self.variables = variables
        self.found = found
        self._steps = steps
        self._earlier_folders: list[str] = []
        self._known_files: dict[str, str] = {}
        """What the line itself has written, and what each `<(...)` holds."""

    def subshell(self) -> "_Shell":
        shell = _Shell(self.cwd, dict(self.variables), self.found, self._steps)
        shell._known_files = self._known_files
        return shell

    def run(self, script: Script, around: Command) -> str | None:
        """Add the script's commands to `found`, and return what it prints if that is known."""
        outputs = []
        for pipeline in script:
            stage, output = around.copy(), None
            for node in pipeline:
                stage.piped = around.piped or node is not pipeline[-1]
                stage.redirected = around.redirected and node is pipeline[-1]
                output = (self.subshell() if len(pipeline) > 1 else self)._node(node, stage)
                stage = around.copy()
                stage.fed, stage.stdin, stage.stdin_files = True, output, _files_shown(self.found[-1:])
            outputs.append(output)
        return None if None in outputs else "".join(filter(None, outputs))

    def _node(self, node: Simple | Block, around: Command) -> str | None:
        if next(self._steps) > _MAX_STEPS:
            raise TooIntricateError("This line holds too many commands to be read; split it into shorter ones.")
        around.cwd = self.cwd
        for redirect in node.redirects:
            self._redirect(redirect, around)
        words = [argument for word in node.words for argument in self._arguments(word, around)]
        if isinstance(node, Simple):
            assigned = {name: "".join(self._expand(value, around, split=False)) for name, value in node.assignments}
            if not words:
                self.variables.update(assigned)
            around.assigned = around.assigned | assigned
            return self._simple(around.running(words))
        shell = self.subshell() if node.subshell else self
        if not node.variable:
            return shell.run(node.body, around)
        for value in words or ["$" + node.variable]:
            shell.variables[node.variable] = value
            shell.run(node.body, around)
        return None

    def _simple(self, command: Command) -> str | None:
        if command.program == "eval":
            return self.run(Parser(" ".join(command.argv[1:])).script(), command)
        if script := script_of(command.argv, command.stdin, self._known_files):
            shell, inside = self.subshell(), command.copy()
            shell.cwd = command.cwd
            shell.variables.update(command.assigned | {str(at): value for at, value in enumerate(script[1:])})
            if script[2:]:
                shell.variables["@"] = " ".join(script[2:])
            if script[0] is command.stdin:
                inside.fed, inside.stdin = False, None
            return shell.run(Parser(script[0]).script(), inside)
        self.found.append(command)
        self._builtin(command.program, command.argv[1:])
        output = printed(command) if command.piped or command.writes else None
        self._known_files.update((name.removeprefix("./"), output or "") for name in command.writes)
        return output

    def _builtin(self, program: str, arguments: list[str]) -> None:
        if program in ("cd", "pushd", "popd"):
            folder = [*Options(arguments).operands, self.variables.get("HOME", "$HOME")][0]
            back = self._earlier_folders.pop() if self._earlier_folders and (program == "popd" or folder == "-") else ""
            if program != "popd":
                self._earlier_folders.append(self.cwd)
            self.cwd = back if program == "popd" or folder == "-" else resolve(folder, self.cwd)
        elif program in _DECLARATIONS:
            self.variables.update(argument.partition("=")[::2] for argument in arguments if "=" in argument)
        elif program in ("read", "unset"):
            self.variables.update((name, "$" + name) for name in arguments)

    def _redirect(self, redirect: Redirect, around: Command) -> None:
        target = "".join(self._expand(redirect.target, around, split=False))
        if redirect.operator.startswith("<<"):
            around.fed, around.stdin, around.stdin_files = True, target, []
        elif redirect.operator == "<":
            around.fed, around.stdin, around.stdin_files = target != "/dev/null", None, [target]
        elif not (redirect.operator.endswith("&") and (target.isdigit() or target == "-")):
            around.writes = [*around.writes, target]
            around.appends = [*around.appends, target] if redirect.operator.endswith(">>") else around.appends
            around.redirected |= redirect.descriptor in ("", "1")

    def _arguments(self, word: Word, around: Command) -> list[str]:
        return [argument for choice in with_braces(word) for argument in self._expand(choice, around, split=True)]

    def _expand(self, word: Word, around: Command, *, split: bool) -> list[str]:
        fields: list[list[str]] = [[]]
        for part in with_tilde(word, self.variables.get("HOME", "$HOME")):
            value = None if isinstance(part, Literal) else self._value(part, around)
            if value is None or len(value) > _MAX_VALUE:
                fields[-1].append(part.text)
            elif split and is_known(value) and (not part.quoted or "@" in part.text[:2] or "[@]" in part.text):
                first, *others = value.split() or [""]
                fields[-1] += [first] if first else []
                fields += [[other] for other in others]
            else:
                fields[-1].append(value)
        return ["".join(field) for field in fields if field]

    def _value(self, part: Variable | Substitution, around: Command) -> str | None:
        if isinstance(part, Substitution):
            inside = Command(self.cwd)
            inside.piped, inside.remote = True, around.remote
            output = self.subshell().run(part.script, inside)
            if part.text.startswith(("<", ">")):
                self._known_files[part.text] = output or ""
                return None
            return output.rstrip("\n") if output else None
        modifier = "".join(self._expand(part.modifier, around, split=False))
        value = (self.cwd or None) if part.name == "PWD" else self.variables.get(part.name)
        return value if value and (modifier in ("", "[@]") or modifier.startswith((":-", ":?", ":=", "?"))) else None


def _files_shown(last: list[Command]) -> list[str]:
    """The files that a `cat` sends down a pipe."""
    return [name for cat in last if cat.program == "cat" for name in Options(cat.argv[1:]).operands or cat.stdin_files]
