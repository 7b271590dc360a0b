"""The three-way merge of one file: never worse than git's, and by item where git has a conflict."""

import random
import subprocess

import pytest

from kcpgit.memory import items, parse
from kcpgit.memory.conflicts import unsettled
from kcpgit.memory.merge import merge
from kcpgit.memory.tree import BodyTree

PATH = "agent-memory/reviewer/MEMORY.md"
NOTE = "<!-- kcpgit: two versions were kept"


def merged(base, ours, theirs, path=PATH):
    versions = [text if isinstance(text, bytes) else text.encode() for text in (base, ours, theirs)]
    result = merge(path, *versions)
    assert result == merge(path, versions[0], versions[2], versions[1])
    return result


# Each is: base, ours, theirs, the result.
CLEAN = {
    "both append": ("- a\n", "- a\n- b\n", "- a\n- c\n", "- a\n- b\n- c\n"),
    "both add the same, among others": ("- a\n", "- a\n- b\n- same\n", "- a\n- same\n- c\n", "- a\n- b\n- same\n- c\n"),
    "a deletion under a renamed heading": (
        "## Bugs\n- WRONG\n- one\n",
        "## Pitfalls\n- WRONG\n- one\n",
        "## Bugs\n- one\n",
        "## Pitfalls\n- one\n",
    ),
    "a correction under a renamed heading": (
        "## Deploys\n- Staging is in north-1\n",
        "## Releases\n- Staging is in north-1\n",
        "## Deploys\n- Staging is in south-2\n",
        "## Releases\n- Staging is in south-2\n",
    ),
    "a deletion under a reworded parent": (
        "- On prod:\n  - WRONG\n  - read logs\n",
        "- In production:\n  - WRONG\n  - read logs\n",
        "- On prod:\n  - read logs\n",
        "- In production:\n  - read logs\n",
    ),
    "a deletion of what was rewrapped and re-marked": (
        "## N\n* a long WRONG bullet\n* keep\n",
        "## N\n\n- a long WRONG\n  bullet\n- keep\n",
        "## N\n* keep\n",
        "## N\n\n- keep\n",
    ),
    "an edit and an addition in a re-marked list": (
        "* port is 5432\n* b\n",
        "- port is 5432\n- b\n",
        "* port is 5433\n* b\n* c\n",
        "- port is 5433\n- b\n- c\n",
    ),
    "an edit of what was rewrapped": ("one two three\n", "one two\nthree\n", "one two four\n", "one two four\n"),
    "an edit of what was moved": (
        "## A\n- port is 5432\n- a\n## B\n- b\n",
        "## A\n- a\n## B\n- b\n- port is 5432\n",
        "## A\n- port is 5433\n- a\n## B\n- b\n",
        "## A\n- a\n## B\n- b\n- port is 5433\n",
    ),
    "a deletion of what was moved": (
        "## A\n- WRONG\n- a\n## B\n- b\n",
        "## A\n- a\n## B\n- b\n- WRONG\n",
        "## A\n- new\n- a\n## B\n- b\n",
        "## A\n- new\n- a\n## B\n- b\n",
    ),
    "an addition to a section that was moved": (
        "## A\n- a\n- c\n\n## B\n- x\n- y\n- z\n",
        "## B\n- x\n- y\n- z\n\n## A\n- a\n- c\n",
        "## A\n- a\n- b\n- c\n\n## B\n- x\n- y\n- z\n",
        "## B\n- x\n- y\n- z\n\n## A\n- a\n- b\n- c\n",
    ),
    "a new child of a deleted parent": (
        "- Safe on prod:\n  - read logs\n- Never on prod:\n  - drop tables\n",
        "- Safe on prod:\n  - read logs\n",
        "- Safe on prod:\n  - read logs\n- Never on prod:\n  - drop tables\n  - flush redis\n",
        "- Safe on prod:\n  - read logs\n- Never on prod:\n  - flush redis\n",
    ),
    "a new item of a deleted lead-in": (
        "Always:\n- lint\n\nNever:\n- force\n",
        "Always:\n- lint\n",
        "Always:\n- lint\n\nNever:\n- force\n- amend\n",
        "Always:\n- lint\n\nNever:\n- amend\n",
    ),
    "a new child of a parent that another replaced": (
        "- Never on prod:\n  - drop tables\n",
        "- Safe on prod:\n  - read logs\n",
        "- Never on prod:\n  - drop tables\n  - flush redis\n",
        "- Safe on prod:\n  - read logs\n- Never on prod:\n  - flush redis\n",
    ),
    "a new bullet beside a new child": ("- a\n", "- a\n  - child\n", "- a\n- b\n", "- a\n  - child\n- b\n"),
    "a new bullet beside a new section": (
        "## Do\n- a\n",
        "## Do\n- a\n\n## Never\n- x\n",
        "## Do\n- a\n- b\n",
        "## Do\n- a\n- b\n\n## Never\n- x\n",
    ),
    "a new bullet beside a new lead-in": ("- a\n", "- a\n\nNever:\n- x\n", "- a\n- b\n", "- a\n- b\n\nNever:\n- x\n"),
    "a new child in a re-indented list": (
        "- p\n  - b\n",
        "- p\n    - b\n",
        "- p\n  - a\n  - b\n",
        "- p\n    - a\n    - b\n",
    ),
    "a new section among demoted ones": (
        "# T\n## A\n- a\n## C\n- c\n",
        "# T\n### A\n- a\n### C\n- c\n",
        "# T\n## A\n- a\n## B\n- b\n## C\n- c\n",
        "# T\n### A\n- a\n### B\n- b\n### C\n- c\n",
    ),
    "an edit of a step that was renumbered": (
        "1. build it\n2. ship it now\n",
        "1. test\n2. build it\n3. ship it now\n",
        "1. build it\n2. ship it today\n",
        "1. test\n2. build it\n3. ship it today\n",
    ),
    "one note under two headings": (
        "## Do\n- a\n## Never\n- b\n",
        "## Do\n- a\n- mock it\n## Never\n- b\n- c\n",
        "## Do\n- a\n- d\n## Never\n- b\n- mock it\n",
        "## Do\n- a\n- d\n- mock it\n## Never\n- b\n- mock it\n- c\n",
    ),
    "both fill a placeholder": ("## A\n- None yet\n", "## A\n- a\n", "## A\n- b\n", "## A\n- a\n- b\n"),
    "rows of a realigned table": (
        "| svc | port |\n|---|---|\n| db | 5432 |\n| WRONG | 1 |\n",
        "| svc   | port |\n| ----- | ---- |\n| db    | 5432 |\n| WRONG | 1    |\n",
        "| svc | port |\n|---|---|\n| db | 5433 |\n",
        "| svc   | port |\n| ----- | ---- |\n| db | 5433 |\n",
    ),
    "a new row and a new column": (
        "| svc | port |\n|---|---|\n| db | 5432 |\n",
        "| svc | host | port |\n|---|---|---|\n| db | h1 | 5432 |\n",
        "| svc | port |\n|---|---|\n| db | 5433 |\n| web | 80 |\n",
        "| svc | host | port |\n|---|---|---|\n| db | h1 | 5433 |\n| web |  | 80 |\n",
    ),
    "a new row of a deleted table": (
        "Intro\n\n| a | b |\n|---|---|\n| 1 | 2 |\n",
        "Intro\n",
        "Intro\n\n| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |\n",
        "Intro\n\n| a | b |\n|---|---|\n| 3 | 4 |\n",
    ),
    "neighbouring lines of code": (
        "```sh\nmake a\nmake b\n```\n",
        "```sh\nmake A\nmake b\nmake c\n```\n",
        "```sh\nmake a\nmake B\n```\n",
        "```sh\nmake A\nmake B\nmake c\n```\n",
    ),
    "an edit of a paragraph that was split": (
        "one\ntwo\nthree\nfour\n\n- a\n",
        "one\ntwo\n\nthree\nfour\n\n- a\n- b\n",
        "one\ntwo\nthree\nfive\n\n- a\n- c\n",
        "one\ntwo\n\nthree\nfive\n\n- a\n- b\n- c\n",
    ),
    "an edit of code that was moved above other code": (
        "```\na\n```\n\nOne\n\nTwo\n\n```\nrun 1 now\n```\n",
        "```\nrun 1 now\n```\n\n```\na\n```\n\nOne\n\nTwo\n",
        "```\na\n```\n\nOne\n\nTwo\n\n```\nrun 2 now\n```\n",
        "```\nrun 2 now\n```\n\n```\na\n```\n\nOne\n\nTwo\n",
    ),
    "code that starts with dashes": (
        "```yaml\n---\nhosts: web\n```\n\n## A\n- a\n",
        "```yaml\n---\nhosts: web\n```\n\n## A\n- a\n- b\n",
        "```yaml\n---\nhosts: web\n```\n\n## A\n- c\n",
        "```yaml\n---\nhosts: web\n```\n\n## A\n- c\n- b\n",
    ),
    "no shared version": ("", "# A\n## Bugs\n- a\n", "# A\n## Bugs\n- b\n", "# A\n## Bugs\n- a\n- b\n"),
    "other line ends": ("- a\n- b\n", "- a\r\n- b\r\n", "- a\n- c\n", "- a\r\n- c\r\n"),
    "keys and tags": (
        "---\nstatus: open\ntags: [a, b]\n---\nText\n",
        "---\nstatus: done\ntags: [b, c]\nupdated: 2026-01-03\n---\nText\n",
        "---\nstatus: open\ntags: [a, b, d]\nupdated: 2026-01-02\n---\nText\n",
        "---\nstatus: done\ntags: [b, c, d]\nupdated: 2026-01-03\n---\nText\n",
    ),
    "block lists with comments": (
        "---\ntags:\n  - a  # first\n---\n",
        "---\ntags:\n  - a  # first\n  - b  # ours\n---\n",
        "---\ntags:\n  - a  # first\n  - c  # theirs\n---\n",
        "---\ntags:\n  - a  # first\n  - b  # ours\n  - c  # theirs\n---\n",
    ),
}

