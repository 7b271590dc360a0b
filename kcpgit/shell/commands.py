"""The commands that a shell line would run, found without running anything.

What cannot be known stays as it was written: `"$OUT"/*` becomes `$OUT/*`.
"""

from kcpgit.errors import KcpgitError
from kcpgit.shell import cmd, cmdlets, paths, posix, powershell
from kcpgit.shell.expansion import with_braces, with_tilde
from kcpgit.shell.known_output import printed
from kcpgit.shell.options import GivenOptions
from kcpgit.shell.scripts import GivenScript, file_key, given_script
from kcpgit.shell.syntax import (
    ITEM_SEPARATOR,
    Compound,
    Dialect,
    Expression,
    Literal,
    Pipeline,
    Redirect,
    Script,
    Simple,
    Stage,
    Substitution,
    Variable,
    Word,
)
from kcpgit.shell.wrappers import program_name, unwrap

_PARSERS = {Dialect.POSIX: posix.parse, Dialect.POWERSHELL: powershell.parse, Dialect.CMD: cmd.parse}
_MAX_STEPS = 50_000
_CHARACTERS_IN_A_STEP = 50
_WORDS_IN_A_STEP = 10
_MAX_DEPTH = 10
_MAX_VALUE = 100_000
_MAX_ITEMS = 200
_DECLARATIONS = ("export", "local", "declare", "readonly", "typeset")
# With these, `${NAME...}` is the variable's own value if it has one.
_DEFAULT_MODIFIERS = (":-", ":?", ":=", "?")


class TooIntricateError(KcpgitError):
    """The line nests or repeats too much to be followed."""

    def __init__(self) -> None:
        super().__init__("This line nests or repeats too much to be read; split it into simpler commands.")


class Command:
    """One simple command, and what surrounds it."""

    def __init__(self, cwd: str, dialect: Dialect = Dialect.POSIX) -> None:
        self.argv: list[str] = []
        """Without wrappers and runners. A command of PowerShell or cmd is given in its POSIX spelling."""
        self.words: list[str] = []
        """As typed, with the wrappers."""
        self.dialect = dialect
        self.assigned: dict[str, str] = {}
        """The variables that are set for this command alone."""
        self.cwd = cwd
        """Empty after a `cd` to somewhere unknown."""
        self.piped = False
        """Its output goes to another command, by a pipe or a substitution."""
        self.piped_to: Command | None = None
        """The next command of its pipeline."""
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

    @property
    def output(self) -> str | None:
        """What it prints, if the line itself says so."""
        return printed(self.argv, self.stdin, self.cwd)

    def copy(self) -> "Command":
        twin = Command(self.cwd)
        vars(twin).update(vars(self))
        return twin

    def running(self, words: list[str]) -> "Command":
        """Another command in the same surroundings."""
        command = self.copy()
        command.words = words
        if words and self.dialect != Dialect.POSIX:
            command.words = _with_commas(words)
            argv, stdin = cmdlets.equivalent(words, self.stdin, self.dialect)
            words = _with_commas(argv)
            if stdin is not None:
                command.feed(stdin)
        command.argv, folders = unwrap(words)
        for folder in folders:
            command.cwd = paths.resolve(folder, command.cwd)
        return command

    def feed(self, text: str | None, files: list[str] | None = None) -> None:
        self.fed = True
        self.stdin = text
        self.stdin_files = files or []

    def without_input(self) -> "Command":
        twin = self.copy()
        twin.feed(None)
        twin.fed = False
        return twin

    def __repr__(self) -> str:
        return f"Command({self.argv})"


def simple_commands(line: str, dialect: str = Dialect.POSIX) -> list[Command]:
    """Each command in the order that it runs, with those in substitutions, `bash -c` and `eval`."""
    try:
        found = follow(line, Command("", Dialect(dialect)))
    except TooIntricateError:
        return []
    return [command for command in found if command.argv]


def follow(line: str, around: Command) -> list[Command]:
    """The same for a line that starts in the surroundings of `around`. A bare redirection has an empty `argv`."""
    variables = {"HOME": paths.home(), "TMPDIR": paths.temporary_folder()}
    shell = _Shell(around.dialect, paths.portable(around.cwd), variables, _Line())
    try:
        shell.run_text(line.replace(ITEM_SEPARATOR, ""), around)
    except RecursionError:
        raise TooIntricateError from None
    return shell.line.commands


class _Line:
    """What all the shells of one line share."""

    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.files: dict[str, str] = {}
        """What the line itself has written, and what each `<(...)` holds."""
        self.depth = 0
        """How many scripts are being read inside one another."""
        self._steps = 0

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS or self.depth > _MAX_DEPTH:
            raise TooIntricateError


