"""Secrets that their own form gives away: vendors' tokens, private keys, URLs with a password, and the like."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from kcpgit.secrets import cues, values
from kcpgit.secrets.found import Secret, SecretKind
from kcpgit.secrets.judge import ValuePlace, is_secret
from kcpgit.secrets.names import Holds

# Prefixes that nothing else has, so that whatever follows them is a token.
_SURE_TOKENS = (
    r"(?:gh[pousr]|npm|hf|gsk|r8|sbp|whsec|lin_api|ntn|glsa|do[opr]_v1|shp(?:at|ss|ca|pa))_[A-Za-z\d]{20}\w*",
    r"(?:github_pat|dckr_pat|sb_secret|figd|glc|pscale_[a-z]+|sntry[su]|[sr]k_(?:live|test|prod))_[\w+/=-]{16,}",
    r"(?:sk-(?:ant|proj|svcacct|admin|or)|gl(?:pat|rt|dt|ptt|cbt|oas|soat)|GOCSPX|PMAK|NRAK|AGE-SECRET-KEY)-[\w-]{16,}",
    r"sk-(?=[A-Za-z]{0,64}\d)[A-Za-z\d]{20,}",
    r"(?:xox[abeprs]|xapp-\d)-[A-Za-z\d-]{10,}",
    r"(?:AKIA|ASIA)[A-Z\d]{16}\b",
    r"(?:AIza|pypi-AgE|ATATT|LS0tLS1CRUdJTiB(?:QUk|SU0EgUF|FQy|PUE))[\w+/=-]{30,}",  # The last is a PEM key, in base64.
    r"(?:ya29|hv[sb]|dp\.(?:st|pt|sa)(?:\.\w{1,20})?|[A-Za-z\d]{14}\.atlasv1)\.[\w-]{20,}",
    r"SG\.[\w-]{16,64}\.[\w-]{16,}",
    r"eyJ[\w-]{8,2000}+\.(?:eyJ[\w-]{8,8000}+\.[\w-]{8,}|[\w-]{0,800}+(?:\.[\w-]{8,8000}+){3})",  # JSON web tokens
)
# Prefixes and forms that a name could have too, so that the rest must look random.
_LIKELY_TOKENS = (
    r"(?!pk_|pub_)[a-z]{2,12}_(?:live|secret|pat|sk)_[\w-]{16,}",
    r"(?:sq[apu]|nfp|rnd|pcsk|bkua|rubygems|lsv2_[a-z]{2}|CCIPAT|fo1|fm2|phx|vc[pk]|napi|wandb_v1|sgp)_[\w+/=-]{20,}",
    # Any other vendor's. The ids of objects have this form too, but are shorter or have a prefix that is known.
    r"(?!pk_|pub_|cs_|msg_|req_|resp_|call_|toolu_|chatcmpl-)[a-z]{2,10}(?:_[a-z]{2,7})?[_-]"
    r"(?=[a-z\d]{0,31}[A-Z])[A-Za-z\d]{32,}\b(?![-.]\w)",
    r"(?:secret|sk|re|ops|fw|tr_(?:dev|prod))_[A-Za-z\d]{8,}(?:_[A-Za-z\d]+)?(?<=\w{24})",
    r"(?:c?sk|xai|pplx|tvly|nvapi|xkeysib|tskey|pul|sq0(?:atp|csp)|pat-[a-z]{2}\d)-[\w-]{20,}",
    r"(?:cio|s\.(?=[A-Za-z\d]{24}\b)|ATBB|AKCp|dapi|LTAI|EAA[A-Z]|1//0|sk\.eyJ)[\w.-]{20,}",
    r"(?:SK|key-)[\da-f]{32}\b|[\da-f]{32}-us\d{1,2}\b",  # Twilio, Mailgun, Mailchimp
    r"pat[A-Za-z\d]{14}\.[\da-f]{64}",  # Airtable
    r"[\w~.]{3}\dQ~[\w~.-]{31,34}",  # Microsoft Entra
    r"(?:bot)?\d{8,10}:AA[\w-]{30,}",  # Telegram
    r"[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}",  # Discord
)
# A token starts a word, or follows an escape (\n, %20, a colour code) or a lone minus, as in a diff.
_TOKEN_START = r"(?:(?<![A-Za-z\d])(?<![A-Za-z\d][-_])|(?<=\\[nrt]|[\d\[]m)|(?<=%[\dA-F]{2}))"
_VENDOR_TOKEN = f"{_TOKEN_START}(?P<secret>(?P<sure>{'|'.join(_SURE_TOKENS)})|{'|'.join(_LIKELY_TOKENS)})"
_PEM_BODY = r"(?:(?!-----)[\s\S]){1,20000}+-----END [A-Z\d ]{0,40}-----|(?:(?:[\s>]|\\n){1,40}+[A-Za-z\d+/=]{16,})+"
_WEBHOOKS = r"hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks|/IncomingWebhook"
_STRING = r"""["']?(?P<secret>(?<=["'])[^"'\n]{1,200}+|[^\s"';|]{1,200}+)["']?"""


def _is_generated(found: re.Match[str]) -> bool:
    return values.is_random(found["secret"]) and not values.is_placeholder(found["secret"])


def _is_vendor_token(found: re.Match[str]) -> bool:
    if found["sure"]:
        return not re.search(r"(?i)x{8}|example|[-_]your|[-_]here$|^[a-z_-]+[-_](?:key|token)$", found["secret"])
    return _is_generated(found)


def _is_password(found: re.Match[str]) -> bool:
    return is_secret(found["secret"], Holds.PASSWORD, ValuePlace.LITERAL)


def _is_chosen_password(found: re.Match[str]) -> bool:
    return is_secret(found["secret"], Holds.PASSWORD, ValuePlace.SENTENCE)


def _is_password_of_user(found: re.Match[str]) -> bool:
    """`postgres:postgres` is a default that everyone knows."""
    return found["secret"] != found["user"] and _is_password(found)


def _has_key_material(found: re.Match[str]) -> bool:
    body = found["secret"].split("-----")[2]
    return bool(re.search(r"[A-Za-z\d+/]{16}(?![\w+/]*(?:\.\.\.|…))|^\s*[A-Za-z\d+/=]+\s*$", body[:2000]))


class Shape(NamedTuple):
    kind: SecretKind
    cues: tuple[str, ...]
    """The lower-cased text must hold one of these."""
    pattern: str
    """Its group `secret` is what gets masked."""
    confirms: Callable[[re.Match[str]], bool]


_SHAPES = (
    Shape(
        SecretKind.PRIVATE_KEY,
        ("private key",),
        rf"(?P<secret>-----BEGIN [A-Z\d ]{{0,30}}PRIVATE KEY(?: BLOCK)?-----(?:{_PEM_BODY}))",
        _has_key_material,
    ),
    Shape(SecretKind.PRIVATE_KEY, ("private-lines",), r"Private-Lines: \d+(?P<secret>(?:\s+[\w+/=]{16,})+)", bool),
    Shape(  # A password's hash can be cracked at leisure.
        SecretKind.PASSWORD,
        cues.PASSWORD_HASH,
        r"(?P<secret>\$(?:2[aby]|apr1|[156y]|argon2id?)\$[\w./$=,+]{25,200})",
        lambda found: _is_generated(found) and not found["secret"].endswith("..."),
    ),
    Shape(  # AWS's secret key has no prefix, but follows its id.
        SecretKind.TOKEN,
        ("akia",),
        r"AKIA[A-Z\d]{16}\W{1,9}(?P<secret>[A-Za-z\d+/]{40})(?![\w+/])",
        _is_generated,
    ),
    # URLs and connection strings.
    Shape(
        SecretKind.PASSWORD,
        cues.URL,
        r"://(?P<user>[^\s/:]{0,200}+):(?!\d{1,5}(?:[/?#`\"',)]|@sha256))"
        r"(?P<secret>(?:(?!://|[?&]\w{1,30}=)[^\s\"`]){1,300})(?<!/)@[\w\[$<{/]",
        _is_password_of_user,
    ),
    Shape(SecretKind.TOKEN, cues.URL, r"://(?P<secret>[\w-]{20,300}+)(?::[\w-]{0,20})?@[\w\[]", _is_generated),
    Shape(
        SecretKind.TOKEN,
        cues.URL,
        r"[?&;](?i:sig|signature|x-amz-signature|x-goog-signature|code|appid|jsessionid)=(?P<secret>[\w%+/=-]{24,})",
        _is_generated,
    ),
    Shape(SecretKind.TOKEN, cues.URL, rf"(?:{_WEBHOOKS})/(?P<secret>[\w/-]{{20,}})", _is_generated),
    Shape(  # Without a scheme, as Go's MySQL driver takes it.
        SecretKind.PASSWORD,
        ("@tcp(", "@unix("),
        r"(?<![\w.-])(?P<user>[\w.-]{1,60}+):(?P<secret>\S{1,100}?)@(?:tcp|unix)\(",
        _is_password_of_user,
    ),
    Shape(
        SecretKind.PASSWORD,
        ("@",),
        r"(?<![\w.:/-])(?!mailto)\w{2,60}+:(?P<secret>[^\s@/]{8,60}+)@[a-z][\w.-]",
        lambda found: values.is_strong_password(found["secret"]) and _is_password(found),
    ),
    Shape(
        SecretKind.PASSWORD,
        (*cues.ACCOUNT, "login "),
        r"(?i:log ?in|sign in|account:|cuenta:) (?:as |with )?`?[\w.@+-]{2,60}+`?(?: ?/ ?|:)`?(?P<secret>[^\s`]{6,60})",
        lambda found: _is_chosen_password(found) and not values.is_slug(found["secret"]),
    ),
    Shape(
        SecretKind.PASSWORD,
        cues.ORACLE_CLIENTS,
        rf"\b(?:{'|'.join(cues.ORACLE_CLIENTS)})(?::\w{{1,9}}:| (?:-\w+ |target )?[\"']?)"
        r"(?P<user>\w{1,60})/(?P<secret>[^\s@]{1,100})",
        _is_password_of_user,
    ),
    Shape(  # A line of .pgpass.
        SecretKind.PASSWORD,
        cues.PGPASS,
        r":(?:\d{4}|\*):[\w*-]{1,63}:(?P<user>[A-Za-z_*][\w.@-]{0,62}):(?P<secret>[^\s\"'`]{1,200})",
        _is_password_of_user,
    ),
    Shape(  # A memory that is nothing but the password that its title names.
        SecretKind.PASSWORD,
        ("title: ",),
        rf"(?im)^title: [^\n]{{0,200}}(?:{'|'.join(cues.PASSWORD_STEMS)}).*\n(?:\w+: .*\n){{0,20}}+"
        r"---\s+(?P<secret>\S{6,100})\s*\Z",
        _is_chosen_password,
    ),
    # Headers.
    Shape(
        SecretKind.TOKEN,
        ("authorization", "bearer"),
        r"(?i:authorization\\?[\"']?[:=,] {0,9}\\?[\"'`]?(?:basic|token|apikey|ssws|bot)|bearer) {1,9}"
        r"(?P<secret>[\w.~+/=|-]{12,})",
        lambda found: is_secret(found["secret"], Holds.TOKEN, ValuePlace.FIELD) or found["secret"].endswith("="),
    ),
    Shape(
        SecretKind.TOKEN,
        ("cookie", "curl "),
        r"(?:(?i:cookie)[\"']?:?| -b) [\"']?"
        r"(?P<secret>[\w.-]{1,60}=[^\s\"'`;]++(?:; (?!Path|Domain|Expires|Max|Same)[\w.-]{1,60}=[^\s\"'`;]++){0,50})",
        _is_generated,
    ),
    # Passwords that a command reads.
    Shape(
        SecretKind.PASSWORD,
        cues.PIPED_PASSWORD,
        rf"\b(?:echo|printf) (?:-n |'%s' )?(?:[\"']?\w{{1,32}}:)?{_STRING} ?\| ?"
        r"(?:sudo -S|(?:sudo )?chpasswd|[^\n|;&]{0,200}(?:--password-stdin|passwd --stdin))",
        _is_password,
    ),
    Shape(SecretKind.PASSWORD, ("sudo -s",), rf"sudo -S [^\n<]{{0,200}}<<< ?{_STRING}", _is_password),
    Shape(  # Whatever the program.
        SecretKind.PASSWORD,
        (" -u ",),
        rf" -u [\w.@-]{{1,60}}+ -p {_STRING}",
        lambda found: _is_chosen_password(found) and not re.fullmatch(r"[\d.:]+(?:/\w+)?", found["secret"]),
    ),
    Shape(SecretKind.PASSWORD, ("sshpass",), rf"\bsshpass -p ?{_STRING}", _is_password),
    Shape(SecretKind.PASSWORD, ("pass:",), rf"\s-pass(?:in|out|word)? pass:{_STRING}", _is_password),
    Shape(SecretKind.PASSWORD, ("auth ",), rf"\bAUTH (?:[a-z]{{1,30}} )?{_STRING}", _is_chosen_password),
    Shape(
        SecretKind.PASSWORD,
        cues.SQL_USER,
        rf"(?:IDENTIFIED|(?i:user \S{{1,100}}|['`]) identified) (?i:(?:with \w{{1,40}} )?by) {_STRING}",
        _is_password,
    ),
    # Code that passes a user and a password, and Kubernetes' secrets.
    Shape(
        SecretKind.PASSWORD,
        cues.LOGIN_CALL,
        r"(?i:login|auth|authenticate|credentials?|getConnection|_connect)(?: ?= ?)?\((?:[^,()\n]{1,100}, ?){1,2}"
        r"[\"'](?P<secret>[^\"'\n]{1,100})[\"'](?:, ?[^,()\n]{1,60})?\)",
        lambda found: _is_chosen_password(found) and not values.is_slug(found["secret"]),
    ),
    Shape(
        SecretKind.TOKEN,
        cues.JWT_CALL,
        r"jwt\.(?:sign|encode|verify|decode)\([^\"'\n]{1,99}, " + _STRING,
        _is_generated,
    ),
)


def secrets_of_known_shape(text: str, lowered: str) -> Iterator[Secret]:
    yield from _vendor_tokens(text)
    for shape in _SHAPES:
        if any(cue in lowered for cue in shape.cues):
            for found in re.finditer(shape.pattern, text):
                if shape.confirms(found):
                    yield Secret(*found.span("secret"), shape.kind)
    if "kind: secret" in lowered:
        yield from _kubernetes_data(text)


def _vendor_tokens(text: str) -> Iterator[Secret]:
    """Only long words are searched: trying every prefix at every character would be the slowest rule by far."""
    for word in re.finditer(r"(?<![\w.~:+/=-])[\w.~:+/=-]{15,}", text, re.ASCII):
        for found in re.compile(_VENDOR_TOKEN).finditer(text, *word.span()):
            if _is_vendor_token(found):
                yield Secret(*found.span(), SecretKind.TOKEN)


def _kubernetes_data(text: str) -> Iterator[Secret]:
    """Every value in a Secret's `data` is one, whatever its name."""
    for document in re.finditer(r"kind: Secret\b(?:(?!kind:|---|```)[\s\S]){0,4000}+", text):
        data = re.compile(r"(?m)^ *data:\s").search(text, *document.span())
        entries = re.compile(r"(?m)^ +[\w.-]+: [\"']?(?P<secret>(?:[A-Za-z\d+/]{4}){2,}+(?:[\w+/]{2,3}==?)?)[\"']?\r?$")
        for found in entries.finditer(text, data.end(), document.end()) if data else ():
            if not re.fullmatch(r"[A-Z]?[a-z]+", found["secret"]):
                yield Secret(*found.span("secret"), SecretKind.TOKEN)
