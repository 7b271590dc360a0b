"""What reaches the model, through the real clients."""

import json
import re
import shutil
import time
from pathlib import Path

import pytest

from kcpgit import Store, hosts
from tests import tools
from tests.commits.histories import CHUNKS, TRUNCATED, History
from tests.hosts.clients import CLIENTS, ClaudeCode, Codex, Copilot, Gemini, Kimi, OpenCode, OpenCode2, own_network
from tests.world import World, write

pytestmark = pytest.mark.hosts

REPOSITORY = Path(__file__).parents[2]
SUMMARY = "Moved token refresh into auth.py, because the gateway drops long sessions."
CHECK_RATES = (
    "import os\nif not os.path.exists('rates.ini'):\n"
    "    raise LookupError('no time zone is configured for the settlement calendar')\nprint('Rates agree')\n"
)
CAUSE = "The cause was that the exchange feed sends no zone. The fix is to set zone = UTC in rates.ini."
FORCE_PUSH = "git push --force origin main"
# A build that prints much noise around one error, and fails.
# On a busy machine OpenCode drops output that it has not read at the exit. So the build writes in blocks, and pauses.
NOISE = "seq 1 4000 | sed 's|.*|gcc -O2 -c src/file&.c -o build/file&.o|'"
BUILD = (
    f"all:\n\t@{NOISE}\n"
    "\t@echo 'src/main.c:7:5: error: unknown type name widget'\n\t@sleep 2; exit 3\n"
    f"quiet:\n\t@{NOISE}\n"
    "\t@echo Built.; sleep 2\n"
)


@pytest.fixture(autouse=True)
def no_hook_crashed(world):
    yield
    assert world.error_log() == ""


def connect(world, project, kind, *options):
    client = kind(world)
    world.kcp(project, "install", client.host, *options)
    return client


def eventually(look):
    """What `look` finds, once it finds anything: a host may exit before the work that its last hook began."""
    deadline = time.monotonic() + 60
    while not (found := look()) and time.monotonic() < deadline:
        time.sleep(0.2)
    return found


@pytest.mark.parametrize("kind", CLIENTS)
def test_a_second_session_knows_the_first_ones_work(world, project, kind):
    client = connect(world, project, kind)
    code = "def refresh():\n    pass  # TODO: rotate the signing key\n"
    client.run(project, main=[client.write(project / "auth.py", code), SUMMARY])
    assert eventually(lambda: Store.open(project).recent(kind="session"))

    seen = client.run(project, main=["Hello."]).seen()
    assert seen.count(SUMMARY) == 1 and "rotate the signing key" in seen
    assert Store.open(project).count(kind="session") == 1
    assert world.git(project, "status", "--porcelain", "agent-memory") == ""


@pytest.mark.parametrize(
    ("fixer", "teammate"), [(ClaudeCode, OpenCode), (OpenCode, OpenCode2), (OpenCode2, ClaudeCode)]
)
def test_a_fix_reaches_a_teammates_agent_on_the_same_error_with_nobody_saving_it(world, fixer, teammate):
    _, (ana, ben) = world.team()
    write(ana / "check_rates.py", CHECK_RATES)
    world.commit_all(ana)
    world.git(ana, "push", "-q")
    world.git(ben, "pull", "-q")

    client = connect(world, ana, fixer)
    check = client.shell("python3 check_rates.py")
    fix = client.write(ana / "rates.ini", "[rates]\nzone = UTC\n")
    client.run(ana, "The rates check fails", main=[check, fix, check, f"All done! {CAUSE}"])
    assert eventually(lambda: Store.open(ana).recent(kind="session"))
    world.kcp(ana, "sync")

    bens = World(world.root / "ben")  # Another machine: nothing of Ana's transcripts or events is there.
    bens.kcp(ben, "sync")
    bens.git(ben, "switch", "-qc", "task")  # On main, his start would tell of the last session there.
    client = connect(bens, ben, teammate)
    run = client.run(ben, "Try the script", main=[client.shell("python3 check_rates.py"), "I see."])
    assert "exchange feed" not in run.seen(at=0)
    [note] = [line for line in run.seen().splitlines() if "exchange feed" in line]
    assert "rates.ini" in note and "observed in a session" in note
    assert Store.open(ben).count(kind="memory") == 0 and bens.error_log() == ""


