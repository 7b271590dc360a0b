import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from kcpgit.filter.rules import Rules
from kcpgit.manifests import hints, patterns
from kcpgit.manifests.catalogue import load_catalogue
from kcpgit.shell.commands import simple_commands
from tests.world import write

MAVEN = """\
command: "mvn.*test|./mvnw.*test"
phase_a:
  inject: One module, our profile.
"""
KCP_COMMANDS = """\
command: shipit
subcommand: deploy
platform: all
description: Deploy the app
syntax:
  usage: shipit deploy [options]
  key_flags:
    - {flag: --canary, description: One host only, use_when: Trying a release}
  preferred_invocations:
    - {invocation: shipit deploy --wait, use_when: In scripts}
output_schema:
  enable_filter: true
  noise_patterns:
    - {pattern: '^polling (?<what>\\w+)', reason: Progress}
  max_lines: 10
  truncation_message: "... {remaining} more hosts."
"""


def match_of(checkout, line):
    return Rules(simple_commands(line), load_catalogue(checkout)).match


def hint_of(bench, line, shown=()):
    matches = load_catalogue(bench.checkout).matches(simple_commands(line))
    found = hints.on_first_use(matches, bench.settings, shown)
    return found.text if found else ""


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("cd x && FOO=1 uv run pytest -q 2>&1", "pytest"),
        ("python3.12 -m pytest", "pytest"),
        (".venv/bin/pytest", "pytest"),
        ("./mvnw -q clean test", "mvn"),
        ("npx tsc", "javascript-checkers"),
        ("yarn jest --ci", "npm"),
        ("pip3 --no-cache-dir install flask", "pip-install"),
        ("docker compose -f ci.yml build", "docker-build"),
        ("git -C api push", "git-transfers"),
        ("git log push", "git-contents"),
        ("python manage.py test", "unittest"),
    ],
)
def test_commands_are_recognised_as_agents_type_them(line, name):
    assert match_of(None, line).filtering.name == name


def test_bundled_manifests_are_sound():
    catalogue = load_catalogue(None)
    assert catalogue.problems == []
    for one in catalogue.manifests:
        for pattern in (
            *one.patterns,
            *one.keep,
            *one.keep_on_failure,
            *one.headings,
            *one.frames,
            *sum(one.blocks, ()),
        ):
            re.compile(patterns.checked(pattern))
            assert all(branch.startswith("^") for branch in patterns.branches(pattern)), pattern


def test_a_pattern_matches_a_command_and_not_a_mention(bench):
    bench.manifest(MAVEN)
    assert "our profile" in hint_of(bench, "cd api && ./mvnw -q test")
    assert "our profile" in hint_of(bench, "/opt/bin/mvn test")
    assert "our profile" not in hint_of(bench, "echo mvn test") + hint_of(bench, "mvn compile")


def test_hint_and_filter_each_come_from_the_best_manifest_that_has_one(bench, world):
    write(world.home / ".kcp/manifests/mine.yaml", "command: mvn\nphase_a: {inject: Mine.}\n")
    assert hint_of(bench, "mvn test").endswith("Mine.")
    bench.manifest(MAVEN)
    match = match_of(bench.checkout, "mvn test")
    assert (match.name, match.hinting.tier, match.filtering.tier) == ("tool", "team", "bundled")
    assert hint_of(bench, "mvn compile").endswith("Mine.")


def test_the_kcp_commands_format_hints_and_filters(bench):
    write(bench.root / ".kcp/commands/shipit-deploy.yaml", KCP_COMMANDS)
    assert all(part in hint_of(bench, "shipit deploy") for part in ("[options]", "--canary", "deploy --wait"))
    assert hint_of(bench, "shipit status") == ""
    text = bench.filter("shipit deploy", [line for n in range(40) for line in ("polling it", f"host {n}")]).text
    assert text.splitlines()[:-1] == [*(f"host {n}" for n in range(10)), "... 30 more hosts."]


def test_a_manifest_for_another_platform_is_left_out(bench):
    bench.manifest(KCP_COMMANDS.replace("all", "plan9"))
    assert hint_of(bench, "shipit deploy") == ""


@pytest.mark.parametrize(
    "data",
    [
        MAVEN.replace("\n", "\r\n").encode("utf-8-sig"),
        MAVEN.encode("utf-16"),
        f"---\ncommand: other\n---\n{MAVEN}",
        "- command: mvn\n  phase_a: {inject: our profile}\n",
        "command: [mvn, mvnd]\nphase_a:\n  inject: [One., our profile]\n",
    ],
)
def test_files_are_read_however_they_were_saved(bench, data):
    bench.manifest(data)
    assert "our profile" in hint_of(bench, "mvn test")


