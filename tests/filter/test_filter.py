import os
import random
import re
import subprocess
from pathlib import Path

import pytest

from benchmarks import filter as benchmark
from kcpgit.filter import raw_outputs
from kcpgit.filter.filtering import Filtering
from kcpgit.filter.fit import DEFAULT_ROOM, Room
from kcpgit.filter.lines import cleaned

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
        original = {*cleaned(case.output).split("\n"), *case.output.split("\n")}
        added = [line for line in benchmark.filtered(case).split("\n") if line not in original]
        assert all(line.startswith(("[… ", "[kcpgit: ", "Maven's full")) for line in added if line), case.name


@pytest.mark.parametrize("folder", benchmark.SETS, ids=lambda folder: folder.name)
def test_recorded_runs_keep_what_is_needed_when_shown_live_or_from_an_unknown_script(bench, folder):
    for case in benchmark.read_cases(folder):
        filtering, shown = Filtering(case.command, bench.checkout, bench.settings), b""
        data = case.output.encode()
        for at in range(0, len(data), 701):
            shown += filtering.feed(data[at : at + 701]) + filtering.so_far(9999, DEFAULT_ROOM, overdue=True)
        shown += filtering.finish(case.exit_code)
        for text in (shown.decode("utf-8", "replace"), bench.filter("./ci.sh", case.output, case.exit_code).text):
            assert [needed for needed in case.must_keep if needed not in text] == [], case.name


@pytest.mark.parametrize(
    "line",
    [
        "cat test.log",
        "sed -n 1,200p test.log && pytest",
        "git show",
        "pytest -v | tail -200",
        "pytest -v | ./report",
        "pytest --collect-only",
        "./tool --help",
    ],
)
def test_contents_pipes_and_listings_pass_whole(bench, line):
    assert not bench.filter(line, PASSED).changed
    assert bench.filter("V=$(git describe) && pytest -v", PASSED).changed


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


def test_a_small_room_keeps_the_fault_with_its_surroundings(bench):
    filtering = Filtering("./job", bench.checkout, bench.settings)
    filler = words(3000)
    lines = [*filler[:1500], "loading tenant acme", "panic: no route", "  to shard nine", *filler[1500:]]
    text = filtering.feed("\n".join(lines).encode()) + filtering.finish(1, Room(3000, 4000, 4000))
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


def test_nothing_is_cut_when_the_raw_output_cannot_be_kept(bench):
    Path(bench.checkout.state).mkdir()
    Path(raw_outputs.folder(bench.checkout)).write_text("in the way")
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
    assert sum(path.stat().st_size for path in Path(raw_outputs.folder(bench.checkout)).iterdir()) <= 2 * 1024**2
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


def test_prints_are_folded_unless_a_flag_asks_for_them(bench):
    assert STEPS[150] not in bench.filter("pytest", [*STEPS, "1 passed"]).text
    assert STEPS[150] in bench.filter("pytest -s", [*STEPS, "1 passed"]).text
