# Builds, tests and linters for JavaScript and TypeScript. scripts/check_hints.py checks each flag against the tool's help.
- command: tsc
  phase_a:
    inject: >-
      --noEmit only checks. --pretty false gives one line an error. Use -p DIR: naming files bypasses tsconfig.json.
- command: eslint
  phase_a:
    inject: >-
      --quiet shows only errors, --fix mends what it can, and --cache skips unchanged files. --print-config FILE shows
      the rules that apply.
- command: prettier
  phase_a:
    inject: >-
      --check only reports and --write rewrites. Name the changed files, with --ignore-unknown, to keep the diff small.
- command: biome check
  phase_a:
    inject: >-
      --write applies safe fixes. Output is capped unless you raise --max-diagnostics. --staged checks only staged
      files.
- command: stylelint
  phase_a:
    inject: >-
      Quote the glob. --fix mends what it can, and --quiet shows only errors.
- command: jest
  phase_a:
    inject: >-
      -t NAME picks tests, --onlyFailures repeats failed ones, and --findRelatedTests FILES follows imports. If it
      hangs, try --detectOpenHandles.
- command: vitest
  phase_a:
    inject: >-
      Use vitest run, or it may watch for ever. -t NAME picks tests, --changed follows git, and --bail 1 stops early.
- command: mocha
  phase_a:
    inject: >-
      -g PATTERN picks tests, -b stops at the first failure, and --exit ends a run that open handles keep alive.
- command: playwright test
  phase_a:
    inject: >-
      --reporter=line is short and opens no report server. -g NAME picks tests, --last-failed repeats, and --project
      picks a browser.
- command: playwright install
  phase_a:
    inject: >-
      Name one browser to download less. --with-deps adds system libraries and needs root. --dry-run shows what it would
      fetch.
- command: cypress run
  phase_a:
    inject: >-
      --spec FILE runs one spec. --browser NAME picks the browser. Screenshots of failures are in cypress/screenshots/.
- command: vite build
  phase_a:
    inject: >-
      It checks no types. --mode NAME picks the .env file, --sourcemap helps debugging, and --logLevel warn prints less.
- command: vite dev|vite serve
  phase_a:
    when: first_use
    inject: >-
      It never exits, so run it in the background. --port N --strictPort fails where it would pick another port.
- command: webpack
  phase_a:
    inject: >-
      --mode development is much faster. --stats errors-only prints less. --config FILE picks a configuration.
- command: esbuild
  phase_a:
    inject: >-
      It checks no types. --bundle follows imports, --platform=node keeps built-ins out, and --analyze shows what takes
      space.
- command: rollup
  phase_a:
    inject: >-
      -c reads rollup.config.js. --failAfterWarnings makes warnings fail the build. --silent hides them.
- command: turbo run
  phase_a:
    inject: >-
      --filter=NAME picks packages, --output-logs=errors-only prints less, and --force ignores the cache.
- command: nx
  phase_a:
    inject: >-
      nx affected -t test runs only what changed. --skip-nx-cache forces a run. --output-style=static gives a plain log.
- command: next build
  phase_a:
    inject: >-
      It checks types as well. --debug prints more. A running dev server can share its .next folder, so stop that first.
- command: ng test
  phase_a:
    when: first_use
    inject: >-
      --watch=false makes it exit. --include GLOB picks specs. --browsers=ChromeHeadless needs no display.
- command: prisma migrate
  phase_a:
    when: first_use
    inject: >-
      migrate dev can prompt and offer to reset the database; --create-only just writes the SQL. migrate deploy applies
      without prompts.
- command: node
  phase_a:
    inject: >-
      --test runs the built-in test runner, and --test-name-pattern picks tests. --check only parses. --env-file FILE
      loads variables.
- command: deno test
  phase_a:
    inject: >-
      --filter NAME picks tests and --fail-fast stops early. Permissions such as --allow-read must be given.
- command: deno lint
  phase_a:
    inject: >-
      --fix mends what it can. --compact gives one line a finding.
- command: deno fmt
  phase_a:
    inject: >-
      --check only reports. --ignore=PATHS leaves files out.
- command: bun test
  phase_a:
    when: first_use
    inject: >-
      -t NAME picks tests, --bail stops early, and --timeout MS lifts the five-second limit. It is not the package's
      test script.
