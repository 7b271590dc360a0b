"""A seeded team: three clones write, edit, rename, reformat, delete and restore memory, on branches that get squashed.

They also revert, reset, look at old commits and have their syncs killed. At the end every clone must hold exactly the
facts that `Expectation` works out from what people did. In a `StagingTeam`, one of them has `commit: staged`.

Run many seeds with `python -m tests.git.simulation FIRST LAST`.
"""

import contextlib
import copy
import os
import random
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from kcpgit import Store
from tests import previous_release
from tests.git.killing import sync_killed_at
from tests.world import World, write

PAGE = "agent-memory/reviewer/MEMORY.md"
FACT = re.compile(r"fact\d+x")
STEPS_OF_A_SYNC = 30


def facts(clone):
    return [fact for path in sorted((clone / "agent-memory").rglob("*.md")) for fact in FACT.findall(path.read_text())]


def bullet(fact):
    return re.compile(rf"[-*] {fact} is\s+worth knowing\n")


def faults_in(held, expected):
    yield from (f"lost {fact}" for fact in expected - set(held))
    yield from (f"revived {fact}" for fact in set(held) - expected)
    yield from (f"doubled {fact}" for fact in held if held.count(fact) > 1)


class Expectation:
    """What should be left, worked out from people's actions alone."""

    def __init__(self):
        self.bullets = set()
        self.in_file = defaultdict(set)
        self.seen_by_deleters = defaultdict(set)

    def facts(self):
        """A file outlives its deletion, whole, if it says something that nobody who deleted it had seen."""
        surviving = [held for id, held in self.in_file.items() if held - self.seen_by_deleters[id]]
        return self.bullets.union(*surviving)


