import pytest

from kcpgit import places, settings
from kcpgit.history import changes, event_reader, prompts, todos
from kcpgit.history.capture import SWITCHES, Capture
from tests.world import write


def one_of_each(capture):
    capture.command("make", "", 0)
    capture.blocked("git push --force", "It rewrites the remote.")
    capture.file_change("app.py", "a", "b")
    capture.file_change("README.md", "a", "b")
    capture.tool("Read", "app.py")
    capture.prompt("Fix the crash")
    capture.compaction("So far so good")
    capture.failed_turn("rate_limit")
    capture.subagent_start("Review")
    capture.subagent_stop("Fine")
    capture.turn_end("Done")
    capture.lesson("Save it")


def categories(checkout):
    return {event["category"] for event in event_reader.read(checkout)} - {"turn_start"}


@pytest.mark.parametrize("switch", sorted(set(SWITCHES.values())))
def test_each_switch_turns_off_its_own_kind_alone(root, checkout, capture, switch):
    write(root / "agent-memory/config.yaml", f"{switch}: off\n")
    one_of_each(capture())
    assert categories(checkout) == {category for category, key in SWITCHES.items() if key != switch}


def test_without_a_store_only_the_shell_layer_is_logged(world):
    checkout = places.enclosing(str(world.repository()))
    one_of_each(Capture(checkout, settings.load(checkout), session="s1"))
    assert categories(checkout) == {"command", "blocked", "documentation"}


@pytest.mark.parametrize(
    ("prompt", "topic"),
    [
        ("The login page throws a TypeError", "bug"),
        ("Uploads don’t work since Monday", "bug"),
        ("El registro NO FUNCIONA en móviles", "bug"),
        ("Hay una excepción al guardar", "bug"),
        ("We decided on Postgres", "decision"),
        ("Let's use JWT instead of cookies", "decision"),
        ("Tomé la decisión de usar Redis", "decision"),
        ("How should the architecture change?", "architecture"),
        ("Revisa el diseño del módulo de pagos", "architecture"),
        ("Add a prefix to each fixture", ""),
        ("thanks, carry on", ""),
        ("hola, ¿qué hora es?", ""),
        ("<task-notification>the agent failed</task-notification>", ""),
        ("<hook_context>A bug was fixed</hook_context>\n\nhello", ""),
    ],
)
def test_which_prompts_are_kept(prompt, topic):
    assert prompts.topic(prompt) == topic


def test_a_file_change_keeps_the_diff_alone(root, checkout, capture):
    before = "".join(f"line {n}\n" for n in range(50))
    capture(cwd=str(root / "src")).file_change("a.py", before, before.replace("line 20\n", "new\nnewer\n"), "Edit")
    [event] = event_reader.read(checkout)
    assert (event["path"], event["added"], event["removed"]) == ("src/a.py", 2, 1)
    assert event["diff"] == "@@ -21 +21 @@\n-line 20\n+new\n+newer"


def test_a_file_of_secrets_leaves_no_text(checkout, capture):
    capture().file_change(".env.local", None, "PIN=4821\n")
    assert [(event["diff"], event["added"]) for event in event_reader.read(checkout)] == [("", 1)]


def test_a_patch_gives_an_event_for_each_file(checkout, capture):
    capture().patch("*** Begin Patch\n*** Add File: n.md\n+a\n*** Update File: b.py\n@@\n same\n-x\n+y\n*** End Patch")
    found = [(event["category"], event["path"], event["diff"]) for event in event_reader.read(checkout)]
    assert found == [("documentation", "n.md", "+a"), ("file_change", "b.py", "@@\n-x\n+y")]


def test_a_huge_rewrite_is_diffed_by_its_lines():
    old = [f"row {n}" for n in range(20_000)]
    assert changes.diff("\n".join(old), "\n".join(["first", *old[1:-1], "last"])) == "-row 0\n-row 19999\n+first\n+last"


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("x = 1  # TODO: handle zero", "TODO: handle zero"),
        ("/* FIXME(api) leaks */", "FIXME(api) leaks"),
        ("  * TODO retry", "TODO retry"),
        ("<!-- TODO: alt text -->", "TODO: alt text"),
        ("- [ ] TODO: write the guide", "TODO: write the guide"),
        ("TODO = []", ""),
        ("status = Status.TODO", ""),
        ("# borra todo el contenido", ""),
    ],
)
def test_what_is_a_todo(line, text):
    assert todos.todo_in(line) == text
