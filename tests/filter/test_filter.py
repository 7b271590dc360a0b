import os
import random
import re
import subprocess
from itertools import chain
from pathlib import Path

import pytest

from benchmarks import filter as benchmark
from kcpgit.filter import raw_outputs
from kcpgit.filter.budget import DEFAULT_BUDGET, Budget
from kcpgit.filter.lines import cleaned
from kcpgit.filter.rules import Rules
from kcpgit.manifests.catalogue import load_catalogue
from kcpgit.verdicts import is_verdict
from tests.world import write

PASSED = [f"tests/test_a.py::test_case_{n} PASSED [ 10%]" for n in range(100)]
STEPS = [f"copying part {n}" for n in range(300)]
KEEPING = """\
command: tool
phase_b:
  filter: keep_matching
  patterns: ['^RESULT', '\\[ERROR\\]']
  inject_on_failure: See the reports.
"""


def words(count):
    """Lines of which no two are alike, and none reports trouble."""
    chance = random.Random(1)
    return ["".join(chance.choices("bcdghjqvwyz ", k=60)).strip() for _ in range(count)]


@pytest.mark.parametrize("folder", benchmark.SETS, ids=lambda folder: folder.name)
def test_recorded_runs_keep_what_is_needed_and_gain_no_line_of_ours_but_markers(folder):
    cases = benchmark.read_cases(folder)
    cut, missing = benchmark.score(cases, benchmark.filtered)
    assert missing == []
    assert cut >= (0.75 if folder.name == "tuning" else 0.7)
    for case in cases:
        original = {*cleaned(case.output.encode()).split("\n"), *case.output.split("\n")}
        added = [line for line in benchmark.filtered(case).split("\n") if line not in original]
        assert all(line.startswith(("[… ", "[kcpgit: ", "Maven's full")) for line in added if line), case.name


def test_no_bundled_manifest_takes_a_recorded_verdict_for_noise():
    catalogue = load_catalogue(None)
    rules = Rules([], catalogue)
    rules.bundled = catalogue.manifests
    patterns = rules.line_patterns()
    outputs = [case.output for folder in benchmark.SETS for case in benchmark.read_cases(folder)]
    verdicts = list(filter(is_verdict, cleaned("\n".join(outputs).encode()).split("\n")))
    assert len(verdicts) > 200
    searches = [patterns.is_noise, patterns.is_heading, *(block.starts for block in patterns.blocks)]
    assert [line for line in verdicts if any(search(line) for search in searches)] == []


def test_a_slow_runs_short_report_is_not_cut_for_less_than_the_notice_costs(bench):
    data = b"collected 17 items\n\n" + b"".join(b"E   assert row %d\n" % row for row in range(20)) + b"\n1 failed\n"
    filtering = bench.filtering("pytest")
    assert filtering.feed(data) + filtering.so_far(9999, DEFAULT_BUDGET, overdue=False) + filtering.finish(1) == data


@pytest.mark.parametrize("folder", benchmark.SETS, ids=lambda folder: folder.name)
def test_recorded_runs_keep_what_is_needed_when_shown_live_or_from_an_unknown_script(bench, folder):
    for case in benchmark.read_cases(folder):
        filtering, shown = bench.filtering(case.command), b""
        data = case.output.encode()
        for at in range(0, len(data), 701):
            shown += filtering.feed(data[at : at + 701]) + filtering.so_far(9999, DEFAULT_BUDGET, overdue=True)
        shown += filtering.finish(case.exit_code)
        for text in (shown.decode("utf-8", "replace"), bench.filter("./ci.sh", case.output, case.exit_code).text):
            assert [needed for needed in case.must_keep if needed not in text] == [], case.name


