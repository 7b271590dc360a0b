"""A secret that was found in a text: its place and its kind."""

from enum import StrEnum
from typing import NamedTuple

MASK = "[REDACTED]"
"""What takes a secret's place."""


class SecretKind(StrEnum):
    PASSWORD = "password"
    TOKEN = "token"
    PRIVATE_KEY = "private key"
    PRIVATE_SECTION = "private section"


class Secret(NamedTuple):
    """Where in a text a secret stands."""

    start: int
    end: int
    kind: SecretKind
