"""JSON without the `json` package, whose import would double the cost of the everyday hook."""

from _json import encode_basestring_ascii, make_scanner


class _JsonOptions:
    """What the C scanner reads from a `json.JSONDecoder`."""

    strict = False
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


def loads(text: str) -> object:
    """The value that `text` starts with; None if it is not JSON."""
    try:
        value, _ = make_scanner(_JsonOptions)(text.lstrip("\ufeff \t\r\n"), 0)  # type: ignore[arg-type]
    except Exception:  # Without `json` loaded, what the scanner raises differs between Python versions.
        return None
    return value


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