# Each is: base, ours, theirs, and two texts that must both be kept.
CONFLICTS = {
    "a paragraph": ("Follow three redirects.\n", "Use max=10.\n", "Never follow any.\n", "max=10", "Never"),
    "a bullet": ("- port 1\n- b\n", "- port 2\n- b\n", "- port 3\n- b\n", "port 2", "port 3"),
    "a bullet, in other words": ("- Use npm\n", "- Prefer pnpm\n", "- Yarn only\n", "pnpm", "Yarn"),
    "a child": ("- p\n  - port 1\n", "- p\n  - port 2\n", "- p\n  - port 3\n", "port 2", "port 3"),
    "a heading": ("## A\n- a\n", "## B\n- a\n", "## C\n- a\n", "## B", "## C"),
    "a cell": (*(f"| a | b |\n|---|---|\n| db | {n} |\n" for n in (1, 2, 3)), "| db | 2", "| db | 3"),
    "a line of code": (*(f"```\nmake\nrun {n}\n```\n" for n in (1, 2, 3)), "run 2", "run 3"),
    "a title": (*(f"---\ntitle: {title}\n---\nText\n" for title in ("Ab", "Bc", "Cd")), "Bc", "Cd"),
    "a place": (
        "## Todo\n- x\n- t\n## Done\n- d\n- e\n## Rejected\n- r\n",
        "## Todo\n- t\n- u\n## Done\n- d\n- e\n- x\n## Rejected\n- r\n",
        "## Todo\n- t\n- v\n## Done\n- d\n- e\n## Rejected\n- r\n- x\n",
        "- x\n## Rejected",
        "- r\n- x",
    ),
}