class Team:
    def __init__(self, world, seed, not_upgraded=None):
        """With `not_upgraded`, the last clone runs the previous release."""
        self.dice = random.Random(seed)
        self.remote, self.clones = world.team(3)
        self.worlds = dict.fromkeys(self.clones, world)
        self.is_mixed = not_upgraded is not None
        if self.is_mixed:
            self.worlds[self.clones[-1]] = not_upgraded
        self.stores = {clone: Store.open(clone) for clone in self.clones if self.worlds[clone] is world}
        self.expected = Expectation()
        self.taken_out = {clone: [] for clone in self.clones}
        self.restored = set()
        self.closed = set()
        self.faults = []
        self.log = []
        write(self.clones[0] / PAGE, "# Reviewer\n\n## Conventions\n- first\n\n## Bugs\n- second\n")
        for clone in self.clones:
            self.sync(clone)
        if seed % 3 == 2:
            world.protect(self.remote)

    def play(self, steps):
        for self.step in range(steps):
            self.fact = f"fact{self.step}x"
            clone = self.next_to_act()
            self.do(self.dice.choice(self.acts_for(clone)), clone)
        self.share_everything()
        return sorted({*self.faults, *self.verdicts()})

    def next_to_act(self):
        return self.dice.choice(self.clones)

    def share_everything(self):
        for clone in self.clones:
            if self.on_feature(clone):
                self.do(self.branch, clone)
        for clone in self.clones * 2:
            self.do(self.sync, clone)

    def acts_for(self, clone):
        """Release 0.1 doubles or revives reformatted text, and takes what git left behind for edits."""
        acts = [self.add, self.add, self.note, self.note, self.delete, self.unnote, self.renote, self.code, self.stage]
        acts += [self.pull, self.branch, self.revert, *[self.sync] * 5]
        if clone in self.stores:
            acts += [self.killed_sync, self.killed_sync, self.reset, self.look_at_old_code]
        if not self.is_mixed:
            acts += [self.rewrite, self.extend, self.rename, self.reformat]
        return acts

    def do(self, act, clone):
        self.log.append(f"{self.step} {clone.name} on {self.branch_of(clone)}: {act.__name__} {act(clone) or ''}")

    def verdicts(self):
        for clone in self.clones:
            yield from faults_in(facts(clone), self.expected.facts())
        if len({self.git(clone, "rev-parse", "HEAD:agent-memory") for clone in self.clones}) > 1:
            yield "clones differ"

    # Memory

    def add(self, clone):
        id = f"m{self.step}"
        filler = " ".join(f"{self.dice.getrandbits(64):x}" for _ in range(6))  # So that git sees no false renames.
        write(clone / f"agent-memory/memories/{id}.md", f"---\nid: {id}\n---\n{filler}\n\n{self.fact}\n")
        self.expected.in_file[id].add(self.fact)

    def extend(self, clone):
        file, id, _ = self.some_file(clone)
        if file and id not in self.closed:
            file.write_text(f"{file.read_text()}\nAlso {self.fact} holds.\n")
            self.expected.in_file[id].add(self.fact)
        return id

    def rewrite(self, clone):
        file, id, held = self.some_file(clone)
        if file and id not in self.closed:
            file.write_text(file.read_text().replace(held[0], self.fact))
            self.expected.in_file[id].discard(held[0])
            self.expected.in_file[id].add(self.fact)
        return id

    def rename(self, clone):
        file, id, _ = self.some_file(clone)
        if file:
            file.rename(file.with_name(f"moved{self.step}.md"))
        return id

    def delete(self, clone):
        """A deletion races with edits only if the deleter has the first version.

        The deleter's own edits go with the file, and whether others had them by then cannot be told from outside.
        """
        file, id, held = self.some_file(clone)
        if file is None:
            return None
        if held != [f"fact{id[1:]}x"]:
            if not self.expected.in_file[id] <= set(held):
                return None
            self.closed.add(id)
        self.commit(clone)
        file.unlink()
        self.commit(clone)
        self.expected.seen_by_deleters[id].update(held)
        return id

    def note(self, clone, fact=None):
        fact = fact or self.fact
        page = clone / PAGE
        page.write_text(page.read_text().replace("\n\n## Bugs", f"\n- {fact} is worth knowing\n\n## Bugs"))
        self.expected.bullets.add(fact)

    def unnote(self, clone):
        """Nobody takes out a bullet that was restored: which came first could not be told from outside."""
        page = clone / PAGE
        found = [fact for fact in FACT.findall(page.read_text()) if fact not in self.restored]
        if not found:
            return None
        fact = self.dice.choice(found)
        self.commit(clone)
        page.write_text(bullet(fact).sub("", page.read_text()))
        self.commit(clone)
        self.expected.bullets.discard(fact)
        self.taken_out[clone].append(fact)
        return fact

    def renote(self, clone):
        """Put back, on purpose, a bullet that this clone took out."""
        if self.taken_out[clone] and (fact := self.taken_out[clone].pop()) not in facts(clone):
            self.note(clone, fact)
            self.commit(clone)
            self.restored.add(fact)
            return fact
        return None

    def reformat(self, clone):
        page = clone / PAGE
        swaps = [("\n- ", "\n* "), (" is worth", " is\n  worth"), ("## Conventions\n", "## House rules\n")]
        one, other = self.dice.choice(swaps)
        text = page.read_text()
        page.write_text(text.replace(one, other) if one in text else text.replace(other, one))
        return repr(one)

    # Git

    def stage(self, clone):
        self.git(clone, "add", write(clone / f"code{self.step}.py", f"# {self.step}\n"))

    def code(self, clone):
        self.stage(clone)
        self.git(clone, "commit", "-qm", "Code")

    def pull(self, clone):
        self.tidy(clone)
        style = self.dice.choice(["rebase", "merge"])
        self.finish(clone, style, "pull", "-q", "--rebase" if style == "rebase" else "--no-rebase", "origin", "main")
        if not self.on_feature(clone):
            self.git(clone, "push", "-q", check=False)
        return style

    def branch(self, clone):
        """Start a feature branch, or squash-merge the present one."""
        self.tidy(clone)
        self.taken_out[clone].clear()
        name = self.branch_of(clone)
        if name == "main":
            self.git(clone, "switch", "-qc", f"feature{self.step}")
            return
        self.git(clone, "switch", "-q", "main")
        self.finish(clone, "merge", "merge", "-q", "--squash", name)
        self.git(clone, "commit", "-q", "--no-edit", check=False)
        self.git(clone, "reset", "-q")
        self.git(clone, "branch", "-qD", name)

    def revert(self, clone):
        """Add a memory or take out a bullet, perhaps share that, and then revert it."""
        self.tidy(clone)
        is_addition = self.dice.random() < 0.5
        wanted = set(self.expected.bullets)
        fact = self.add(clone) if is_addition else self.unnote(clone)
        if not (is_addition or fact):
            return None
        if fact and fact not in wanted and self.on_feature(clone):
            return None  # Someone else took it out too, and a squash would leave no trace of the revert.
        self.commit(clone)
        regretted = self.git(clone, "rev-parse", "HEAD")
        if self.dice.random() < 0.5:
            self.sync(clone)
        self.finish(clone, "revert", "revert", "--no-edit", regretted)
        if is_addition:
            self.expected.seen_by_deleters[f"m{self.step}"].add(self.fact)
        else:
            self.expected.bullets.add(fact)
            self.restored.add(fact)
        return fact or f"m{self.step}"

    def reset(self, clone):
        """Give up the local commits for the remote's, and keep the files."""
        if self.on_feature(clone):
            return None
        self.tidy(clone)
        mode = self.dice.choice(["--mixed", "--soft"])
        self.git(clone, "fetch", "-q")
        self.git(clone, "reset", "-q", mode, "origin/main")
        self.git(clone, "restore", "--staged", "--worktree", "--", "*.py")
        self.git(clone, "clean", "-qf", "--", "*.py")
        self.stores[clone].commit(automatic=True)
        self.sync(clone)
        return mode

    def look_at_old_code(self, clone):
        self.tidy(clone)
        commits = self.git(clone, "log", "--format=%H", "--", PAGE).split()
        self.git(clone, "checkout", "-q", self.dice.choice(commits), "--", ".")
        if self.stores[clone].commit(automatic=True).commit:
            self.faults.append("old files were committed")
        self.git(clone, "reset", "-q", "--hard")

    def killed_sync(self, clone):
        step = self.dice.randint(1, STEPS_OF_A_SYNC)
        sync_killed_at(clone, step)
        self.commit(clone)
        return step

    def sync(self, clone):
        world = self.worlds[clone]
        before = world.code_state(clone), self.remote_code()
        report = self.stores[clone].sync().to_json() if clone in self.stores else world.json(clone, "sync")
        if before != (world.code_state(clone), self.remote_code()):
            self.faults.append("sync moved code")
        if report["waiting"] or report["withheld"] or self.unsaved(clone):
            self.faults.append(f"sync left work undone at step {len(self.log)}: {report}")

    # Helpers

    def git(self, clone, *argv, **options):
        return self.worlds[clone].git(clone, *argv, **options)

    def commit(self, clone):
        if clone in self.stores:
            self.stores[clone].commit()
        else:
            self.worlds[clone].kcp(clone, "commit")

    def unsaved(self, clone):
        return self.git(clone, "status", "--porcelain", "agent-memory")

    def tidy(self, clone):
        self.commit(clone)
        self.git(clone, "commit", "-qm", "Code", check=False)

    def finish(self, clone, style, *command):
        """Run a git merge, rebase or revert, and let kcpgit settle what git cannot."""
        world = self.worlds[clone]
        done = world.run(clone, "git", *command, check=False)
        going_on = ["rebase", "--continue"] if style == "rebase" else ["commit", "-q", "--no-edit", "--allow-empty"]
        for _ in range(40):
            if not done.returncode:
                return
            self.commit(clone)
            done = world.run(clone, "git", *going_on, check=False)
        self.faults.append(f"git {command[0]} stopped: {done.stderr[-200:]}")
        self.git(clone, style, "--abort", check=False)

    def some_file(self, clone):
        """One memory's file, id and facts, if there is any."""
        files = sorted(clone.glob("agent-memory/memories/*.md"))
        if not files:
            return None, None, []
        file = self.dice.choice(files)
        text = file.read_text()
        return file, re.search(r"id: (\w+)", text)[1], FACT.findall(text)

    def branch_of(self, clone):
        return (clone / ".git/HEAD").read_text().strip().rpartition("/")[2]

    def on_feature(self, clone):
        return self.branch_of(clone) != "main"

    def remote_code(self):
        world = self.worlds[self.clones[0]]
        return set(world.git(self.remote, "log", "--all", "--format=", "--name-only", "--", "*.py").split())


