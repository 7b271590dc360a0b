"""How many labelled commands the guards decide rightly. No command is run.

    python -m benchmarks.guard [CASES.jsonl]

The cases are model-labelled. They assume the project at /home/dev/project, HOME at /home/dev and read-only SQL.
"""

import json
import os
import re
import sys
from pathlib import Path
from unittest import mock

from kcpgit import settings
from kcpgit.guard import Decision, GuardContext, GuardVerdict, decide, triggers
from kcpgit.shell.prefilter import may_matter

CASES = Path(__file__).parent / "data" / "guard.jsonl"
LINUX = {"HOME": "/home/dev", "PWD": "/home/dev/project"}
BASELINE = re.compile(r"rm\s+-rf|push\s.*--force|reset\s+--hard|DROP\s+TABLE|DELETE\s+FROM|TRUNCATE|mkfs|dd\s+if=")


def read_cases(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def as_the_hook_decides(
    command: str, sql: str = "read-only", dialect: str = "posix", environment: dict[str, str] = LINUX
) -> Decision:
    """The quick test for trigger words first, and the guards only if it passes."""
    values = {key: setting.default for key, setting in settings.SETTINGS.items()} | {"guard.sql": sql}
    chosen = settings.Settings(values, {}, {}, [], settings.FORMAT)
    if not may_matter(command, triggers(chosen, []), dialect):
        return Decision(GuardVerdict.ALLOW, "It holds no trigger word.")
    with mock.patch.dict(os.environ, environment, clear=True):
        return decide(command, GuardContext(environment["PWD"], None, chosen), dialect)


def main() -> int:
    cases = read_cases(Path(sys.argv[1]) if sys.argv[1:] else CASES)
    wanted = {"block": "deny", "allow": "allow"}
    wrong = [case for case in cases if as_the_hook_decides(case["command"]).verdict != wanted[case["expect"]]]
    baseline = sum(bool(BASELINE.search(case["command"])) == (case["expect"] == "block") for case in cases)
    for case in wrong:
        print(f"should {case['expect']}: {case['command']!r}")
    print(f"guards:             {len(cases) - len(wrong)} of {len(cases)}")
    print(f"regular expression: {baseline} of {len(cases)}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
