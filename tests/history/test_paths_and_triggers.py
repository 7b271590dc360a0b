"""What saving a memory does to help it be found again."""

import pytest

from kcpgit import Store
from kcpgit.history import triggers
from tests.world import write


@pytest.fixture
def store(world, store):
    for path in ("src/auth/tokens.py", "src/auth/utils.py", "src/web/utils.py", "Makefile", ".env.test"):
        write(store.root / path, "x\n")
    for route in ("[id]", "(shop)", "$slug"):
        write(store.root / f"app/{route}/+page.ts", "x\n")
    write(store.root / ".gitignore", ".env*\n")
    return store


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("Refresh early: see src/auth/tokens.py:12.", ["src/auth/tokens.py"]),
        ("`tokens.py` and the Makefile must agree.", ["src/auth/tokens.py", "Makefile"]),
        ("El reloj de web/utils.py va en UTC.", ["src/web/utils.py"]),
        ("`app/[id]/+page.ts` caches (app/(shop)/+page.ts too).", ["app/[id]/+page.ts", "app/(shop)/+page.ts"]),
        (
            "See [tokens.py](src/web/utils.py), or open(Makefile).",
            ["src/auth/tokens.py", "src/web/utils.py", "Makefile"],
        ),
        ("utils.py is in two places, and .env.test is on this machine alone.", []),
        ("See https://example.invalid/app.py, e.g. for Node.js or os.path.", []),
    ],
)
def test_the_files_that_a_text_names_become_its_paths(store, text, paths):
    saved = store.add(text)
    assert (saved.paths, saved.notices) == (paths, [])


def test_paths_that_were_given_stay_as_they_are(store):
    assert store.add("app.py calls this.", paths=["src/auth/*.py"]).paths == ["src/auth/*.py"]


def test_a_personal_memory_gets_no_paths(store):
    assert Store.personal().add("I like README.md short.").paths == []


@pytest.mark.parametrize("mistyped", ["src/auth/token.py", "auth/tokens.py", "scr/auth/tokens.py::refresh"])
def test_a_mistyped_path_is_kept_and_answered_with_the_likely_one(store, mistyped):
    saved = store.add("Refresh early.", paths=[mistyped])
    [notice] = saved.notices
    assert saved.paths == [mistyped] and "Did you mean src/auth/tokens.py?" in notice


def test_an_update_is_checked_too(store):
    saved = store.update(store.add("Refresh early.").id, paths=["lib/*.go"], triggers=["Error"])
    assert len(saved.notices) == 2 and "lib/*.go" in "".join(saved.notices) and "so common" in "".join(saved.notices)


def test_a_brittle_trigger_is_answered_with_its_stable_part(store):
    [notice] = store.add("Run the seed.", triggers=["/home/dev/app/db.py:41: no such table: invoices"]).notices
    assert "Use 'no such table: invoices'" in notice


@pytest.mark.parametrize(
    ("error", "trigger"),
    [
        ("ModuleNotFoundError: No module named 'asgiref'", "ModuleNotFoundError: No module named 'asgiref'"),
        ("src/a.ts(4,7): error TS2322: Type 'Zone' is bad", "error TS2322: Type 'Zone' is bad"),
        ("2026-12-01T10:00:00Z worker 81723 lost its lease on the queue", "lost its lease on the queue"),
        ("ImportError: SymPy needs mpmath. See the docs for more", "ImportError: SymPy needs mpmath"),
        ("TypeError: cannot hash <Zone object at 0x7f3a9c001d90>", "TypeError: cannot hash <Zone object"),
        ("TypeError: 'NoneType' object is not callable", ""),
        ("FileNotFoundError: [Errno 2] No such file or directory: '/tmp/pytest-3/a.db'", ""),
        ("SyntaxError: invalid syntax", ""),
        ("bash: line 1: python: command not found", ""),
        ("", ""),
    ],
)
def test_a_trigger_is_the_stable_and_specific_part_of_an_error(error, trigger):
    assert triggers.from_error(error) == trigger