@pytest.mark.parametrize("case", CLEAN)
def test_what_git_cannot_merge_is_merged_by_item(case):
    *versions, expected = CLEAN[case]
    result = merged(*versions)
    assert (result.data.decode(), result.conflicts, result.undeleted) == (expected, [], [])


@pytest.mark.parametrize("case", CONFLICTS)
def test_two_rewrites_are_both_kept_and_reported(case):
    *versions, first, second = CONFLICTS[case]
    result = merged(*versions)
    assert first in result.data.decode() and second in result.data.decode()
    assert len(result.conflicts) == 1 and result.conflicts == unsettled(PATH, result.data)
    assert "two versions were kept" in result.data.decode().splitlines()[result.conflicts[0].line - 1]


def test_a_conflict_stays_open_until_one_version_or_its_note_goes():
    kept = merged("## A\n- port 1\n", "## A\n- port 2\n", "## A\n- port 3\n").data.decode()
    assert unsettled(PATH, kept.replace("## A", "## B").encode())
    assert not unsettled(PATH, kept.replace("- port 2\n", "").encode())
    assert not unsettled(PATH, "".join(line for line in kept.splitlines(True) if NOTE not in line).encode())


def test_an_open_conflict_survives_a_later_merge_and_is_not_announced_again():
    kept = merged("## A\n- port 1\n", "## A\n- port 2\n", "## A\n- port 3\n").data.decode()
    later = merged(kept, kept + "- a\n", kept + "- b\n")
    assert (later.data.decode(), later.conflicts) == (kept + "- a\n- b\n", [])
    assert merged(kept, "## A\n- port 3\n- a\n", kept + "- b\n").data == b"## A\n- port 3\n- a\n- b\n"


