"""The filter behind Claude Code's PowerShell tool."""

import pytest

from kcpgit.filter.filtering import Filtering
from kcpgit.shell.commands import simple_commands
from tests import tools
from tests.hosts.clients import ClaudeCode

PASSED = "".join(f"tests\\test_a.py::test_case_{n} PASSED [ 10%]\r\n" for n in range(100)) + "100 passed\r\n"


@pytest.mark.parametrize(
    ("line", "is_cut"),
    [
        ("pytest -v", True),
        (r"Set-Location api; $env:CI = 1; & '.\.venv\Scripts\python.exe' -m pytest -v", True),
        ("pytest -v 2>&1 | Select-Object -Last 200", True),
        ("pytest -v | select -First 200", True),
        ("pytest -v | Select-Object -Unique", False),
        ("pytest -v | Select-String PASSED", False),
        ("pytest -v | Sort-Object", False),
        (r"Get-Content .\test.log -Tail 200", False),
        (r"gc .\test.log | select -Last 200", False),
        (r"Select-String -Path .\test.log -Pattern PASSED", False),
    ],
)
def test_runs_are_filtered_and_contents_are_not(bench, line, is_cut):
    filtering = Filtering(simple_commands(line, "powershell"), bench.checkout, bench.settings)
    assert filtering.of_text(PASSED, 0).changed == is_cut


@pytest.mark.hosts
def test_the_real_client_shows_the_model_the_filtered_output(world, bench):
    tools.require("pwsh")
    bench.program("pytest", f"cat <<'END'\n{PASSED}END")
    client = ClaudeCode(world)
    client.env |= {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1", "PATH": f"{world.root / 'bin'}:{client.env['PATH']}"}
    client.allowed = ("PowerShell",)
    world.kcp(bench.root, "install", client.host)
    lines = ["pytest -v", "pytest -v | Select-Object -Last 50"]
    calls = [["PowerShell", {"command": line}] for line in lines]
    for shown in client.run(bench.root, main=[*calls, "Done."]).results():
        assert "100 passed" in shown
        assert "PASSED" not in shown
