"""The words near which a secret can stand. The rules are built from these lists, and run only where one occurs.

The hook that runs on every tool call asks `may_hold_secret` before it loads the rules, so this module imports nothing.
"""

# Parts of a name that suggest a secret wherever they stand, as in PGPASSWORD or csrftoken.
PASSWORD_STEMS = (
    *("password", "passwd", "passphrase", "passcode", "mnemonic", "seed phrase", "recovery phrase"),
    *("contraseña", "contrasena", "passwort", "kennwort", "mot de passe", "пароль", "密码", "パスワード", "비밀번호"),
)
TOKEN_STEMS = ("secret", "secreto", "token", "credential", "credencial", "authorization", "bearer")
# Short words, which count only at the end of a word: in DB_PASS, rootpw and dbPassProd, but not in "passed".
PASSWORD_WORDS = ("pass", "pwd", "pw", "psk", "pin", "clave", "senha")
KEY_WORDS = ("key", "keys", "auth", "creds", "login", "salt", "pepper", "hmac", "cookie", "pat", "seed", "llave")

# The options, separated by "|", that take a password in each program. Options with a telling name need no entry.
PASSWORD_OPTIONS = {
    **dict.fromkeys(("redis-cli", "valkey-cli"), "-a"),
    **dict.fromkeys(("mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport"), "-p"),
    **dict.fromkeys(("cqlsh", "cypher-shell", "rabbitmqadmin", "rdesktop", "useradd", "login"), "-p"),
    **dict.fromkeys(("sqlcmd", "bcp", "isql", "ipmitool", "mosquitto_pub", "mosquitto_sub", "zip", "unzip"), "-P"),
    **dict.fromkeys(("ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami"), "-w"),
    **dict.fromkeys(("snmpget", "snmpwalk", "snmpset"), "-c|-A|-X"),
    "ldappasswd": "-w|-s|-a",
    "openssl enc": "-k|-K",
    "xfreerdp": "/p:",
    "kinit": "<<<",
    "ssh-keygen": "-N|-P",
    "secret set": "-b|--body|--value",
    "security": "-w",
}
# Programs that take the password right after -p, with no space.
GLUED_PASSWORD = ("mysql", "mysqldump", "mysqladmin", "mysqlsh", "mariadb", "mariadb-dump", "7z", "7za", "unrar")
# The options that take a user's name and a password as one word.
LOGIN_OPTIONS = {
    "curl": "-[sSfLkiv]*u|-U|--user|--proxy-user",
    "etcdctl": "--user",
    "lftp": "-u",
    "smbclient": "-U|--user",
    "rpcclient": "-U",
    "http": "-a",
}
# Commands in which a password has a fixed place: how many arguments, options aside, stand before it.
PASSWORD_POSITIONS = {
    "htpasswd": 2,
    "add_user": 1,
    "change_password": 1,
    "authenticate_user": 1,
    "alias set": 3,
    "net use": 2,
    "net user": 1,
    "convertto-securestring": 0,
    "operator unseal": 0,
    "wpa_passphrase": 1,
}
ORACLE_CLIENTS = ("sqlplus", "sqlldr", "expdp", "impdp", "jdbc:oracle")
PROGRAMS = (*PASSWORD_OPTIONS, *GLUED_PASSWORD, *LOGIN_OPTIONS, *PASSWORD_POSITIONS)

# What the rules for known shapes look for.
URL = ("://",)
ACCOUNT = ("log in ", "sign in ", "account:", "cuenta:")
PGPASS = (":5432:", ":5433:", ":6432:", ":*:")
SQL_USER = ("identified ",)
PIPED_PASSWORD = ("password-stdin", "sudo -s", "passwd")
PASSWORD_HASH = ("$2a$", "$2b$", "$2y$", "$apr1$", "$1$", "$5$", "$6$", "$y$", "$argon2")
LOGIN_CALL = ("login(", "auth(", "auth=", "auth =", "authenticate(", "credential", "getconnection(", "_connect(")
JWT_CALL = ("jwt.",)
SHORT_TOKENS = ("eyj", "sg.", "xox", "q~", "ya29.", "hvs.")
TOKEN_LENGTH = 20
"""Any other vendor's token has this many letters, digits, dashes and underscores in a row."""
_LONGEST_WORD = 15

_ANYWHERE = (
    *(*PASSWORD_STEMS, *TOKEN_STEMS, *ORACLE_CLIENTS, *URL, *ACCOUNT, *PGPASS, *SQL_USER, *PIPED_PASSWORD),
    *(*PASSWORD_HASH, *LOGIN_CALL, *JWT_CALL, *SHORT_TOKENS, "<private", *(f"{program} " for program in PROGRAMS)),
)
_AT_END_OF_WORD = tuple(f"{word} ".encode() for word in (*PASSWORD_WORDS, *KEY_WORDS))
_IN_CAMEL_CASE = tuple(word.capitalize() for word in (*PASSWORD_WORDS, *KEY_WORDS))
_LETTERS_ONLY = bytes(byte if ord("a") <= byte <= ord("z") else ord(" ") for byte in range(256))
_WORDS_ONLY = bytes(byte if byte in b"abcdefghijklmnopqrstuvwxyz0123456789_-" else ord(" ") for byte in range(256))


def may_hold_secret(text: str) -> bool:
    """A quick test that is false of most commands. Where it is false, redaction changes nothing."""
    lowered = text.lower()
    if any(map(lowered.__contains__, _ANYWHERE)) or any(map(text.__contains__, _IN_CAMEL_CASE)):
        return True
    if " -u " in text and " -p " in text:
        return True
    if "@" in text and any(":" in word.rpartition("@")[0] for word in text.split()):
        return True
    data = lowered.encode("ascii", "replace")
    letters = data.translate(_LETTERS_ONLY) + b" "
    if any(map(letters.__contains__, _AT_END_OF_WORD)):
        return True
    return any(_may_be_token(word) for word in data.translate(_WORDS_ONLY).split() if len(word) >= TOKEN_LENGTH)


def _may_be_token(word: bytes) -> bool:
    """Most long words in a command are plain words joined together, as in `test_reads_an_empty_file`."""
    parts = word.replace(b"-", b"_").split(b"_")
    return any(len(part) > _LONGEST_WORD or not (part.isalpha() or part.isdigit() or len(part) < 4) for part in parts)
