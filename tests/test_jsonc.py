import pytest

from kcpgit import jsonc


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
