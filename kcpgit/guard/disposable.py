"""Which paths can be deleted without loss: build output in the project, scratch, and what the session made."""

import glob
import os
import posixpath
from enum import Enum
from fnmatch import fnmatchcase

from kcpgit import places
from kcpgit.guard.context import GuardContext, ask_git
from kcpgit.shell import paths

# Names that only tools use.
_TOOL_NAMES = """
    node_modules bower_components __pycache__ __pypackages__ .pytest_cache .mypy_cache .ruff_cache .pytype .pyre
    .hypothesis .tox .nox .venv venv .eggs htmlcov .ipynb_checkpoints .gradle .kotlin .next .nuxt .output .svelte-kit
    .angular .astro .docusaurus .expo .turbo .vite .parcel-cache .cache .sass-cache .nyc_output .eslintcache
    .pnpm-store storybook-static playwright-report test-results test-output TestResults .terraform .terragrunt-cache
    .serverless .aws-sam cdk.out CMakeFiles CMakeCache.txt autom4te.cache _build .build _site DerivedData Pods
    .dart_tool .stack-work dist-newstyle .zig-cache zig-out .tmp .DS_Store Thumbs.db coverage.xml lcov.info nohup.out
"""
_TOOL_PREFIXES = (".coverage", "cmake-build-", "bazel-", ".venv-", ".phpunit.")
_TOOL_SUFFIXES = """
    .egg-info .dist-info .pyc .pyo .py[co] .py[cod] .class .o .obj .gcda .gcno .profraw .dSYM .tsbuildinfo .log .tmp
    .js.map .css.map .swp .swo .orig .rej .bak ~
"""
# Ordinary words: below src/ they name source code.
_OUTPUT_NAMES = ("build", "builddir", "dist", "out", "target", "obj", "coverage", "tmp", "temp", "scratch")
# Source in one project and output in the next, so git is asked.
_DOUBTFUL_NAMES = ("bin", "vendor", "deps", "env", "site", "generated", "logs", "cache")
_IRREPLACEABLE = (".git", places.STORE)


class Loss(Enum):
    """Why deleting a path could lose something. Each value is worded to follow "which"."""

    REMOTE = "is on another machine or in a container, and is not build output"
    UNKNOWN = "depends on a value that is unknown until the command runs"
    OUTSIDE = "is outside the project and is not a scratch folder"
    HISTORY = "holds the project's history or memory"
    SOURCE = "is not something that a build or an install makes again"
    MISSING = "is not there at present, so this step can probably be left out"


def acted_on(target: str, cwd: str) -> str:
    """Where a command would really act; "" if that is unknown. A link is followed, unless it is itself the target."""
    path = paths.join(cwd, target)
    if not path:
        return ""
    folder, name = posixpath.split(path)
    return paths.resolve(name, paths.real(folder.removesuffix("/") + "/"))


def loss(target: str, cwd: str, context: GuardContext, *, remote: bool = False) -> Loss | None:
    """What deleting `target`, with everything below it, could lose."""
    pattern = _with_unknown_as_wildcard(target)
    if not pattern:
        return Loss.UNKNOWN
    if remote:
        return _remote_loss(pattern, context)
    path = acted_on(pattern, cwd)
    if not path:
        return Loss.UNKNOWN
    is_in_project = paths.is_within(path, context.project)
    is_memory = is_in_project and paths.names_below(path, context.project)[:1] == [places.STORE]
    if context.is_made(path) and not is_memory:
        return None
    leaves_project = target.startswith("..") and paths.is_within(cwd, context.project)
    if _is_scratch(path, context) and not leaves_project:
        return None
    if not is_in_project:
        return Loss.OUTSIDE
    names = paths.names_below(path, context.project)
    kept = _up_to(names, _IRREPLACEABLE)
    if kept and not _is_output(kept[:-1], context):
        return Loss.HISTORY
    if _is_output(names, context) or _is_ignored_output(names, context):
        return None
    if paths.is_known(target) and _holds_no_folder(path, context):
        return None
    is_missing = "*" not in path and os.path.isdir(posixpath.dirname(path)) and not os.path.lexists(path)
    return Loss.MISSING if is_missing else Loss.SOURCE  # Not every host says where its shell stands.


