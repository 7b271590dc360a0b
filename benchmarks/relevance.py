"""When the prompt hook speaks, and when it stays silent, on real memories in stores of several sizes.

    python -m benchmarks.relevance SESSIONS NOTES GITBUGS [--model Xenova/all-MiniLM-L6-v2]

SESSIONS holds Claude Code transcripts, NOTES a folder for each project with its .claude/agent-memory, and GITBUGS a
corpus.jsonl. The rule's constants were chosen on the projects in `TUNED_ON`; the stores of all others are held out.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks import relevance_data
from benchmarks.relevance_data import Case
from benchmarks.stores import filled_store, scratch_world
from kcpgit import Store
from tests.world import World

TUNED_ON = ("django/django", "hadoop", "BobG1983+breaker", "InfernalRabbit+compose-envkit")
CHATTER = (Path(__file__).parent / "data" / "chatter.txt").read_text(encoding="utf-8").splitlines()
COLUMNS = (
    *("Back for a short prompt", "Back for a long one", "Other memories with it"),
    *("Silent on another project's short prompts", "On its long ones", "On chatter"),
)
FOREIGN_CASES = 120


class Trial(NamedTuple):
    row: str
    asked: list[Case]
    others: list[Case]
    """In the store too, but not asked for."""


def trials(fixes: list[Case], notes: list[Case], bugs: list[Case]) -> Iterator[Trial]:
    """Larger stores than there are past fixes are filled up with bug reports."""
    for start in range(0, 50, 5):
        yield Trial("Past fixes, 5", fixes[start : start + 5], [])
    yield Trial("Past fixes, 50", fixes[:50], [])
    yield Trial("Past fixes, 200", fixes, bugs[: 200 - len(fixes)])
    yield Trial(f"Past fixes, {len(fixes) + len(bugs):,}", fixes, bugs)
    projects = defaultdict(list)
    for note in notes:
        projects[note.project].append(note)
    for own in projects.values():
        if len(own) >= 30:
            yield Trial("Agents' notes, 5", own[:5], [])
            yield Trial("Agents' notes, 5", own[-5:], [])
            yield Trial("Agents' notes, 30 to 200", own, [])


def run(store: Store, trial: Trial, everything: list[Case]) -> Iterator[tuple[str, float]]:
    """An outcome for each prompt, under its column."""
    short, long, others, silent_short, silent_long, silent_chatter = COLUMNS
    for number, case in enumerate(trial.asked):
        for column, prompt in ((short, case.short_prompt), (long, case.long_prompt)):
            if prompt:
                given = [memory.id for memory in store.relevant(prompt)]
                yield column, f"case{number}" in given
                yield others, len(set(given) - {f"case{number}"})
    projects = {case.project for case in trial.asked + trial.others}
    foreign = [case for case in everything if case.project not in projects]
    for case in random.Random(trial.asked[0].text).sample(foreign, FOREIGN_CASES):
        yield silent_short, not store.relevant(case.short_prompt)
        if case.long_prompt:
            yield silent_long, not store.relevant(case.long_prompt)
    for prompt in CHATTER:
        yield silent_chatter, not store.relevant(prompt)


def table(world: World, title: str, chosen: list[Trial], everything: list[Case], model: str) -> None:
    outcomes: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for number, trial in enumerate(chosen):
        cases = enumerate(trial.asked + trial.others)
        memories = [{"id": f"case{at}", "text": case.text, "created": "2026-01-01T00:00:00Z"} for at, case in cases]
        store = filled_store(world, f"{title} {number}", memories, model)
        with store.snapshot():
            for column, outcome in run(store, trial, everything):
                outcomes[trial.row][column].append(outcome)
    print(f"\n| {title} | {' | '.join(COLUMNS)} |\n|---|{'---|' * len(COLUMNS)}")
    for row, columns in outcomes.items():
        print(f"| {row} | {' | '.join(cell(column, columns[column]) for column in COLUMNS)} |", flush=True)


def cell(column: str, outcomes: list[float]) -> str:
    if not outcomes:
        return ""
    if column == "Other memories with it":
        return f"{mean(outcomes):.2f}"
    return f"{mean(outcomes):.0%} of {len(outcomes):,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("sessions", "notes", "gitbugs"):
        parser.add_argument(name, metavar=name.upper(), type=Path)
    parser.add_argument("--model", default="", help="match by meaning too, with this embedding model")
    parser.add_argument("--held-out", action="store_true", help="skip the stores that were tuned on")
    arguments = parser.parse_args()
    fixes, notes = relevance_data.sessions(arguments.sessions), relevance_data.notes(arguments.notes)
    bugs = relevance_data.bug_reports(arguments.gitbugs)
    everything = [*fixes, *random.Random(0).sample(notes, 100), *random.Random(0).sample(bugs, 100)]
    with scratch_world() as world:
        for is_tuned in (False,) if arguments.held_out else (False, True):
            own = ([case for case in cases if (case.project in TUNED_ON) == is_tuned] for cases in (fixes, notes, bugs))
            table(world, "Tuned on" if is_tuned else "Held out", list(trials(*own)), everything, arguments.model)


if __name__ == "__main__":
    main()