class _Shell:
    """Follows a script as a shell would, with its folder and variables. Every branch counts as taken.

    Each `run` method adds commands to the line, and returns what they print, or None if that is not known.
    """

    def __init__(self, dialect: Dialect, cwd: str, variables: dict[str, str], line: _Line) -> None:
        self.dialect = dialect
        self.cwd = cwd
        self.variables = variables
        self.line = line
        self._earlier_folders: list[str] = []
        if dialect != Dialect.POSIX or paths.is_windows(cwd):
            variables.setdefault("USERPROFILE", paths.home())
            variables.setdefault("TEMP", paths.temporary_folder())
            variables.setdefault("TMP", paths.temporary_folder())

    def subshell(self) -> "_Shell":
        return _Shell(self.dialect, self.cwd, dict(self.variables), self.line)

    # Commands

    def run_text(self, text: str, around: Command) -> str | None:
        self.line.depth += 1
        self.line.spend(len(text) // _CHARACTERS_IN_A_STEP)
        output = self._run_script(_PARSERS[self.dialect](text), around)
        self.line.depth -= 1
        return output

    def _run_script(self, script: Script, around: Command) -> str | None:
        outputs = [self._run_pipeline(pipeline, around) for pipeline in script]
        if None in outputs:
            return None
        separator = ITEM_SEPARATOR if self.dialect == Dialect.POWERSHELL else ""
        return separator.join(filter(None, outputs))

    def _run_pipeline(self, pipeline: Pipeline, around: Command) -> str | None:
        output = None
        source = None
        for node in pipeline:
            stage = around.copy()
            if node is not pipeline[0]:
                stage.feed(output and output.replace(ITEM_SEPARATOR, "\n"), _files_printed(source))
            if node is not pipeline[-1]:
                stage.piped = True
                stage.redirected = False
            shell = self.subshell() if len(pipeline) > 1 else self
            if self.dialect == Dialect.POWERSHELL and node is not pipeline[0]:
                shell.variables["_"] = output or ""
            found_before = len(self.line.commands)
            output = shell._run_node(node, stage)
            last = self.line.commands[-1] if len(self.line.commands) > found_before else None
            if source:
                source.piped_to = last
            source = last
        return output

    def _run_node(self, node: Stage, around: Command) -> str | None:
        self.line.spend(1 + len(node.words) // _WORDS_IN_A_STEP)
        around.cwd = self.cwd
        around.dialect = self.dialect
        for redirect in node.redirects:
            self._redirect(redirect, around)
        words = []
        for word in node.words:
            words += self._arguments(word, around)
        if isinstance(node, Simple):
            assigned = {name: self._text(value, around) for name, value in node.assignments}
            if not words:
                self.variables.update(assigned)
            around.assigned = around.assigned | assigned
            return self._run_command(around.running(words))
        if isinstance(node, Compound):
            return self._run_compound(node, words, around)
        assert isinstance(node, Expression)
        output = None if node.has_operator else ITEM_SEPARATOR.join(words)
        if around.writes:
            self._run_command(around.running(["write-output", output or "$output"]))
        return output

    def _run_compound(self, compound: Compound, words: list[str], around: Command) -> str | None:
        shell = self.subshell() if compound.subshell else self
        if not compound.variable:
            return shell._run_script(compound.body, around)
        values = ITEM_SEPARATOR.join(words).split(ITEM_SEPARATOR) if words else ["$" + compound.variable]
        for value in values:
            shell.variables[compound.variable] = value
            shell._run_script(compound.body, around)
        return None

    def _run_command(self, command: Command) -> str | None:
        if command.program == "eval":
            return self.run_text(" ".join(command.argv[1:]), command)
        if script := given_script(command.argv, command.stdin, self.line.files):
            return self._run_in_new_shell(script, command)
        self.line.commands.append(command)
        self._apply_builtin(command.program, command.argv[1:])
        if not (command.piped or command.writes or command.program == "tee"):
            return None
        output = command.output
        written = GivenOptions(command.argv[1:]).operands if command.program == "tee" else []
        for name in command.writes + written:
            self.line.files[file_key(name)] = output or ""
        if output and self.dialect == Dialect.POWERSHELL:
            return output.rstrip("\n").replace("\n", ITEM_SEPARATOR)
        return output

    def _run_in_new_shell(self, script: GivenScript, command: Command) -> str | None:
        variables = {name: value for name, value in self.variables.items() if ITEM_SEPARATOR not in value}
        variables.update(command.assigned)
        for number, value in enumerate(script.arguments):
            variables[str(number)] = value
        if len(script.arguments) > 1:
            variables["@"] = " ".join(script.arguments[1:])
        shell = _Shell(script.dialect, paths.resolve(script.folder, command.cwd), variables, self.line)
        inside = command.without_input() if script.text is command.stdin else command
        output = shell.run_text(script.text, inside)
        return output and output.replace(ITEM_SEPARATOR, "\n")

    def _apply_builtin(self, program: str, arguments: list[str]) -> None:
        if program in ("cd", "pushd", "popd"):
            self._change_folder(program, GivenOptions(arguments).operands)
        elif program in _DECLARATIONS:
            for argument in arguments:
                name, equals, value = argument.partition("=")
                if equals:
                    self.variables[name] = value
        elif program in ("read", "unset"):
            for name in arguments:
                self.variables[name] = "$" + name

    def _change_folder(self, program: str, operands: list[str]) -> None:
        left = self.cwd
        if program == "popd" or operands[:1] == ["-"]:
            self.cwd = self._earlier_folders.pop() if self._earlier_folders else ""
        elif operands:
            self.cwd = paths.resolve(operands[0], self.cwd)
        elif self.dialect != Dialect.CMD:
            self.cwd = paths.resolve(self._home, self.cwd)
        if program != "popd":
            self._earlier_folders.append(left)

    def _redirect(self, redirect: Redirect, around: Command) -> None:
        operator = redirect.operator
        target = self._text(redirect.target, around)
        if self.dialect != Dialect.POSIX:
            target = target.replace("\\", "/").replace(ITEM_SEPARATOR, " ")
        names_descriptor = operator.endswith("&") and (target.isdigit() or target == "-")
        if operator.startswith("<<"):
            around.feed(target)
        elif operator == "<":
            around.feed(None, [target])
            around.fed = target != "/dev/null"
        elif not names_descriptor:
            around.writes = [*around.writes, target]
            if operator.endswith(">>"):
                around.appends = [*around.appends, target]
            if redirect.descriptor in ("", "1"):
                around.redirected = True

    # Words

    @property
    def _home(self) -> str:
        return self.variables.get("HOME", "$HOME")

    def _arguments(self, word: Word, around: Command) -> list[str]:
        if self.dialect != Dialect.POSIX:
            return [self._text(word, around)]
        arguments = []
        for choice in with_braces(word):
            arguments += self._fields(choice, around)
        return arguments

    def _fields(self, word: Word, around: Command) -> list[str]:
        """The arguments of one POSIX word. The values in it are split at spaces, unless they are quoted."""
        fields: list[list[str]] = [[]]
        for part in with_tilde(word, self._home):
            value = self._value(part, around)
            is_list = part.text.startswith("$@") or "[@]" in part.text
            if isinstance(part, Literal) or not paths.is_known(value) or (part.quoted and not is_list):
                fields[-1].append(value)
                continue
            pieces = value.split()
            fields[-1] += pieces[:1]
            fields += [[piece] for piece in pieces[1:]]
        return ["".join(field) for field in fields if field]

    def _text(self, word: Word, around: Command) -> str:
        """A word that is not split. In PowerShell it may be a list, and text beside a list is joined to each item."""
        finished: list[str] = []
        items = [""]
        for part in with_tilde(word, self._home):
            if part.text == ITEM_SEPARATOR:
                finished += items
                items = [""]
                continue
            values = self._value(part, around).split(ITEM_SEPARATOR)
            if len(items) * len(values) > _MAX_ITEMS:
                values = [part.text]
            items = [item + value for item in items for value in values]
        return ITEM_SEPARATOR.join(finished + items)

    def _value(self, part: Literal | Variable | Substitution, around: Command) -> str:
        """What a part of a word stands for, or its text if that is not known."""
        value = None
        if isinstance(part, Substitution):
            value = self._substitute(part, around)
        elif isinstance(part, Variable):
            value = self._look_up(part, around)
        if value is None or len(value) > _MAX_VALUE:
            return part.text
        return value

    def _substitute(self, substitution: Substitution, around: Command) -> str | None:
        inside = Command(self.cwd)
        inside.piped = True
        inside.remote = around.remote
        output = self.subshell()._run_script(substitution.script, inside)
        if substitution.text.startswith(("<", ">")):  # The command is given the name of a file that holds the output.
            self.line.files[file_key(substitution.text)] = output or ""
            return None
        return output.rstrip("\n") if output else None

    def _look_up(self, variable: Variable, around: Command) -> str | None:
        modifier = self._text(variable.modifier, around)
        if modifier not in ("", "[@]") and not modifier.startswith(_DEFAULT_MODIFIERS):
            return None
        if variable.name == "PWD":
            return self.cwd or None
        return self.variables.get(variable.name) or None


def _with_commas(words: list[str]) -> list[str]:
    return [word.replace(ITEM_SEPARATOR, ",") for word in words]


def _files_printed(command: Command | None) -> list[str]:
    """The files that a `cat` sends down a pipe."""
    if command is None or command.program != "cat":
        return []
    return GivenOptions(command.argv[1:]).operands or command.stdin_files
