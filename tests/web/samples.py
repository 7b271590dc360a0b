"""Activity for the viewer to show."""

from kcpgit.history.capture import Capture


def work_a_session(store, session):
    """Log a failing test run whose output was filtered, a passing one, and a closing message."""
    capture = Capture(store.checkout, store.settings, session=session, host="claude-code")
    capture.prompt("Fix the bug in invoice totals")
    capture.command("pytest -v", "FAILED test_total\n" * 100, 1, filtered_lines=10, removed_chars=1620)
    capture.command("pytest -q", "1 passed\n", 0)
    capture.turn_end("Totals now use banker's rounding.")
