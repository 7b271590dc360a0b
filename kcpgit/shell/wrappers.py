"""Programs that only start another one: `sudo`, `timeout`, `uv run`, `python -m`, `npx` and their like."""

from kcpgit.shell.options import Options
from kcpgit.shell.syntax import is_name

_UV = (
    "--with --with-editable --with-requirements -w --python -p --project --directory --package --extra --group "
    "--only-group --no-group --env-file --from --index --index-url --config-file --cache-dir"
)
_NPX = "-c --call -p --package -w --workspace --prefix"
_CONDA = "-n --name -p --prefix --cwd"

# The wrapper's words -> its options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("builtin", "busybox", "command", "nohup", "setsid", "unbuffer", "chronic", "winpty"), ""),
    **dict.fromkeys(("bundle exec", "composer exec", "pipenv run", "pdm run", "hatch run", "rye run"), ""),
    **dict.fromkeys(("yarn exec", "yarn dlx", "pnpm dlx", "bun x", "rbenv exec", "pyenv exec", "asdf exec"), ""),
    **dict.fromkeys(
        ("chroot", "corepack", "cross-env", "taskset", "chrt", "rustup run", "direnv exec", "kcpgit run"), ""
    ),
    **dict.fromkeys(("npx", "npm exec", "pnpx", "bunx"), _NPX),
    **dict.fromkeys(("uv run", "uvx", "uv tool run"), _UV),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), _CONDA),
    **dict.fromkeys(("timeout", "gtimeout"), "-s --signal -k --kill-after"),
    "sudo": "-u --user -g --group -h --host -p --prompt -C -D --chdir -R -T -U -r -t",
    "nsenter": "-t --target",
    "doas": "-u -C",
    "env": "-u --unset -C --chdir -S --split-string",
    "exec": "-a",
    "time": "-f --format -o --output",
    "nice": "-n --adjustment",
    "ionice": "-c --class -n --classdata",
    "stdbuf": "-i -o -e",
    "caffeinate": "-t -w",
    "flock": "-w --timeout -E",
    "strace": "-e -o -p -s -u",
    "xvfb-run": "-n -s -e -f --server-args",
    "dotenv": "-e -f -c -v",
    "poetry run": "-C --directory",
    "pixi run": "-e --environment --manifest-path",
    "pipx run": "--spec --python",
    "pnpm exec": "-F --filter -C --dir",
}
# These take one operand of their own before the command: a duration, a lock file, a toolchain.
_WITH_OPERAND = {"chroot", "timeout", "gtimeout", "flock", "taskset", "chrt", "rustup run", "direnv exec"}
_PACKAGE_RUNNERS = {"npx", "npm exec", "pnpx", "bunx", "bun x", "pnpm dlx", "yarn dlx", "uvx", "uv tool run"}
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "source", ".")
_CHANGE_FOLDER = {"env": "-C --chdir", "sudo": "-D --chdir", "uv run": "--directory"}


def program_name(word: str) -> str:
    """`rm` for `/bin/rm`, and `git` for `git.exe`."""
    return word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe").removesuffix(".cmd")


def is_python(program: str) -> bool:
    return program.rstrip("0123456789.t") in ("python", "pypy", "py")


def unwrap(argv: list[str]) -> list[str]:
    """The command that `argv` really runs. A wrapper with nothing to run is left as it is."""
    return unwrap_with_folders(argv)[0]


def unwrap_with_folders(argv: list[str]) -> tuple[list[str], list[str]]:
    """That command, and the folders that its wrappers change to first."""
    folders: list[str] = []
    while argv and (inner := _inside(argv, folders)):
        argv = inner
    return argv, folders


def _inside(argv: list[str], folders: list[str]) -> list[str]:
    name, equals, _ = argv[0].partition("=")
    if equals and is_name(name):
        return argv[1:]
    program = program_name(argv[0])
    if is_python(program):
        return _module(argv)
    for length in (3, 2, 1):
        wrapper = " ".join([program, *argv[1:length]])
        if wrapper in _WRAPPERS:
            options = Options(argv[length:], _WRAPPERS[wrapper], stop=True)
            folders += options.values(_CHANGE_FOLDER.get(wrapper, ""))
            return _wrapped(wrapper, options)
    return []


def _wrapped(wrapper: str, options: Options) -> list[str]:
    inner = options.operands[1:] if wrapper in _WITH_OPERAND else options.operands
    if wrapper == "command" and options.has("-v -V"):
        return []
    if wrapper == "env":
        return " ".join(options.values("-S --split-string")).split() + (inner[1:] if inner[:1] == ["-"] else inner)
    if wrapper == "flock" and inner[:1] == ["-c"]:
        return ["sh", *inner]
    if wrapper in ("npx", "npm exec") and options.has("-c --call"):
        return ["sh", "-c", *options.values("-c --call")]
    if wrapper in _PACKAGE_RUNNERS and inner:
        unversioned = inner[0][:1] + inner[0][1:].partition("@")[0].partition("==")[0]
        return [unversioned, *(inner[2:] if inner[1:2] == ["--"] else inner[1:])]
    return inner[1:] if inner[:1] == ["--"] else inner


def _module(argv: list[str]) -> list[str]:
    """What follows Python's `-m`."""
    for at, word in enumerate(argv[1:], 1):
        if word.startswith("-m"):
            return [word[2:], *argv[at + 1 :]] if word[2:] else argv[at + 1 :]
        if word == "-c" or not (word.startswith("-") or argv[at - 1] in ("-W", "-X")):
            break
    return []


def script_of(argv: list[str], stdin: str | None, known_files: dict[str, str]) -> list[str]:
    """The script that a shell is given, if its text is known, then the script's arguments from `$0` on."""
    program = program_name(argv[0]) if argv else ""
    if program == "trap":
        return argv[1:2] if argv[2:] else []
    if program in ("su", "runuser"):
        return Options(argv[1:], "-c --command").values("-c --command")[:1]
    if program not in _SHELLS:
        return []
    options = Options(argv[1:], "-o -O --rcfile --init-file", stop=True)
    if options.has("-n"):
        return []
    if options.has("-c"):
        return options.operands
    reads_stdin = options.has("-s") or options.operands in ([], ["-"], ["/dev/stdin"])
    text = stdin if reads_stdin else known_files.get(options.operands[0].removeprefix("./"))
    return [text, *options.operands] if text else []
