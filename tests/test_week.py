"""A week in a team of two: Claude Code in one clone, OpenCode in the other, and a protected default branch.

Each day checks what its user reads: kcpgit's messages, what the model is told, and `git log`.
"""

import re

import pytest

from tests.hosts.clients import ClaudeCode, OpenCode
from tests.hosts.test_real_clients import eventually
from tests.web.viewer import serving
from tests.world import write

pytestmark = pytest.mark.hosts

BUGGY = "def line_total(price, quantity):\n    return round(float(price) * quantity, 2)\n"
FIXED = """from decimal import ROUND_HALF_UP, Decimal


def line_total(price, quantity):
    # TODO: yen has no minor unit
    return (Decimal(price) * quantity).quantize(Decimal("0.01"), ROUND_HALF_UP)
"""
TEST = 'from totals import line_total\n\n\ndef test_half_cents():\n    assert str(line_total("2.675", 1)) == "2.68"\n'
EXPORT = "def to_csv(rows):\n    # TODO: quote commas\n    return [','.join(row) for row in rows]\n"

DECISION = "Money is Decimal, never float"
FIX_SUMMARY = "Fixed the rounding of half cents. Floats round 2.675 down, so amounts are Decimal now."
EXPORT_SUMMARY = "Added a CSV export for the accountants. Quoting is still to do."
PAGE = "agent-memory/reviewer/MEMORY.md"
ISOLATED_FACT = "The bank rejects batches of over 500 invoices"
STAGED_FACT = "Credit notes carry negative quantities"
# Each client reads one of these two files only while it finds no file of its own in that place.
IN_AGENTS_MD = "Never edit generated/."
IN_CLAUDE_MD = "Answer in Welsh."


class Clone:
    """One person's terminal."""

    def __init__(self, world, path, client):
        self.world, self.path, self.client = world, path, client

    def git(self, *argv):
        return self.world.git(self.path, *argv)

    def kcp(self, *argv):
        """All that the command prints."""
        done = self.world.kcp(self.path, *argv)
        return done.stdout + done.stderr

    def session(self, prompt, **scripts):
        return self.client.run(self.path, prompt, **scripts)

    def rules_seen(self):
        told = self.session("Hello", main=["Hello."]).seen()
        return [rule for rule in (IN_AGENTS_MD, IN_CLAUDE_MD) if rule in told]

    def wait_for_digest(self, words):
        assert eventually(lambda: words in self.kcp("recent", "--category", "session_summary"))

    def append(self, name, line):
        write(self.path / name, (self.path / name).read_text() + line + "\n")

    def subjects(self, commits="origin/main..HEAD"):
        return self.git("log", "--reverse", "--format=%s", commits).splitlines()


class Forge:
    """The server, on which only a merged pull request moves the default branch."""

    def __init__(self, world):
        self.world, self.work, self.remote = world, world.root / "forge", world.root / "remote.git"
        for name, text in {"totals.py": BUGGY, "test_totals.py": TEST, ".gitignore": "__pycache__/\n"}.items():
            write(self.work / name, text)
        write(self.work / "AGENTS.md", IN_AGENTS_MD + "\n")
        world.git(self.work, "init", "-q")
        world.commit_all(self.work, "Add invoice totals")
        world.git(world.root, "clone", "-q", "--bare", self.work, self.remote)
        world.protect(self.remote)

    def squash_merge(self, branch, subject):
        self.world.git(self.work, "fetch", self.remote, branch)
        self.world.git(self.work, "merge", "--squash", "FETCH_HEAD")
        self.world.git(self.work, "commit", "-m", subject)
        self.world.git(self.remote, "fetch", self.work, "main:main")
        self.world.git(self.remote, "branch", "-D", branch)

    def refs(self):
        return self.world.git(self.remote, "for-each-ref", "--format=%(refname)").split()


def test_a_week_of_real_use(world):
    forge = Forge(world)
    one = Clone(world, world.clone(forge.remote, "one"), ClaudeCode(world))
    two = Clone(world, world.clone(forge.remote, "two"), OpenCode(world))

    write(world.home / ".claude/CLAUDE.md", IN_CLAUDE_MD + "\n")
    assert one.rules_seen() == two.rules_seen() == [IN_AGENTS_MD, IN_CLAUDE_MD]
    set_up(forge, one, two)
    assert one.rules_seen() == two.rules_seen() == [IN_AGENTS_MD, IN_CLAUDE_MD]

    fix_a_bug(one)
    build_a_feature(two)
    edit_by_hand_and_review(one, two)
    merge_both(forge, one, two)
    change_the_cited_code(one)
    open_the_viewer(one)
    work_with_staged_memory(two)
    learn_in_a_worktree(forge, one)
    uninstall(one, two)
    assert world.error_log() == ""


