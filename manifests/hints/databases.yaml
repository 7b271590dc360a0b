# Database clients and their tools. scripts/check_hints.py checks each flag against the tool's help.
- command: psql
  phase_a:
    inject: >-
      -X -A -t gives bare values. A script carries on after errors without -v ON_ERROR_STOP=1. -w fails where it would
      ask for a password.
- command: pg_dump
  phase_a:
    inject: >-
      -s dumps only the schema, and -t TABLE one table. -F c makes an archive that can be restored in parts.
- command: pg_restore
  phase_a:
    inject: >-
      -l lists an archive. --no-owner suits another server, -j N is faster, and --clean drops existing objects first.
- command: pg_isready
  phase_a:
    inject: >-
      Exit code 0 means that it accepts connections. -t SECONDS bounds the wait, and -q prints nothing.
- command: createdb
  phase_a:
    inject: >-
      -T NAME copies a database that nobody is connected to. -O ROLE sets the owner.
- command: pgbench
  phase_a:
    inject: >-
      -i drops and makes its own tables. -c N -T SECONDS runs a load, and -S only reads.
- command: pg_ctl
  phase_a:
    when: first_use
    inject: >-
      Give -l FILE with start, or the server holds the terminal's output open. -D DIR names the data folder.
- command: mysql|mariadb
  phase_a:
    inject: >-
      -e SQL runs and exits. -N -B gives bare values. --safe-updates refuses changes that name no key.
- command: mysqldump
  phase_a:
    inject: >-
      --single-transaction avoids locking InnoDB tables. --no-data dumps only the schema. Procedures need --routines.
- command: mysqladmin
  phase_a:
    inject: >-
      ping with --wait waits for a server to start. processlist shows running queries.
- command: sqlite3
  phase_a:
    inject: >-
      A mistyped path makes an empty database; -readonly prevents that. -json or -header shapes the output, and -bail
      stops at an error.
- command: duckdb
  phase_a:
    inject: >-
      It queries CSV and Parquet files by name. -c SQL runs and exits, -readonly takes no write lock, and -json shapes
      the output.
- command: redis-cli
  phase_a:
    inject: >-
      --scan --pattern GLOB does not block the server as KEYS does. -n N picks the database, and --bigkeys finds large
      values.
- command: mongosh
  phase_a:
    inject: >-
      --quiet --eval CODE runs and exits. A find prints only its first batch without toArray().
- command: mongodump
  phase_a:
    inject: >-
      --db and --collection narrow it. --archive=FILE --gzip makes one file.
- command: sqlcmd
  phase_a:
    inject: >-
      -Q SQL runs and exits. -b makes an error fail the command, and -W trims padding.
- command: clickhouse-client
  phase_a:
    inject: >-
      --query SQL runs and exits. --format JSONEachRow suits scripts.
- command: sqlfluff lint
  phase_a:
    inject: >-
      It needs --dialect unless the project sets one. --rules LIST narrows it.
- command: flyway
  phase_a:
    inject: >-
      info shows what is pending, and validate compares checksums. -target=VERSION stops early. clean drops everything.