@pytest.mark.parametrize(
    "line",
    [
        "cat test.log",
        "sed -n 1,200p test.log && pytest",
        "git show",
        "cat test.log | tail -200",
        "tail -200 test.log",
        "pytest -v; tail -200 < test.log",
        "pytest -v > test.log; tail -200 test.log",
        "{ cat test.log; pytest -v; } | tail -200",
        "pytest -v | grep PASSED | head -200",
        "pytest -v | tail -200 | sort",
        "pytest -v | tail -200 > test.log",
        'echo "$(pytest -v | tail -200)" | ./report',
        "git log | head -200",
        "docker exec api cat test.log | tail -200",
        "pytest -v | ./report",
        "pytest --collect-only",
        "./tool --help",
    ],
)
def test_contents_pipes_and_listings_pass_whole(bench, line):
    assert not bench.filter(line, PASSED).changed
    assert bench.filter("V=$(git describe) && pytest -v", PASSED).changed


@pytest.mark.parametrize(
    "line",
    [
        "pytest -v 2>&1 | tail -200",
        "cd api && python -m pytest -v | head -n 200",
        "(cd api && pytest -v) | head -300 | tail -200",
        "git stash && pytest -v | tail -200; git stash pop",
    ],
)
def test_what_only_head_or_tail_passed_on_is_filtered(bench, line):
    assert bench.filter(line, [*PASSED, "100 passed"]).filtered_lines == 1


def test_a_failure_behind_tail_is_treated_as_one(bench):
    bench.manifest(KEEPING)
    output = [*STEPS, "AssertionError: 80 is not 90", "RESULT 1 failed"]
    assert bench.filter("tool | tail -400", output, 0).text.splitlines()[:-1] == [*output[-2:], "See the reports."]


@pytest.mark.parametrize(
    "rules",
    [
        "output_schema: {noise_patterns: [{pattern: '^> Task '}, {pattern: '^BUILD'}, {pattern: 'tests'}]}",
        "output_schema: {noise_patterns: [{pattern: '^> Task '}], max_lines: 1}",
        "phase_b: {filter: keep_matching, patterns: ['^e: ']}",
        "phase_b: {headings: ['^> Task ', '^BUILD', 'tests']}",
        "phase_b: {blocks: [{start: '^> Task ', more: '.'}], keep: ['^e: ']}",
    ],
)
def test_no_manifest_drops_the_verdict_of_a_failed_run(bench, rules):
    bench.manifest(f"command: gradlew\n{rules}")
    verdicts = ["> Task :shop:compileKotlin FAILED", "9 tests completed, 2 failed", "BUILD FAILED in 2s"]
    tasks = [f"> Task :shop:step{n} UP-TO-DATE" for n in range(24)]
    text = bench.filter("./gradlew build", [*tasks, "e: Cart.kt:4:9 Unresolved reference", *verdicts, *tasks], 1).text
    assert [verdict for verdict in verdicts if verdict not in text] == []
    assert "step9 " not in text


def test_a_long_status_keeps_conflicts_and_folds_whole_folders(bench, world):
    for name in ["src/cart.py", *(f"generated/{word.replace(' ', '')}.py" for word in words(60))]:
        write(bench.root / name, "")
    status = world.git(bench.root, "status", "--untracked-files=all")
    conflicts = "".join(f"\tboth modified:   src/part{n}.py\n" for n in range(60))
    text = bench.filter("git status -uall", conflicts + status).text
    assert conflicts in text
    assert "[… 57 more files in this folder]\n\tsrc/cart.py" in text
    assert not bench.filter("git status --porcelain", status).changed


def test_short_output_tables_and_documents_pass_whole(bench):
    assert not bench.filter("pytest -v", PASSED[:20]).changed
    assert not bench.filter("./report", [f"shop {n}   {n * 7 % 13}   {n}%" for n in range(200)]).changed
    assert not bench.filter("./report", [f"epoch {n} loss {n * 7 % 13}" for n in range(100)]).changed
    assert not bench.filter("./report", ["[", *(f'  "item {n}",' for n in range(300)), "]"]).changed


