"""Activity and memory for the viewer to show."""

from kcpgit.history import event_log
from kcpgit.history.capture import Capture
from kcpgit.memory.merge import merge
from tests.commits.histories import History
from tests.history.samples import Transcript
from tests.world import write

PAGE = "agent-memory/reviewer/MEMORY.md"
EARLIER = "2025-01-01"


def work_a_session(store, session):
    """Log a failing test run whose output was filtered, a passing one, and a closing message."""
    capture = Capture(store.checkout, store.settings, session=session, host="claude-code")
    capture.prompt("Fix the bug in invoice totals")
    capture.command("pytest -v", "FAILED test_total\n" * 100, 1, filtered_lines=10, removed_chars=1620)
    capture.command("pytest -q", "1 passed\n", 0)
    capture.turn_end("Totals now use banker's rounding.")
    return capture


def plant(store, id, header="", text=None):
    """A memory written by hand, and not committed."""
    text = text or f"About {id}."
    return write(store.root / f"agent-memory/memories/{id}.md", f"---\nid: {id}\n{header}\n---\n{text}\n")


def replace_in(file, old, new):
    assert old in file.read_text()
    write(file, file.read_text().replace(old, new))


def plant_conflict(store, path, template, *values):
    """The file as a sync leaves it when two people changed one value. `values` are the old one and the two new."""
    versions = [template.format(value).encode() for value in values]
    return write(store.root / path, merge(path, *versions).data)


def give_every_concern(world, store):
    """At least one of each kind that `tidy` lists, two suggestions, and a file that cannot be read."""
    history = History(world, store.root)
    history.commit("Add billing", {"cards.py": "def charge_card(): ...\ndef fax_invoice(): ...\n", "prices.py": "1\n"})
    tried = history.commit("Cache prices in the worker", {"prices.py": "2\n"})
    history.revert(tried, "Customers saw two prices, because each worker kept its own copy.")
    Transcript(world, store.root, "s1").user("No, use pnpm instead of npm.")
    Transcript(world, store.root, "s2", "2026-11-21T10:00:00.000Z").user("Always use pnpm here, not npm.")

    notes = {
        "charging": ("", "Old receipts still name `charge_card`, so keep that label in reports."),
        "faxing": ("", "Overdue bills go out on paper.\n\nSend them with `fax_invoice`."),
        "redis": (f"created: {EARLIER}\npinned: true\ndeny: [redis-cli flushall]", "Use Redis for sessions."),
        "postgres": ("created: 2026-01-01", "We moved off Redis; sessions are in Postgres."),
        "timeouta": (f"created: {EARLIER}", "The gateway times out after 30 seconds."),
        "timeoutb": ("created: 2026-01-01", "The gateway times out after 60 seconds."),
        "migratea": (f"created: {EARLIER}\ntags: [db]", "Run the migrations before the tests."),
        "migrateb": ("created: 2026-01-01", "Always run the migrations before the integration tests."),
        "quoting": ("category: todo", "Quote commas in the CSV export"),
        "office": ("pinned: true", "The office is closed in August."),
        "broken": ("tags: [refunds]\nsee the wiki", "Refunds take five working days."),
    }
    for id, (header, text) in notes.items():
        plant(store, id, header, text)
    title = "---\nid: vat\ntitle: {}\n---\nVAT is rounded on each line.\n"
    plant_conflict(store, "agent-memory/memories/vat.md", title, "VAT", "Rounding VAT", "Taxes")
    plant_conflict(store, PAGE, "## Ports\n- The test database is on port {}.\n", 5432, 5433, 6000)
    rules = [f"- Rule {number} is about {'area' * (number % 7)}{number}.\n" for number in range(165)]
    write(store.root / "agent-memory/planner/MEMORY.md", "".join(["## Rules\n", *rules]))
    write(store.root / "agent-memory/sessions/2020-01/old.md", "---\ncreated: 2020-01-05\n---\nFixed the login page.\n")
    world.commit_all(store.root, "Write notes")

    history.commit("Take payments through the gateway", {"cards.py": "def take_payment(): ...\n"})
    write(store.root / "export.py", "pass\n")
    world.commit_all(store.root, "Quote commas in CSV exports")
    for number in range(10):
        event = {"session": f"given{number}", "memories": ["office"]}
        event_log.append(store.checkout, event | {"category": "given", "why": "start"})
        event_log.append(store.checkout, event | {"category": "relevance", "bore_on_the_work": []})
