"""Writing JSON without the `json` package, whose import would double the cost of the everyday hook."""

from _json import encode_basestring_ascii


def dumps(value: object) -> str:
    """One line of ASCII. A value of any other type than JSON's own is written as its text."""
    if value is None:
        return "null"
    if isinstance(value, bool | int):
        return str(value).lower()
    if isinstance(value, dict):
        members = [f"{dumps(key)}: {dumps(item)}" for key, item in value.items()]
        return "{" + ", ".join(members) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(dumps, value)) + "]"
    return encode_basestring_ascii(str(value))