def test_a_diff_inside_other_output_stays_whole(bench):
    hunk = ["@@ -1,60 +1,61 @@", *(f" {line}" for line in STEPS[:59]), " ", "+new"]
    assert "\n".join(hunk) in bench.filter("./check", [*STEPS, *hunk, "done"], 1).text


def test_the_filter_can_be_switched_off(bench):
    bench.configure("filter: {enabled: off}")
    assert not bench.filter("pytest -v", PASSED).changed


def test_nothing_is_filtered_twice(bench):
    once = bench.filter("pytest", [*PASSED, *STEPS]).text
    assert not bench.filter("./script", once).changed


def test_an_unexplained_failure_shows_its_last_lines(bench):
    assert PASSED[-2] in bench.filter("pytest -v", PASSED, 137).text


def test_a_different_failure_survives_among_thousands_alike(bench):
    alike = [f"FAILED test_pay[{n}] - ConnectionError: attempt {n}" for n in range(9000)]
    text = bench.filter(
        "pytest", [*alike[:4000], "FAILED test_tax - KeyError: 'SE'", *alike[4000:], "9001 failed"], 1
    ).text
    assert "KeyError: 'SE'" in text
    assert "9001 failed" in text
    assert len(text) < 60_000


def test_a_small_budget_keeps_the_fault_with_its_surroundings(bench):
    filtering = bench.filtering("./job")
    filler = words(3000)
    lines = [*filler[:1500], "loading tenant acme", "panic: no route", "  to shard nine", *filler[1500:]]
    text = filtering.feed("\n".join(lines).encode()) + filtering.finish(1, Budget(3000, 4000, 4000))
    assert b"loading tenant acme\npanic: no route\n  to shard nine" in text
    assert filler[-1].encode() in text
    assert len(text) < 4500


def test_a_fault_survives_in_a_huge_output_and_in_a_huge_line(bench):
    many = "".join(f"step {n}\n" for n in range(100_000))
    assert "fatal: lost" in bench.filter("./job", f"{many}fatal: lost\n{many}", 1).text
    text = bench.filter("./job", "x" * 600_000 + " fatal: lost " + "x" * 600_000, 1).text
    assert "fatal: lost" in text
    assert len(text) < 6000


def test_keep_matching_keeps_only_its_patterns_on_success(bench):
    bench.manifest(KEEPING)
    result = bench.filter("tool", [*STEPS, "a remark", "RESULT fine"])
    assert result.text.splitlines()[:-1] == ["RESULT fine"]
    assert (result.original_lines, result.filtered_lines, result.manifest) == (302, 1, "tool")


def test_keep_matching_also_keeps_a_failures_message_and_place(bench):
    bench.manifest(KEEPING)
    fault = ["[ERROR] savings", "NullPointerException: rates", "\tat Rates.get(Rates.java:10)"]
    assert bench.filter("tool", [*STEPS, *fault, *STEPS], 1).text.splitlines()[:-1] == [*fault, "See the reports."]


def test_a_failure_that_the_manifest_does_not_explain_gets_the_general_filter(bench):
    bench.manifest(KEEPING)
    text = bench.filter("tool", [*STEPS, "the licence belongs to another team", "RESULT 3", *STEPS], 1).text
    assert "the licence belongs to another team" in text
    assert len(text) < 500


def test_keep_matching_does_not_hide_another_commands_output(bench):
    bench.manifest(KEEPING)
    assert "a remark" in bench.filter("tool && ./other", [*STEPS, "RESULT fine", "a remark"]).text


def test_advice_is_added_to_a_short_failure_only(bench):
    bench.manifest(KEEPING)
    assert bench.filter("tool", "no good", 2).text == "no good\nSee the reports.\n"
    assert bench.filter("tool", "good", 0).text == "good"


def block(folders):
    """Permissions do not stop root, so put a file where each folder should be."""
    for folder in folders:
        write(Path(folder), "in the way")