def set_up(forge, one, two):
    one.kcp("init")
    one.kcp("install", "claude-code")
    assert one.git("status", "--porcelain") == ""
    assert one.kcp("doctor").count("never fired") == 1
    one.kcp("agent", "new", "reviewer")
    sent = one.kcp("sync")
    assert "gh pr create --base main --head kcpgit/memory" in sent and "git pull --rebase" in sent

    forge.squash_merge("kcpgit/memory", "Start the memory")
    one.git("pull", "--rebase")
    assert one.subjects() == []
    two.git("pull", "--ff-only")
    two.kcp("install", "opencode")
    assert two.git("status", "--porcelain") == ""


def fix_a_bug(one):
    claude, code = one.client, one.path / "totals.py"
    claude.allowed = (*claude.allowed, "mcp__kcpgit")
    one.git("switch", "-c", "fix-rounding")
    why = "Floats round 2.675 down to 2.67."
    steps = [
        claude.shell("python -m pytest -q"),
        claude.read(code),
        claude.write(code, FIXED),
        claude.shell("python -m pytest -q"),
        claude.mcp("memory_add", title=DECISION, content=why, category="decision", paths=["totals.py::line_total"]),
        claude.shell("git commit -qm 'Round half cents up' totals.py"),
        claude.delegate("reviewer", "sub"),
        FIX_SUMMARY,
    ]
    review = [claude.shell("kcpgit agent note reviewer 'Reject float in money code'"), "The change is sound."]
    run = one.session("Fix the failing test", main=steps, sub=review)
    assert "Notes from earlier work" not in run.seen(at=0)
    assert why in run.seen("sub", at=0)

    one.wait_for_digest("half cents")
    assert one.subjects() == [
        f'memory: add "{DECISION}"',
        "Round half cents up",
        'memory: note for reviewer "Reject float in money code"',
    ]
    before = one.kcp("status")
    assert "1 memory, 1 session, 1 agent\n" in before
    assert "2 to send" in before and "Sent 2 changes" in one.kcp("sync") and "0 to send" in one.kcp("status")
    one.git("push", "-u", "origin", "fix-rounding")


def build_a_feature(two):
    opencode = two.client
    two.git("switch", "-c", "export-csv")
    assert "2 on fix-rounding" in two.kcp("sync")
    steps = [
        opencode.write(two.path / "export.py", EXPORT),
        opencode.mcp("memory_add", content="Excel needs a BOM in CSV files", category="convention"),
        opencode.shell("git add export.py && git commit -qm 'Export CSV'"),
        EXPORT_SUMMARY,
    ]
    told = two.session("Add a CSV export", main=steps).seen(at=0)
    assert re.search(rf"{DECISION}.*unmerged, on fix-rounding", told) and FIX_SUMMARY not in told
    assert "Reject float" not in told
    assert "Reject float" in two.kcp("context", "--agent", "reviewer")

    two.wait_for_digest("CSV")
    assert f"  {EXPORT_SUMMARY}\n    session_summary · 20" in two.kcp("recent")
    assert two.subjects() == ['memory: add "Excel needs a BOM in CSV files"', "Export CSV"]
    two.git("push", "-u", "origin", "export-csv")


def edit_by_hand_and_review(one, two):
    one.append(PAGE, "- Totals need a half-cent test")
    one.append(next(one.path.glob("agent-memory/memories/*/money-*")), "Tax is rounded the same way.")
    two.append(PAGE, "- Exports need a golden file")
    assert "Sent 2 changes to origin (fix-rounding)" in one.kcp("sync")
    assert "Sent 1 change to origin (export-csv)" in two.kcp("sync")
    assert one.subjects()[-1] == f'memory: update "{DECISION}" and 1 more'

    assert re.sub(r"`\w{8}` ", "", two.kcp("review")).split("\n\n") == [
        "## Memory review",
        "2 added.",
        "### Added",
        "- Excel needs a BOM in CSV files (convention)",
        "**reviewer**",
        "- Exports need a golden file (MEMORY.md)\n",
    ]
    assert one.kcp("check") == two.kcp("check") == "No problems found.\n"


