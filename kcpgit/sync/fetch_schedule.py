"""When the next background fetch is due. The hook at a session's start asks, so this imports little."""

import os
import time

from kcpgit import files
from kcpgit.places import Checkout

_SECONDS_BETWEEN = 10 * 60
_MOST_SECONDS_BETWEEN = 24 * 60 * 60


def is_due(checkout: Checkout) -> bool:
    """Each failure in a row doubles the wait."""
    last = files.load_json(_path(checkout))
    wait = min(_SECONDS_BETWEEN * 2 ** last.get("failures", 0), _MOST_SECONDS_BETWEEN)
    waited = time.time() - last.get("at", 0)
    return not 0 <= waited < wait  # It is negative if the clock was set back.


def error(checkout: Checkout) -> str:
    """Why the last background fetch failed, unless a fetch has worked since."""
    return str(files.load_json(_path(checkout)).get("error", ""))


def save_start(checkout: Checkout) -> None:
    files.save_json(_path(checkout), files.load_json(_path(checkout)) | {"at": time.time()})


def forget_failures(checkout: Checkout) -> None:
    last = files.load_json(_path(checkout))
    if "failures" in last:
        files.save_json(_path(checkout), {"at": last.get("at", 0)})


def save_failure(checkout: Checkout, failure: Exception) -> None:
    failures = files.load_json(_path(checkout)).get("failures", 0) + 1
    files.save_json(_path(checkout), {"at": time.time(), "failures": failures, "error": str(failure)})


def _path(checkout: Checkout) -> str:
    return os.path.join(checkout.state, "last-fetch.json")