@pytest.mark.parametrize("read_only", [1, 2], ids=["the git directory", "the home folder too"])
def test_in_a_sandbox_the_raw_output_is_kept_in_another_private_folder(bench, world, monkeypatch, read_only):
    monkeypatch.setenv("TMPDIR", str(world.root))
    block(raw_outputs.folders(bench.checkout)[:read_only])
    path = Path(raw_outputs.path_of(bench.filter("pytest -v", PASSED).ref, bench.checkout))
    assert path.read_text().splitlines() == PASSED
    assert path.parent.stat().st_mode & 0o077 == 0


def test_nothing_is_cut_when_the_raw_output_cannot_be_kept(bench, world, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(world.root))
    *ours, shared = raw_outputs.folders(bench.checkout)
    block(ours)
    Path(shared).symlink_to(world.home)
    assert not bench.filter("pytest -v", PASSED).changed
    assert not bench.filter("pytest -v", PASSED * 200).changed


def test_raw_output_is_private_and_holds_no_secret(bench):
    token = "gh" + "p_" + "a1B2" * 9
    path = raw_outputs.path_of(bench.filter("pytest -v", [*PASSED, token]).ref, bench.checkout)
    assert Path(path).read_text().splitlines() == [*PASSED, "[REDACTED]"]
    assert os.stat(path).st_mode & 0o077 == 0


def test_raw_outputs_stay_under_their_cap(bench):
    bench.configure("filter: {keep_mb: 2}")
    results = [bench.filter("pytest -v", ["first", *PASSED * 500, "last"]) for _ in range(3)]
    assert sum(path.stat().st_size for path in Path(raw_outputs.folders(bench.checkout)[0]).iterdir()) <= 2 * 1024**2
    kept = Path(raw_outputs.path_of(results[-1].ref, bench.checkout)).read_text()
    assert re.fullmatch(r"first\n.*over the size cap.*last\n", kept, re.DOTALL)
    assert "size cap" in results[-1].text


def test_the_closing_line_leads_to_the_raw_output(bench, world):
    raw = "\n".join(PASSED) + "\n100 passed\n"
    text = world.kcp(bench.root, "filter", "--command", "pytest -v", "--exit-code", "0", stdin=raw).stdout
    ref = re.fullmatch(r"100 passed\n\[kcpgit: 100 of 101 lines cut\..* kcpgit output (\w+) .*\n", text)[1]
    assert world.kcp(bench.root, "output", ref).stdout == raw
    assert world.kcp(bench.root, "output", ref[:6], "--lines", "3-4").stdout.splitlines() == PASSED[2:4]
    found = world.json(bench.root, "output", ref, "--search", "CASE_7 ", "-C", "1")["lines"]
    assert [line["line"] for line in found] == [7, 8, 9]
    assert world.kcp(bench.root, "output", ref, "--search", "9 PASSED [").stdout.startswith("10: ")
    assert world.kcp(bench.root, "output", ref, "--lines", "9-2", check=False).returncode == 2
    assert "No output" in world.kcp(bench.root, "output", "../config", check=False).stderr


def test_binary_passes_as_it_is_and_invalid_text_is_filtered(bench, world):
    def filtered(data):
        argv = ["kcpgit", "filter", "--command", "pytest", "--exit-code", "1"]
        return subprocess.run(argv, input=data, cwd=bench.root, capture_output=True, check=True).stdout

    binary = random.Random(1).randbytes(400_000)
    assert filtered(binary) == binary
    assert filtered("\n".join(PASSED).encode() + b"\nE   caf\xe9\n").decode().startswith("E   caf\ufffd\n")


def test_a_lone_private_tag_costs_no_raw_output(bench):
    lines = ["user <private> signed in", *PASSED]
    assert (
        Path(raw_outputs.path_of(bench.filter("pytest", lines).ref, bench.checkout)).read_text().splitlines() == lines
    )


def test_a_passing_build_keeps_the_place_of_every_warning(bench):
    warnings = [f"src/part{n}.c:2:9: warning: unused variable 'tmp'" for n in range(60)]
    text = bench.filter("make", [line for one in warnings for line in (one, "    2 |     int tmp;")]).text
    assert all(one in text for one in warnings)
    assert text.count("int tmp;") == 2


