manifests:
  - name: ruby-tests
    command: rspec|rake|rails test|rubocop
    phase_b:
      filter: drop_matching
      recognise: ["\nRun options: "]
      whole_with: -T --tasks
      patterns:
        - '^(?:\.+|# Running:)$'
        - '^\S+#.* = [\d.]+ s = \.$'
  - name: bundle-install
    command: bundle|gem
    subcommand: install|update
    phase_b:
      filter: drop_matching
      patterns:
        - '^(?:Fetching gem metadata|Resolving dependencies|Parsing documentation|Installing ri documentation|Using \S+ \d)'
      headings:
        - '^(?:Fetching|Installing) \S+(?: \d|\.gem$)'
  - name: php-tests
    command: phpunit|pest|artisan test|phpstan|phpcs
    phase_b:
      filter: drop_matching
      recognise: [" by Sebastian Bergmann"]
      whole_with: --list-tests
      patterns:
        - '^\.+ +\d+ / \d+ \( *\d+%\)$'
        - '^ +(?:[✓✔] |PASS +\S)'
  - name: composer
    command: composer
    phase_b:
      filter: drop_matching
      patterns:
        - '^ +- (?:Downloading|Locking) \S+ \(\S+\)$'
        - '^ +- Installing \S+ \(\S+\): Extracting archive$'
  - name: ruby-php-scripts
    command: ruby|php
    phase_b: {filter: general}