def test_an_edit_beats_a_deletion_and_says_so():
    result = merged("- a\n- port is 1\n", "- a\n", "- a\n- port is 2\n")
    assert (result.data, result.undeleted) == (b"- a\n- port is 2\n", ["port is 2"])


def test_utf_16_merges_and_stays_utf_16():
    versions = [text.encode("utf-16") for text in ("- é\n", "- é\n- a\n", "- é\n- b\n")]
    assert merged(*versions).data == "- é\n- a\n- b\n".encode("utf-16")


def test_settings_merge_by_key():
    base = "# Ours\nsync:\n  auto: on\nguard: {sql: off}\n"
    ours = "# Ours\nsync:\n  auto: off\nguard: {sql: off, deny: [a]}\nlang: es\n"
    theirs = "# Ours\nsync:\n    auto: on\n    review: off  # why\nguard: {sql: off, deny: [b]}\n"
    text = merged(base, ours, theirs, "agent-memory/config.yaml").data.decode()
    assert (
        text == '# Ours\nsync:\n    auto: off\n    review: off  # why\nguard:\n  sql: "off"\n  deny: [b, a]\nlang: es\n'
    )


def test_other_files_get_gits_merge_or_none():
    assert merged("a\n\nb\n", "A\n\nb\n", "a\n\nB\n", "agent-memory/x.txt").data == b"A\n\nB\n"
    assert merged("a\n", "b\n", "c\n", "agent-memory/x.txt") is None
    assert merged(b"\0\0a", b"\0\0b", b"\0\0c", "agent-memory/x.png") is None


