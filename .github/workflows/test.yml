name: Tests

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  suite:
    name: The whole suite, with the real clients
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # Some tests run the previous release from this repository's history.
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      # As root, since some tests make network and mount namespaces, and one is skipped without them.
      - run: sudo env "PATH=$PATH" .ci/run

  # The suite's scratch homes are built for Linux. This is what runs on the other systems.
  smoke:
    name: The main job on ${{ matrix.system }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, macos-15-intel, windows-latest]
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install without a compiler
        run: "python -m pip install --only-binary=:all: ."
      - run: python scripts/smoke_test.py
