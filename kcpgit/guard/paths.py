"""Which paths can be deleted without loss: regenerable ones in the project, and scratch folders."""

import os

from kcpgit import places
from kcpgit.guard.decision import Scene
from kcpgit.shell.expansion import is_known, resolve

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
_NEVER = (".git", places.STORE)
_WILDCARDS = "*?["


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return bool(folder) and (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def real(target: str, cwd: str) -> str:
    """Where a command would really act: a link is followed, unless it is itself the target."""
    if not resolve(target, cwd):
        return ""
    folder, name = os.path.split(os.path.join(cwd, target))
    return os.path.normpath(os.path.join(os.path.realpath(folder), name))


def loss(target: str, cwd: str, scene: Scene, *, remote: bool = False) -> str:
    """Why deleting `target` recursively could lose something, to follow its name; "" if it could not."""
    pattern = _with_unknown_as_wildcard(target)
    if remote and pattern:
        parts = os.path.normpath(pattern).split("/")
        safe = (parts[:2] == ["", "tmp"] and _names_something(parts[2:])) or _is_output(parts, scene)
        return "" if safe and ".." not in parts else "is on another machine or in a container, and is not build output"
    path = real(pattern, cwd) if pattern else ""
    if not path:
        return "depends on a value that is unknown until the command runs"
    if _is_scratch(path, scene) and not (target.startswith("..") and is_within(cwd, scene.project)):
        return ""
    if not is_within(path, scene.project):
        return "is outside the project and is not a scratch folder"
    parts = _below(path, scene.project)
    if any(name in parts for name in _NEVER) and not _is_output(parts[: _first_of(parts, _NEVER)], scene):
        return "holds the project's history or memory"
    if _is_output(parts, scene) or _is_ignored_output(parts, scene):
        return ""
    if is_known(target) and _holds_no_folder(path, scene):
        return ""
    return "is not something that a build or an install makes again"


def _with_unknown_as_wildcard(target: str) -> str:
    """`build/$NAME` is as safe as `build/*`. Nothing can be said of a path that starts with an unknown."""
    if is_known(target):
        return target
    known = target.replace("`", "$").partition("$")[0]
    return known + "*" if known and ".." not in target else ""


def _below(path: str, folder: str) -> list[str]:
    return [name for name in path[len(folder) :].split(os.sep) if name]


def _first_of(parts: list[str], names: tuple[str, ...]) -> int:
    return next(at for at, name in enumerate(parts) if name in names)


def _names_something(parts: list[str]) -> bool:
    """False for a folder itself and for `*` in it."""
    return any(name.strip("*?.") for name in parts)


def _is_scratch(path: str, scene: Scene) -> bool:
    """A project or a home can itself lie in a temporary folder. It, and what lies beside it, is then no scratch."""
    for temporary in scene.temporary:
        if not is_within(path, temporary) or not _names_something(parts := _below(path, temporary)):
            continue
        kept = [_below(folder, temporary) for folder in (scene.project, scene.home) if is_within(folder, temporary)]
        if not any(_could_reach(parts, names[:-1] or names) for names in kept):
            return True
    return False


def _could_reach(parts: list[str], folder: list[str]) -> bool:
    from fnmatch import fnmatchcase

    return all(fnmatchcase(name, part) for part, name in zip(parts, folder, strict=False))


def _is_output(parts: list[str], scene: Scene) -> bool:
    own = [entry.strip("/") for entry in scene.settings["guard.regenerable"]]
    return any(
        name in _TOOL_NAMES.split()
        or name.startswith(_TOOL_PREFIXES)
        or name.endswith(tuple(_TOOL_SUFFIXES.split()))
        or (name in _OUTPUT_NAMES and "src" not in parts[:at])
        or name in own
        or "/".join(parts[: at + 1]) in own
        for at, name in enumerate(parts)
    )


def _is_ignored_output(parts: list[str], scene: Scene) -> bool:
    if not any(name in _DOUBTFUL_NAMES for name in parts):
        return False
    folder = "/".join(parts[: _first_of(parts, _DOUBTFUL_NAMES) + 1])
    if not os.path.lexists(os.path.join(scene.project, folder)):
        return parts[-1] in _DOUBTFUL_NAMES and "src" not in parts
    from kcpgit.git.repo import Repo

    return scene.checkout is not None and Repo(scene.checkout).is_ignored(folder)


def _holds_no_folder(path: str, scene: Scene) -> bool:
    """`rm -r` on one file is only `rm`, and a pattern is as safe as what it matches now."""
    if "**" in path:
        return False
    if not os.path.lexists(path) and any(mark in path[len(scene.project) :] for mark in _WILDCARDS):
        import glob

        matches = glob.glob(path[len(scene.project) + 1 :], root_dir=scene.project)
        return bool(matches) and all(_is_output(match.split(os.sep), scene) for match in matches)
    if os.path.lexists(path):
        return os.path.islink(path) or not os.path.isdir(path)
    return bool(os.path.splitext(path)[1])
