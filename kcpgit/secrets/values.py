"""What a value looks like: a placeholder, code, a word, a chosen password, or random characters."""

import re
from itertools import pairwise

_PLACEHOLDER = r"""(?xi)
    # Masked, cut short, or empty.
    .* (?: \[REDACTED | \.\.\. | … | xxxx | \*\*\* | ••• ) .* | [\W_]* | (.)\1*
    # A variable, or a template's field.
  | .* (?: \$\{ | \$\([a-z]+\b | \{\{ | \#\{ | <%[=\s] ) .* | \$[a-z_][a-z_:]*\d? | (?-i: \$[A-Z_][A-Z\d_]* ) | \$\d
  | \+\w+\+ | %\w+% | %[sv] | %\(\w+\)s | __\w+__ | @\w+@
  | <.*> | [<\[(] \D* | \S*? \{ [a-z_][\w.\[\]'"()]* \} [\w-]* | \{ [a-z_.\[(]*
    # Words that ask for the real thing.
  | .* (?: example | placeholder | change[-_ ]?(?:me|this|it|in\b) | replace | redacted | dummy | [-_ ]here$ ) .*
  | (?: .*[-_ ] )? (?: your | tu | su[ai]? | seu | fake | mock | sample | todo | insert ) (?: [-_ ].* )? | your[a-z]+
  | [a-z]+ [-_] 1234567890 (?:abcdef)?
    # What every tutorial uses: password, my-secret, Test123!
  | (?: (?:my|the|a|some|test|dev|db|user|admin|root|new|old|super|secure|strong|wrong|app|api|jwt|access|client)
        [-_ ]? )*
    (?: (?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|value|contraseña|clave|senha) [-_ ]? )*
  | [a-z_-]+ [-_] (?:password|secret) | (?:test|dev|local) [-_] [a-z_-]* secret .*
  | (?:test|wrong|new|valid)? (?:test|password) @? (?:[12]|1234?) !?
"""
# What names a secret and does not hold it: a path, a URL, a link, a wallet's address, a constant, or a
# secret manager's reference.
_REFERENCE = r"""(?x)
    [a-z][a-z+\d]*://.* | (?:arn|env|file|vault|ssm|ref|secret|keychain):.* | ENC[(\[].*
  | !(?:Ref|Sub|GetAtt|ImportValue|FindInMap|Join|vault|secret|encrypted|include|(?i:env))
  | (?:~|\.{0,2})(?:/[a-z.][\w.-]*)+/? | [A-Z]:\\.* | [a-z._-]+(?:/[a-z\d._*-]+)+/? | [a-z]+/[A-Z_]+
  | [\w./-]+\.(?:pem|key|json|ya?ml|txt|env|p12|jks|md|py|tsx?|js|go|rs|sh|toml|conf)(?::[\d-]+)*
  | 0x[\da-fA-F]{40} | [a-z\d.-]+\.(?:com|org|net|io|dev)/.* | \S*\]\(.*
  | [A-Z][A-Z\d]*(?:_[A-Z][A-Z\d]*)+ | --?[a-z][a-z-]*(?:=.*)? | [\w.+-]+@[a-z][a-z\d-]*(?:\.[a-z]{2,})+
"""
# Terms of the trade that hold digits, and numbers with their units.
_TERM = r"""(?xi)
    (?: (?<![a-z\d]) | (?-i: (?<=[a-z])(?=[A-Z]) ) )
    (?: (?: sha3? | md | aes | rsa | [hrep]s(?=\d{3}) | base | utf | u?int | argon | pbkdf | oauth | saml | ed(?=\d{3})
          | secp | chacha | poly | blake | crc | pkcs | tls | http | ipv | uuidv? | rfc | iso | adr | cve | nist | fido
          | win | ios | bip | erc | aws | ntlmv | sigv | python | gpt | v )
        [-_#]? \d+ (?:[.-]\d+)* (?: id | [kr]1 | [bs] )?
      | [uif](?:8|16|32|64) | b64[a-z]* | x(?:86|509|25519) | p(?:12|256) | k[38]s | [sr][23] | ec2 | auth0 | [23]d
      | 1password | 2fa | i18n | l10n | a11y | e2e | b2[bc] | m2m )
    (?! \d | (?-i:[a-z]) )
  | (?<![a-z\d]) (?:min|max)? \d[\d.,+-]*
    (?: [smhdkx%] | ms | px | [kmg]i?b | (?:min|bit|byte|char|digit|day|hour|word)[a-z]* ) \b
  | \d{4}-\d\d-\d\d (?: T[\d:.]+Z? )? | ^\d+(?:\.\d+)+ | ^[+~]?[$€£][\d.,]+(?:/[a-z]+)?$
"""
# Words that describe a password, or stand for one in a schema or a tutorial.
_DESCRIPTION = r"""(?xi)
    true|false|yes|no|on|off|null|nil|none|undefined|empty|blank|unset|unknown|same|auto|random|default|never|always
  | required|optional|enabled|disabled|hashed|encrypted|masked|missing|generated|provided|hidden|set|weak|invalid
  | str|string|text|bytes|char|varchar|number|int|integer|bool|boolean|any|object|input|field|plain|plaintext|hash
  | incorrect|correct|valid|sent|shown|given|above|below|vault|keychain|keyring|env|prompt|include|omit|write|read
  | bcrypt|scrypt|bitwarden|lastpass|postgres|mysql|redis|guest|minioadmin|inherit|(?:from|see|ask|in|same)[-_].*
"""
_DESCRIPTIVE_ENDING = r"(?i)[a-z-]+(?:ed|ing|ly|tion|sion|ment|able|ible|less|ive|ory|al|ido|ada|ado|ida|ori[ao]|ción)"
_SYMBOL = r"[!@#$%^&*+?~=;|]"
# The 260 commonest of the 676 pairs of letters, which make up 96% of the pairs in English words.
_COMMON_PAIRS = """
    ab ac ad ag ai ak al am an ap ar as at au av aw ax ay ba be bi bj bl bo br bs bu by ca cc ce ch ci ck cl cm co
    cr cs ct cu da dd de di dl do dr ds dt du ea eb ec ed ee ef eg el em en eo ep eq er es et ev ew ex ey fa fe ff
    fi fl fo fr fs ft fu ge gh gi gl gn gr gs gu ha he hi ho hr ia ib ic id ie if ig il im in io ip ir is it iv ix
    iz ke ki ks la ld le li ll lo lp ls lt lu ly ma mb md me mi mm mo mp ms mu na nc nd ne nf ng ni nk nl nn no np
    ns nt nu nv ob oc od of og oi ok ol om on oo op or os ot ou ov ow pa pe pi pl po pp pr ps pt pu py qu ra rc rd
    re rf rg ri rk rl rm rn ro rp rr rs rt ru ry sa sc se sh si sl so sp ss st su sy ta tc td te tf th ti tl tm tn
    to tp tr ts tt tu ty ua ub uc ue uf ui ul um un up ur us ut va ve vi wa we wi wn wo wr xe xi xp xt yn yp ys yt
    ze
"""
_UUID = r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_LONGEST_JUDGED = 200