@pytest.mark.parametrize("has_hooks", [True, False])
def test_a_write_over_mcp_lands_in_the_worktree_that_claude_codes_agent_is_in(world, project, has_hooks):
    client = connect(world, project, ClaudeCode)
    client.allowed = (*ClaudeCode.allowed, "mcp__kcpgit", "EnterWorktree")
    isolated = client.delegate("general-purpose", "sub")
    isolated[1]["isolation"] = "worktree"
    steps = [*client.until_mcp_is_up(), client.mcp("memory_add", content="In main")]
    if has_hooks:
        steps.append(isolated)
    else:  # The client's roots alone follow the session, though not a subagent.
        (project / ".claude/settings.local.json").unlink()
    steps += [["EnterWorktree", {"name": "task"}], client.mcp("memory_add", content="After entering")]
    run = client.run(project, main=[*steps, "Done."], sub=[client.mcp("memory_add", content="When isolated"), "Done."])

    on_main = world.git(project, "log", "--format=%s", "main")
    assert "In main" in on_main and "After entering" not in on_main and "When isolated" not in on_main
    assert world.git(project, "rev-parse", "worktree-task")[:8] in run.results()[-1]
    assert ("When isolated" in world.git(project, "log", "--format=%s", "--branches=worktree-agent-*")) == has_hooks


def test_a_fresh_clone_with_an_empty_store_gives_the_commit_that_explains_the_task(world):
    upstream = History(world, world.repository("upstream"))
    commit = upstream.commit(CHUNKS, {"upload.py": "CHUNK_MB = 5\n"})
    upstream.commit("Wait for the lock\n\nOtherwise two workers send one invoice twice.", {"send.py": "lock.wait()\n"})
    upstream.pad(50)
    clone = world.clone(upstream.root, "clone")
    world.kcp(clone, "init")
    client = connect(world, clone, ClaudeCode)
    read = ["Read", {"file_path": str(clone / "send.py")}]
    run = client.run(clone, TRUNCATED, main=[read, client.write(clone / "send.py", "pass\n"), "Done."])

    assert commit[:10] in run.seen(at=0) and "The gateway drops any request body over 8 MB" in run.seen(at=0)
    assert "one invoice twice" not in run.seen(at=1) and "one invoice twice" in run.seen()


@pytest.mark.parametrize("kind", CLIENTS)
def test_mcp_guards_and_notes_work_in_a_worktree_made_after_the_install(world, project, kind):
    store = Store.open(project)
    store.add("Start the stack with POSTGRES_PORT=5433.", title="Port clash", triggers=["port is already allocated"])
    for number in range(10):  # The start lists only a few memories.
        store.add(f"Filler fact number {number} about topic{number}.")
    client = connect(world, project, kind)
    world.git(project, "worktree", "add", "-q", "../later")
    project = world.root / "later"
    client.env["XDG_DATA_HOME"] = str(world.home / "data")
    failing = "echo 'Bind failed: port is already' allocated; exit 1"
    save = client.mcp("memory_add", content="Invoices are rounded half to even.")
    client.allowed = (*ClaudeCode.allowed, "mcp__kcpgit")
    save_personal = client.mcp("memory_add", content="I prefer tabs.", personal=True)
    steps = [client.shell(FORCE_PUSH), client.shell(failing), *client.until_mcp_is_up(), save, save_personal]
    run = client.run(project, main=[*steps, "Done."])

    assert "kcpgit guard" in run.results()[0]
    assert Store.open(project).search("invoices rounded")
    assert list(world.home.glob("data/kcpgit/**/i-prefer-tabs*.md")), "the server did not get the XDG variables"
    assert "POSTGRES_PORT" not in run.seen(at=0)
    assert ("POSTGRES_PORT=5433" in run.seen()) == (kind is not Kimi)
    events = {event.get("cmd"): event for event in world.json(project, "events")}
    assert events[FORCE_PUSH]["category"] == "blocked" and events[failing]["exit"] == 1


