name: Memory

on: pull_request

permissions:
  contents: read

jobs:
  memory:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install kcpgit
        env:
          # A repository variable: the git URL or wheel that your team installs kcpgit from.
          KCPGIT_SOURCE: ${{ vars.KCPGIT_SOURCE }}
        run: pip install "${KCPGIT_SOURCE:?set the repository variable KCPGIT_SOURCE}"
      - name: Describe this pull request's memory
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: kcpgit review "$BASE" >> "$GITHUB_STEP_SUMMARY"
      - name: Check the store
        if: ${{ !cancelled() }}
        run: kcpgit check --github