def _remote_loss(pattern: str, context: GuardContext) -> Loss | None:
    names = posixpath.normpath(pattern).split("/")
    is_scratch = names[:2] == ["", "tmp"] and _names_something(names[2:])
    if ".." not in names and (is_scratch or _is_output(names, context)):
        return None
    return Loss.REMOTE


def _with_unknown_as_wildcard(target: str) -> str:
    """`build/$NAME` is as safe as `build/*`. Nothing can be said of a path that starts with an unknown."""
    if paths.is_known(target):
        return target
    known_start = target.replace("`", "$").partition("$")[0]
    if not known_start or ".." in target:
        return ""
    return known_start + "*"


def _up_to(names: list[str], wanted: tuple[str, ...]) -> list[str]:
    """The names up to and with the first that is `wanted`; none if there is no such name."""
    for index, name in enumerate(names):
        if name in wanted:
            return names[: index + 1]
    return []


def _names_something(names: list[str]) -> bool:
    """False for a folder itself, and for `*` in it."""
    return any(name.strip("*?.") for name in names)


def _is_scratch(path: str, context: GuardContext) -> bool:
    for temporary in context.temporary_folders:
        if not paths.is_within(path, temporary):
            continue
        names = paths.names_below(path, temporary)
        reaches_project = _could_reach(names, context.project, temporary)
        reaches_home = _could_reach(names, context.home, temporary)
        if _names_something(names) and not reaches_project and not reaches_home:
            return True
    return False


def _could_reach(patterns: list[str], folder: str, temporary: str) -> bool:
    """A project or a home can itself lie in a temporary folder. It, and what lies beside it, is then no scratch."""
    if not paths.is_within(folder, temporary):
        return False
    names = paths.names_below(folder, temporary)
    surroundings = names[:-1] or names
    return all(fnmatchcase(name, pattern) for pattern, name in zip(patterns, surroundings, strict=False))


def _is_output(names: list[str], context: GuardContext) -> bool:
    """Whether the path with these names is, or lies in, something that a tool makes."""
    teams_own = [entry.strip("/") for entry in context.settings["guard.regenerable"]]
    for index, name in enumerate(names):
        if name in _TOOL_NAMES.split() or name.startswith(_TOOL_PREFIXES):
            return True
        if name.endswith(tuple(_TOOL_SUFFIXES.split())):
            return True
        if name in _OUTPUT_NAMES and "src" not in names[:index]:
            return True
        if name in teams_own or "/".join(names[: index + 1]) in teams_own:
            return True
    return False


def _is_ignored_output(names: list[str], context: GuardContext) -> bool:
    folder = "/".join(_up_to(names, _DOUBTFUL_NAMES))
    if not folder:
        return False
    if not os.path.lexists(os.path.join(context.project, folder)):
        return names[-1] in _DOUBTFUL_NAMES and "src" not in names
    return context.checkout is not None and ask_git(context.checkout).repo.is_ignored(folder)


def _holds_no_folder(path: str, context: GuardContext) -> bool:
    """`rm -r` on one file is only `rm`, and a pattern is as safe as what it matches now."""
    if "**" in path:
        return False
    if os.path.lexists(path):
        return os.path.islink(path) or not os.path.isdir(path)
    relative = "/".join(paths.names_below(path, context.project))
    if not any(wildcard in relative for wildcard in "*?["):
        return bool(posixpath.splitext(path)[1])
    matches = glob.glob(relative, root_dir=context.project)
    return bool(matches) and all(_is_disposable_match(match, context) for match in matches)


def _is_disposable_match(relative: str, context: GuardContext) -> bool:
    names = relative.replace(os.sep, "/").split("/")
    return _is_output(names, context) or context.is_made("/".join([context.project, *names]))
