"""How much reading of git a caller will wait for. It is counted in work, so a slow machine gives the same answers."""

import math

# Each step's cost, as the bytes of source that could be read in the same time.
FILE = 4_000
COMMIT = 8_000
QUESTION = 150_000

HURRIED = 3_000_000
"""For a hook: about a tenth of a second."""
PATIENT = 100_000_000
"""For a search or a list: a few seconds, once."""
UNLIMITED = math.inf


class AllowanceSpentError(Exception):
    """The rest is left to a background job."""


class Allowance:
    def __init__(self, size: float) -> None:
        self.size = size
        self._spent = 0

    def spend(self, cost: int) -> None:
        self._spent += cost
        if self._spent > self.size:
            raise AllowanceSpentError

    def affords(self, cost: int) -> bool:
        return self._spent + cost <= self.size