def is_placeholder(value: str) -> bool:
    """Whether it stands in for a secret, as `${TOKEN}`, `<password>` and `your-key-here` do."""
    return bool(re.fullmatch(_PLACEHOLDER, value[:_LONGEST_JUDGED]))


def is_reference(value: str) -> bool:
    return bool(re.fullmatch(_REFERENCE, value[:_LONGEST_JUDGED]))


def is_description(value: str) -> bool:
    return bool(re.fullmatch(_DESCRIPTION, value[:_LONGEST_JUDGED]))


def could_be_description(value: str) -> bool:
    """Whether it ends as "rotated" or "obligatoria" do. Where only a value can stand, that proves nothing."""
    return bool(re.fullmatch(_DESCRIPTIVE_ENDING, value[:_LONGEST_JUDGED]))


def is_code(value: str) -> bool:
    """Whether it is a call, an index, an attribute, or a variable that is named for a secret."""
    value = value[:_LONGEST_JUDGED]
    if re.fullmatch(r"[a-z_]+(?:[A-Z][a-z]+)*(?:_|(?=[A-Z]))(?i:password|pass|pwd?|secret|token|key)_?v?\d?", value):
        return True
    if re.fullmatch(r"\w+(?:::[A-Za-z]\w+)+", value):
        return True
    if re.fullmatch(r"[A-Za-z]+(?:\.[A-Za-z]*\d{2,}\W?|\(\d{4}\))", value):  # As in Summer.Time2024.
        return False
    head = re.match(r"[&*@$(!]*([A-Za-z_]\w*)(?:[(\[<{]|(?:[?!]?\.|::|->)[A-Za-z_]|=\w{1,5}$)", value)
    return bool(head and _is_identifier(head[1]) and not is_random(value.partition("(")[0]))