def test_ids_and_hashes_stay_as_users_repositories_hold_them():
    page = b"---\ntags: a, b\n---\n## Bugs\n- One _two_\n  - child\n\n| a |\n|---|\n\n```sh\nmake\n```\n"
    assert [bullet.id for bullet in parse.bullets(PATH, page)] == ["n60cprdn", "qvmehnnf", "d6wj63x7", "qrdyrzcd"]
    assert items.wordings(PATH, page) == {
        "b0f928befc40003": "wc7e49b55b83179",
        "b9bd71af505be33": "wfe9acbad3975fd",
        "bc9108556e3a67a": "wc610db7c425fb8",
        "bcbbeba56448560": "w846fc824016a0a",
        "k365d3566bc4737": "k365d3566bc4737",
        "kd96ab2d174d5fa": "kd96ab2d174d5fa",
        "pb00e9b9345832b": "w42ef87f470b55e",
        "pc670376ba07079": "w161cf28ebbcc71",
    }


def test_items_are_taken_out_and_a_parent_stays_for_its_children():
    page = b"---\ntags: [a, b]\n---\n## A\r\n\r\n- gone\r\n- parent\r\n  - child\r\n"
    staying = items.items_of(PATH, page.replace(b"a, b", b"a").replace(b"- gone\r\n", b""))
    parent = items.items_of(PATH, b"## A\n- parent\n")
    gone = (items.items_of(PATH, page) - staying) | parent
    assert items.without(PATH, page, gone) == b"---\ntags: [a]\n---\n## A\r\n\r\n- parent\r\n  - child\r\n"


class Author:
    """Writes and edits pages at random. Every fact has words that no other has."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def fact(self):
        return " ".join(f"w{self.random.randrange(10**9)}" for _ in range(4))

    def block(self):
        shapes = ["- {}\n", "- {}\n", "- {}\n  - {}\n", "\n{}\n{}\n\n", "\n```\n---\n{}\n```\n\n", "\n## {}\n- {}\n"]
        return self.random.choice(shapes).format(self.fact(), self.fact())

    def edited(self, blocks):
        blocks = list(blocks)
        for _ in range(self.random.randint(1, 3)):
            at = self.random.randrange(len(blocks))
            edit = self.random.choice(["add", "add", "delete", "reword", "re-mark", "move"])
            if edit == "add":
                blocks.insert(self.random.choice([at, len(blocks)]), self.block())
            elif edit == "delete":
                del blocks[at]
            elif edit == "reword":
                blocks[at] = blocks[at].replace(" w", f" w{self.random.randrange(10**9)} w", 1)
            elif edit == "re-mark":
                blocks = [block.replace("- w", "* w") for block in blocks]
            else:
                blocks.insert(self.random.randrange(len(blocks)), blocks.pop(at))
        return "".join(blocks)


def words(text):
    return {word for word in text.split() if word.startswith("w")}


@pytest.mark.parametrize("seed", range(4))
def test_the_result_is_gits_wherever_that_is_clean_and_otherwise_loses_and_revives_nothing(tmp_path, seed):
    author = Author(seed)
    outcomes = set()
    for _ in range(50):
        blocks = [author.block() for _ in range(8)]
        versions = {"ours": author.edited(blocks), "base": "".join(blocks), "theirs": author.edited(blocks)}
        for name, text in versions.items():
            (tmp_path / name).write_bytes(text.encode())
        by_git = subprocess.run(["git", "merge-file", "-p", *versions], cwd=tmp_path, capture_output=True, check=False)
        ours, base, theirs = versions.values()
        result = merged(base, ours, theirs)
        outcomes.add(by_git.returncode == 0)
        if by_git.returncode == 0:
            assert (result.data, result.conflicts) == (by_git.stdout, [])
            continue
        text = result.data.decode()
        living = (words(ours) & words(theirs)) | ((words(ours) | words(theirs)) - words(base))
        assert living <= words(text)
        parents = " ".join(node.text for node in BodyTree(text).nodes if node.children)
        assert words(text) - living <= words(" ".join([parents, *result.undeleted])) or result.conflicts
        assert result.conflicts or all(text.split().count(word) == 1 for word in living)
    assert outcomes == {True, False}
