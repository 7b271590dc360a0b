# Package managers. scripts/check_hints.py checks each flag against the tool's help.
- command: pip install
  phase_a:
    inject: >-
      -q prints less. --dry-run shows what would change. -e PATH installs a checkout, and -c FILE pins versions without
      adding packages.
- command: pip list
  phase_a:
    inject: >-
      --outdated asks the index. --not-required hides dependencies. --format=freeze is the shortest.
- command: pip show
  phase_a:
    inject: >-
      Required-by tells who needs the package. -f lists its files.
- command: pip uninstall
  phase_a:
    inject: >-
      -y skips the prompt. Dependencies stay installed.
- command: pip freeze
  phase_a:
    inject: >-
      It lists the whole environment, not what the project needs. --exclude-editable leaves out local checkouts.
- command: pip download
  phase_a:
    inject: >-
      -d DIR collects the files. --no-deps fetches only the one named.
- command: pip-compile
  phase_a:
    inject: >-
      -P NAME upgrades one package and keeps the other pins. --generate-hashes adds hashes.
- command: pipx install
  phase_a:
    inject: >-
      --python PYTHON picks the interpreter. --force reinstalls.
- command: uv sync
  phase_a:
    inject: >-
      It removes packages that the lock file lacks, unless you give --inexact. --locked fails if the lock is stale.
      --all-extras adds the extras.
- command: uv add
  phase_a:
    inject: >-
      --dev or --group NAME keeps it out of the runtime dependencies. --optional EXTRA adds it to an extra.
- command: uv remove
  phase_a:
    inject: >-
      Give --dev or --group NAME if it was added that way.
- command: uv lock
  phase_a:
    inject: >-
      --check only tells whether it is current. --upgrade-package NAME moves one pin.
- command: uv tree
  phase_a:
    inject: >-
      --invert --package NAME shows who needs one. --outdated marks newer versions, and --depth N shortens it.
- command: uv venv
  phase_a:
    inject: >-
      --python VERSION picks the interpreter. It has no pip unless you give --seed.
- command: uv build
  phase_a:
    inject: >-
      --wheel or --sdist builds only one. --no-sources checks that it builds as others will get it.
- command: uv pip install
  phase_a:
    inject: >-
      It leaves pyproject.toml and the lock file alone. --python PATH picks the environment, and --dry-run shows the
      change.
- command: poetry install
  phase_a:
    inject: >-
      --with GROUP adds an optional group, and --only main installs just the runtime. --no-root skips the project
      itself.
- command: poetry add
  phase_a:
    inject: >-
      --group dev keeps it out of the runtime dependencies. --dry-run shows what would move.
- command: poetry update
  phase_a:
    inject: >-
      Name the packages, or every pin moves. --lock changes only the lock file.
- command: poetry show
  phase_a:
    inject: >-
      --tree NAME shows one package's dependencies. --outdated --top-level lists the upgrades that you chose.
- command: pdm install
  phase_a:
    inject: >-
      -G NAME adds a group, --prod leaves out development groups, and --check fails on a stale lock file.
- command: pipenv install
  phase_a:
    inject: >-
      --dev includes development packages. --deploy fails on a stale lock file.
- command: hatch build
  phase_a:
    inject: >-
      -t wheel builds one target. -c clears old artifacts first.
- command: conda install|mamba install
  phase_a:
    inject: >-
      -y skips the prompt, -n ENV picks the environment, and --dry-run shows the plan.
- command: npm install|npm i
  phase_a:
    inject: >-
      --save-dev adds a development dependency, and --save-exact pins it exactly. --no-audit --no-fund prints less. To
      follow the lock file, use npm ci.
- command: npm ci
  phase_a:
    inject: >-
      It deletes node_modules and fails if the lock file is stale. --omit=dev skips development packages.
- command: npm run
  phase_a:
    inject: >-
      A script's arguments go after --. -w NAME picks a workspace, and --if-present passes where the script is missing.
- command: npm test
  phase_a:
    inject: >-
      The runner's own options go after --. CI=true stops most runners from watching. --ignore-scripts skips pretest and
      posttest.