def _is_identifier(name: str) -> bool:
    """Whether a programmer could have chosen it: any digit is part of a term, or follows a whole word."""
    return bool(re.fullmatch(r"[A-Za-z_]*|[A-Za-z_]{4,}\d", re.sub(_TERM, "", name)))


def is_hash_or_id(value: str) -> bool:
    """Whether it has the form of a commit, a checksum or a UUID. Some tokens have that form too."""
    return bool(re.fullmatch(r"(?:0x)?[\da-fA-F]+", value) or re.fullmatch(_UUID, value))


def has_commit_or_uuid(value: str) -> bool:
    return bool(re.search(_UUID, value) or re.search(r"\b[\da-f]{40}\b", value))


def is_random(value: str) -> bool:
    """Whether it holds a long run of characters that do not fall into words, as a generated key does."""
    value = value[:_LONGEST_JUDGED]
    if re.search(_UUID, value) or _is_random_in_groups(value):
        return True
    return any(_is_random_run(run) for run in re.findall(r"[A-Za-z\d][A-Za-z\d+/]{11,}", value))


def _is_random_in_groups(value: str) -> bool:
    """Hyphens and underscores break up a URL-safe token, or a key that is meant to be read out, into short runs."""
    if re.fullmatch(r"[\da-f]{4,8}(?:-[\da-f]{4,8}){3,}", value):
        return bool(re.search(r"[a-f]", value))
    if not re.fullmatch(r"[\w-]{16,}", value) or value.islower() or value.isupper():
        return False
    pairs = [pair for group in re.split("[-_]", re.sub(_TERM, "-", value)) for pair in pairwise(group)]
    return len(pairs) >= 11 and _are_mostly_odd(pairs)


def _is_random_run(run: str) -> bool:
    if re.fullmatch(r"[\da-f]+|[\dA-F]+", run):
        return not run.isdigit()
    if re.search(r"[\da-f]{32}", run) and not re.search(r"\d{32}", run):
        return True
    if run.count("/") > len(run) / 8:  # A path.
        return False
    return _are_mostly_odd(list(pairwise(run)))


def _are_mostly_odd(pairs: list[tuple[str, str]]) -> bool:
    return sum(_is_odd_pair(*pair) for pair in pairs) > 0.47 * len(pairs)


def _is_odd_pair(first: str, second: str) -> bool:
    """Three pairs in four are odd in random text, and about one in five in an identifier."""
    if first.isdigit() and second.isdigit():
        return False
    if first.islower() and second.isupper():
        return True
    return (first + second).lower() not in _COMMON_PAIRS


def is_chosen_password(value: str) -> bool:
    """Whether it mixes letters with digits or symbols, as a password does and a word or a term does not."""
    if len(value) < 6 or " " in value or not re.search(r"[^\W\d_]", value):
        return False
    rest = re.sub(_TERM, "", value[:_LONGEST_JUDGED])
    return bool(re.search(rf"\d|{_SYMBOL}\w", rest)) or is_random(value)


def is_strong_password(value: str) -> bool:
    """Whether it could hardly be anything else: both cases, and digits that are scattered or stand by a symbol."""
    rest = re.sub(_TERM, "", value[:_LONGEST_JUDGED])
    if len(rest) < 8 or rest.islower() or rest.isupper() or not re.search(r"\d", rest):
        return False
    if re.search(r"->|::|[()]", rest):
        return False
    is_scattered = any(len(re.findall(r"\d[A-Za-z]", word)) >= 2 for word in re.split(r"[-_.]", rest))
    return is_scattered or bool(re.search(r"[!$%^&*]|@\d", rest.strip("*").lstrip("!$&")))


def is_slug(value: str) -> bool:
    """Whether it is words and numbers joined as in a resource's name: `prod-db-2`, `cl100k_base`, `auth.token.v2`."""
    is_joined = re.fullmatch(r"[A-Za-z\d]+(?:[-_./:]+[A-Za-z\d]+)+", value[:_LONGEST_JUDGED])
    has_generated_part = re.search(r"[-_](?=[\da-f]{8})(?=\d*[a-f])[a-f]*\d|^(?:[A-Z\d]{4,6}-){3}[A-Z\d]{4,6}", value)
    return bool(is_joined) and not has_generated_part and not is_random(value)
