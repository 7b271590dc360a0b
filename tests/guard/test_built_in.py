"""The built-in guards on labelled commands. Every command here is only a string."""

import pytest

from benchmarks.guard import CASES, as_the_hook_decides, read_cases
from tests.guard.cases import listed


def test_the_benchmark_cases_are_all_decided_rightly():
    cases = read_cases(CASES)
    decided = {case["command"]: as_the_hook_decides(case["command"]).verdict for case in cases}
    assert decided == {case["command"]: "deny" if case["expect"] == "block" else "allow" for case in cases}


def test_destructive_commands_are_blocked_by_the_right_guard():
    decided = [
        (guard, command, as_the_hook_decides(command, "destructive")) for guard, command in listed("blocked.txt")
    ]
    assert len(decided) > 200
    assert [(command, got) for guard, command, got in decided if (got.verdict, got.rule) != ("deny", guard)] == []


def test_ordinary_commands_and_mentions_are_allowed():
    decided = [(command, as_the_hook_decides(command, "destructive")) for _, command in listed("allowed.txt")]
    assert len(decided) > 100
    assert [(command, got) for command, got in decided if got.verdict != "allow"] == []


@pytest.mark.parametrize(
    "command",
    [
        "psql -c 'INSERT INTO t VALUES (1)'",
        "psql -c 'DELETE FROM t WHERE id = 1'",
        "psql -c 'CREATE INDEX ON t (a)'",
        "psql -c 'GRANT ALL ON t TO app'",
        "psql -c 'SELECT * INTO copy FROM t'",
        "psql -c \"SELECT setval('s', 1)\"",
        "psql -c 'WITH a AS (SELECT 1) INSERT INTO t SELECT * FROM a'",
        "psql -c 'EXPLAIN (ANALYZE, BUFFERS) UPDATE t SET a = 1 WHERE b'",
        "psql -c 'CALL tidy()'",
        "psql -c 'COPY t FROM STDIN'",
        "psql -c \"\\copy t from 'rows.csv'\"",
        "psql -c '\\i fix.sql'",
        "psql <<'EOF'\nSELECT 'DROP TABLE t' \\gexec\nEOF",
        'psql -c "$QUERY"',
        "psql -f missing.sql",
        "pg_dump old | psql new",
        "mysql shop < dump.sql",
        "mysql -e 'SET GLOBAL read_only = 0'",
        "mysql -e 'REPLACE INTO t VALUES (1)'",
        "sqlite3 app.db '.import rows.csv t'",
        "sqlite3 app.db 'PRAGMA user_version = 3'",
        "sqlite3 app.db VACUUM",
        "pg_restore -d app dump",
    ],
)
def test_read_only_blocks_what_the_default_allows(command):
    assert as_the_hook_decides(command, "read-only").rule == "sql"
    assert as_the_hook_decides(command, "destructive").verdict == "allow"


@pytest.mark.parametrize(
    "command",
    [
        "psql -h db -U app -d app -Atc 'select 1;'",
        "psql -c 'WITH a AS (SELECT 1) SELECT * FROM a'",
        "psql -c '(SELECT 1) UNION (SELECT 2)'",
        "psql -c 'SELECT * FROM t FOR UPDATE'",
        "psql -c 'SELECT \"delete\", replace(a, $$;drop$$, b) FROM t'",
        'psql -c "SELECT * FROM t WHERE id = $ID"',
        "psql -c 'EXPLAIN ANALYZE SELECT 1'",
        "psql -c 'BEGIN READ ONLY; SET search_path = app; TABLE t; COMMIT'",
        "psql -c 'COPY (SELECT a FROM t) TO STDOUT'",
        "psql -c '\\d+ users'",
        "echo 'select 1' | psql app",
        "psql app <<'EOF'\n\\x\n-- don't delete\nSELECT 1;\nEOF",
        "psql --version",
        "mysql -psecret shop -e 'SHOW CREATE TABLE t; DESCRIBE t; SELECT 1\\G'",
        "sqlite3 app.db .tables '.schema users'",
        "sqlite3 -readonly -json app.db 'PRAGMA table_info(t)'",
        "sqlite3 app.db 'EXPLAIN QUERY PLAN SELECT 1'",
        "docker exec db psql -c 'select 1' | grep -c delete",
    ],
)
def test_read_only_allows_reads(command):
    assert as_the_hook_decides(command, "read-only").verdict == "allow"


def test_sql_can_be_left_alone():
    assert as_the_hook_decides("psql -c 'DROP TABLE t'", "off").verdict == "allow"
