import pytest

from benchmarks.secrets import made_up_cases
from kcpgit.memory.redact import HARMLESS, find_secrets, redact
from kcpgit.memory.similarity import fingerprint, looks_alike

RANDOM = "q7Zk2" * 8


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"use {prefix}{RANDOM} now"
            for prefix in (
                "ghp" + "_",
                "sk-" + "ant-api03-",
                "glpat" + "-",
                "xoxb" + "-",
                "AIza",
                "npm_",
                "sk_" + "live_",
            )
        ),
        f"postgres://app:{RANDOM}@db/app",
        f"redis://:p@{RANDOM}@cache:6379",
        f"https://{RANDOM}@git.example.invalid/x.git",
        f"Authorization: Bearer {RANDOM}",
        f'{{"client_secret": "{RANDOM}"}}',
        f"AWS_SECRET_ACCESS_KEY={RANDOM}/x+y",
        *(f"{before}ghp" + f"_{RANDOM}" for before in ("a\\n", "a%20", "\x1b[32m", "${TOKEN:-", "\n-")),
        *(f"{name}={RANDOM}" for name in ("DB_PASS", "MYSQL_PWD", "Uid=a;Pwd", "SECRET_KEY_BASE", "https://h/?sig")),
        *(f"{label} {RANDOM}" for label in ("**Password:**", "API key:", "the password is", "sshpass -p")),
        *(f'password{sign}"a,({RANDOM}"' for sign in (": ", " => ", ": str = ", "\xa0=\xa0")),
        f"token: `{RANDOM}`",
        f"# Password\n\nHunter2X9{RANDOM * 3}",
        f"<password>{RANDOM}</password>",
        f"gh<private>x</private>p_{RANDOM}",
        f'a <private reason="legal">{RANDOM}</private>',
        f"mysql -u root -p{RANDOM} app",
        f"curl -u me:{RANDOM} localhost",
        "-----BEGIN RSA " + f"PRIVATE KEY-----\n{RANDOM}\n{RANDOM}\n-----END RSA PRIVATE KEY-----",
        "-----BEGIN " + f"PRIVATE KEY-----\n{RANDOM}",
        f"a <PRIVATE>x <private>y</private> {RANDOM}</Private> b",
        f"a <private>never closed {RANDOM}",
    ],
)
def test_secrets_go_and_what_is_left_is_clean(text):
    once = redact(text)
    assert once.kinds and RANDOM[:10] not in once.text
    assert redact(once.text).kinds == []


@pytest.mark.parametrize(
    "shape",
    [
        *(f"{client} login -u me -p {{}} host" for client in ("docker", "podman", "helm registry", "az", "oc")),
        *("redis-cli -h db -a {} ping", "mongosh -u a -p '{}' db", "sqlcmd -U sa -P {}", "ldapsearch -D cn=a -w {}"),
        *("openssl rsa -passin pass:{}", "keytool -list -storepass {}", "htpasswd -b file me {}"),
        *("echo {} | docker login --password-stdin", "echo '{}' | sudo -S ls", "`mysql -p{}` works"),
        *("CREATE USER app WITH PASSWORD '{}';", "alter user 'a' identified by '{}';"),
        *("machine h login me password {}", "requirepass {}", "ENV DB_PASSWORD {}", "pass: {}", "pwd={}"),
        *("The password for the staging box is {}", "la contraseña es {}", "password is: {}"),
        *("- name: DB_PASSWORD\n  value: {}", '<add key="Password" value="{}"/>'),
        'os.environ.get("DB_PASSWORD", "{}")',
    ],
)
def test_a_password_is_known_by_where_it_stands(shape):
    check_that_only_the_value_is_masked(shape, "Tr0ub4dorX")


@pytest.mark.parametrize(
    "shape",
    [
        *("STRIPE_KEY={}", "APP_KEY={}", "signing_key: {}", "CREDENTIALS={}", "client-key-data: {}"),
        *('"auth": "{}"', "_auth={}", "https://h/x?key={}", "the API key is {}", "os.environ['API_TOKEN'] = '{}'"),
        *("gh secret set X --body {}", "vault login {}"),
    ],
)
def test_a_key_is_known_by_where_it_stands(shape):
    check_that_only_the_value_is_masked(shape, RANDOM)


@pytest.mark.parametrize(
    ("shape", "value"),
    [
        ('password = "{}"', "correct horse battery"),
        ("docker login -p '{}' host", "two words"),
        ("password: '{}'", "abc1"),
        ("PGPASSWORD={} psql", "abc"),
        ("curl -H 'Cookie: {}' host", f"theme=dark; session={RANDOM}"),
    ],
)
def test_short_passwords_phrases_and_cookies_are_masked(shape, value):
    check_that_only_the_value_is_masked(shape, value)


@pytest.mark.parametrize("shape", ["API_TOKEN={}", "api_key: {}", "The token is {} now"])
@pytest.mark.parametrize("value", ["Qz7K1mvk29x-h3Ld-4bPb", "xKq_Jz4Pw-Tg8QjYb_Zk", "9f3a-c07e-41bd-8e2f-a6c1"])
def test_a_token_that_hyphens_or_underscores_break_up_is_masked(shape, value):
    check_that_only_the_value_is_masked(shape, value)


@pytest.mark.parametrize("name", ["MyApp-Prod-DB-Secret-v2", "X-Amz-Security-Token", "Team_AWS_KMS_Signing_2"])
def test_a_name_of_joined_words_is_no_token(name):
    assert redact(f"API_TOKEN={name}").kinds == []