def test_an_edit_takes_effect_and_changes_the_hash(bench):
    bench.manifest(MAVEN)
    before = match_of(bench.checkout, "mvn test").hash
    bench.manifest(MAVEN.replace("One", "Two"))
    assert "Two module" in hint_of(bench, "mvn test")
    assert match_of(bench.checkout, "mvn test").hash != before


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("command: [unclosed\nphase_a: {", "skipped"),
        ("", "empty"),
        (b"\x00\x01\x02\xff" * 3 + b"\x00", "skipped"),
        ("phase_a: {inject: x}", "no `command`"),
        ("command: 'a('", "not a regular expression"),
        ("command: '(a+)+$'", "runaway"),
        ("command: a\nphase_b: {filter: drop_matching, patterns: ['^(a|aa)+$']}", "runaway"),
        ("command: a\nphase_a: {inject: x, when: later}", "use first_use or usage_error"),
        ("command: a\nphase_b: {filter: magic}", "no filter 'magic'"),
        ("command: a\nphase_b: {max_lines: many}", "whole number"),
        ("command: a\nphase_b: [x]", "`phase_b` must"),
    ],
)
def test_a_broken_manifest_is_reported_and_stops_no_other(bench, text, reason):
    bench.manifest(text, "broken.yaml")
    bench.manifest(MAVEN)
    (problem,) = load_catalogue(bench.checkout).problems
    assert problem.path.endswith("broken.yaml")
    assert reason in problem.message
    assert "our profile" in hint_of(bench, "mvn test")


def test_check_names_the_file_of_a_broken_manifest_among_good_ones(store):
    write(store.root / "agent-memory/manifests/our tools.yaml", "- command: a\n- command: 'b('\n")
    [problem] = store.check()
    assert problem.path == "agent-memory/manifests/our tools.yaml"
    assert "manifest 2" in problem.message


@pytest.mark.parametrize("second", ["command: b", "- command: b"])
def test_a_yaml_error_is_reported_at_its_line_in_the_file(bench, second):
    bench.manifest(f"command: a\n---\n{second}\n```\n")
    [problem] = load_catalogue(bench.checkout).problems
    assert problem.line == 4


def test_a_pattern_that_runs_away_only_on_real_output_is_given_up_in_any_thread(bench):
    bench.manifest("command: tool\nphase_b: {filter: keep_matching, patterns: ['^#(=|==)+$']}")
    filtering = bench.filtering("tool")
    assert filtering.rules.catalogue.problems == []
    with ThreadPoolExecutor() as pool:
        result = pool.submit(filtering.of_text, f"#{'=' * 60}!\n" * 30 + "the disk is full", 1).result()
    assert "the disk is full" in result.text
    assert "runaway" in filtering.rules.catalogue.problems[0].message


def test_a_command_pattern_that_runs_away_matches_nothing(bench):
    bench.manifest("command: 'tool (=|==)+$'\nphase_a: {inject: Ours.}")
    assert "Ours." in hint_of(bench, "tool ==")
    assert hint_of(bench, f"tool {'=' * 60}!") == ""


def test_a_teams_symlinks_lead_nowhere(bench, world):
    outside = write(world.root / "outside/commands/mvn.yaml", MAVEN)
    (bench.root / ".kcp").symlink_to(outside.parent.parent)
    bench.manifest("command: other").with_name("link.yaml").symlink_to(outside)
    assert "our profile" not in hint_of(bench, "mvn test")


def test_hints_come_once_and_not_for_skipped_commands(bench, world):
    write(
        world.home / ".kcp/manifests/a.yaml",
        "- {command: ls, phase_a: {inject: A}}\n- {command: zq, phase_a: {inject: B}}",
    )
    assert hint_of(bench, "ls && zq").endswith("B")
    assert hint_of(bench, "ls && zq", {"hint:zq"}) == ""
    bench.configure("hints: {skip: [zq]}")
    assert hint_of(bench, "zq && ls").endswith("A")
    bench.configure("hints: {enabled: off}")
    assert hint_of(bench, "zq") == ""


@pytest.mark.parametrize(
    ("line", "is_given"),
    [
        ("pytest", False),
        ("pip install flask", False),
        ("docker compose up", True),
        ("docker compose up -d", False),
        ("rsync -avn src/ backup", False),
        ("ng test --watch=false", False),
    ],
)
def test_a_bundled_hint_comes_first_only_for_a_pitfall_whose_flags_are_unused(bench, line, is_given):
    assert bool(hint_of(bench, line)) == is_given


def test_a_teams_hint_comes_whatever_flags_are_used(bench):
    bench.manifest("command: pytest\nphase_a: {inject: Give -q and --shard.}")
    assert "--shard" in hint_of(bench, "pytest -q")


def test_the_command_lists_explains_and_validates(bench, world):
    bench.manifest(MAVEN)
    assert world.json(bench.root, "manifests")[0]["source"] == "team"
    explained = world.kcp(bench.root, "manifests", "explain", "cd api && ./mvnw test").stdout
    assert re.search(r"tool \(team, .*\) gives its hint: .*pattern", explained)
    assert "pipe" in world.json(bench.root, "manifests", "explain", "mvn test | wc")["output"]
    world.kcp(bench.root, "manifests", "validate")
    bench.manifest("command: 'a('", "bad.yaml")
    done = world.kcp(bench.root, "manifests", "validate", check=False)
    assert done.returncode == 1
    assert "bad.yaml" in done.stdout
