# Python's tests, linters and build tools. scripts/check_hints.py checks each flag against the tool's help.
- command: pytest
  phase_a:
    inject: >-
      -q --tb=short is enough to read failures. -x stops at the first, --lf repeats only those, and -k EXPR or
      FILE::NAME picks tests.
- command: unittest
  phase_a:
    inject: >-
      One test, pkg.module.Class.test_name. -k PATTERN filters, -f stops at the first failure, and -b hides passing
      tests' output.
- command: coverage run
  phase_a:
    inject: >-
      --branch measures branches too. -m pytest runs a module. Files written with -p need coverage combine.
- command: coverage report
  phase_a:
    inject: >-
      -m lists the missed lines. --skip-covered hides complete files. --fail-under N sets the exit code.
- command: tox
  phase_a:
    inject: >-
      -e NAME runs one environment, and arguments after -- reach the tests. -r rebuilds an environment that is out of
      date.
- command: nox
  phase_a:
    inject: >-
      -l lists sessions and -s NAME runs one. -R reuses the environment and skips installing.
- command: ruff check
  phase_a:
    inject: >-
      --output-format concise gives one line a finding. --fix applies safe fixes, and --statistics counts by rule.
- command: ruff format
  phase_a:
    inject: >-
      --check only reports, and --diff shows the change. Sorting imports is a lint rule, not part of formatting.
- command: mypy
  phase_a:
    inject: >-
      Name the changed files to check less. --show-error-context names the function. --no-incremental rules out a stale
      cache.
- command: pyright
  phase_a:
    inject: >-
      --level error hides warnings. --pythonpath PYTHON picks the environment. --outputjson is for scripts.
- command: black
  phase_a:
    inject: >-
      --check --diff reports without writing. --line-ranges START-END formats only part of one file.
- command: isort
  phase_a:
    inject: >-
      --check-only --diff reports without writing. --profile black keeps it from undoing black.
- command: flake8
  phase_a:
    inject: >-
      --select CODES narrows it. --extend-ignore adds to the default ignores, where --ignore replaces them. --statistics
      counts by code.
- command: pylint
  phase_a:
    inject: >-
      -E reports only errors. -j 0 uses every core. --disable=all --enable=NAME runs one check.
- command: bandit
  phase_a:
    inject: >-
      -r DIR scans a tree. --severity-level medium hides minor findings. -x PATHS leaves out tests and environments.
- command: pre-commit run
  phase_a:
    inject: >-
      Only staged files are checked unless you give --all-files or --files PATHS. A hook that fixed a file fails once;
      run it again.
- command: pre-commit autoupdate
  phase_a:
    inject: >-
      --repo URL updates one hook repository. --freeze pins commits in place of tags.
- command: sphinx-build
  phase_a:
    inject: >-
      -W fails on warnings, -n finds broken references, and -E ignores the saved environment.
- command: mkdocs build
  phase_a:
    inject: >-
      --strict fails on warnings such as broken links. -q prints only those.
- command: twine check
  phase_a:
    inject: >-
      --strict fails on warnings too. It checks built files, so build first.
- command: pip-audit
  phase_a:
    inject: >-
      -r FILE audits requirements in place of the environment. --fix --dry-run shows the upgrades.
- command: alembic upgrade
  phase_a:
    inject: >-
      --sql prints the SQL and runs nothing. With several heads, merge them first.
- command: alembic revision
  phase_a:
    inject: >-
      --autogenerate -m TEXT drafts it from the models. Read the draft: a rename comes out as a drop and an add.
- command: django-admin test|manage test
  phase_a:
    inject: >-
      --keepdb saves building the database again. --failfast stops early, -k PATTERN filters, and --noinput never
      prompts.
- command: django-admin migrate|manage migrate
  phase_a:
    inject: >-
      --plan shows what would run. --check fails if anything is unapplied. APP NUMBER moves to one migration.
- command: django-admin makemigrations|manage makemigrations
  phase_a:
    inject: >-
      --check --dry-run tells whether one is missing. --name gives it a readable name.
- command: cProfile
  phase_a:
    inject: >-
      -s cumulative puts the expensive callers first. -o FILE saves the profile in place of a long listing.
- command: venv
  phase_a:
    inject: >-
      --upgrade-deps brings pip up to date. --clear empties an existing one. Call its bin/python directly; activation
      may not outlast the call.
