"""The commands and links in the docs work as written."""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted({*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")} - {ROOT / "docs/commands.md"})
# These install something, serve until stopped, or take minutes. Other tests and the benchmarks run them.
NOT_HERE = re.compile(r"\b(pip|pipx|uv|pytest|curl|benchmarks)\b(?! -q)|scripts/|kcpgit web|search\.model|_COMPLETE")


def name(page):
    return page.relative_to(ROOT).as_posix()


def examples(page):
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [(language, text) for language, text in blocks if not NOT_HERE.search(text.replace("uv run pytest", ""))]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name)
def test_each_example_runs(world, page):
    _, (clone,) = world.team(1)
    for language, text in examples(page):
        world.run(clone, *(["python", "-c"] if language == "python" else ["sh", "-ec"]), text)
    assert world.error_log() == ""


def test_the_readmes_first_question_finds_its_answer(world):
    question = re.search(r'kcpgit search "(.*?)"', (ROOT / "README.md").read_text(encoding="utf-8"))[1]
    root = world.repository()
    shutil.copytree(ROOT / "agent-memory", root / "agent-memory")
    assert world.json(root, "search", question)[0]["title"] == "Merging follows history, not a merge base"
    world.kcp(root, "check")


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_each_link_leads_somewhere(page):
    text = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
    broken = []
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{file}#{anchor}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
