"""Problem, cause, fix and title, out of what an agent says at the end of its work."""

import pytest

from kcpgit.history.digests import account, titles

REPORT = """\
Perfect! I've successfully fixed the bug. Here's a summary of what was done:

## Problem
When a token expires during an upload, the `refresh()` function (lines 10-14) raised `KeyError: 'exp'`.

**Root Cause**: In `/work/shop/src/auth.py:12`, the claims were read before they were decoded.

### The Fix
Changed the call from:
```python
read(raw)
```
to:
```python
read(decode(raw))
```

## Testing
- ✅ All 12 tests pass
- Verified uploads by hand

Let me know if you'd like me to commit this! 🎉
"""


def paragraphs(message, limit=720):
    return account.read(message, ["src/auth.py"]).paragraphs(limit)


def test_a_report_with_headings():
    assert paragraphs(REPORT) == [
        "Problem: When a token expires during an upload, the `refresh()` function raised `KeyError: 'exp'`.",
        "Cause: In `src/auth.py`, the claims were read before they were decoded.",
        "Fix: Changed the call from: `read(raw)` to: `read(decode(raw))`.",
    ]


@pytest.mark.parametrize(
    ("message", "told"),
    [
        (
            "Good catch! The cause was an N+1 query in findByCustomer(). The fix is @EntityGraph. All tests pass.",
            ["Cause: An N+1 query in findByCustomer().", "Fix: @EntityGraph."],
        ),
        ("The map was nil. I allocated it.", ["Problem: The map was nil.", "Fix: Allocated it."]),
        (
            "El problema era que `host()` fallaba. La causa: `new URL` exige un esquema. Lo solucioné con un prefijo.",
            ["Problem: `host()` fallaba.", "Cause: `new URL` exige un esquema.", "Fix: Lo solucioné con un prefijo."],
        ),
        (
            "You're right, sorry! from_dict restored the messages but not _tool_calls. It now rebuilds them.",
            ["Problem: from_dict restored the messages but not _tool_calls.", "Fix: It now rebuilds them."],
        ),
        (
            "¡Listo! El total salía mal en las facturas con descuento. La causa era que el IVA se calculaba antes. "
            "Ahora se aplica después del descuento y todas las pruebas pasan. ¿Quieres que haga el commit?",
            [
                "Problem: El total salía mal en las facturas con descuento.",
                "Cause: El IVA se calculaba antes.",
                "Fix: Ahora se aplica después del descuento.",
            ],
        ),
        (
            "## Resumen\n**Problema:** el caché no caduca.\n\n**Solución:** añadí un TTL.\n\n## Pruebas\nTres nuevas.",
            ["Problem: El caché no caduca.", "Fix: Añadí un TTL."],
        ),
        (
            "Fixed the redirect bug by following up to three hops.",
            ["Problem: The redirect bug.", "Fix: Following up to three hops."],
        ),
        ("I fixed the bug by following up to three hops.", ["Following up to three hops."]),
        ("Done. I've added a `--json` flag to `export`. Anything else?", ["Added a `--json` flag to `export`."]),
        (
            "`URL` now takes `absolute`. The regex is memoized, so I added it to the key; it would be shared.",
            ["`URL` now takes `absolute`. The regex is memoized, so I added it to the key; it would be shared."],
        ),
        (
            "Yes, it's a regression from the guard. `load` now rejects booleans.",
            ["Problem: It's a regression from the guard.", "Fix: `load` now rejects booleans."],
        ),
        ("The health checks pass the wrong port to curl.", ["Problem: The health checks pass the wrong port to curl."]),
        (
            "The thank-you page was blank. It now renders the order. Hope that helps!",
            ["Problem: The thank-you page was blank.", "Fix: It now renders the order."],
        ),
    ],
)
def test_plain_prose(message, told):
    assert paragraphs(message) == told


@pytest.mark.parametrize(
    "message",
    [
        "Committed. You're welcome!",
        "Done! Everything is working correctly now. Let me know if you need anything else.",
        "All 42 tests pass. I've committed the change as a1b2c3d and pushed it to main.",
        "I haven't committed anything. The changes are uncommitted in your working tree. Nothing is committed yet.",
        "I couldn't run flake8 because it isn't installed here. No he podido ejecutar el linter.",
        "There were two parts to it. Both review comments are addressed:",
        "All green now! Everything is passing.",
        "No problem, happy to help. Have a great weekend!",
        "No worries at all! Happy coding!",
        "Buenos días, Ana. Con mucho gusto. Hasta luego.",
        "¡De nada! Avísame si necesitas algo más.",
        "Perfecto, ya está arreglado. ¡Que tengas un buen día!",
        "",
    ],
)
def test_pleasantries_say_nothing(message):
    assert paragraphs(message) == []


def test_a_long_problem_leaves_room_for_the_fix():
    told = paragraphs("The parser was slow on nested lists. " * 50 + "x " * 900 + ". I added a cache of prefixes.", 300)
    assert len("".join(told)) < 400 and told[-1].endswith("cache of prefixes.")


@pytest.mark.parametrize(
    ("message", "request_", "title"),
    [
        (
            REPORT,
            "Why a KeyError in refresh?",
            "When a token expires during an upload, the refresh() function raised KeyError: 'exp'",
        ),
        ("I've successfully fixed the bug where empty carts could be paid.", "", "Empty carts could be paid"),
        ("Listo. El IVA se calculaba antes del descuento.", "", "IVA se calculaba antes del descuento"),
        ("It now retries.", "Make the Initech client retry", "auth.py: It now retries"),
        ("Done!", "Fix the Initech login", "Changed src/auth.py"),
    ],
)
def test_a_title_names_the_subject_in_the_agents_words(message, request_, title):
    assert titles.choose(account.read(message), request_, "src/auth.py") == title