def test_a_traceback_keeps_the_projects_frames_and_the_last(bench):
    def frame(path):
        return [f'  File "{path}.py", line 7, in call', "    return call()"]

    library = [line for name in words(40) for line in frame(f"/venv/lib/python3.12/site-packages/{name}")]
    lines = ["Traceback (most recent call last):", *library, *frame("/app/pay"), *library, "OSError: refused"]
    text = bench.filter("python app.py", lines, 1).text
    assert all(part in text for part in ("/app/pay.py", library[-2], "OSError: refused"))
    assert len(text) < 1500


def test_a_real_pytest_failure_keeps_its_message_its_place_and_the_lines_above_it(bench, world):
    set_up = "".join(f"    {word.replace(' ', '_')} = 1\n" for word in words(30))
    test = f"import json\n\ndef test_load():\n{set_up}    text = '[1,'\n    json.loads(text)\n"
    write(bench.root / "test_load.py", test)
    no_plugins = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    run = world.run(bench.root, "python", "-m", "pytest", "-v", env=no_plugins, check=False)
    text = bench.filter("pytest -v", run.stdout, run.returncode).text
    for needed in ("def test_load()", "text = '[1,'", ">       json.loads(text)", "test_load.py:35", "Expecting value"):
        assert needed in text
    assert len(text) < len(run.stdout) / 2


def test_a_python_warning_keeps_its_place_and_message_once(bench):
    warnings = [f"/app/{name}.py:4: UserWarning: use cart.total" for name in "abcdefghijklmnop"]
    lines = [line for warning in warnings for line in (warning[5:11], warning, "  total = cart.sum()", "")]
    assert bench.filter("pytest", [*lines, "3 passed"]).text.split("\n\n")[:-1] == warnings


def test_deprecations_give_way_to_a_failure(bench):
    warnings = [f"  /app/cart.py:4: DeprecationWarning: use {word}" for word in words(30)]
    assert not bench.filter("pytest", [*warnings, "3 passed"]).changed
    assert bench.filter("pytest", [*warnings, "1 failed"], 1).filtered_lines == 3


def test_a_line_can_be_kept_only_on_failure(bench):
    bench.manifest("command: tool\nphase_b: {filter: drop_matching, patterns: ['^s'], keep_on_failure: [seed]}")
    output = ["seed 4711", *STEPS, "error: no route"]
    assert "seed 4711" in bench.filter("tool", output, 1).text
    assert "seed 4711" not in bench.filter("tool", output, 0).text


def test_a_broken_pth_file_is_named_only_beside_a_failure(bench, world):
    site = write(world.root / "site/broken.pth", "import no_such_module\n").parent
    script = f"import site; site.addsitedir({str(site)!r}); print('  KeyError: ours')"
    run = world.run(bench.root, "python", "-c", script)
    output = run.stderr + run.stdout + "\n".join(STEPS)
    passed, failed = (bench.filter("python app.py", output, code).text for code in (0, 1))
    assert passed.startswith("  KeyError: ours")
    assert re.match(r"Error processing .*broken.pth:\n  ModuleNotFoundError.*\n  KeyError: ours", failed)


def test_a_deep_traceback_keeps_both_ends(bench):
    frames = [[f'  File "/app/{name}.py", line 7, in call', f"    return {name}()"] for name in words(60)]
    text = bench.filter("python app.py", [*chain(*frames), "KeyError: 'SE'"], 1).text
    assert all(line in text for line in (*frames[0], *frames[-1], frames[-5][0], "KeyError: 'SE'"))
    assert frames[30][0] not in text


def test_prints_are_folded_unless_a_flag_asks_for_them(bench):
    assert STEPS[150] not in bench.filter("pytest", [*STEPS, "1 passed"]).text
    assert STEPS[150] in bench.filter("pytest -s", [*STEPS, "1 passed"]).text