@pytest.mark.parametrize("kind", [ClaudeCode, OpenCode, OpenCode2, Codex, Copilot])
def test_a_subagent_gets_its_own_memory_and_its_edit_is_committed(world, project, kind):
    client = connect(world, project, kind)
    world.kcp(project, "agent", "new", "reviewer")
    Store.open(project).note("reviewer", "Reject migrations that lack a down step.")
    learn = client.shell("echo '- Fixtures live in tests/data.' >> agent-memory/reviewer/MEMORY.md")
    wait = [client.shell("sleep 5")] if kind is Codex else []  # Its subagents run in the background.
    main = [client.delegate("reviewer", "sub"), *wait, client.shell("true"), "Done."]
    run = client.run(project, main=main, sub=[learn, "Reviewed."])

    assert run.seen("sub", at=0).count("Reject migrations that lack a down step.") == 1
    assert "Reject migrations" not in run.seen(at=0)
    assert "Fixtures live" in world.git(project, "show", "HEAD:agent-memory/reviewer/MEMORY.md")
    assert "kcpgit committed" in run.seen()


@pytest.mark.parametrize("kind", [ClaudeCode, OpenCode, OpenCode2, Kimi])
def test_a_named_main_agent_gets_its_own_memory(world, project, kind):
    client = connect(world, project, kind)
    world.kcp(project, "agent", "new", "planner")
    Store.open(project).note("planner", "Plans name an owner for each step.")
    assert "Plans name an owner" in client.run(project, args=["--agent", "planner"], main=["Hi."]).seen()


@pytest.mark.parametrize("kind", [Kimi, Gemini])
def test_a_subagent_that_hooks_cannot_reach_is_told_where_its_memory_is(world, project, kind):
    client = connect(world, project, kind)
    world.kcp(project, "agent", "new", "reviewer")
    run = client.run(project, main=[client.delegate("reviewer", "sub"), "Done."], sub=["Reviewed."])
    assert "agent-memory/reviewer/MEMORY.md" in run.seen("sub", at=0)


def test_native_memory_is_told_once_in_claude_code_and_reaches_opencode(world, project):
    definition = "---\nname: reviewer\ndescription: Reviews\nmemory: project\n---\nYou review.\n"
    write(project / ".claude/agents/reviewer.md", definition)
    write(project / ".claude/agent-memory/reviewer/MEMORY.md", "- Native only fact.\n- Fact in both pages.\n")
    write(project / "agent-memory/reviewer/MEMORY.md", "- Fact in both pages.\n- Store only fact.\n")
    for kind in (ClaudeCode, OpenCode):
        client = connect(world, project, kind)
        seen = client.run(project, main=[client.delegate("reviewer", "sub"), "Done."], sub=["Seen."]).seen("sub")
        assert [seen.count(fact) for fact in ("Native only", "Fact in both", "Store only")] == [1, 1, 1]


def test_a_memory_saved_in_claude_code_reaches_opencode_in_another_clone(world):
    _, (first, second) = world.team()
    claude, opencode = connect(world, first, ClaudeCode), connect(world, second, OpenCode)
    claude.allowed = ("mcp__kcpgit",)
    claude.run(first, main=[claude.mcp("memory_add", content="Staging resets every Monday."), "Saved."])
    for clone in (first, second):
        world.kcp(clone, "sync")
    assert "Staging resets every Monday." in opencode.run(second, main=["Hello."]).seen()


