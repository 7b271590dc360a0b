manifests:
  - name: pytest
    command: pytest
    phase_b:
      filter: drop_matching
      recognise: ["= test session starts =", "= short test summary info =", ".py::test_", "= FAILURES ="]
      whole_with: --collect-only --co --fixtures --markers --setup-plan --setup-show
      patterns:
        - '^=+ (?:test session starts|warnings summary|short test summary info) =+$'
        - '^(?:platform \w+ -- Python |cachedir: |rootdir: |configfile: |testpaths: |plugins: |asyncio: mode|-- Docs: )'
        - '^(?:hypothesis profile |django: version|benchmark: \d|metadata: \{|timeout(?: \w+)?: |Using --randomly-seed=)'
        - '^\S+::.* PASSED(?: +\[ *\d+%\])? *$'
        - '^\[gw\d+\] \[ *\d+%\] PASSED '
        - '^(?:\S+ )?[.sx]+ +\[ *\d+%\]$'
        - '^(?:\S+\.py )?\.+$'
        - '^(?:_ ){20}'
        - '^ +~*\^[~^]*$'
        - '^\w+ = <[^<>=]+ (?:object )?at 0x[0-9a-f]+>$'  # an argument that is shown only by its address
        - '^  File ".*/(?:_pytest|pluggy)/.*", line \d+ in '
        - '^(?:collecting \.\.\. )?collected [1-9]\d* items?(?: / \d+ (?:de)?selected)*$'
      keep_on_failure: ['^collect']
      headings:
        - '^\S+\.py::\S+ $'
  - name: unittest
    command: unittest|nose2|manage test|django-admin test|runtests
    phase_b:
      filter: drop_matching
      recognise: [" ... ok\n", "\nRan 1 test in ", "-----\nRan "]
      patterns:
        - '^.* \.\.\. ok$'
        - '^(?:[.sx]*\.[.sx]*|[-=]{70}| +~*\^[~^]*)$'
      headings:
        - '^\w+ \([\w.]+\)$'
  - name: django-test-database
    phase_b:
      filter: drop_matching
      recognise: [" test database for alias ", "\nSynchronizing apps without migrations:", "Testing against Django "]
      patterns:
        - '^(?:Creating|Destroying|Cloning|Preserving|Using existing) (?:old )?(?:test database|clone) for alias '
        - '^(?:Importing application |Skipping setup of unused database|System check identified no issues|Found [1-9]\d* test)'
        - '^(?:Operations to perform:|Synchronizing apps without migrations:|Running migrations:)$'
        - '^ +(?:Synchronize unmigrated apps:|Apply all migrations:|No migrations to apply|Applying \S+\.\.\. OK$)'
        - '^Testing against Django installed in '
      keep_on_failure: ['^Testing against ']
      headings:
        - '^ +(?:Creating tables\.\.\.|Creating table \S+|Running deferred SQL\.\.\.)$'
  - name: python-start-up
    phase_b:
      filter: general
      recognise: ["Error processing line "]
      keep_on_failure: ['^Error processing ', '^  \w+Error: ']
      patterns: ['^Remainder of file ignored$']
      blocks:                                        # a broken .pth file, which Python reports at every start
        - start: '^Error processing line \d+ of .*\.pth:$'
          more: '^(?:$|  Traceback |    File "|      |  \w+Error: )'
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
        - '^(?:\[notice\] |Obtaining file://|Building wheels for collected packages: |Successfully built |  Running setup\.py develop for )'
        - '^ *(?:Compiling \S+\.pyx because it changed\.|\[ *\d+/\d+\] Cythonizing \S+)$'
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
