"""Shell functions that send noisy programs through the runner: the only way to filter a failure in Claude Code.

Claude Code sources this text before every shell call, so one syntax error would break them all. Only names of a strict
form and quoted paths ever enter it.
"""

import os
import re
import shlex
import sys

import kcpgit
from kcpgit.manifests import catalogue
from kcpgit.places import Checkout
from kcpgit.settings import Settings

_NAME = re.compile(r"(?:\./)?[A-Za-z0-9_][A-Za-z0-9_.+-]*", re.ASCII)
_RUNNERS = ("python3", "pip3", "npx", "bunx", "uvx", "pipenv", "bundle", "timeout")
_PROJECT_PROGRAMS = (
    *("./mvnw", "./gradlew", "./configure", "vendor/bin/phpunit", "./vendor/bin/phpunit"),
    *(f"{env}/bin/{name}" for env in (".venv", "./.venv", "venv") for name in ("python", "pytest", "pip", "ruff")),
)
# Everyday commands that fail briefly, and words that the shell or these functions rely on.
_NEVER = (
    "git gh kcpgit alias bg break builtin case cd command continue coproc declare do done echo elif else esac eval "
    "exec exit export false fg fi for function if in jobs kill let local printf pwd read readonly return select set "
    "shift shopt source test then time trap true type typeset ulimit umask unalias unset until wait while"
)

# This must work when kcpgit is broken or gone. Python sets LC_CTYPE and ignores SIGPIPE; both are undone here.
_START = """
import os, sys
mode, locale, *argv = sys.argv[1:]
os.environ.update(LC_CTYPE=locale) if locale else os.environ.pop("LC_CTYPE", None)
sys.path += {folders!r}
try:
    from kcpgit.hooks.runner import from_shell_function
except Exception:
    import signal
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv("/bin/sh", ["sh", "-c", 'exec "$@"', "sh", *argv])
from_shell_function(mode, argv)
"""

# Descriptor 9 remembers where the agent's output goes; any other standard output is a pipe or a redirect. A subshell
# may be a background job, whose command must end when it is killed.
_FUNCTIONS = """
# kcpgit filters noisy commands. `command NAME` runs one plainly; `kcpgit config filter.shell_functions off`, all.
if [ -n "${{BASH_VERSION-}}${{ZSH_VERSION-}}" ] && [ -x {python} ]; then
  exec 9>&1
  _kcpgit_start() {{ {python} -I -S -c {start} "$@"; }}
  _kcpgit_run() {{
    if [ /dev/fd/1 -ef /dev/fd/9 ]; then _kcpgit_start filter "${{LC_CTYPE-}}" "$@" 9>&-
    elif [ -p /dev/fd/1 ] || [ "${{BASH_SUBSHELL-0}}${{ZSH_SUBSHELL-0}}" = 00 ]; then command "$@" 9>&-
    else _kcpgit_start plain "${{LC_CTYPE-}}" "$@" 9>&-
    fi
  }}
  for _kcpgit_name in {names}; do
    case $_kcpgit_name in
      */*) case ${{SHELLOPTS-}} in *posix*) continue;; esac;;
      *) command -v "$_kcpgit_name" || [ -x ".venv/bin/$_kcpgit_name" ] || [ -x "venv/bin/$_kcpgit_name" ] || continue;;
    esac
    typeset -f "$_kcpgit_name" || eval "function $_kcpgit_name {{ _kcpgit_run $_kcpgit_name \\"\\$@\\"; }}"
  done >/dev/null 2>&1
  unset _kcpgit_name
  command -v kcpgit >/dev/null 2>&1 || kcpgit() {{ {python} -P -m kcpgit "$@"; }}
fi
"""


def shell_functions(checkout: Checkout | None, settings: Settings) -> str:
    """The text for CLAUDE_ENV_FILE; empty when it is switched off. A program that is not installed gets no function."""
    if not (settings["filter.enabled"] and settings["filter.shell_functions"]) or os.name != "posix":
        return ""
    package_home = os.path.dirname(os.path.dirname(os.path.abspath(kcpgit.__file__)))
    folders = [package_home, *(folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages")))]
    return _FUNCTIONS.format(
        python=shlex.quote(sys.executable),
        start=shlex.quote(_START.format(folders=list(dict.fromkeys(folders)))),
        names=" ".join([*_noisy_programs(checkout), *_PROJECT_PROGRAMS]),
    )


def _noisy_programs(checkout: Checkout | None) -> list[str]:
    names = set(_RUNNERS)
    for manifest in catalogue.load_catalogue(checkout).manifests:
        if manifest.mode not in ("", "none"):
            names.update(manifest.programs)
            names.update([] if manifest.is_bundled else [f"./{program}" for program in manifest.programs])
    return sorted(name for name in names.difference(_NEVER.split()) if _NAME.fullmatch(name))
