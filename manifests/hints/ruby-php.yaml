# Tests, linters and frameworks for Ruby and PHP. scripts/check_hints.py checks each flag against the tool's help.
- command: rspec
  phase_a:
    inject: >-
      FILE:LINE or -e TEXT picks examples. --fail-fast stops early. --seed N repeats an order, and --bisect finds what
      depends on it.
- command: rubocop
  phase_a:
    inject: >-
      -a applies safe fixes; -A can change behaviour. --only COP runs one cop. --format emacs gives one line a finding.
- command: rake
  phase_a:
    inject: >-
      -T lists described tasks, -P shows prerequisites, and --trace gives the full backtrace.
- command: ruby
  phase_a:
    inject: >-
      -c only checks syntax. -w turns warnings on. -I test lets one test file find its helper.
- command: rails test
  phase_a:
    inject: >-
      FILE:LINE or -n /PATTERN/ picks tests. -f stops at the first failure, and -b shows the whole backtrace.
- command: rails routes
  phase_a:
    inject: >-
      -g PATTERN or -c CONTROLLER narrows a long table.
- command: rails generate
  phase_a:
    inject: >-
      --pretend lists the files without writing. --skip keeps existing files and never prompts.
- command: php
  phase_a:
    inject: >-
      -l only checks syntax. -m lists extensions, --ini shows the settings files, and -d KEY=VALUE overrides one.
- command: phpunit
  phase_a:
    inject: >-
      --filter NAME picks tests, --stop-on-failure stops early, and --no-coverage is much faster.
- command: pest
  phase_a:
    inject: >-
      --filter NAME picks tests, --bail stops early, and --compact prints only failures.
- command: phpstan
  phase_a:
    inject: >-
      --no-progress --error-format=raw gives one line an error. --memory-limit=1G helps when it crashes.
- command: phpcs
  phase_a:
    inject: >-
      -s names each sniff, -n hides warnings, and --report=emacs gives one line a finding. phpcbf applies the fixes.
- command: php-cs-fixer
  phase_a:
    inject: >-
      fix --dry-run --diff reports without writing.
- command: artisan test
  phase_a:
    inject: >-
      --filter NAME picks tests, --stop-on-failure stops early, and --parallel uses every core.
- command: artisan migrate
  phase_a:
    inject: >-
      --pretend prints the SQL and runs nothing. migrate:fresh drops every table.
