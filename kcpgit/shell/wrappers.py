"""Programs that only start another one: `sudo`, `timeout`, `uv run`, `python -m`, `npx` and their like."""

from kcpgit.shell.options import GivenOptions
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
        ("gsudo", "chroot", "corepack", "cross-env", "taskset", "chrt", "rustup run", "direnv exec", "kcpgit run"), ""
    ),
    **dict.fromkeys(("npx", "npm exec", "pnpx", "bunx"), _NPX),
    **dict.fromkeys(("uv run", "uvx", "uv tool run"), _UV),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), _CONDA),
    **dict.fromkeys(("timeout", "gtimeout"), "-s --signal -k --kill-after"),
    "sudo": "-u --user -g --group -h --host -p --prompt -C -D --chdir -R -T -U -r -t",
    "wsl": "-d --distribution -u --user --cd",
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
_CHANGE_FOLDER = {"env": "-C --chdir", "sudo": "-D --chdir", "uv run": "--directory", "wsl": "--cd"}
_WINDOWS_EXTENSIONS = (".exe", ".cmd", ".com")


def program_name(word: str) -> str:
    """`rm` for `/bin/rm`, and `git` for `Git.exe`."""
    name = word.replace("\\", "/").rpartition("/")[2]
    if name.lower().endswith(_WINDOWS_EXTENSIONS):
        return name.lower().rpartition(".")[0]
    return name


def is_python(program: str) -> bool:
    return program.rstrip("0123456789.t") in ("python", "pypy", "py")


def unwrap(argv: list[str]) -> tuple[list[str], list[str]]:
    """The command that `argv` really runs, and the folders that its wrappers change to first.

    A wrapper with nothing to run is left as it is.
    """
    folders: list[str] = []
    while argv:
        inner = _inside(argv, folders)
        if not inner:
            break
        argv = inner
    return argv, folders


def _inside(argv: list[str], folders: list[str]) -> list[str]:
    """The command that the outermost wrapper runs, if there is one. Any folder that it changes to joins `folders`."""
    name, equals, _ = argv[0].partition("=")
    if equals and is_name(name):
        return argv[1:]
    program = program_name(argv[0])
    if is_python(program):
        return _python_module(argv)
    for length in (3, 2, 1):
        wrapper = " ".join([program, *argv[1:length]])
        if wrapper in _WRAPPERS:
            options = GivenOptions(argv[length:], _WRAPPERS[wrapper], stop=True)
            folders += options.values(_CHANGE_FOLDER.get(wrapper, ""))
            return _wrapped(wrapper, options)
    return []


def _wrapped(wrapper: str, options: GivenOptions) -> list[str]:
    inner = options.operands
    if wrapper in _WITH_OPERAND:
        inner = inner[1:]
    if wrapper == "command" and options.has("-v -V"):
        return []
    if wrapper == "env":
        split = " ".join(options.values("-S --split-string")).split()
        return split + _without_leading("-", inner)
    if wrapper == "flock" and inner[:1] == ["-c"]:
        return ["sh", *inner]
    if wrapper in ("npx", "npm exec") and options.has("-c --call"):
        return ["sh", "-c", *options.values("-c --call")]
    if wrapper in _PACKAGE_RUNNERS and inner:
        return [_without_version(inner[0]), *_without_leading("--", inner[1:])]
    return _without_leading("--", inner)


def _without_leading(word: str, words: list[str]) -> list[str]:
    return words[1:] if words[:1] == [word] else words


def _without_version(package: str) -> str:
    """`tsc` for `tsc@5`. An `@` at the very start belongs to an npm scope."""
    return package[:1] + package[1:].partition("@")[0].partition("==")[0]


def _python_module(argv: list[str]) -> list[str]:
    """What follows Python's `-m`."""
    for index, word in enumerate(argv[1:], 1):
        if word == "-m":
            return argv[index + 1 :]
        if word.startswith("-m"):
            return [word[2:], *argv[index + 1 :]]
        is_option = word.startswith("-") or argv[index - 1] in ("-W", "-X")
        if word == "-c" or not is_option:
            break
    return []
