"""`kcpgit guard`, as a user calls it. Nothing that it is given is run."""

from tests.world import write


def test_it_explains_a_decision_outside_any_repository(world):
    done = world.kcp(world.home, "guard", "git", "push", "-f")
    assert done.stdout.startswith("deny (force-push): `git push -f`")
    assert "--force-with-lease --force-if-includes" in done.stdout
    assert world.json(world.home, "guard", "-", stdin="ls\n")["decision"] == "allow"


def test_it_knows_the_stores_rules_and_commits(world, project):
    write(project / "agent-memory/memories/rule.md", "---\ndeny: [npm publish]\n---\nReleases go through CI.\n")
    world.kcp(project, "commit")
    assert "Releases go through CI." in world.json(project, "guard", "npm publish")["reason"]
    assert world.json(project, "guard", "git commit --amend")["rule"] == "memory-commit"
    write(project / "app.py", "")
    world.commit_all(project)
    assert world.json(project, "guard", "git commit --amend")["decision"] == "allow"


def test_it_reports_settings_that_do_not_count(world, project):
    write(project / "agent-memory/config.yaml", "guard: {off: [delete], deny: ['(a+)+$'], read_only_agents: [analyst]}")
    done = world.kcp(project, "guard", "--agent", "analyst", "psql -c 'vacuum'")
    assert done.stdout.startswith("deny (sql)")
    assert "runaway" in done.stderr
    assert "guard.off does not count" in done.stderr


def test_it_reads_powershell_and_cmd(world, project):
    def decision(*arguments):
        return world.json(project, "guard", *arguments)["decision"]

    assert decision("Remove-Item -Recurse -Force src") == decision("cmd /c rd /s /q src") == "deny"
    assert decision("rmdir /s /q src") == "deny"
    assert decision(r"Remove-Item -Recurse -Force .\build") == "allow"
    assert decision(r"rm -r .\dist") == "deny"
    assert decision("--shell", "powershell", r"rm -r .\dist") == "allow"
