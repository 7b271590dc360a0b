"""Shell functions that send noisy programs through the runner: the only way to filter a failure in Claude Code.

Claude Code sources them before every shell call, so one syntax error would break every call. Only names of a strict
form and quoted paths ever enter the text.
"""

import os
import re
import shlex
import shutil
import sys
from string import Template

import kcpgit
from kcpgit import files
from kcpgit.manifests.catalogue import load_catalogue
from kcpgit.places import Checkout
from kcpgit.settings import Settings

_NAME = re.compile(r"(?:\./)?[A-Za-z0-9_][A-Za-z0-9_.+-]*")
_RUNNERS = ("python3", "pip3", "npx", "bunx", "uvx", "pipenv", "bundle", "timeout")
_PROJECT_PROGRAMS = ("./mvnw", "./gradlew", "./configure", "vendor/bin/phpunit", "./vendor/bin/phpunit")
_VENVS = (".venv", "./.venv", "venv")
_VENV_PROGRAMS = ("python", "pytest", "pip", "ruff")
# Everyday commands that fail briefly, and words that the shell or these functions rely on.
_NEVER = (
    "git gh kcpgit alias bg break builtin case cd command continue coproc declare do done echo elif else esac eval "
    "exec exit export false fg fi for function if in jobs kill let local printf pwd read readonly return select set "
    "shift shopt source test then time trap true type typeset ulimit umask unalias unset until wait whence where "
    "which while"
)

# This must work when kcpgit is broken or gone. Python sets LC_CTYPE and ignores SIGPIPE; both are undone here.
_START = """
import os, sys
agent_output, locale, *argv = sys.argv[1:]
if locale:
    os.environ["LC_CTYPE"] = locale
else:
    os.environ.pop("LC_CTYPE", None)
sys.path += {folders!r}
try:
    from kcpgit.hooks.runner import from_shell_function
    agent_inode = int(agent_output.split()[0])
except Exception:
    import signal
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv("/bin/sh", ["sh", "-c", 'exec "$@"', "sh", *argv])
from_shell_function(agent_inode, argv)
"""

_FUNCTIONS = r"""
# kcpgit filters noisy commands. `command NAME` runs one plainly; `kcpgit config filter.shell_functions off`, all.
[ -x @python ] || return 0
command -v kcpgit >/dev/null 2>&1 || function kcpgit { @python -P -m kcpgit "$@@"; }

# In the background a function is a subshell, so $! would not be the program. A trace would show the function's body.
case "${BASH_EXECUTION_STRING-}${ZSH_EXECUTION_STRING-} " in
  *[!\&\<\>\|]\&[!\&\>]* | *coproc* | *"set -x"* | *"set -"[eu]x* | *"set -eux"* | *xtrace*) return 0;;
esac

# The agent's output is known by its inode. A descriptor kept open for the purpose would leak into every daemon.
function _kcpgit_identify_output { { { _kcpgit_output=$(@ls -Ldi /dev/fd/9); } 9>&1; } 2>/dev/null; }
_kcpgit_identify_output || return 0
_kcpgit_agent_output=$_kcpgit_output
_kcpgit_start=@start

# A subshell may still be a background job of a sourced script. The runner ends the program when that is killed.
function _kcpgit_may_be_a_job { [ "${BASH_SUBSHELL-0}${ZSH_SUBSHELL-0}" != 00 ] && [ ! -p /dev/fd/1 ]; }

function _kcpgit_run {
  if _kcpgit_identify_output && [ "$_kcpgit_output" = "$_kcpgit_agent_output" ] || _kcpgit_may_be_a_job; then
    @python -I -S -c "$_kcpgit_start" "$_kcpgit_agent_output" "${LC_CTYPE-}" "$@@"
  else
    command "$@@"
  fi
}

# Run a look-up such as `type -p NAME` as if none of these functions existed.
function _kcpgit_look_up {
  (
    for _kcpgit_name in "$@@"; do
      case $(typeset -f -- "$_kcpgit_name") in *_kcpgit_*) unset -f -- "$_kcpgit_name";; esac
    done 2>/dev/null
    "$@@"
  )
}

function _kcpgit_command {
  case ${1-} in
    -*[vV]*) _kcpgit_look_up command "$@@";;
    *) builtin command "$@@";;
  esac
}

# Define the function $1 to run $2, unless the user has one of that name.
function _kcpgit_define { typeset -f "$1" || eval "function $1 { $2 \"\$@@\"; }"; }

{
  for _kcpgit_name in @names; do
    case $_kcpgit_name in
      */*) case ${SHELLOPTS-} in *posix*) continue;; esac;;
      *) command -v "$_kcpgit_name" || [ -x ".venv/bin/$_kcpgit_name" ] || [ -x "venv/bin/$_kcpgit_name" ] || continue;;
    esac
    _kcpgit_define "$_kcpgit_name" "_kcpgit_run $_kcpgit_name"
  done
  for _kcpgit_name in type ${ZSH_VERSION+which} ${ZSH_VERSION+whence} ${ZSH_VERSION+where}; do
    _kcpgit_define "$_kcpgit_name" "_kcpgit_look_up $_kcpgit_name"
  done
  _kcpgit_define command _kcpgit_command
} >/dev/null 2>&1
unset _kcpgit_name
"""


class _Script(Template):
    delimiter = "@"


def define(env_file: str, checkout: Checkout | None, settings: Settings) -> None:
    """Have the host's `env_file` define the functions, unless they are switched off.

    They stand in a file beside it. Claude Code copies `env_file` into each shell's command line, where `pkill -f jest`
    would match our list of programs.
    """
    ls = shutil.which("ls", path=os.defpath)
    if not (settings["filter.enabled"] and settings["filter.shell_functions"] and os.name == "posix" and ls):
        return
    script = _Script(_FUNCTIONS).substitute(
        python=shlex.quote(sys.executable),
        ls=shlex.quote(ls),
        start=shlex.quote(_START.format(folders=_import_path())),
        names=" ".join(wrapped_programs(checkout)),
    )
    path = os.path.abspath(f"{env_file}.kcpgit")
    files.replace(path, os.fsencode(script), private=True, durable=False)
    quoted = shlex.quote(path)
    line = os.fsencode(f'if [ -n "${{BASH_VERSION-}}${{ZSH_VERSION-}}" ] && [ -r {quoted} ]; then . {quoted}; fi\n')
    with open(env_file, "a+b") as file:
        file.seek(0)
        if line not in file.read():
            file.write(b"\n" + line)


def wrapped_programs(checkout: Checkout | None) -> list[str]:
    """The names that get a function, if such a program is installed."""
    names = set(_RUNNERS)
    for manifest in load_catalogue(checkout).manifests:
        if manifest.mode in ("", "none"):
            continue
        names.update(manifest.programs)
        if not manifest.is_bundled:
            names.update(f"./{program}" for program in manifest.programs)
    safe_names = sorted(name for name in names.difference(_NEVER.split()) if _NAME.fullmatch(name))
    in_venvs = [f"{venv}/bin/{program}" for venv in _VENVS for program in _VENV_PROGRAMS]
    return [*safe_names, *_PROJECT_PROGRAMS, *in_venvs]


def _import_path() -> list[str]:
    """Where the runner finds kcpgit and its libraries: it starts without `site`, which is faster."""
    package_home = os.path.dirname(os.path.dirname(os.path.abspath(kcpgit.__file__)))
    libraries = [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
    return list(dict.fromkeys([package_home, *libraries]))
