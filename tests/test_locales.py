"""Text and file names outside ASCII come through whole under a locale that is not UTF-8."""

import json
import subprocess
import sys

import pytest

from kcpgit import Store
from kcpgit.hosts.target import LAUNCHER
from tests.world import write


@pytest.fixture(scope="module")
def compiled_latin_1(tmp_path_factory):
    """A folder for LOCPATH. Few systems still ship such a locale, or the sources for one."""
    folder = tmp_path_factory.mktemp("locales")
    letters = "".join(f"<U{byte:04X}> \\x{byte:02x}\n" for byte in range(256))
    charmap = write(folder / "charmap", f"<code_set_name> ISO-8859-1\nCHARMAP\n{letters}END CHARMAP\n")
    source = write(folder / "source", "LC_CTYPE\nEND LC_CTYPE\n")
    command = ["localedef", "--force", "-f", charmap, "-i", source, folder / "xx_XX.ISO-8859-1"]
    subprocess.run(command, capture_output=True, check=False)  # It fails for the categories left out, and writes all.
    return folder


@pytest.fixture(params=["ascii", "iso8859-1"])
def locale(request, world, compiled_latin_1):
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    if request.param == "iso8859-1":
        env = {"LC_ALL": "xx_XX.ISO-8859-1", "LOCPATH": str(compiled_latin_1)}
    probe = world.run(world.root, sys.executable, "-c", "import sys; print(sys.getfilesystemencoding())", env=env)
    assert probe.stdout.strip() == request.param
    return env


@pytest.fixture
def root(project):
    root = project.rename(project.with_name("mi proyécto 茶"))
    write(root / "señal/茶.py", "x = 1\n")
    return root


def test_arguments_and_file_names(world, root, locale):
    write(root / "agent-memory/notas/año 茶.md", "Sin título")
    fields = ("--title", "Café 茶", "--tag", "señal", "--path", "señal/茶.py")
    saved = world.json(root, "add", "El puerto del 茶 es él", *fields, "--store", root, env=locale)
    world.kcp(root, "agent", "note", "revisión", "Añade índices", "--section", "Ñoño", env=locale)
    found = world.json(root, "search", "茶", "--tag", "señal", env=locale)
    by_hand = world.json(root, "search", "título", env=locale)

    store = Store.open(root)
    memory = store.get(saved["id"])
    assert (memory.title, memory.content, memory.tags) == ("Café 茶", "El puerto del 茶 es él", ["señal"])
    assert [(hit["id"], hit["stale"]) for hit in found] == [(memory.id, "")]
    assert store.get(by_hand[0]["id"]).content == "Sin título"
    assert "## Ñoño\n- Añade índices" in store.agent_page("revisión")
    assert "Añade índices" in world.kcp(root, "context", "--agent", "revisión", env=locale).stdout
    world.kcp(root, "check", env=locale)


def test_branches_commands_and_exports(world, root, locale):
    store = Store.open(root)
    store.add("No se tira", deny=["tirar 茶*"])
    store.note("revisión", "Añade índices")
    world.git(root, "branch", "rama-茶")
    world.kcp(root, "review", "rama-茶", env=locale)
    assert world.kcp(root, "guard", "tirar 茶 ya", env=locale).stdout.startswith("deny")
    world.kcp(root, "export", root / "茶.json", env=locale)
    assert "revisión/MEMORY.md" in (root / "茶.json").read_text(encoding="utf-8")
    assert "skipped" not in world.kcp(root, "import", root / "茶.json", env=locale).stdout


@pytest.mark.parametrize("start", [("kcpgit", "hook"), (sys.executable, "-ESP", LAUNCHER)])
def test_hooks(world, root, locale, start):
    def hook(event, **payload):
        payload |= {"hook_event_name": event, "session_id": "s1", "cwd": str(root)}
        done = world.run(root, *start, "claude-code", stdin=json.dumps(payload, ensure_ascii=False), env=locale)
        return json.dumps(json.loads(done.stdout or "{}"), ensure_ascii=False)

    store = Store.open(root)
    store.configure("history.auto_scan", False, "user")
    store.add("El 茶 se sirve frío", paths=["señal/茶.py"], deny=["tirar 茶*"])
    store.add("Añade índices", pinned=True)
    assert "se sirve frío" in hook("PostToolUse", tool_name="Read", tool_input={"file_path": f"{root}/señal/茶.py"})
    assert "Añade índices" in hook("SessionStart", source="startup")
    assert '"deny"' in hook("PreToolUse", tool_name="Bash", tool_input={"command": "tirar 茶 ya"})
    assert hook("PreToolUse", tool_name="Bash", tool_input={"command": f"rm -rf '{root}/build'"}) == "{}"
    assert world.error_log() == ""