def merge_both(forge, one, two):
    forge.squash_merge("fix-rounding", "Round half cents up")
    two.git("pull", "--no-rebase", "origin", "main")
    two.git("push")
    forge.squash_merge("export-csv", "Export CSV")

    news = {one: "Took in 1 digest from origin\n", two: "Nothing to take in from origin, and nothing to send.\n"}
    for clone in (one, two):
        clone.git("switch", "main")
        clone.git("pull", "--ff-only")
        assert clone.kcp("sync") == news[clone]
        assert clone.subjects("HEAD") == ["Add invoice totals", "Start the memory", "Round half cents up", "Export CSV"]
        assert len(re.findall("(?m)^- ", (clone.path / PAGE).read_text())) == 3
    assert forge.refs() == ["refs/heads/main", "refs/kcpgit/sessions"]

    told = two.session("What is left to do?", main=["Yen and commas."]).seen()
    assert "totals.py:5 TODO: yen has no minor unit" in told and "export.py:2 TODO: quote commas" in told
    assert "Tax is rounded the same way. (decision, reviewed)" in told
    assert two.subjects() == []


def change_the_cited_code(one):
    one.git("switch", "-c", "rename")
    write(one.path / "totals.py", FIXED.replace("line_total", "line_amount").replace("TODO: ", ""))
    one.git("commit", "-am", "Rename line_total")
    assert f"{DECISION} (decision) is stale: line_total is gone from totals.py" in one.kcp("review")

    told = one.session("Why is money Decimal and never float?", main=["Floats round wrongly."]).seen()
    assert told.count("Floats round 2.675 down to 2.67") == told.count("stale: line_total is gone") == 1
    assert "TODO: yen" not in told
    assert one.subjects() == ["Rename line_total"]


def open_the_viewer(one):
    with serving(one.path) as viewer:
        memories = viewer.get("memories")
    assert sorted(memory["trust"] for memory in memories) == ["reviewed"] * 2 + ["shared"] * 2
    assert [memory["title"] for memory in memories if memory["stale"]] == [DECISION]


def work_with_staged_memory(two):
    opencode = two.client
    two.kcp("config", "commit", "staged", "--local")
    two.git("switch", "-c", "credit-notes")
    steps = [
        opencode.write(two.path / "credit.py", "SIGN = -1\n"),
        opencode.mcp("memory_add", content=STAGED_FACT),
        opencode.shell(f"echo '- Credit notes need a test' >> {PAGE}"),
        "Added credit notes, as invoices with negative quantities.",
    ]
    two.session("Add credit notes", main=steps)
    two.wait_for_digest("Added credit notes")
    two.kcp("sync")
    assert two.subjects() == []

    two.git("add", "credit.py")
    two.git("commit", "-m", "Add credit notes")
    two.git("push", "-u", "origin", "credit-notes")
    assert two.subjects() == ["Add credit notes"]
    committed = two.git("show", "HEAD")
    assert STAGED_FACT in committed and "Credit notes need a test" in committed


def learn_in_a_worktree(forge, one):
    """The session is on main, with everything automatic on, while a teammate's pull request is merged."""
    claude = one.client
    one.kcp("config", "sync.auto", "on", "--local")
    one.git("switch", "main")
    delegate = claude.delegate("general-purpose", "sub")
    delegate[1]["isolation"] = "worktree"
    steps = [claude.write(one.path / "batch.py", "LIMIT = 500\n"), delegate, "Limited the size of a batch to 500."]
    one.session("Limit the batches", main=steps, sub=[claude.mcp("memory_add", content=ISOLATED_FACT), "Found it."])
    one.wait_for_digest("size of a batch")
    assert one.subjects() == []
    assert one.git("status", "--porcelain", "agent-memory") == ""

    [worktree] = one.path.glob(".claude/worktrees/*")
    branch = one.world.git(worktree, "branch", "--show-current")
    one.git("worktree", "remove", "--force", worktree)
    one.git("branch", "-D", branch)
    assert re.search(rf"{ISOLATED_FACT}\n.*unmerged", one.kcp("search", "bank batches"))

    forge.squash_merge("credit-notes", "Add credit notes")
    one.git("pull", "--ff-only")
    (one.path / "batch.py").unlink()


def uninstall(*clones):
    for clone in clones:
        clone.kcp("uninstall")
        assert clone.git("status", "--porcelain") == ""
        assert DECISION in clone.kcp("search", "rounding floats")
