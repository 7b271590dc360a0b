"""Real memories, each with the prompts that it should come back for. The data is other people's, and stays outside."""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple


class Case(NamedTuple):
    """The memory's text does not include its prompts."""

    project: str
    text: str
    short_prompt: str
    long_prompt: str = ""


def sessions(folder: Path) -> list[Case]:
    """Claude Code transcripts of SWEContextBench: the final summary, for the bug's title and for the whole prompt."""
    cases = []
    for transcript in sorted(folder.glob("*.jsonl")):
        said = defaultdict(list)
        for line in transcript.read_text(encoding="utf-8").split("\n"):
            try:
                row = json.loads(line)
            except ValueError:
                continue
            content = row.get("message", {}).get("content", [])
            blocks = [{"text": content}] if isinstance(content, str) else content
            said[row.get("type")] += [block["text"] for block in blocks if "text" in block]
        task = re.search(r"repo: (\S+).*?problem_statement: ([^\n]*)", "\n".join(said["user"][:1]), re.DOTALL)
        if task and said["assistant"]:
            project, title = task.groups()
            cases.append(Case(project, said["assistant"][-1], title, said["user"][0]))
    return cases


def notes(folder: Path) -> list[Case]:
    """Agents' own notes, one folder for each project: the text, for the `description` in its frontmatter."""
    cases = []
    for path in sorted(folder.glob("*/.claude/agent-memory/**/*.md")):
        note = re.match(r"---\n.*?^description: (.*?)$.*?^---\n(.*)", path.read_text(encoding="utf-8"), re.S | re.M)
        if note:
            cases.append(Case(path.relative_to(folder).parts[0], note[2].strip(), note[1]))
    return cases


def bug_reports(folder: Path) -> list[Case]:
    """GitBugs: a report's text, for its title."""
    with (folder / "corpus.jsonl").open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return [Case(row["group"], row["text"], row["title"], f"{row['title']}\n{row['text']}") for row in rows]
