name: Memory

on:
  pull_request:
  merge_group:

permissions:
  contents: read

env:
  # What pip installs kcpgit from. It stands here because a pull request from a fork gets no repository variables.
  KCPGIT_SOURCE: ./path/to/kcpgit.whl

jobs:
  memory:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install kcpgit
        run: pip install "$KCPGIT_SOURCE"
      - name: Describe this pull request's memory
        if: github.event_name == 'pull_request'
        # HEAD is GitHub's trial merge, so its first parent is the base branch as it is now.
        run: kcpgit review HEAD^1 >> "$GITHUB_STEP_SUMMARY"
      - name: Check the store
        if: ${{ !cancelled() }}
        run: kcpgit check --github
