"""Which checkout a call is about."""

import json

import pytest
from mcp import types

from kcpgit import Store, places
from kcpgit.hooks import entry
from kcpgit.hosts import mcp_callers
from tests.mcp_server.client import in_process, over_stdio

pytestmark = pytest.mark.filterwarnings("ignore:.*roots.*deprecated")


def rooted_at(folders):
    async def list_roots(_context):
        return types.ListRootsResult(roots=[types.Root(uri=folder.as_uri()) for folder in folders])

    return {"list_roots_callback": list_roots}


def hook_sees(folder, call_id="", **arguments):
    payload = {"hook_event_name": "PreToolUse", "session_id": "s", "agent_id": "a", "cwd": str(folder)}
    payload |= {"tool_name": "mcp__kcpgit__memory_add", "tool_input": arguments, "tool_use_id": call_id}
    assert entry.answer("claude-code", json.dumps(payload).encode(), {}) == ""


@pytest.fixture
def worktree(world, project):
    path = project / ".claude/worktrees/the task"
    world.git(project, "worktree", "add", "-q", "-b", "task", path)
    return path


def subjects(world, project, branch):
    return world.git(project, "log", "--format=%s", branch)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_writes_follow_the_clients_roots_into_a_worktree_and_back(world, project, worktree, mode):
    folders = [project]
    with over_stdio(world, world.home, mode=mode, **rooted_at(folders)) as agent:
        agent.call("memory_add", content="Before")
        folders[:] = [worktree]
        saved = agent.call("memory_add", content="Inside")
        folders[:] = [project]
        agent.call("memory_add", content="After")
    assert world.git(worktree, "rev-parse", "HEAD")[:8] in saved["notices"][-1] and (worktree / saved["path"]).exists()
    main = subjects(world, project, "main")
    assert "Before" in main and "After" in main and "Inside" not in main


def test_of_several_roots_the_servers_own_repository_goes_first_then_one_with_a_store(world, project, worktree):
    plain, other = world.repository("plain"), world.project("other")
    for home, folders, served in [
        (project, [other, worktree], worktree),
        (project, [plain], project),
        (project, [world.root, other], project),
        (plain, [world.home, plain.parent / "gone", other], other),
    ]:
        with in_process(places.enclosing(str(home)), **rooted_at(folders)) as agent:
            assert agent.call("memory_config")["store"] == str(served / "agent-memory")


def test_claude_codes_project_folder_is_served_from_anywhere(world, project):
    with over_stdio(world, world.home, env={"CLAUDE_PROJECT_DIR": str(project)}) as agent:
        agent.call("memory_add", content="Found it")
    assert Store.open(project).count() == 1


def test_a_server_started_in_a_worktree_of_that_project_stays_there(world, project, worktree):
    with over_stdio(world, worktree, env={"CLAUDE_PROJECT_DIR": str(project)}) as agent:
        assert agent.call("memory_config")["store"] == str(worktree / "agent-memory")


def test_a_named_store_is_served_whatever_the_client_says(world, project):
    other = world.project("other")
    elsewhere = {"env": {"CLAUDE_PROJECT_DIR": str(other)}, **rooted_at([other])}
    with over_stdio(world, world.root, "--store", "project", **elsewhere) as agent:
        assert agent.call("memory_config")["store"] == str(project / "agent-memory")


def test_an_isolated_subagents_write_lands_in_its_worktree(world, project, worktree):
    with in_process(places.enclosing(str(project)), **rooted_at([project])) as agent:
        hook_sees(worktree, content="The flag is --fast")
        agent.call("memory_add", content="The parent's own")
        agent.call("memory_add", content="The flag is --fast")
    assert "--fast" in subjects(world, project, "task") and "--fast" not in subjects(world, project, "main")
    assert "parent's own" in subjects(world, project, "main")


def test_equal_calls_are_told_apart_by_their_ids(project, worktree):
    hook_sees(worktree, "first", content="Same")
    hook_sees(project, "second", content="Same")

    def caller(call_id):
        meta = {"claudecode/toolUseId": call_id}
        found = mcp_callers.take(places.enclosing(str(project)), "memory_add", {"content": "Same"}, meta)
        return found and found.root

    assert [caller(id) for id in ("third", "first", "second", "first")] == [None, str(worktree), str(project), None]
