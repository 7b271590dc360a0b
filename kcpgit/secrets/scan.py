"""Running every rule over a text, in time that is linear in its length.

Two kinds of rule find a secret. `shapes` and `commands` know one by its own form or its place in a command. The rest
start from a telling name (`names`), look for its value (`assignments`, `sentences`, `tables`), and ask `judge`.
Each rule reads a bounded distance from where it starts.
"""

from collections.abc import Iterator

from kcpgit.secrets import assignments, commands, sentences, shapes, tables
from kcpgit.secrets.cues import may_hold_secret
from kcpgit.secrets.found import Secret
from kcpgit.secrets.names import names_in


def secrets_in(text: str) -> Iterator[Secret]:
    """Each secret, in no order. They may overlap."""
    if not may_hold_secret(text):
        return
    lowered = text.replace("İ", "I").lower()  # The one letter whose lower case is longer, which would shift places.
    yield from shapes.secrets_of_known_shape(text, lowered)
    yield from commands.secrets_in_commands(text, lowered)
    names = list(names_in(text, lowered))
    for name in names:
        if secret := assignments.assigned_to(name, text) or sentences.said_of(name, text):
            yield secret
        yield from sentences.strong_passwords_near(name, text)
    if names:
        yield from tables.secrets_in_tables(text)
