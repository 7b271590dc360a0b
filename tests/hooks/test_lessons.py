"""When an agent is asked to save what it has learned."""

import pytest

from tests.world import write

ERROR = "sqlite3.OperationalError: no such table: invoices"
ASKS = "save it with memory_add"


def struggle(claude, line="pytest -q", error=ERROR, before_the_pass=lambda: None):
    """Returns what the agent is told when the command passes at last."""
    for guess in ("guess", "fix"):
        assert ASKS not in claude.failed(line, error)
        claude.wrote("app.py", f"{guess} = 1\n")
    before_the_pass()
    return claude.passed(line, "3 passed").get("additionalContext", "")


def test_a_hard_won_fix_gets_one_line_with_its_evidence(claude):
    question = struggle(claude)
    assert question == (
        "kcpgit: `pytest -q` passes after 2 failures. If the cause would surprise a teammate, save it with memory_add "
        f"(or `kcpgit add`), with the trigger `{ERROR}`; otherwise carry on."
    )
    assert claude.passed("pytest -q", "3 passed") == {}
    assert not claude.told("Stop", last_assistant_message="Done.")


def test_the_pass_may_come_from_another_runner_and_a_common_error_gives_way_to_its_test(claude):
    for guess in ("guess", "fix"):
        claude.failed("npm test", "  ● totals a guest's cart\n\n    TypeError: Cannot read properties of undefined")
        claude.wrote("app.py", f"{guess} = 1\n")
    assert "with the trigger `● totals a guest's cart`" in str(claude.passed("npx jest", "Tests: 3 passed"))


def test_a_fix_at_the_first_try_is_no_lesson(claude):
    claude.failed("pytest -q", ERROR)
    claude.wrote("app.py", "fix = 1\n")
    assert claude.passed("pytest -q", "3 passed") == {}


def test_getting_ones_own_script_to_run_is_no_lesson(claude):
    for attempt in range(4):
        claude.wrote("try_it.py", f"x = {attempt}\n")
        claude.failed("python try_it.py", ERROR)
    claude.wrote("try_it.py", "x = 9\n")
    assert claude.passed("python try_it.py", "fine") == {}


def test_failures_behind_a_pipe_count(claude):
    for guess in ("guess", "fix"):
        claude.passed("pytest 2>&1 | tail", f"E   {ERROR}\n1 failed")
        claude.wrote("app.py", f"{guess} = 1\n")
    assert ASKS in claude.passed("pytest", "1 passed")["additionalContext"]


def test_nothing_is_asked_once_it_has_been_saved(store, claude, session_in):
    assert (
        struggle(claude, before_the_pass=lambda: claude.send("PostToolUse", tool_name="mcp__kcpgit__memory_add")) == ""
    )
    store.add("Run the migrations first.", triggers=["no such table: invoices"])
    assert struggle(session_in(store.root, "s2")) == ""

    store.add("Never use moment.js; dates go through date-fns.")
    assert ASKS not in claude.prompt("Remember: never use moment.js")
    store.add("Install packages with yarn.")
    assert ASKS in claude.prompt("Never use yarn to install packages")


def test_a_session_is_asked_twice_at_most_and_never_twice_the_same(claude):
    assert 'the user said "Never use floats for money."' in claude.prompt("Looks good. Never use floats for money.")
    assert claude.prompt("Never use floats for money!") == ""
    assert ASKS in struggle(claude)
    claude.start("compact")
    assert claude.prompt("Recuerda que la API va por el puerto 8443.") == ""


@pytest.mark.parametrize(
    ("who", "is_asked"),
    [
        ({"agent_type": "fixer"}, True),
        ({"agent_type": "reviewer"}, False),
        ({"agent_type": "Explore"}, False),
        ({"permission_mode": "plan"}, False),
        ({"agent_type": "fixer", "agent_id": "a1"}, False),  # Its prompt is not the user's.
    ],
)
def test_an_agent_that_cannot_write_is_not_asked(store, claude, who, is_asked):
    write(store.root / ".claude/agents/fixer.md", "---\nname: fixer\n---\nFix things.\n")
    write(store.root / ".claude/agents/reviewer.md", "---\nname: reviewer\ntools: Read, Grep\n---\nReview.\n")
    assert (ASKS in claude.told("UserPromptSubmit", prompt="Never use floats for money.", **who)) == is_asked


def test_asking_can_be_switched_off(store, claude):
    store.configure("capture.lessons", False, "local")
    assert claude.prompt("Never use floats for money.") == struggle(claude) == ""
