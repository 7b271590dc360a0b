manifests:
  - name: pytest
    command: pytest
    phase_b:
      filter: drop_matching
      recognise: ["= test session starts =", "= short test summary info ="]
      whole_with: --collect-only --co --fixtures --markers --setup-plan --setup-show
      patterns:
        - '^=+ test session starts =+$'
        - '^(?:platform \w+ -- Python |cachedir: |rootdir: |configfile: |testpaths: |plugins: |asyncio: mode|-- Docs: )'
        - '^\S+::.* PASSED(?: +\[ *\d+%\])? *$'
        - '^\[gw\d+\] \[ *\d+%\] PASSED '
        - '^(?:\S+ )?[.sx]+ +\[ *\d+%\]$'
        - '^(?:\S+\.py )?\.+$'
        - '^(?:_ ){20}'
        - '^ +\^+$'
        - '^  File ".*/(?:_pytest|pluggy)/.*", line \d+ in '
      headings:
        - '^\S+\.py::\S+ $'
  - name: unittest
    command: unittest|nose2|manage test|django-admin test
    phase_b:
      filter: drop_matching
      recognise: [") ... ok\n"]
      patterns:
        - '^.* \.\.\. ok$'
        - '^(?:\.+|[-=]{70}| +~*\^+~*)$'
        - '^ +Applying \S+\.\.\. OK$'
      headings:
        - '^\w+ \([\w.]+\)$'
  - name: ruff
    command: ruff
    phase_b:
      filter: drop_matching
      whole_with: --diff rule config linter --show-settings
      patterns:
        - '^ *\d+ [|+-](?: |$)'                      # source excerpts and proposed fixes
        - '^ +(?:\| [ |_^/-]*$|- )'
  - name: python-checkers
    command: mypy|pyright|pylint|flake8|black|isort|bandit|coverage|pre-commit
    phase_b:
      filter: drop_matching
      patterns:
        - '^.*\.{5}(?:\(no files to check\)Skipped|Passed)$'
  - name: pip-install
    command: pip|pipx|pipenv
    subcommand: install|download|wheel|uninstall|sync
    phase_b:
      filter: drop_matching
      recognise: ["\nCollecting ", "\nRequirement already satisfied: "]
      patterns:
        - '^ *(?:Downloading|Using cached|Obtaining dependency information for|Requirement already satisfied:) '
        - '^ *(?:Looking in (?:indexes|links):|Installing collected packages:|Stored in directory:|Created wheel for) '
        - '^ +(?:Attempting uninstall:|Found existing installation:|Uninstalling \S+:$|Successfully uninstalled )'
        - '^ +(?:Installing|Getting|Preparing|Building|Checking) .*(?:started|''done''|\.\.\. done)$'
        - '^\[notice\] '
        - '^ +(?:copying \S+ -> \S+|creating build/\S+|running \w+|adding ''\S+'')$'
      headings:
        - '^ *(?:Collecting|Processing) \S'
  - name: python-projects
    command: uv|poetry|pdm|tox|nox|hatch
    phase_b:
      filter: drop_matching
      patterns:
        - '^ *(?:Downloading|Downloaded|Building|Built) \S+(?: \([\d.]+\w+\))?$'
        - '^ +[-•] (?:Installing|Downloading) \S+ \(\S+\)$'
  - name: conda
    command: conda|mamba|micromamba
    subcommand: install|create|update|env
    phase_b:
      filter: drop_matching
      patterns:
        - '^Linking \S+$'
        - '^\S+ +\| [\d.]+ [KM]?B +\| [#\d ]*\| +\d+% *$'
        - '^(?:Collecting package metadata|Solving environment|\w+ transaction).*done$'
  - name: python-scripts
    command: python
    phase_b: {filter: general}
