"""Whether one command runs what another did, so that its pass answers the other's failure."""

import re

from kcpgit.history.command_lines import TASKS_THAT_TEST, Invocation, Purpose

_SELECTING = "-k -m -t -run --grep --filter --testNamePattern --test-name-pattern --tests"
_EXCLUDING = "--deselect --ignore --skip --exclude"
_VERBOSITY = re.compile(r"-[qvxs]+|--(?:verbos\w+|quiet|tb|no-header|color)(?:=.*)?|\d")
_TASK_WORDS = ("test", "tests", "run", "discover")
_LANGUAGES = (
    ("pytest", "py.test", "unittest", "nosetests", "tox", "nox", "runtests.py", "manage.py"),
    ("jest", "vitest", "mocha", "ava", "node", "npm", "pnpm", "yarn", "bun"),
    ("mvn", "mvnw", "gradle", "gradlew"),
    ("rspec", "rake"),
)
_FOR_ANY_LANGUAGE = ("make", "just", "task", "bazel")
_BUILD_BEFORE_TESTING = ("go", "cargo", "dotnet", "swift", "mix", "sbt", *TASKS_THAT_TEST)
_BUILDING_TASKS = ("build", "compile", "check")

Name = tuple[str, ...]
"""A path or a test's id, in pieces: `tests/test_a.py::test_b` and `tests.test_a.test_b` are the same."""


def is_rerun(later: Invocation, failed: Invocation, failing_tests: list[str]) -> bool:
    if later.purpose is Purpose.TEST and (failed.purpose is Purpose.TEST or _only_builds(failed)):
        return _runs_the_tests(later, failed, failing_tests)
    if later.name != failed.name or _inline_code(later) != _inline_code(failed):
        return False
    if failed.name == "make" and _targets(failed) in ([], [("all",)]):  # By custom, checking builds all first.
        return set(_targets(later)) <= {("all",), ("check",)}
    if _only_builds(later) != _only_builds(failed):
        return False
    return [name[-1] for name in _targets(later)] == [name[-1] for name in _targets(failed)]


def is_run_differently(later: Invocation, failed: Invocation) -> bool:
    """Whether the rerun has another program, option or variable, so that the way it was run may be the fix."""
    return _manner(later) != _manner(failed)


def runners_like(runner: str) -> tuple[str, ...]:
    """The programs that may run the same tests."""
    return next((runners for runners in _LANGUAGES if runner in runners), (runner,))


def _only_builds(run: Invocation) -> bool:
    """As `cargo build`: whatever stops it stops that tool's tests too."""
    tasks = [word for word in run.options.operands if word.isalpha() and word != "clean"]
    return run.name in _BUILD_BEFORE_TESTING and bool(tasks) and all(task in _BUILDING_TASKS for task in tasks)


def _runs_the_tests(later: Invocation, failed: Invocation, failing_tests: list[str]) -> bool:
    if not _is_same_language(later.name, failed.name):
        return False
    if not set(later.options.values(_EXCLUDING)) <= set(failed.options.values(_EXCLUDING)):
        return False
    selectors = _selectors(later)
    selects_as_much = not selectors or selectors == _selectors(failed)
    failed_targets = _targets(failed) or [()]
    if selects_as_much and all(_is_targeted(later, target) for target in failed_targets):
        return True
    return bool(failing_tests) and all(_is_selected(later, test) for test in failing_tests)


def _is_same_language(runner: str, other: str) -> bool:
    if runner in _FOR_ANY_LANGUAGE or other in _FOR_ANY_LANGUAGE:
        return True
    return other in runners_like(runner)


def _is_selected(run: Invocation, test: str) -> bool:
    return _is_targeted(run, _pieces(test)) and all(selector.strip("^$*") in test for selector in _selectors(run))


def _selectors(run: Invocation) -> list[str]:
    """Maven's is a property: `-Dtest=CartTest#adds`."""
    properties = [value.removeprefix("test=") for value in run.options.values("-D") if value.startswith("test=")]
    return [*run.options.values(_SELECTING), *(value.replace("#", ".") for value in properties)]


def _is_targeted(run: Invocation, name: Name) -> bool:
    """A run with no targets covers everything."""
    targets = _targets(run)
    return not targets or any(_contains(target, name) for target in targets)


def _contains(outer: Name, inner: Name) -> bool:
    """Whether `inner` is `outer` or lies within it. Either may have been typed in a folder further down."""
    from_above = any(inner[start : start + len(outer)] == outer for start in range(len(inner)))
    from_below = any(inner[: len(outer) - start] == outer[start:] for start in range(len(outer)))
    return from_above or from_below


def _targets(run: Invocation) -> list[Name]:
    """The operands that say what to run: not counts, variables, or the `test` of `npm test`."""
    operands = [word for word in run.options.operands if not word.isdecimal() and "=" not in word]
    tasks = [*_TASK_WORDS] if run.purpose is Purpose.TEST else []
    if run.name in _BUILD_BEFORE_TESTING and (tasks or _only_builds(run)):
        tasks += ["clean", *_BUILDING_TASKS, *TASKS_THAT_TEST.get(run.name, ())]
    while operands and operands[0] in tasks:
        del operands[0]
    return [name for name in map(_pieces, operands) if name]


def _pieces(name: str) -> Name:
    without_parameters = name.partition("[")[0]
    return tuple(piece for piece in re.split(r"[/\\.:]", without_parameters) if piece not in ("", "py"))


def _inline_code(run: Invocation) -> list[str]:
    if not run.is_inline_code:
        return []
    return " ".join([*run.options.values("-c"), run.command.stdin or ""]).split()


def _manner(run: Invocation) -> set[str]:
    """The words that say how to run, as against what to run and how much to print."""
    what = {*run.options.operands, *run.options.values(_SELECTING), *_SELECTING.split()}
    words = {word for word in run.command.words if word not in what or "=" in word}
    words = {word for word in words if not _VERBOSITY.fullmatch(word) and not word.endswith(f"/{run.name}")}
    variables = {f"{name}={value}" for name, value in run.command.assigned.items()}
    return (words | variables) - {run.name}