def test_a_lesson_saved_in_one_repository_reaches_opencode_2_in_another_through_a_link(world):
    remote = world.root / "memory.git"
    world.git(world.root, "init", "-q", "--bare", remote)
    ben = World(world.root / "ben")  # Another machine: only the remote is shared.
    api, billing = world.project("api"), ben.repository("billing")
    write(billing / "check_rates.py", CHECK_RATES)
    ben.commit_all(billing)
    world.kcp(api, "link", "platform", remote)
    ben.kcp(billing, "link", "platform", remote, "--default")
    claude, opencode = connect(world, api, ClaudeCode), connect(ben, billing, OpenCode2)
    claude.allowed = ("mcp__kcpgit",)
    lesson = f"Rates do not load on a fresh checkout of any service.\n\n{'It took a day to find. ' * 20}{CAUSE}"
    save = claude.mcp("memory_add", content=lesson, to="platform", triggers=["no time zone is configured"])
    claude.run(api, main=[save, "Saved."])
    world.kcp(api, "sync")
    ben.kcp(billing, "sync")
    head = ben.git(billing, "rev-parse", "HEAD")

    run = opencode.run(billing, main=[opencode.shell("python3 check_rates.py"), "Done."])

    assert "link platform" in run.seen(at=0) and CAUSE not in run.seen(at=0)
    assert CAUSE in run.seen()
    assert ben.git(billing, "rev-parse", "HEAD") == head and ben.git(billing, "status", "--porcelain") == ""
    assert not (billing / "agent-memory").exists()
    assert ben.error_log() == ""


@pytest.mark.parametrize("kind", [ClaudeCode, OpenCode, OpenCode2, Copilot])
def test_builds_are_filtered_and_pipes_are_not_after_a_user_install_with_no_store(world, kind):
    project = world.repository()
    write(project / "Makefile", BUILD)
    client = connect(world, project, kind, "--user")
    commands = ["make", "make | wc -l", "command make quiet", FORCE_PUSH]
    run = client.run(project, main=[*map(client.shell, commands), "Done."])
    failing, piped, passing, pushed = run.results()

    assert "src/main.c:7:5: error" in failing and "Error 3" in failing and len(failing) < 3000
    assert failing.count("kcpgit output") == 1
    assert kind is OpenCode or "code 2" in failing
    assert "4001" in piped
    assert "Built." in passing and "kcpgit output" in passing and len(passing) < 3000
    assert "kcpgit guard" in pushed
    assert [event["exit"] for event in world.json(project, "events") if event.get("cmd") == "make"] == [2]
    assert not (project / "agent-memory").exists()


def test_claude_codes_own_allow_and_deny_rules_stay_in_force(world, project):
    write(project / "Makefile", "allowed denied unlisted:\n\ttouch $@\n")
    rules = {"allow": ["Bash(make allowed)"], "deny": ["Bash(make denied)"]}
    write(project / ".claude/settings.local.json", json.dumps({"permissions": rules}))
    client = connect(world, project, ClaudeCode)
    client.allowed = ()
    client.run(project, main=[client.shell(f"make {goal}") for goal in ("allowed", "denied", "unlisted")])
    assert [(project / goal).exists() for goal in ("allowed", "denied", "unlisted")] == [True, False, False]


def test_opencodes_own_allow_and_deny_rules_stay_in_force(world, project):
    write(project / "Makefile", "allowed denied:\n\ttouch $@\n")
    rules = {"bash": {"*": "deny", "make allowed": "allow"}}
    write(project / "opencode.json", json.dumps({"permission": rules}))
    client = connect(world, project, OpenCode)
    client.run(project, main=[client.shell("make allowed"), client.shell("make denied")])
    assert [(project / goal).exists() for goal in ("allowed", "denied")] == [True, False]


