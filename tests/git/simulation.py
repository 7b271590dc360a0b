"""A seeded team: three clones write, edit, rename, delete and re-add memory, on branches that get squash-merged.

Run many seeds with `python -m tests.git.simulation FIRST LAST`.
"""

import os
import random
import re
import sys
import tempfile

from kcpgit import Store
from tests.world import World, write

PAGE = "agent-memory/reviewer/MEMORY.md"
FACT = re.compile(r"fact\d+x")


def facts(clone):
    return [fact for path in sorted((clone / "agent-memory").rglob("*.md")) for fact in FACT.findall(path.read_text())]


class Team:
    def __init__(self, world, seed):
        self.world, self.dice = world, random.Random(seed)
        self.remote, self.clones = world.team(3)
        self.stores = {clone: Store.open(clone) for clone in self.clones}
        self.made, self.dropped, self.optional, self.faults = set(), set(), set(), []
        self.bullets_taken_out = {clone: [] for clone in self.clones}
        self.touches = {}
        write(self.clones[0] / PAGE, "# Reviewer\n\n## Conventions\n- first\n\n## Bugs\n- second\n")
        for clone in self.clones:
            self.sync(clone)
        self.protected = seed % 3 == 2
        if self.protected:
            world.protect(self.remote)

    def play(self, steps):
        acts = [self.add, self.add, self.note, self.note, self.delete, self.unnote, self.renote, self.rewrite]
        acts += [self.extend, self.rename, self.code, self.stage, self.pull, self.branch, *[self.sync] * 5]
        for number in range(steps):
            self.fact = f"fact{number}x"
            self.dice.choice(acts)(self.dice.choice(self.clones))
        for clone in self.clones:
            if self.on_feature(clone):
                self.branch(clone)
        for clone in self.clones * 2:
            self.sync(clone)
        return sorted({*self.faults, *self.verdicts()})

    def verdicts(self):
        for clone in self.clones:
            held = facts(clone)
            yield from (f"lost {fact}" for fact in self.made - self.dropped - self.optional - set(held))
            yield from (f"revived {fact}" for fact in (self.dropped - self.optional) & set(held))
            yield from (f"doubled {fact}" for fact in held if held.count(fact) > 1)
        if len({self.world.git(clone, "rev-parse", "HEAD:agent-memory") for clone in self.clones}) > 1:
            yield "clones differ"

    def some_file(self, clone):
        files = sorted(clone.glob("agent-memory/memories/*.md"))
        return self.dice.choice(files) if files else None

    def on_feature(self, clone):
        return self.stores[clone].checkout.branch != "main"

    def add(self, clone):
        filler = " ".join(f"{self.dice.getrandbits(64):x}" for _ in range(6))  # So that git sees no false renames.
        write(
            clone / f"agent-memory/memories/m{self.fact[4:-1]}.md",
            f"---\nid: m{self.fact[4:-1]}\n---\n{filler}\n\n{self.fact}\n",
        )
        self.made.add(self.fact)

    def note(self, clone, fact=None):
        page = clone / PAGE
        page.write_text(page.read_text().replace("\n\n## Bugs", f"\n- {fact or self.fact}\n\n## Bugs"))
        self.made.add(fact or self.fact)

    def unnote(self, clone):
        if found := FACT.findall((clone / PAGE).read_text()):
            victim = self.dice.choice(found)
            (clone / PAGE).write_text((clone / PAGE).read_text().replace(f"- {victim}\n", ""))
            self.stores[clone].commit()
            self.dropped.add(victim)
            self.bullets_taken_out[clone].append(victim)
            self.touches[victim] = self.touches.get(victim, 0) + 1
            if self.touches[victim] > 2:  # It was put back, and this clone may not have known.
                self.optional.add(victim)

    def renote(self, clone):
        """Put back, on purpose, a bullet that this clone took out."""
        if self.bullets_taken_out[clone] and (fact := self.bullets_taken_out[clone].pop()) not in facts(clone):
            self.note(clone, fact)
            self.stores[clone].commit()
            self.dropped.discard(fact)
            self.touches[fact] += 2

    def delete(self, clone):
        if file := self.some_file(clone):
            self.dropped.update(FACT.findall(file.read_text()))
            self.mark(file, "deleted")
            file.unlink()

    def extend(self, clone):
        if file := self.some_file(clone):
            file.write_text(f"{file.read_text()}\nAlso {self.fact} holds.\n")
            self.made.add(self.fact)
            self.mark(file, "edited")

    def rewrite(self, clone):
        if (file := self.some_file(clone)) and (found := FACT.findall(file.read_text())):
            self.mark(file, "edited")
            file.write_text(file.read_text().replace(found[0], self.fact))
            self.dropped.add(found[0])
            self.made.add(self.fact)
            self.mark(file, "edited")

    def mark(self, file, what):
        """An edit beats a deletion, so what a deleter saw in a file that someone also edited may go or stay."""
        id = re.search(r"id: (\w+)", file.read_text())[1]
        seen = self.touches.setdefault(id, {"edited": set(), "deleted": set()})
        seen[what].update(FACT.findall(file.read_text()))
        if seen["edited"] and seen["deleted"]:
            self.optional |= seen["deleted"]

    def rename(self, clone):
        if file := self.some_file(clone):
            file.rename(file.with_name(f"moved{self.fact[4:-1]}.md"))

    def stage(self, clone):
        self.world.git(clone, "add", write(clone / f"code{self.fact[4:-1]}.py", f"# {self.fact}\n"))

    def code(self, clone):
        self.stage(clone)
        self.world.git(clone, "commit", "-qm", "Code")

    def finish(self, clone, style, *command):
        """Run a git merge or rebase, and let kcpgit settle what git cannot."""
        git, done = self.world.git, self.world.run(clone, "git", *command, check=False)
        for _ in range(40):
            if not done.returncode:
                return
            self.stores[clone].commit()
            going_on = ["rebase", "--continue"] if style == "rebase" else ["commit", "-q", "--no-edit", "--allow-empty"]
            done = self.world.run(clone, "git", *going_on, check=False)
        self.faults.append(f"git {command[0]} stopped: {done.stderr[-200:]}")
        git(clone, style, "--abort", check=False)

    def tidy(self, clone):
        self.stores[clone].commit()
        self.world.git(clone, "commit", "-qm", "Code", check=False)

    def pull(self, clone):
        self.tidy(clone)
        style = self.dice.choice(["rebase", "merge"])
        self.finish(clone, style, "pull", "-q", "--rebase" if style == "rebase" else "--no-rebase", "origin", "main")
        if not self.on_feature(clone):
            self.world.git(clone, "push", "-q", check=False)

    def branch(self, clone):
        """Start a feature branch, or squash-merge the present one."""
        git = self.world.git
        self.tidy(clone)
        if not self.on_feature(clone):
            git(clone, "switch", "-qc", f"feature{self.fact[4:-1]}")
            self.bullets_taken_out[clone].clear()
            return
        name = self.stores[clone].checkout.branch
        on_branch = set(facts(clone))
        git(clone, "switch", "-q", "main")
        # A squash cannot say that the branch took out something that its merge base never had.
        at_base = FACT.findall(
            git(clone, "grep", "-h", "", git(clone, "merge-base", "main", name), "--", "agent-memory")
        )
        self.optional |= (set(facts(clone)) & self.dropped) - set(at_base) - on_branch
        self.finish(clone, "merge", "merge", "-q", "--squash", name)
        git(clone, "commit", "-q", "--no-edit", check=False)
        git(clone, "reset", "-q")
        git(clone, "branch", "-qD", name)
        self.bullets_taken_out[clone].clear()

    def sync(self, clone):
        def remote_code():
            heads = self.world.git(self.remote, "for-each-ref", "--format=%(refname)").split()
            return {
                name for head in heads for name in self.world.git(self.remote, "ls-tree", "--name-only", head).split()
            }

        before = self.world.code_state(clone), remote_code()
        report = self.stores[clone].sync()
        if before != (self.world.code_state(clone), remote_code()):
            self.faults.append("sync moved code")
        if report.waiting or report.withheld or self.world.git(clone, "status", "--porcelain", "agent-memory"):
            self.faults.append(f"sync left work undone: {report.lines()}")


if __name__ == "__main__":
    for seed in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
        with tempfile.TemporaryDirectory() as folder:
            scratch = World(folder)
            os.environ.clear()
            os.environ.update(scratch.env)
            print(seed, Team(scratch, seed).play(80) or "ok", flush=True)
