"""Whether a repository's own history comes back when it should: `python -m benchmarks.precedents REPOSITORY`.

REPOSITORY is a clone. It is cloned again, and checked out at `--at`, or else 3,000 commits before its HEAD. Each later
commit that cites one of the 11,000 before that point by hash is a question: its subject and its files.

With `--sessions` or `--other`, prompts from other projects are put to the prompt hook's rule, which should be silent.
"""

import argparse
import os
import random
import re
import sqlite3
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import cited_commits, relevance_data
from benchmarks.cited_commits import LogEntry, Question
from kcpgit import Store
from kcpgit.history.precedents import finding
from kcpgit.search.lexicon import ENGLISH
from tests.world import World

EARLIER_COMMITS = 11_000
PROMPTS_OF_A_PROJECT = 150
SILENCE = 0.95

Finder = Callable[[LogEntry], list[str]]


def by_git_log(earlier: list[LogEntry]) -> Finder:
    """What `git log -- FILES` lists."""
    return lambda change: [entry.id for entry in earlier if not set(entry.files).isdisjoint(change.files)]


def by_fts5(earlier: list[LogEntry]) -> Finder:
    """Any of the subject's words, ranked by BM25."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE messages USING fts5 (id UNINDEXED, text, tokenize = 'porter unicode61')")
    rows = [(entry.id, f"{entry.subject}\n{entry.body}") for entry in earlier]
    database.executemany("INSERT INTO messages VALUES (?, ?)", rows)

    def find(change: LogEntry) -> list[str]:
        words = sorted(set(re.findall(r"[^\W_]+", change.subject.lower())) - ENGLISH)
        expression = " OR ".join(f'"{word}"' for word in words) or '""'
        statement = "SELECT id FROM messages WHERE messages MATCH ? ORDER BY rank LIMIT 10"
        return [id for (id,) in database.execute(statement, (expression,))]

    return find


def recall(questions: list[Question], find: Finder) -> float:
    return sum(not question.cited.isdisjoint(find(question.change)[:10]) for question in questions) / len(questions)


def told(store: Store, prompt: str) -> list[str]:
    assert store.checkout
    return [precedent.id for precedent in finding.find(store.checkout, prompt, "", with_commits=True)]


def report_recall(store: Store, questions: list[Question], earlier: list[LogEntry]) -> float:
    def by_kcpgit(change: LogEntry) -> list[str]:
        return [commit["id"] for commit in store.search_commits(change.subject, paths=change.files)]

    ours = recall(questions, by_kcpgit)
    print(f"Recall@10 of the cited commit, {len(questions)} questions")
    print(f"  git log -- FILES      {recall(questions, by_git_log(earlier)):.2f}")
    print(f"  FTS5 on the message   {recall(questions, by_fts5(earlier)):.2f}")
    print(f"  kcpgit                {ours:.2f}   (from the whole history, not only the last {EARLIER_COMMITS:,})")
    answers = [(question.cited, told(store, question.change.subject)) for question in questions]
    speaks = sum(bool(ids) for _, ids in answers) / len(answers)
    gives_it = sum(not cited.isdisjoint(ids) for cited, ids in answers) / len(answers)
    print(
        f"With the subject as a prompt, the hook speaks for {speaks:.0%}, and gives the cited commit for {gives_it:.0%}"
    )
    return ours


def foreign_prompts(sessions: Path | None, others: list[Path]) -> dict[str, list[str]]:
    prompts = {}
    if sessions:
        cases = relevance_data.sessions(sessions)
        prompts["titles of the sessions' tasks"] = [case.short_prompt for case in cases]
        prompts["the sessions' whole prompts"] = [case.long_prompt for case in cases]
    for other in others:
        subjects = [entry.subject.rpartition(": ")[2] for entry in cited_commits.log(other, "-3000")]
        prompts[f"subjects of {other.name}"] = random.Random(1).sample(
            subjects, min(len(subjects), PROMPTS_OF_A_PROJECT)
        )
    return prompts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--at", default="HEAD~3000", metavar="COMMIT")
    parser.add_argument("--target", type=float, default=0.5, help="the least recall")
    parser.add_argument("--sessions", type=Path, metavar="FOLDER", help="transcripts of SWEContextBench")
    parser.add_argument("--other", type=Path, action="append", default=[], metavar="REPOSITORY")
    options = parser.parse_args()

    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        world = World(scratch)
        os.environ.update(world.env)
        clone = world.clone(options.repository.resolve(), "clone", "--shared", "--no-checkout")
        tip = world.git(clone, "rev-parse", "HEAD")
        world.git(clone, "update-ref", "--no-deref", "HEAD", options.at)
        world.kcp(clone, "scan")
        store = Store.open(clone)

        earlier = cited_commits.log(clone, f"-{EARLIER_COMMITS}")
        if questions := cited_commits.questions(cited_commits.log(clone, f"HEAD..{tip}"), earlier):
            missed = report_recall(store, questions, earlier) < options.target
        else:
            print("No later commit cites an earlier one, so there are no questions.")
        for name, prompts in foreign_prompts(options.sessions, options.other).items():
            silent = sum(not told(store, prompt) for prompt in prompts) / len(prompts)
            print(f"Silent on {silent:.0%} of {len(prompts)} {name}   target {SILENCE:.0%}")
            missed |= silent < SILENCE
    sys.exit(missed)


if __name__ == "__main__":
    main()
