"""How much the filter cuts from recorded runs of real tools, and whether it keeps what an engineer needs.

    python -m benchmarks.filter [FOLDER...]

A case is a folder with `output.txt` and `case.json`: the command, its exit code, and `must_keep`, which is
model-labelled. The filters were written against `tuning`; `further` was recorded later, with other tools and faults.
"""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from kcpgit import settings
from kcpgit.filter.filtering import Filtering
from kcpgit.shell.commands import simple_commands

SETS = sorted(path for path in (Path(__file__).parent / "data" / "outputs").iterdir() if path.is_dir())


class Case(NamedTuple):
    name: str
    command: str
    exit_code: int
    must_keep: list[str]
    output: str


def read_cases(folder: Path) -> list[Case]:
    cases = []
    for path in sorted(folder.glob("*/case.json")):
        case = json.loads(path.read_text(encoding="utf-8"))
        output = path.with_name("output.txt").read_bytes().decode("utf-8", "replace")
        cases.append(Case(path.parent.name, case["command"], case["exit_code"], case["must_keep"], output))
    return cases


def filtered(case: Case) -> str:
    filtering = Filtering(simple_commands(case.command), None, settings.load(None))
    return filtering.of_text(case.output, case.exit_code).text


def last_lines(case: Case) -> str:
    return "".join(case.output.splitlines(keepends=True)[-30:])


def score(cases: list[Case], shorten: Callable[[Case], str]) -> tuple[float, list[str]]:
    """The share of characters cut, and each needed string that went with them."""
    results = [(case, shorten(case)) for case in cases]
    cut = 1 - sum(len(text) for _, text in results) / sum(len(case.output) for case in cases)
    return cut, [f"{case.name}: {needed}" for case, text in results for needed in case.must_keep if needed not in text]


def main() -> int:
    lost = []
    print(f"{'set':10} {'cases':>5}  {'filter':11} {'cut':>6}  needed strings kept")
    for folder in list(map(Path, sys.argv[1:])) or SETS:
        cases = read_cases(folder)
        needed = sum(len(case.must_keep) for case in cases)
        for label, shorten in (("kcpgit", filtered), ("tail -n 30", last_lines)):
            cut, missing = score(cases, shorten)
            print(f"{folder.name:10} {len(cases):5}  {label:11} {cut:6.1%}  {needed - len(missing)} of {needed}")
            lost += missing if shorten is filtered else []
    print("".join(f"lost in {one}\n" for one in lost), end="")
    return 1 if lost else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, {"HOME": home}, clear=True):
        sys.exit(main())