def check_that_only_the_value_is_masked(shape, value):
    masked = redact(shape.format(value)).text
    assert masked == shape.format("[REDACTED]")
    assert redact(masked).kinds == []


@pytest.mark.parametrize("name", ["secret", "harmless"])
def test_each_labelled_text_is_masked_or_spared_and_a_second_pass_changes_nothing(name):
    cases = made_up_cases(name)
    assert [case.text for case in cases if not case.is_handled()] == []
    masked = [redact(case.text).text for case in cases]
    assert [text for text in masked if redact(text).text != text] == []


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("os_log prints <private> for strings. Fix: use .public", None),
        ("<private> is what the log shows.\nFix: use .public", None),
        ("It logs user=<private>, or <private>.\n\nFix it.", None),
        ("Write `<private>…</private>` around it.", None),
        ("It prints <private> here. <private>Ask Ana.</private> Fix it.", "It prints <private> here.  Fix it."),
        ("Kept.\n<private>\nNever closed.\n\nNor here.", "Kept.\n"),
        ("- Kept\n- <private> My salary", "- Kept\n- "),
    ],
)
def test_a_mention_of_the_private_tag_hides_nothing(text, left):
    assert redact(text).text == (left or text)


def test_the_harmless_mark_covers_its_own_line_and_only_in_a_file():
    text = f"password: Demo4ever <!-- {HARMLESS} -->\npassword: Real4ever"
    assert [finding.line for finding in find_secrets(text)] == [2]
    assert redact(text, keep_harmless=True).text == text.replace("Real4ever", "[REDACTED]")
    assert "4ever" not in redact(text).text


def test_a_letter_whose_lower_case_is_longer_does_not_shift_the_mask():
    assert redact("İİİ DB_PASS=Tr0ub4dorX now").text == "İİİ DB_PASS=[REDACTED] now"


@pytest.mark.parametrize(
    "text",
    [
        "commit 3f786850e387550fdab836ed7e6dc881de23001b, id 123e4567-e89b-12d3-a456-426614174000",
        "sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg==",
        "token = get_token(user_id2); password = settings.DB_PASSWORD2; api_key: ${API_KEY}",
        "postgres://app:${DB_PASSWORD}@db, http://localhost:8080/a@b, ssh://git@host/x, https://x.invalid/@scope/pkg",
        "task-management-and-risk-assessment-2026 uses sk-learn; max_tokens=4096; the password is rotated monthly",
        '{"password": "string"}; "password="+password+";"; the password is base64-encoded; PWD=/Users/me; a_pass=2nd',
        'ssh -i <private key> host; password = "DB_PASSWORD"; task-ant-colony-optimisation-v2',
        "password = new_password2; token = refresh_token_v2; USE_PASSWORD=true; pass: 12 fail: 0; pwd=/home/me2/x",
        "docker login -u me -p $TOKEN; docker login && docker run -p 8080:80 img; pytest tests/login -p no:xdist",
        "Run `mysql -u root -p` first; mongosh -p prompts for it. A library identified by 'name'. Cookie: theme=dark",
        f"PUBLIC_KEY={RANDOM}; CACHE_KEY={RANDOM}; S3_KEY=exports/2026/12/customers-v2; the token is rotated-every-24h",
        'The password for staging is in 1Password; password: "must be 8 long"; ERR_PASSWORD = "Too short, try again"',
        '"encryptionKey": "arn:aws:kms:us-west-2:123456789012:alias/aws/s3"; fields = ("password", "password2")',
        "Wrap it in `<private>` tags. Keys start with -----BEGIN " + "PRIVATE KEY----- and so on.",
    ],
)
def test_hashes_ids_and_code_survive(text):
    assert redact(text).text == text


@pytest.mark.timeout(120)
@pytest.mark.parametrize("piece", ["eyJ", "://a:", "<private>", "sk-", "ghp_", "-----BEGIN " + "PRIVATE KEY-----"])
def test_a_megabyte_of_near_misses_is_no_quadratic_job(piece):
    assert len(redact(piece * (1024**2 // len(piece))).text) <= 4 * 1024**2


def test_only_case_spacing_and_punctuation_make_the_same_text():
    assert fingerprint("Don't use  port 5433!") == fingerprint("dont use port 5433")
    for one, other in [
        ("use 1.5 here", "use 15 here"),
        ("use C++ here", "use C here"),
        ("x < 3 holds", "x > 3 holds"),
        ("do use it", "do not use it"),
        ("set -1 here", "set 1 here"),
    ]:
        assert fingerprint(one) != fingerprint(other) and looks_alike(one, other)
    assert not looks_alike("Postgres listens on 5433", "Deploys run on Fridays")


def test_every_password_in_a_sentence_goes_in_one_pass():
    masked = redact("The passwords are Tr0ub4dor3x for staging and C0rr3ctHorse! for production.").text
    assert masked == "The passwords are [REDACTED] for staging and [REDACTED] for production."


@pytest.mark.parametrize("id", ["pw82995v", "bvkj18pw", "kn7pw4jg"])
def test_a_random_id_is_no_name_for_a_password(id):
    assert not find_secrets(f"related: [{id}, ck176q1k]")
    assert not find_secrets(f"agent-memory/.deleted/{id}-7f0b83fc")
    assert find_secrets(f"{id}_pw: Tr0ub4dor3x")