class StagingTeam(Team):
    """The last clone has `commit: staged`, and takes half of the turns."""

    def __init__(self, world, seed):
        self.stager = None
        super().__init__(world, seed)
        self.stager = self.clones[-1]
        self.stores[self.stager].configure("commit", "staged", "local")

    def next_to_act(self):
        return self.dice.choice([*self.clones, self.stager])

    def acts_for(self, clone):
        if clone != self.stager:
            return super().acts_for(clone)
        acts = [self.add, self.note, self.rewrite, self.extend, self.rename, self.reformat, self.delete, self.unnote]
        acts += [
            self.renote,
            self.note_by_command,
            self.note_by_command,
            self.unnote_by_command,
            self.delete_by_command,
        ]
        acts += [self.commit, self.code, self.commit_all, self.push, self.pull, self.pull_with_autostash]
        acts += [self.pull_with_autostash, self.stash, self.branch, self.branch_with_changes, self.visit_main]
        return [*acts, self.killed_sync, *[self.sync] * 6]

    def share_everything(self):
        """Once the others have landed the memory, the stager's searches must be right. The files must after a pull."""
        super().share_everything()
        (self.remote / "hooks/update").unlink(missing_ok=True)
        others = self.clones[:-1]
        for clone in others:
            self.land(clone)
        self.do(self.sync, self.stager)
        found = [fact for fact, _ in self.bullets_found(self.stager)]
        self.faults += [f"{fault} in searches" for fault in faults_in(found, self.expected.bullets)]
        self.land(self.stager)
        for clone in others:
            self.land(clone)
        for clone in self.clones:
            self.do(self.pull, clone)

    def land(self, clone):
        for act in (self.pull, self.sync, self.tidy, self.push):
            self.do(act, clone)

    # Memory

    def note_by_command(self, clone):
        with self.making_no_commit(clone):
            self.worlds[clone].kcp(clone, "agent", "note", "reviewer", f"{self.fact} is worth knowing")
        self.expected.bullets.add(self.fact)

    def unnote_by_command(self, clone):
        """Of what a search shows, which the page on disk may not have yet."""
        shown = dict(self.bullets_found(clone))
        found = sorted(shown.keys() - self.restored)
        if not found:
            return None
        fact = self.dice.choice(found)
        with self.making_no_commit(clone):
            self.stores[clone].delete(shown[fact])
        self.expected.bullets.discard(fact)
        return fact

    def delete_by_command(self, clone):
        """Of a memory that a search shows, and that nobody has edited."""
        shown = {memory.id for memory in self.stores[clone].recent(None)}
        found = [id for id, held in self.expected.in_file.items() if id in shown and held == {f"fact{id[1:]}x"}]
        if not found:
            return None
        id = self.dice.choice(found)
        with self.making_no_commit(clone):
            self.stores[clone].delete(id)
        self.closed.add(id)
        self.expected.seen_by_deleters[id].update(self.expected.in_file[id])
        return id

    # Git

    def commit_all(self, clone):
        self.git(clone, "commit", "-qam", "Work", check=False)

    def push(self, clone):
        self.git(clone, "push", "-qu", "origin", "HEAD", check=False)

    def pull_with_autostash(self, clone):
        self.commit(clone)
        style = self.dice.choice(["rebase", "merge"])
        how = "--rebase" if style == "rebase" else "--no-rebase"
        self.finish(clone, style, "pull", "-q", "--autostash", how, "origin", "main")
        self.settle_stash(clone)
        return style

    def stash(self, clone):
        act = self.dice.choice([self.sync, self.pull, self.note_by_command, self.add])
        with self.stashed(clone):
            act(clone)
            self.tidy(clone)
        return act.__name__

    def branch_with_changes(self, clone):
        if not self.on_feature(clone):
            self.taken_out[clone].clear()
            self.git(clone, "switch", "-qc", f"feature{self.step}")

    def visit_main(self, clone):
        with self.stashed(clone):
            name = self.branch_of(clone)
            self.git(clone, "switch", "-q", "main")
            self.sync(clone)
            self.tidy(clone)
            self.git(clone, "switch", "-q", name)

    def killed_sync(self, clone):
        with self.making_no_commit(clone):
            return super().killed_sync(clone)

    def sync(self, clone):
        with self.making_no_commit(clone):
            super().sync(clone)

    # Helpers

    def commit(self, clone):
        """For the stager, the end of an agent's turn."""
        with self.making_no_commit(clone):
            self.stores[clone].commit(automatic=clone == self.stager)

    def bullets_found(self, clone):
        """Each fact with its bullet's id."""
        found = self.stores[clone].search("worth knowing", None)
        return [(fact, memory.id) for memory in found for fact in FACT.findall(memory.content)]

    def unsaved(self, clone):
        if clone != self.stager:
            return super().unsaved(clone)
        return self.git(clone, "ls-files", "--modified", "--others", "--exclude-standard", "agent-memory")

    @contextlib.contextmanager
    def making_no_commit(self, clone):
        before = clone == self.stager and self.git(clone, "rev-parse", "--branches")
        yield
        if before and self.git(clone, "rev-parse", "--branches") != before:
            self.faults.append(f"kcpgit moved a branch at step {self.step}")

    @contextlib.contextmanager
    def stashed(self, clone):
        self.commit(clone)
        self.git(clone, "stash", "-q")
        yield
        self.git(clone, "stash", "pop", "-q", check=False)
        self.settle_stash(clone)

    def settle_stash(self, clone):
        """Git keeps a stash that it applied with conflicts, and the end of the turn settles those."""
        if not self.git(clone, "stash", "list"):
            return
        if not self.git(clone, "ls-files", "--unmerged"):
            self.faults.append(f"git could not apply the stash at step {self.step}")
        self.commit(clone)
        self.git(clone, "stash", "drop", "-q")


def main(first, last):
    """Every fourth seed has a teammate on the previous release, and another fourth one who stages."""
    with tempfile.TemporaryDirectory() as release:
        old_bin = previous_release.install(Path(release))
        for seed in range(first, last + 1):
            with tempfile.TemporaryDirectory() as folder:
                world = World(folder)
                os.environ.clear()
                os.environ.update(world.env)
                not_upgraded = copy.copy(world)
                not_upgraded.env = world.env | {"PATH": f"{old_bin}:{world.env['PATH']}"}
                if seed % 4 == 1:
                    team = StagingTeam(world, seed)
                else:
                    team = Team(world, seed, not_upgraded if seed % 4 == 0 else None)
                faults = team.play(80)
                print(seed, faults or "ok", *(team.log if faults else []), sep="\n  " if faults else " ", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