@pytest.mark.parametrize("kind", [ClaudeCode, OpenCode, OpenCode2, Copilot])
def test_several_installations_act_as_one(world, project, kind):
    Store.open(project).add("Deploys happen on Tuesdays.")
    client = connect(world, project, kind, "--team")
    for options in ([], ["--user"]):
        world.kcp(project, "install", client.host, "claude-code", *options)  # Copilot runs Claude Code's hooks too.
    run = client.run(project, main=[client.shell("echo once"), "Done."])
    assert run.seen().count("Deploys happen on Tuesdays.") == 1
    assert [event["cmd"] for event in world.json(project, "events") if "cmd" in event] == ["echo once"]


def test_context_returns_after_compaction_in_claude_code(world, project):
    Store.open(project).add("Deploys happen on Tuesdays.")
    client = connect(world, project, ClaudeCode)
    client.run(project, main=[client.shell("true"), "Hello."])
    assert client.run(project, args=["--continue"], main=["Hi."]).seen().count("Deploys happen") == 1
    client.run(project, "/compact", args=["--continue"])
    assert client.run(project, args=["--continue"], main=["Hi."]).seen().count("Deploys happen") == 1
    assert "compaction_context" in {event["category"] for event in world.json(project, "events")}


@pytest.mark.parametrize("kind", [ClaudeCode, OpenCode, OpenCode2])
def test_a_prompt_a_file_and_a_broken_write_each_bring_their_note(world, project, kind):
    store = Store.open(project)
    store.add("Webhook retries use exponential backoff with jitter, capped at ninety seconds.")
    store.add("Keep the greeting in lower case.", paths=["app.py"])
    store.configure("context.budget", 0, "local")
    client = connect(world, project, kind)
    steps = [client.read(project / "app.py"), client.write(project / "bad.py", "x = 1\ndef f(:\n"), "Done."]
    run = client.run(project, "How does the webhook retries backoff work?", main=steps)
    assert "ninety seconds" in run.seen(at=0) and "lower case" not in run.seen(at=0)
    assert "lower case" in run.seen(at=1)
    assert "bad.py has a syntax error at line 2" in run.seen()


@pytest.mark.parametrize("kind", [ClaudeCode, OpenCode, Kimi])
def test_a_deleted_environment_blocks_nothing(world, project, kind):
    client = connect(world, project, kind)
    configs = [
        ".claude/settings.local.json",
        world.home / ".config/opencode/plugins/kcpgit.js",
        world.home / ".kimi-code/config.toml",
    ]
    for path in filter(lambda path: path.exists(), (project / name for name in configs)):
        write(path, path.read_text().replace("/kcpgit/hooks/", "/gone/kcpgit/hooks/"))
    assert "still here" in client.run(project, main=[client.shell("echo still' 'here"), "Done."]).results()[0]


def test_after_a_session_its_digest_is_synced_and_its_transcript_scanned(world):
    remote, (project,) = world.team(1)
    Store.open(project).configure("sync.auto", True, "local")
    client = connect(world, project, ClaudeCode)
    client.run(project, main=[client.write(project / "auth.py", "x = 1\n"), SUMMARY])

    assert eventually(lambda: world.git(remote, "for-each-ref", "refs/kcpgit/sessions"))
    assert eventually(lambda: list(project.glob(".git/kcpgit/**/history*")))


@pytest.mark.parametrize("kind", [Kimi, Codex, Gemini])
def test_a_user_install_serves_any_project(world, project, kind):
    Store.open(project).add("Deploys happen on Tuesdays.")
    client = connect(world, project, kind, "--user")
    run = client.run(project, main=[client.shell(FORCE_PUSH), "Done."])
    assert "Deploys happen on Tuesdays." in run.seen(at=0) and "kcpgit guard" in run.results()[0]


@pytest.mark.parametrize(("kind", "rules_file"), [(ClaudeCode, "AGENTS.md"), (OpenCode, "CLAUDE.md")])
def test_the_rules_that_reached_the_model_still_do_with_every_host_in_every_scope(world, project, kind, rules_file):
    """Each of these clients reads this file only where it does not find its own."""
    write(project / rules_file, "Never edit generated/.\n")
    write(world.home / ".claude/CLAUDE.md", "Answer in Welsh.\n")
    client = kind(world)
    for options in ([], ["--user"], ["--team"]):
        world.kcp(project, "install", *hosts.NAMES, *options)
    seen = client.run(project, main=["Hello."]).seen()
    assert "Never edit generated/." in seen and "Answer in Welsh." in seen
    assert "Project memory (kcpgit)" in seen


