"""What a secret looks like.

Each pattern needs a known prefix or a telling context, so that hashes, ids and code survive. Every repeat that could
backtrack is bounded, so the time taken is linear in the text. `activity.events.may_hold_secret` must know every clue.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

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
_KEY_KINDS = ("api", "access", "secret", "account", "private", "encryption", "signing", "master")
_KEY_CLUES = ("_key", "-key", *(f"{kind}{gap}key" for kind in _KEY_KINDS for gap in ("", " ")))
_NAME_CLUES = ("passw", "passphrase", "_pass", "_pwd", ";pwd", "secret", "token", "contrase", *_KEY_CLUES)
_NAMES = (
    r"(?:password|passwd|passphrase|contraseña|(?:db|mysql|redis|smtp|mail|ftp|admin|root|user)_(?:pass|pwd)|;pwd"
    rf"|secret|token|(?:{'|'.join(_KEY_KINDS)})[ _-]?key(?:_base)?)"
)
_GAP = r"[ \t\xa0]{0,9}"
# What stands between a name and its value.
_LINKS = (
    rf"(?:\\?[\"'`]\]?|\*\*|: str(?:ing)?)?{_GAP}(?:=>?|:=|:(?:\*\*)?){_GAP}",  # code, JSON or markdown
    r"(?: (?:for|of|to|on|de|del|para)(?: [\w.@-]{1,40}){1,3})? (?:is|es):? ",  # a sentence
    r"[\"']?\s{1,40}value(?:=|: )",  # a pair of fields, in XML or Kubernetes
)
_ASSIGNED = (
    r"(?=[-<;ACDEFMPRSTUacdefmprstu])"  # The first letters of what follows.
    rf"(?i:--[\w-]{{0,20}}{_NAMES} |<{_NAMES}>|secret_access_key (?=\w)|{_NAMES}(?:{'|'.join(_LINKS)}))"
)
_ARGUMENT = r"(?P<quote>[\"'])?(?P<secret>(?(quote)[^\n\"']{1,200}+(?=[\"'])|[^\s\"'`-][^\s\"'`]*+))"
_LONG_VALUE = r"[\"']?(?:base64:)?(?P<secret>[\w+/=-]{20,}+)(?![.(])"
_REGISTRY_CLIENTS = "docker|podman|nerdctl|buildah|skopeo|oras|registry|az|oc|cf"

_PLACEHOLDER = re.compile(
    r"\[REDACTED.*|[$%<{*].*|x{3,}|\.{3}|…|(?:your|my)?[_-]?(?:pass(?:word|wd)?|pwd|secret|token)|1password\W?"
    r"|string|required|optional|true|false|yes|off|null|none|(?:en|dis)abled"
    r"|(?:base64|sha-?(?:1|256|512)|md5|utf-?8|argon2|pbkdf2|aes-?256|oauth2)[a-z.)-]*",
    re.IGNORECASE,
)
_CODE = re.compile(
    r".*[(\[].*|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+\)*|[~.]{0,2}/[a-z._-]+/.*|[A-Z]+(?:_[A-Z0-9]+)+|\w+://.*|arn:aws.*"
)


def _is_mixed(value: str) -> bool:
    return bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))


def _lead_of(found: re.Match[str]) -> str:
    return found.string[found.start() : found.start("secret")]


def _is_literal(found: re.Match[str]) -> bool:
    """Whether an assigned value is a secret, and not a word, a number, a path or code."""
    value, name = found["secret"], _lead_of(found)
    is_password = re.search(r"(?i)pass|pwd|contrase", name)
    if is_password and found["quote"]:
        return not re.fullmatch(r"[A-Z]+(?:_[A-Z0-9]+)+|.*[$#]\{.*|\+.*\+", value)
    is_variable = name.endswith(" = ") and re.fullmatch(r"[a-z]+_(?:[a-z]+_)*(?:password|pw|token)(?:_v)?\d\)*", value)
    if is_variable or _CODE.fullmatch(value[:200]):
        return False
    if is_password:
        return bool(_is_mixed(value) or re.match(r"[A-Z_]+=|--[\w-]+=|<", name))
    if re.search(r"(?i) (?:is|es):? ", name):
        return _is_random(found)
    return (_is_mixed(value) and len(value) >= 12) or len(value) >= 32


def _is_random(found: re.Match[str]) -> bool:
    """Whether letters and digits alternate in one long run, as they do not in a name or a path."""
    runs = re.findall(r"[A-Za-z0-9]{12,}", found["secret"][:500])
    return any(len(re.findall(r"\d[A-Za-z]", run)) >= 2 for run in runs)


def _is_argument(found: re.Match[str]) -> bool:
    """Whether this is a command, and not a sentence such as "mongosh -p prompts for it"."""
    is_word = re.fullmatch(r"[a-z]+[.,;:)]?", found["secret"])
    return bool(found["quote"] or not is_word or re.search(r"\s(?:-[uUhD]|--user(?:name)?)[ =]", _lead_of(found)))


def _is_phrase(found: re.Match[str]) -> bool:
    """Whether a quoted value is a pass phrase, and not a message about one or the gap between two strings."""
    value = found["secret"]
    return not re.match(r"[A-Z][a-z]+ [a-z]", value) and not re.search(r"(?i)pass|[+%{(,=]", value)


def _has_digits(found: re.Match[str]) -> bool:
    return _is_mixed(found["secret"]) and not _CODE.fullmatch(found["secret"][:200])


def _flag(program: str, flag: str) -> str:
    """The pattern for the value of `flag` in a command that starts with `program`."""
    return rf"\b(?:{program})(?=\s)(?:(?!{program})[^\n|;&`]){{0,300}}?\s(?:{flag}){_ARGUMENT}"


class Rule(NamedTuple):
    kind: str
    clues: tuple[str, ...]
    """Words of which the lower-cased text must hold one."""
    pattern: str
    """Its group `secret` is what gets masked."""
    confirms: Callable[[re.Match[str]], bool] = bool


_RULES = (
    Rule(
        "private key",
        ("private key",),
        r"(?P<secret>-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----)[\s\S]){1,20000}+-----END [A-Z0-9 ]{0,40}-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+))",
    ),
    Rule("private key", ("client-key-data",), rf"client-key-data[\"']?: {_LONG_VALUE}"),
    Rule("token", ("",), rf"{_TOKEN_INITIALS}{_TOKEN_START}(?P<secret>{'|'.join(_TOKENS)})"),
    # In URLs and headers.
    Rule(
        "password in a URL",
        ("://",),
        r"://[^\s/:@]{0,200}:(?!\d{1,5}[/?#])(?P<secret>[^\s/]{1,300}|(?:(?!://)[^\s@]){1,100}+)@[\w\[]",
    ),
    Rule("token", ("://",), r"https?://(?P<secret>(?=[a-zA-Z_-]{0,100}\d)[\w-]{24,300})@[\w\[]"),
    Rule("token", ("://",), r"[?&](?:sig|X-Amz-Signature|X-Goog-Signature)=(?P<secret>[\w%+/=-]{32,})"),
    Rule("token", ("?key=", "&key="), rf"[?&]key={_LONG_VALUE}", _is_random),
    Rule("webhook", ("hooks",), r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<secret>[\w/-]{20,})"),
    Rule("token", ("bearer",), r"(?i:bearer)[ \t]{1,9}(?P<secret>(?=[^\s\d]{0,64}\d)[\w.~+/=-]{16,})"),
    Rule(
        "token",
        ("authorization",),
        r"(?i:authorization[\"']?: {0,9}[\"']?(?:basic|token)) (?P<secret>[\w+/=.-]{12,})",
    ),
    Rule(
        "cookie",
        ("cookie",),
        r"(?i:cookie)[\"']?: [\"']?(?P<secret>[\w.-]{1,60}=[^\s\"'`;]++(?:; [\w.-]{1,60}=[^\s\"'`;]++){0,50})",
        _is_random,
    ),
    # On command lines.
    Rule(
        "password",
        ("curl",),
        r"\bcurl\b(?:(?!curl )[^\n|;]){0,300}?\s(?:-u|--user)[ =]?[\"']?[^\s:]{1,100}:(?P<secret>[^\s\"'`]+)",
    ),
    Rule("password", ("mysql", "mariadb"), _flag(r"(?:mysql|mariadb)\w{0,9}(?=\s)", "-p")),
    Rule("password", ("sshpass",), rf"\bsshpass -p ?{_ARGUMENT}"),
    Rule("password", (" login",), _flag(f"(?:{_REGISTRY_CLIENTS}) login", "-p[ =]"), _is_argument),
    Rule("password", ("redis-cli", "valkey-cli"), _flag("(?:redis|valkey)-cli", "-a |--pass "), _is_argument),
    Rule("password", ("mongo",), _flag("mongo(?:sh|dump|restore|export|import)", "-p "), _is_argument),
    Rule("password", ("sqlcmd", "mosquitto_"), _flag("sqlcmd|mosquitto_[ps]ub", "-P "), _is_argument),
    Rule("password", ("ldap",), _flag("ldap(?:search|add|modify|delete|whoami)", "-w "), _is_argument),
    Rule("password", ("pass:",), rf"\s-pass(?:in|out|word)? pass:{_ARGUMENT}"),
    Rule("password", ("storepass", "keypass"), rf"\s-(?:src|dest)?(?:store|key)pass {_ARGUMENT}", _is_argument),
    Rule("password", ("htpasswd",), rf"htpasswd -[Bcms]{{0,3}}b[Bcms]{{0,3}} \S{{1,200}} \S{{1,99}} {_ARGUMENT}"),
    Rule(
        "password",
        ("password-stdin", "sudo -s"),
        rf"\becho (?:-n )?{_ARGUMENT}[\"']? \| (?:sudo -S|[^\n|;&]{{0,200}}--password-stdin)",
    ),
    Rule("token", ("secret set",), _flag("gh secret set", "-b |--body[ =]"), _is_argument),
    Rule("token", ("vault login",), rf"vault login {_LONG_VALUE}", _is_random),
    # In code, settings and sentences.
    Rule(
        "assigned secret",
        _NAME_CLUES,
        rf"{_ASSIGNED}(?:\\?(?P<quote>[\"'])(?=[^\s\"'\\]{{6,200}}+\\?(?P=quote))|\\?[\"'`])?"
        r"(?P<secret>(?(quote)[^\s\"'\\]+|(?:(?!</)[^\s\"'`,;&\\]){6,}))",
        _is_literal,
    ),
    Rule("password", ("password=",), r"PASSWORD=[\"']?(?P<secret>\w{3,5})(?![^\s\"'`;])"),
    Rule("password", ("password",), r"(?i:password)[\"']? ?[:=] ?[\"'](?P<secret>\w{4,5})[\"']", _has_digits),
    Rule(
        "password",
        ("password", "passphrase"),
        r"(?i:password ?=|passphrase[\"']? ?[:=]) ?([\"'])(?P<secret>\w[^\s\"']{0,40} [^\n\"']{1,200})\1",
        _is_phrase,
    ),
    Rule(
        "password",
        ("password '", "identified "),
        r"(?:PASSWORD|with (?:encrypted )?password|(?:IDENTIFIED|' identified) (?i:(?:with \w{1,40} )?by))"
        r" '(?P<secret>[^\s']{1,200})'",
    ),
    Rule(
        "password",
        ("password ", "requirepass "),
        r"(?:login \S{1,100}\s{1,9}password|requirepass|ENV \w{0,40}PASSWORD) \"?(?P<secret>[^\s\"'`]{6,})",
        _has_digits,
    ),
    Rule("password", ("pass:", "pwd="), r"\b(?:pass: |pwd=)[\"']?(?P<secret>[^\s\"'`,;&\\]{8,})", _has_digits),
    Rule(
        "assigned secret",
        ("password", "secret", "token", "_key"),
        r"(?:environ\.get|getenv|ENV\.fetch)\([\"']\w{0,40}(?:PASSWORD|SECRET|TOKEN|_KEY)[\"'], ?"
        r"[\"'](?P<secret>[^\s\"']{8,200})[\"']",
        _has_digits,
    ),
    Rule(
        "assigned secret",
        ("_key",),
        r"_KEY(?<!PUBLIC_KEY)(?<!PUB_KEY)(?<!GPG_KEY)(?<!CACHE_KEY)(?<!IDEMPOTENCY_KEY)"
        rf"[\"']?{_GAP}[:=]{_GAP}{_LONG_VALUE}",
        _is_random,
    ),
    Rule("assigned secret", ("credential",), rf"(?i:credentials?)[\"']?{_GAP}[:=]{_GAP}{_LONG_VALUE}", _is_random),
    Rule("password", ('"auth"', "_auth"), r"(?:\"auth\": ?\"|\b_auth ?= ?\"?)(?P<secret>[\w+/=]{12,})", _has_digits),
)
_CLUES = {clue for rule in _RULES for clue in rule.clues}


def secrets_in(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each secret. They may overlap."""
    held = set(filter(text.lower().__contains__, _CLUES))
    for rule in _RULES:
        if not held.isdisjoint(rule.clues):
            for found in _compiled(rule.pattern).finditer(text):
                if not _PLACEHOLDER.fullmatch(found["secret"]) and rule.confirms(found):
                    yield *found.span("secret"), rule.kind


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)
