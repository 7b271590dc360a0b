import contextlib
import random

import pytest

from kcpgit import jsonc

GAPS = ["", "", " ", "\n", "\r\n", "\n\t", " /* a, ] */ ", " // b, }\n", "/*\n*/"]
SCALARS = ["1", "null", '"// x"', '"a\\"b"', '"é"']


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        '{"a": 1}',
        '{"a": "// no comment", }',
        "{ /* only a comment */\n}",
        '{\n  "a": [1, 2] // why\n  // and more\n}',
        '{"a": 1 // why\n}',
        '{\n  "a": 1, /* x */\n  "b": {},\n}\n',
    ],
)
def test_a_json_edit_is_undone_exactly(text):
    edited = jsonc.put(text, ["new", "list", 0], {"k": "é"})
    assert jsonc.parse(edited).value == jsonc.parse(text).value | {"new": {"list": [{"k": "é"}]}}
    assert jsonc.delete(edited, ["new"]) == text


def random_json(rng, shape, depth=2):
    """An object, a list or a scalar, with a ~ wherever a gap may be."""
    if shape == "scalar" or depth < 0:
        return rng.choice(SCALARS)
    members = []
    for key in rng.sample("abc", rng.randint(0, 3)):
        label = f'~"{key}"~:' if shape == "{}" else ""
        members.append(f"{label}~{random_json(rng, rng.choice(['{}', '[]', 'scalar']), depth - 1)}~")
    last_comma = rng.choice(["", ","]) if members else ""
    return f"{shape[0]}{','.join(members)}{last_comma}~{shape[1]}"


def test_an_edit_of_any_layout_changes_only_its_value_and_damage_is_a_value_error():
    rng = random.Random(0)
    for _ in range(300):
        text = "".join(rng.choice(GAPS) if letter == "~" else letter for letter in random_json(rng, "{}"))
        before = jsonc.parse(text).value
        key = rng.choice("abc")
        edited = jsonc.put(text, [key], [7])
        assert jsonc.parse(jsonc.put(edited, [key, 1], 8)).value == before | {key: [7, 8]}, text
        assert jsonc.parse(jsonc.delete(edited, [key])).value == {k: v for k, v in before.items() if k != key}, text
        cut = rng.randrange(len(text))
        with contextlib.suppress(ValueError):
            jsonc.parse(text[:cut] + rng.choice('{}[],:"/*\\') + text[cut + 1 :])