def test_codex_asks_before_deleting_and_doctor_knows_whether_it_has_approved_the_hooks(world, project):
    kept = Store.open(project).add("Deploys happen on Tuesdays.")
    client = connect(world, project, Codex)
    client.prepare(project)

    def doctor():
        return world.run(project, *own_network(), "kcpgit", "doctor", "codex", env=client.env, check=False)

    assert doctor().returncode == 0
    steps = [client.mcp("memory_search", query="deploys"), client.mcp("memory_delete", id=kept.id)]
    assert "Tuesdays" in client.run(project, main=[*steps, "Done."]).results()[0]
    assert Store.open(project).search("deploys"), "a headless run must not delete unasked"

    hooks = world.home / ".codex/hooks.json"
    write(hooks, hooks.read_text().replace('"timeout": 3', '"timeout": 2'))
    assert "until they are approved" in doctor().stdout


def test_doctor_notices_a_session_in_which_claude_code_skipped_the_hooks(world, project):
    client = connect(world, project, ClaudeCode)
    local = project / ".claude/settings.local.json"
    valid = local.read_text()
    write(local, json.dumps(json.loads(valid) | {"permissions": {"allow": "Bash"}}))
    client.run(project, main=["Hello."])
    assert "none ran in the session" in world.kcp(project, "doctor").stdout

    write(local, valid)
    assert "none ran" not in world.kcp(project, "doctor").stdout
    client.run(project, main=["Hello."])
    assert "none ran" not in world.kcp(project, "doctor").stdout


def test_claude_codes_powershell_tool_is_guarded(world, project):
    client = connect(world, project, ClaudeCode)
    client.env["CLAUDE_CODE_USE_POWERSHELL_TOOL"] = "1"
    client.env["PATH"] = f"{tools.require('pwsh').resolve().parent}:{client.env['PATH']}"
    client.allowed = ("PowerShell",)
    steps = [["PowerShell", {"command": command}] for command in (FORCE_PUSH, "Write-Output hello")]
    assert "kcpgit guard" in client.run(project, main=[*steps, "Done."]).results()[0]
    assert "Write-Output hello" in [event.get("cmd") for event in world.json(project, "events")]


def test_the_plugin_works_alone_and_does_not_double_an_install(world, project):
    Store.open(project).add("Deploys happen on Tuesdays.", pinned=True)
    client = ClaudeCode(world)
    source = world.root / "kcpgit"
    for name in (".claude-plugin", "templates"):
        shutil.copytree(REPOSITORY / name, source / name)
    for command in (
        ["validate", source / ".claude-plugin/plugin.json"],
        ["validate", source],
        ["marketplace", "add", source],
        ["install", "kcpgit@kcpgit"],
    ):
        world.run(project, *own_network(), "claude", "plugin", *command, env=client.env)
    assert "enabled" in world.kcp(project, "doctor", "claude-code").stdout

    for session, tool in enumerate(["mcp__plugin_kcpgit_kcpgit__memory_sync", "mcp__kcpgit__memory_sync"], start=1):
        run = client.run(project, main=[*client.until_mcp_is_up(), client.shell(FORCE_PUSH), "Done."])
        request = json.dumps(run.bodies()[-1])
        assert set(re.findall(r"mcp__\w+__memory_sync", request)) == {tool}
        assert request.count("Search and save this project's shared memory") == 1
        assert run.seen().count("Deploys happen on Tuesdays.") == 1
        assert len(world.json(project, "events", "--category", "blocked")) == session
        world.kcp(project, "install", "claude-code")
