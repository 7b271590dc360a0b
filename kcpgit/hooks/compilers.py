"""Running the project's own compilers for a syntax check. One that came through git is never run."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from kcpgit.git.provenance import is_tracked

_SECONDS = 8
_NEWER_PYTHONS = 6
_COMPILE = "import sys; compile(open(sys.argv[1], 'rb').read(), 'file', 'exec'); print('valid')"
# With --listFilesOnly, tsc reports syntax errors and checks no types. Given a file, it reads no tsconfig.json.
_TSC_OPTIONS = ("--listFilesOnly", "--noResolve", "--noLib", "--target", "esnext", "--pretty", "false")


def newer_python_accepts(path: str, search_path: str) -> bool:
    """The project may use syntax that is newer than the Python that kcpgit runs on."""
    own = sys.version_info.minor
    for minor in range(own + _NEWER_PYTHONS, own, -1):
        python = _installed(f"python3.{minor}", search_path)
        if python and _output([python, "-I", "-S", "-c", _COMPILE, path]).strip():
            return True
    return False


def typescript_report(path: str, search_path: str) -> str:
    """What the nearest `node_modules/typescript` says of the file; "" if there is none that may be run."""
    for folder in Path(path).parents:
        modules = folder / "node_modules"
        compiler = modules / "typescript" / "bin" / "tsc"
        if not compiler.is_file():
            continue
        node = _installed("node", search_path)
        # Any package beside the compiler counts, since it could load one.
        if not node or is_tracked(str(modules)) or is_tracked(str(modules / "typescript")):
            return ""
        return _output([node, str(compiler), *_TSC_OPTIONS, path])
    return ""


def _installed(name: str, search_path: str) -> str | None:
    """The first program of this name that git does not track."""
    for folder in search_path.split(os.pathsep):
        program = shutil.which(os.path.join(folder, name)) if os.path.isabs(folder) else None
        if program and not is_tracked(program):
            return program
    return None


def _output(argv: list[str]) -> str:
    """It runs in the file system's root, where neither it nor a version manager finds the project's configuration."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NODE_")}
    try:
        done = subprocess.run(
            argv, cwd=os.sep, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
        )
    except subprocess.TimeoutExpired:
        return ""
    return done.stdout.decode("utf-8", "replace")