- command: npm ls
  phase_a:
    inject: >-
      npm ls NAME shows who needs a package. --all prints the whole tree, and --omit=dev only the runtime.
- command: npm outdated
  phase_a:
    inject: >-
      It exits 1 when anything is outdated. --json is for scripts.
- command: npm audit
  phase_a:
    inject: >-
      --omit=dev limits it to what ships. --audit-level=high sets the exit code. A forced fix can change major versions.
- command: npm view
  phase_a:
    inject: >-
      Name a field, as in npm view NAME version, or it prints a page. --json is for scripts.
- command: npm pack
  phase_a:
    inject: >-
      --dry-run lists what would ship and writes nothing.
- command: npm publish
  phase_a:
    inject: >-
      A version can never be used again. --dry-run lists the files. --tag next keeps a prerelease from becoming latest.
- command: npm version
  phase_a:
    inject: >-
      It also commits and tags, unless you give --no-git-tag-version. --preid NAME labels a prerelease.
- command: pnpm install
  phase_a:
    inject: >-
      --frozen-lockfile fails if the lock file is stale. --filter NAME installs for one package, and --prefer-offline is
      faster.
- command: pnpm add
  phase_a:
    inject: >-
      -D adds a development dependency. --filter NAME picks the package, and the workspace's root needs -w.
- command: pnpm run
  phase_a:
    inject: >-
      -r runs it in every package, and --filter NAME in one. --if-present passes where the script is missing.
- command: pnpm why
  phase_a:
    inject: >-
      -r searches every package. --depth N shortens the tree.
- command: yarn install
  phase_a:
    inject: >-
      In Yarn 1, --frozen-lockfile fails on a stale lock file and --non-interactive never prompts. Later versions
      differ.
- command: yarn add
  phase_a:
    inject: >-
      -D adds a development dependency, and -E pins it exactly.
- command: bun install
  phase_a:
    inject: >-
      --frozen-lockfile fails if the lock file is stale. --production skips development packages.
- command: bun add
  phase_a:
    inject: >-
      -d adds a development dependency, and --exact pins it.
- command: bundle install
  phase_a:
    inject: >-
      --jobs N installs in parallel, --local uses only cached gems, and --quiet prints less.
- command: bundle update
  phase_a:
    inject: >-
      Name the gems, or every pin moves. --conservative leaves their dependencies alone, and --patch allows only fixes.
- command: bundle outdated
  phase_a:
    inject: >-
      --only-explicit lists just the Gemfile's own gems. --filter-patch shows only fixes.
- command: gem install
  phase_a:
    inject: >-
      --no-document is faster. -v VERSION pins it, and --user-install needs no root.
- command: composer install
  phase_a:
    inject: >-
      -n never prompts, --no-progress prints less, and --no-dev skips development packages.
- command: composer require
  phase_a:
    inject: >-
      --dev adds it for development. -W lets locked dependencies move, and --dry-run shows the plan.
- command: composer update
  phase_a:
    inject: >-
      Name the packages, or every pin moves. --lock only refreshes the lock file's hash.
- command: apt-get install|apt install
  phase_a:
    inject: >-
      Update the lists first in a new container. -y skips the prompt, --no-install-recommends installs less, and -s only
      simulates.
- command: apt-cache search
  phase_a:
    inject: >-
      --names-only leaves descriptions out of the search. apt-cache policy NAME shows the versions.
- command: dpkg
  phase_a:
    inject: >-
      -S PATH names a file's package, -L NAME lists a package's files, and -s NAME shows its state.
- command: dnf install|yum install
  phase_a:
    inject: >-
      -y skips the prompt. dnf provides PATH finds the package that holds a file.
- command: apk add
  phase_a:
    inject: >-
      --no-cache needs no update first and leaves no index. --virtual NAME groups build tools for removal.
- command: brew install
  phase_a:
    inject: >-
      HOMEBREW_NO_AUTO_UPDATE=1 skips the slow update. --cask installs an application, and --dry-run shows the plan.
