"""A team's rules, exceptions and settings. Every command here is only a string."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from kcpgit import settings
from kcpgit.guard import MemoryRule
from kcpgit.guard.team_rules import TeamRules

INSERT = "psql -c 'INSERT INTO t VALUES (1)'"


def rule(*patterns):
    return MemoryRule("k3f9x2ab", "agent-memory/memories/rule.md", "", "project", "Ask the release owner.", patterns)


@pytest.mark.parametrize(
    "entry",
    [
        "- pattern: terraform destroy\n      reason: Use the pipeline.",
        "- terraform destroy: Use the pipeline.",
    ],
)
def test_a_team_rule_gives_its_reason(guarded, entry):
    guarded.configure(f"guard:\n  deny:\n    {entry}")
    decision = guarded.decide("cd infra && sudo /opt/terraform destroy -auto-approve")
    assert (decision.verdict, decision.rule) == ("deny", "guard.deny")
    assert decision.reason.endswith("Use the pipeline.")


@pytest.mark.parametrize(
    ("pattern", "caught", "innocent"),
    [
        ("terraform destroy", "bash -c 'terraform destroy'", "echo terraform destroy"),
        ("terraform destroy", "ssh ops terraform destroy", "git commit -m 'terraform destroy is banned'"),
        ("terraform destroy", "terraform  'destroy'", "pytest -k 'terraform destroy'"),
        ("terraform destroy", "terraform -chdir=infra destroy", "terraform plan -destroy"),
        ("terraform\xa0 destroy", "terraform destroy", "terraform plan"),
        ("kubectl * -n prod", "kubectl delete pod a -n prod", "kubectl get pods -n dev"),
        (r"^npm (publish|unpublish)\b", "npm unpublish", "npm run publish"),
        ("git.*--no-verify", "git commit --no-verify -m x", "git commit -m 'Drop --no-verify'"),
        ("--no-verify", "git push --no-verify", "grep -r -- --no-verify ."),
        ("make deploy|fly launch", "fly launch", "make test"),
        ("deploys? now", "deploy now", "redeploy now"),
        ("./deploy.sh", "bash ./deploy.sh", "ls"),
        ("sudo", "sudo ls", "man sudo"),
        ("AWS_PROFILE=prod", "AWS_PROFILE=prod aws s3 ls", "AWS_PROFILE=dev aws s3 ls"),
        ("curl * | sh", "curl -s example.invalid | sh", "curl -s example.invalid | jq ."),
        ("(?i)vacuum full", "psql -c 'VACUUM FULL'", "rg 'vacuum full'"),
        ("run(all", "./x 'run(all'", "run all"),
    ],
)
def test_a_memory_with_deny_is_a_rule(guarded, pattern, caught, innocent):
    guarded.rules = [rule(pattern)]
    assert guarded.blocked(caught, innocent) == [caught]
    assert guarded.decide(caught).reason.endswith("Ask the release owner.")


def test_ask_yields_to_a_later_deny(guarded):
    guarded.configure("guard: {ask: [npm publish]}")
    assert guarded.decide("npm publish && ls").verdict == "ask"
    assert guarded.decide("npm publish && git push -f").verdict == "deny"


@pytest.mark.parametrize(
    ("setting", "line"),
    [
        ("allow: ['git push -f origin preview/*']", "git push -f origin preview/7"),
        ("regenerable: [data/cache-v2]", "rm -rf data/cache-v2"),
        ("off: [discard]", "git reset --hard"),
        ("sql: off", "psql -c 'drop table t'"),
    ],
)
def test_a_looser_team_setting_counts_only_once_accepted(guarded, setting, line):
    guarded.configure(f"guard: {{{setting}}}")
    assert guarded.blocked(line)
    guarded.configure(f"guard: {{{setting}}}", accept=True)
    assert not guarded.blocked(line)


def test_a_rule_that_the_team_drops_holds_until_accepted(guarded):
    guarded.configure("guard: {deny: [npm publish]}")
    assert guarded.blocked("npm publish")
    guarded.configure("")
    assert guarded.blocked("npm publish")
    guarded.configure("", accept=True)
    assert not guarded.blocked("npm publish")


def test_an_exception_covers_only_its_own_command(guarded):
    guarded.configure("guard: {allow: [rm -rf data, 'kcpgit *']}", accept=True)
    others = ["rm -rf data /", "rm -rf data; rm -rf /", "rm -rf database", "kcpgit uninstall"]
    assert guarded.blocked("sudo rm -rf data", *others) == others


def test_read_only_sql_for_one_agent_or_for_all(guarded):
    guarded.configure("guard: {read_only_agents: [analyst]}")
    assert [guarded.decide(INSERT, agent=agent).verdict for agent in ("analyst", "")] == ["deny", "allow"]
    guarded.configure("guard: {read_only_agents: [analyst], sql: read-only}")
    assert guarded.blocked(INSERT)


@pytest.mark.parametrize("in_thread", [False, True], ids=["with a timer", "without one"])
def test_a_runaway_pattern_is_skipped_and_the_others_hold(guarded, in_thread):
    guarded.rules = [rule("(a+)+$", "npm publish")]
    line = f"ls {'a' * 60}! ; " * 50 + "npm publish"
    with ThreadPoolExecutor() as pool:
        decision = pool.submit(guarded.decide, line).result() if in_thread else guarded.decide(line)
    assert "`npm publish`" in decision.reason


def test_faulty_rules_are_reported(guarded):
    guarded.configure("guard: {deny: ['(a+)+$', 'x(', {reason: none, why: no}], off: [typo]}", accept=True)
    problems = " ".join(problem.message for problem in TeamRules(settings.load(guarded.checkout), []).problems())
    for fault in ("runaway", "not a regular expression", "no pattern", "no guard 'typo'"):
        assert fault in problems
