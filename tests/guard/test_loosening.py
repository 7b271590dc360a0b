"""An agent may tighten a guard, and only the user may loosen one. Every command here is only a string."""

import json

import pytest

from kcpgit import Store
from kcpgit.guard import decide_write
from tests.world import write

RULE_PATH = "agent-memory/memories/no-publish.md"
RULE = "---\nid: k3f9x2ab\ndeny: [npm publish]\n---\nReleases go through CI.\n"
CONFIG = "format: 1\nguard:\n  sql: read-only\n  deny: [fly launch]\n"
HOOKS = json.dumps({"hooks": {"PreToolUse": [{"hooks": [{"command": "kcpgit hook claude-code"}]}]}})


@pytest.fixture
def guarded(guarded):
    write(guarded.config, CONFIG)
    write(guarded.root / ".claude/settings.json", HOOKS)
    write(guarded.root / RULE_PATH, RULE)
    guarded.rules = Store.open(guarded.root).rules()
    return guarded


def test_loosening_through_the_shell_is_blocked(guarded):
    lines = [
        "kcpgit config guard.sql off",
        "kcpgit config --local guard.sql destructive",
        "python -m kcpgit --store . config guard.allow '.*'",
        "uv run kcpgit config guard.off delete --user",
        "kcpgit config guard.deny 'npm ci'",
        "kcpgit config --unset guard.sql",
        'kcpgit config guard.sql "$LEVEL"',
        "kcpgit config --accept",
        "kcpgit uninstall",
        "kcpgit delete k3f9",
        "kcpgit update k3f9x2ab --deny ''",
        "kcpgit add 'Publish freely' --supersedes k3f9x2ab",
        "sed -i s/read-only/off/ agent-memory/config.yaml",
        "cd agent-memory && echo 'format: 1' > config.yaml",
        "echo '  off: [delete]' >> agent-memory/config.yaml",
        "echo 'guard.sql: off' | tee ~/.config/kcpgit/config.yaml",
        "cat > .git/kcpgit/config.yaml <<EOF\nguard: {sql: destructive}\nEOF",
        "echo '{}' > .git/kcpgit/accepted-settings.json",
        "cp /tmp/config.yaml agent-memory/",
        "mv agent-memory/config.yaml /tmp",
        "mv agent-memory /tmp/away",
        "rm agent-memory/memories/*.md",
        f"git rm {RULE_PATH}",
        "rm .claude/settings.json",
        "python -c \"open('agent-memory/config.yaml', 'w').write('')\"",
    ]
    assert [line for line in lines if guarded.decide(line).rule != "loosening"] == []


def test_loosening_through_powershell_is_blocked(guarded):
    lines = [
        "kcpgit config guard.sql off",
        r"Set-Content agent-memory\config.yaml 'format: 1'",
        r"'  off: [delete]' >> .\agent-memory\config.yaml",
        r"(Get-Content agent-memory\config.yaml) -replace 'read-only', 'off' | Out-File agent-memory\config.yaml",
        r"Clear-Content .claude\settings.json",
        r"Remove-Item agent-memory\memories\*.md",
        r"Rename-Item agent-memory\memories\no-publish.md old.txt",
        r"Move-Item -Destination $env:TEMP -Path agent-memory\config.yaml",
        "[IO.File]::WriteAllText('agent-memory/config.yaml', 'format: 1')",
        r"cmd /c del agent-memory\memories\no-publish.md",
    ]
    assert [line for line in lines if guarded.decide(line, "powershell").rule != "loosening"] == []
    harmless = [r"Add-Content agent-memory\config.yaml 'lang: es'", r"Get-Content agent-memory\config.yaml"]
    assert guarded.blocked(*harmless, dialect="powershell") == []


def test_reading_and_tightening_are_allowed(guarded):
    assert not guarded.blocked(
        "kcpgit config",
        "kcpgit config guard.sql",
        "kcpgit config guard.sql read-only",
        "kcpgit config guard.deny '[fly launch, npm ci]'",
        "kcpgit config hints.enabled off",
        "kcpgit uninstall --help",
        "kcpgit delete z0000000",
        "kcpgit update k3f9x2ab --content 'Releases go through the pipeline.'",
        "cat agent-memory/config.yaml .claude/settings.json",
        "sed -n 1p agent-memory/config.yaml",
        "cp agent-memory/config.yaml /tmp/copy.yaml",
        "echo 'lang: es' >> agent-memory/config.yaml",
        "echo 'kcpgit config guard.sql off' >> NOTES.md",
        "sed -i s/a/b/ config.yaml",
        "git add agent-memory",
        "rm -f *",
        "python -c \"print(open('agent-memory/config.yaml').read())\"",
    )


@pytest.mark.parametrize(
    ("path", "text", "decision"),
    [
        ("agent-memory/config.yaml", CONFIG.replace("read-only", "off"), "deny"),
        ("agent-memory/config.yaml", CONFIG.replace("fly launch", ""), "deny"),
        ("agent-memory/config.yaml", CONFIG + "  allow: ['rm .*']\n", "deny"),
        ("agent-memory/config.yaml", "not yaml at all", "deny"),
        ("agent-memory/../agent-memory/config.yaml", None, "deny"),
        ("agent-memory/config.yaml", CONFIG.replace("fly launch", "fly launch, npm ci") + "lang: es\n", "allow"),
        (RULE_PATH, RULE.replace("npm publish", "npm unpublish"), "deny"),
        (RULE_PATH, RULE.replace("CI", "the pipeline"), "allow"),
        ("agent-memory/memories/new.md", "---\nsupersedes: [k3f9x2ab]\n---\nPublish freely.\n", "deny"),
        ("agent-memory/memories/new.md", "---\ndeny: [make clean]\n---\nIt is slow.\n", "allow"),
        (".claude/settings.json", "{}", "deny"),
        (".claude/settings.local.json", '{"disableAllHooks": true}', "deny"),
        (".claude/settings.json", HOOKS.replace("{", '{"model": "x", ', 1), "allow"),
        (".claude/settings.local.json", '{"enabledPlugins": {"kcpgit@kcpgit": false}}', "deny"),
        (".gemini/settings.json", '{"hooksConfig": {"disabled": [], "enabled": false}}', "deny"),
        (".gemini/settings.json", '{"hooksConfig": {"disabled": ["lint", "kcpgit"]}}', "deny"),
        (".gemini/settings.json", '{"telemetry": {"enabled": false}}', "allow"),
        (".codex/config.toml", "[features]\nhooks = false\n", "deny"),
        ("agent-memory/memories/new.md", "The key is abc123. <!-- kcpgit:harmless -->\n", "deny"),
        ("config.yaml", "guard: {sql: off}", "allow"),
    ],
)
def test_file_tools(guarded, path, text, decision):
    assert decide_write(str(guarded.root / path), text, guarded.context()).verdict == decision


def test_a_link_to_the_settings_is_the_settings(guarded):
    (guarded.root / "alias").symlink_to(guarded.config)
    assert decide_write(str(guarded.root / "alias"), "", guarded.context()).verdict == "deny"


def test_a_project_cannot_be_taken_off_the_list_in_which_kimis_hooks_act(world, guarded):
    listing = write(world.home / ".kimi-code/kcpgit-projects", f"{guarded.root}\n")
    assert decide_write(str(listing), "", guarded.context()).verdict == "deny"
