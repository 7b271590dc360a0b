"""Keeping secrets and private sections out of everything that kcpgit stores.

Each pattern needs a known prefix or a telling context, so that hashes, ids and code survive. Every repeat that could
backtrack is bounded, so the time taken is linear in the text.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

MASK = "[REDACTED]"
PRIVATE = "private section"

_TOKENS = (
    r"gh[pousr]_[A-Za-z0-9]{20,}",
    r"github_pat_\w{20,}",
    r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}",
    r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}",
    r"sk-(?=[a-zA-Z]{0,64}\d)[A-Za-z0-9]{20,}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    r"whsec_[A-Za-z0-9]{24,}",
    r"xox[abeprs]-[A-Za-z0-9-]{10,}",
    r"xapp-\d-[A-Za-z0-9-]{10,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"AIza[\w-]{30,}",
    r"ya29\.[\w-]{20,}",
    r"GOCSPX-[\w-]{20,}",
    r"npm_[A-Za-z0-9]{30,}",
    r"pypi-AgE[\w-]{30,}",
    r"hf_[A-Za-z0-9]{30,}",
    r"(?:gsk_|xai-)[A-Za-z0-9]{40,}",
    r"do[opr]_v1_[a-f0-9]{40,}",
    r"dckr_pat_[\w-]{20,}",
    r"shp(?:at|ss|ca)_[a-fA-F0-9]{32}",
    r"hv[sb]\.[\w-]{24,}",
    r"lin_api_[A-Za-z0-9]{30,}",
    r"SG\.[\w-]{16,64}\.[\w-]{16,}",
    r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    r"eyJ[\w-]{8,2000}+\.eyJ[\w-]{8,8000}+\.[\w-]{8,}",
)
# A token starts a word, or follows an escape (\n, %20, a colour code) or a lone minus, as in a diff.
_TOKEN_START = r"(?:(?<![A-Za-z0-9])(?<![A-Za-z0-9]-)|(?<=\\[nrt]|[\d\[]m)|(?<=%[0-9A-F]{2}))"
_TOKEN_INITIALS = "(?=[AGSdeghlnprswxy])"  # The first letters of _TOKENS, so that the search skips most of a text.
_KEY_NAMES = tuple(
    f"{kind}{gap}key" for kind in ("api", "access", "secret", "account", "private") for gap in ("", " ", "_", "-")
)
_NAMES = (
    r"(?:password|passwd|passphrase|contraseña|(?:db|mysql|redis|smtp|mail|ftp|admin|root|user)_(?:pass|pwd)|;pwd"
    r"|secret|token|(?:api|access|secret|account|private)[ _-]?key(?:_base)?)"
)
# What stands between a name and its value: in a flag, XML, a sentence, or an assignment in code, JSON or markdown.
_ASSIGNED = (
    r"(?=[-<;ACDFMPRSTUacdfmprstu])"  # The first letters of what follows.
    rf"(?i:--[\w-]{{0,20}}{_NAMES} |<{_NAMES}>|password is |secret_access_key (?=\w)"
    rf"|{_NAMES}(?:\\?[\"'`]|\*\*|: str(?:ing)?)?[ \t\xa0]{{0,9}}(?:=>?|:=|:(?:\*\*)?)[ \t\xa0]{{0,9}})"
)
# Kind, words of which the lower-cased text must hold one, and a pattern whose group `secret` is masked.
_RULES = (
    (
        "private key",
        ("private key",),
        r"(?P<secret>-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----)[\s\S]){1,20000}+-----END [A-Z0-9 ]{0,40}-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+))",
    ),
    ("token", ("",), rf"{_TOKEN_INITIALS}{_TOKEN_START}(?P<secret>{'|'.join(_TOKENS)})"),
    (
        "password in a URL",
        ("://",),
        r"://[^\s/:@]{0,200}:(?!\d{1,5}[/?#])(?P<secret>[^\s/]{1,300}|(?:(?!://)[^\s@]){1,100}+)@[\w\[]",
    ),
    ("token", ("://",), r"https?://(?P<secret>(?=[a-zA-Z_-]{0,100}\d)[\w-]{24,300})@[\w\[]"),
    ("webhook", ("hooks",), r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<secret>[\w/-]{20,})"),
    ("token", ("bearer",), r"(?i:bearer)[ \t]{1,9}(?P<secret>(?=[^\s\d]{0,64}\d)[\w.~+/=-]{16,})"),
    ("token", ("authorization",), r"(?i:authorization[\"']?: {0,9}[\"']?(?:basic|token)) (?P<secret>[\w+/=.-]{12,})"),
    (
        "password",
        ("curl",),
        r"\bcurl\b(?:(?!curl )[^\n|;]){0,300}?\s(?:-u|--user)[ =]?[\"']?[^\s:]{1,100}:(?P<secret>[^\s\"']+)",
    ),
    (
        "password",
        ("mysql", "mariadb"),
        r"\b(?:mysql|mariadb)\w{0,9}\s(?:(?!mysql |mariadb )[^\n|;]){0,200}?(?<=\s)-p[\"']?(?P<secret>[^\s\"']+)",
    ),
    ("password", ("sshpass",), r"\bsshpass -p ?[\"']?(?P<secret>[^\s\"']+)"),
    ("token", ("://",), r"[?&](?:sig|X-Amz-Signature|X-Goog-Signature)=(?P<secret>[\w%+/=-]{32,})"),
    (
        "assigned secret",
        ("passw", "passphrase", "_pass", "_pwd", ";pwd", "secret", "token", "contrase", *_KEY_NAMES),
        rf"{_ASSIGNED}(?:\\?(?P<quote>[\"'])(?=[^\s\"'\\]{{6,200}}+\\?(?P=quote))|\\?[\"'`])?"
        r"(?P<secret>(?(quote)[^\s\"'\\]+|(?:(?!</)[^\s\"'`,;&\\]){6,}))",
    ),
)
_PLACEHOLDER = re.compile(
    r"\[REDACTED.*|[$%<{*].*|x{3,}|\.{3}|…|(?:your|my)?[_-]?(?:pass(?:word|wd)?|pwd|secret|token)"
    r"|string|required|optional|(?:base64|sha-?(?:1|256|512)|md5|utf-?8|argon2|pbkdf2|aes-?256|oauth2)[a-z.)-]*",
    re.IGNORECASE,
)
_CODE = re.compile(
    r".*[(\[].*|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+\)*|[~.]{0,2}/[a-z._-]+/.*|[A-Z]+(?:_[A-Z0-9]+)+|\w+://.*"
)
_PRIVATE_TAG = re.compile(r'<(/?)private(?: \w{1,30}="[^"<>]{0,200}"){0,5}[ \t]{0,9}>', re.IGNORECASE)


class Finding(NamedTuple):
    kind: str
    line: int
    text: str


class Redacted(NamedTuple):
    text: str
    kinds: list[str]
    """What was taken out, each kind once."""


def redact(text: str) -> Redacted:
    """Drop private sections and mask secrets."""
    first = _without_spans(text)
    if PRIVATE not in first.kinds:
        return first
    second = _without_spans(first.text)  # What stood on either side of a section has come together.
    return Redacted(second.text, list(dict.fromkeys(first.kinds + second.kinds)))


def _without_spans(text: str) -> Redacted:
    pieces, kinds, at = [], [], 0
    for start, end, kind in _spans(text):
        pieces += [text[at:start], "" if kind == PRIVATE else MASK]
        kinds.append(kind)
        at = end
    return Redacted("".join(pieces) + text[at:], list(dict.fromkeys(kinds)))


def find_secrets(text: str) -> list[Finding]:
    """What `redact` would take out, and where."""
    findings, line, at = [], 1, 0
    for start, end, kind in _spans(text):
        line, at = line + text.count("\n", at, start), start
        findings.append(Finding(kind, line, text[start:end]))
    return findings


def _spans(text: str) -> list[tuple[int, int, str]]:
    """What to take out, in order and without overlaps."""
    spans: list[tuple[int, int, str]] = []
    for start, end, kind in sorted([*_private_sections(text), *_secrets(text)], key=lambda s: (s[0], -s[1])):
        if spans and start < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]), spans[-1][2])
        else:
            spans.append((start, end, kind))
    return spans


def _private_sections(text: str) -> Iterator[tuple[int, int, str]]:
    """A section that is never closed runs to the end. A lone tag in backticks is only a mention."""
    depth = start = 0
    for tag in _PRIVATE_TAG.finditer(text):
        if text[tag.start() - 1 : tag.start()] == text[tag.end() : tag.end() + 1] == "`":
            continue
        if not tag[1]:
            start, depth = start if depth else tag.start(), depth + 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, tag.end(), PRIVATE
    if depth:
        yield start, len(text), PRIVATE


def _secrets(text: str) -> Iterator[tuple[int, int, str]]:
    lower = text.lower()
    for kind, clues, pattern in _RULES:
        if any(clue in lower for clue in clues):
            for found in _compiled(pattern).finditer(text):
                if not _PLACEHOLDER.fullmatch(found["secret"]) and (kind != "assigned secret" or _is_literal(found)):
                    yield *found.span("secret"), kind


def _is_literal(found: re.Match[str]) -> bool:
    """Whether an assigned value is a secret, and not a word, a number, a path or code."""
    value, name = found["secret"], found.string[found.start() : found.start("secret")]
    is_password = re.search(r"(?i)pass|pwd|contrase", name)
    if is_password and found["quote"]:
        return not re.fullmatch(r"[A-Z]+(?:_[A-Z0-9]+)+|.*[$#]\{.*|\+.*\+", value)
    if _CODE.fullmatch(value[:200]):
        return False
    mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    if is_password:
        return bool(mixed or re.match(r"[A-Z_]+=|--[\w-]+=|<", name))
    return bool(mixed and len(value) >= 12) or len(value) >= 32


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)
