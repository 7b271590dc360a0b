"""The package as a user gets it: built, installed in an environment of its own, and used outside the checkout."""

import importlib.util
import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

import kcpgit
from tests.world import write

ROOT = Path(__file__).parents[1]
LOCALES = {
    "utf-8": {"LC_ALL": "C.UTF-8"},
    "ascii": {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
}


def run(*argv, cwd):
    done = subprocess.run([sys.executable, "-m", *map(str, argv)], cwd=cwd, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()


class Installation:
    """A virtual environment that borrows this one's dependencies, so that nothing is downloaded."""

    def __init__(self, folder, wheel):
        self.folder, self.wheel = folder, wheel
        venv.create(folder, symlinks=True)
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
        write(self.packages / "dependencies.pth", sysconfig.get_path("purelib"))
        # As uv leaves it: not compiled, so that its SyntaxWarnings come up on first use.
        whoosh = Path(importlib.util.find_spec("whoosh").origin).parent
        shutil.copytree(whoosh, self.packages / "whoosh", ignore=shutil.ignore_patterns("__pycache__"))
        self.install()

    def install(self):
        options = ("--no-index", "--no-deps", "--no-compile", "--force-reinstall")
        run("pip", "--python", self.folder / "bin/python", "install", *options, self.wheel, cwd=self.folder)


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    """The wheel is built from the sdist, so that a file missing from either is noticed."""
    folder = tmp_path_factory.mktemp("package")
    run("hatchling", "build", "--target", "sdist", "--directory", folder, cwd=ROOT)
    run("pip", "wheel", "--no-index", "--no-deps", "--no-build-isolation", *folder.glob("*.tar.gz"), cwd=folder)
    return Installation(folder / "my énv", *folder.glob("*.whl"))


@pytest.fixture
def root(world, installation):
    """A repository whose path has a space and an accent, for a user who has only the installed kcpgit."""
    world.env["PATH"] = f"{installation.folder / 'bin'}:{world.env['PATH'].partition(':')[2]}"
    return world.repository("mi proyécto")


def start_session(world, root, session):
    hooks = json.loads((root / ".claude/settings.local.json").read_bytes())["hooks"]
    payload = {"hook_event_name": "SessionStart", "session_id": session, "cwd": str(root), "source": "startup"}
    done = world.run(root, "sh", "-c", hooks["SessionStart"][0]["hooks"][0]["command"], stdin=json.dumps(payload))
    assert done.stderr == ""
    return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def test_every_template_manifest_and_web_asset_is_installed(installation):
    def listing(folder):
        return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}

    package = installation.packages / "kcpgit"
    for source, installed in [
        ("templates", "bundled/templates"),
        ("manifests", "bundled/manifests"),
        ("kcpgit/web/static", "web/static"),
    ]:
        assert listing(ROOT / source) == listing(package / installed) != set()
    assert (package / "py.typed").exists()


@pytest.mark.parametrize("locale", LOCALES)
def test_the_main_job_runs_from_a_subdirectory_without_a_warning(world, root, locale):
    world.env |= LOCALES[locale]
    here = write(root / "señal dir/x.py", "").parent
    steps = [
        ("init",),
        ("add", "El café usa el puerto 5433", "--tag", "señal"),
        ("agent", "note", "reviewer", "Añade índices"),
        ("reindex",),
        ("install", "claude-code"),
        ("doctor",),
    ]
    for step in steps:
        assert "Warning" not in world.kcp(here, *step).stderr
    found = world.kcp(here, "search", "¿qué puertos usa el café?", "--tag", "señal")
    assert ("El café usa el puerto 5433" in found.stdout, found.stderr) == (True, "")
    assert "mi proyécto/agent-memory" in world.kcp(here, "status").stdout
    assert "El café usa" in start_session(world, root, "s1")
    assert world.error_log() == ""


def test_hooks_survive_an_upgrade(world, root, installation):
    for step in [("init",), ("add", "Releases go through CI"), ("install", "claude-code")]:
        world.kcp(root, *step)
    version_file = installation.packages / "kcpgit/__init__.py"
    write(version_file, version_file.read_text(encoding="utf-8").replace(kcpgit.__version__, "0.0"))
    assert world.kcp(root, "--version").stdout == "kcpgit 0.0\n"
    assert "Releases go through CI" in start_session(world, root, "before")

    installation.install()
    assert world.kcp(root, "--version").stdout == f"kcpgit {kcpgit.__version__}\n"
    assert "Releases go through CI" in start_session(world, root, "after")
    world.kcp(root, "doctor")


@pytest.mark.parametrize(("typed", "offered"), [("sea", "search"), ("search --ta", "--tag"), ("agent cl", "clear")])
def test_bash_completes_commands_and_options(world, root, typed, offered):
    script = f"""eval "$(_KCPGIT_COMPLETE=bash_source kcpgit)"
        COMP_WORDS=(kcpgit {typed}) COMP_CWORD={len(typed.split())}
        _kcpgit_completion kcpgit; echo "${{COMPREPLY[@]}}" """
    assert world.run(root, "bash", "-c", script).stdout == f"{offered}\n"


def test_no_color_holds_on_a_terminal(world, root):
    on_terminal = "import pty, sys; pty.spawn(sys.argv[1:])"
    world.env |= {"NO_COLOR": "1", "TERM": "xterm-256color"}
    for step in [("init",), ("add", "Teal is a colour"), ("search", "teal"), ("log",), ("status",), ("stats",)]:
        shown = world.run(root, "python", "-c", on_terminal, "kcpgit", *step).stdout
        assert shown.strip() and "\x1b[" not in shown
