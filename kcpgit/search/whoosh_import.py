"""Importing Whoosh 2.7.4 quietly and quickly."""

import contextlib
import sys
import threading
import types
import warnings
from collections.abc import Iterator


@contextlib.contextmanager
def importing_whoosh() -> Iterator[None]:
    """Hide the SyntaxWarnings that compiling it raises, and keep it from loading the HTTP and TLS libraries.

    `whoosh.compat` imports `urlretrieve`, which Whoosh never calls, and that alone is a fifth of a search's time.
    The stand-in is only put in place when no other thread could see it.
    """
    stand_in = "urllib.request" not in sys.modules and threading.active_count() == 1
    if stand_in:
        sys.modules["urllib.request"] = module = types.ModuleType("urllib.request")
        vars(module)["urlretrieve"] = None
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        if stand_in:
            del sys.modules["urllib.request"]
