"""Guards, hints and the filter as the hook applies them, and the caches that spare them most calls."""

import pytest

from kcpgit import settings
from kcpgit.filter.rules import Rules
from kcpgit.history import event_reader
from kcpgit.hooks.call import Call
from kcpgit.hosts.event import Event
from kcpgit.manifests import hints
from kcpgit.manifests.catalogue import load_catalogue
from kcpgit.shell.commands import simple_commands
from tests.world import write

NOISE = "".join(f"tests/test_a.py::test_{number} PASSED [ 50%]\n" for number in range(3000))
VERDICT = "===== 3000 passed in 1.20s =====\n"


def decision(reply):
    return reply.get("permissionDecision")


def test_a_block_is_logged_and_nothing_is_ever_approved(store, claude):
    assert claude.before("git status") == claude.before("echo git push --force") == {}
    assert decision(claude.before("git push --force")) == "deny"
    assert [event["cmd"] for event in event_reader.read(store.checkout)] == ["git push --force"]


def test_the_powershell_tool_is_guarded_and_logged(store, claude):
    def send(name, command, **fields):
        return claude.send(name, tool_name="PowerShell", tool_input={"command": command}, **fields)

    assert decision(send("PreToolUse", "git reset --hard")) == decision(send("PreToolUse", "ri -r src")) == "deny"
    assert send("PreToolUse", r"Remove-Item -Recurse .\build") == {}
    send("PostToolUse", "$env:CI = 1; pytest -q", tool_response={"stdout": "1 passed\n"})
    events = {event["cmd"]: event for event in event_reader.read(store.checkout)}
    assert events.keys() == {"git reset --hard", "ri -r src", "$env:CI = 1; pytest -q"}
    assert "pytest" in events["$env:CI = 1; pytest -q"]["manifest"]


def test_a_hint_comes_once_and_a_new_manifest_is_seen_at_once(store, claude):
    assert claude.before("./deploy.sh staging") == {}
    write(store.root / "agent-memory/manifests/deploy.yaml", "command: deploy.sh\nphase_a:\n  inject: Try --plan.\n")
    assert "Try --plan." in claude.before("cd . && ./deploy.sh staging")["additionalContext"]
    assert claude.before("./deploy.sh staging") == {}


def test_a_common_tools_hint_waits_for_a_usage_error(claude):
    complaint = "ERROR: usage: pytest [options]\npytest: error: unrecognized arguments: --only\n"
    assert claude.before("pytest --only cart") == {}
    assert claude.failed("pytest", "1 failed") == claude.failed("pytest -xv --only cart", complaint) == ""
    assert "-k EXPR" in claude.passed("pytest --only cart 2>&1 | tail", complaint)["additionalContext"]
    assert claude.failed("pytest --only cart", complaint) == ""


def test_output_that_the_host_cut_is_filtered_from_its_file(world, claude):
    whole = write(world.root / "output.txt", NOISE + VERDICT)
    reply = claude.passed("pytest -v", NOISE[:30_000], persistedOutputPath=str(whole), persistedOutputSize=1)
    assert reply["updatedToolOutput"].keys() == {"stdout", "stderr", "interrupted"}
    assert "3000 passed" in reply["updatedToolOutput"]["stdout"] and len(reply["updatedToolOutput"]["stdout"]) < 2000


@pytest.mark.parametrize("response", [{"backgroundTaskId": "b1"}, {"isImage": True}])
def test_unfinished_output_and_images_are_left_alone(claude, response):
    assert claude.passed("pytest -v", NOISE, **response) == {}


def test_a_failure_that_cannot_be_filtered_gets_advice_and_claims_no_saving(store, claude):
    manifest = (
        "command: pytest\nphase_b:\n  filter: keep_matching\n  patterns: [FAILED]\n  inject_on_failure: See CI.\n"
    )
    write(store.root / "agent-memory/manifests/tests.yaml", manifest)
    assert "See CI." in claude.failed("pytest", NOISE)
    event = next(iter(event_reader.read(store.checkout)))
    assert event["exit"] == 1 and event["manifest"] and event["filtered_lines"] == event["original_lines"]


def test_the_cache_agrees_with_the_manifests_that_it_stands_for(store):
    call = Call("claude-code", Event("", {"cwd": str(store.root)}), {})
    shell = call.cached
    catalogue, chosen = load_catalogue(store.checkout), settings.load(store.checkout)
    lines = [" ".join(phrase) + " --flag x" for manifest in catalogue.manifests for phrase in manifest.phrases]
    lines += ["./mvnw -q test", "python3 -m pytest", "git -C src stash", "pip3 install x", "npm --prefix x test"]
    for line in lines:
        match, known = Rules(simple_commands(line), catalogue).match, shell.manifest_of(line)
        assert known is None or known[0] == (match.name if match else ""), line
        first_hint = hints.on_first_use(catalogue.matches(simple_commands(line)), chosen)
        assert shell.may_have_hint(line, call.session) or not first_hint, line
