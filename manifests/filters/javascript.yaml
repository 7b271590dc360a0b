manifests:
  - name: javascript-tests
    command: jest|vitest|mocha|ava|playwright test|cypress run|bun test|deno test|react-scripts test|ng test
    phase_b:
      filter: drop_matching
      recognise: ["\nTest Suites: ", "\n> jest", "\n RUN  v", " passing (", "\n> mocha", "\n> vitest", "\n> ava", "\nℹ tests "]
      whole_with: --listTests --showConfig --list list
      patterns:
        - '^ *[✓✔√] (?!\d+ tests?\b|built in |Compiled )'
        - '^ ?PASS +\S'
        - '^\(pass\) '
        - '^.* \.\.\. ok \(\d+\w+\)$'
        - '^(?:Snapshots: +0 total|Ran all test suites\.| +Start at +[\d:]+|⎯+\[\d+/\d+\]⎯)$'
  - name: tap-tests
    command: tap|tape|prove|bats
    phase_b:
      filter: drop_matching
      recognise: ["\nTAP version 1", "\n1..", "\n# Subtest: "]
      patterns:
        - '^ *# Subtest: '
        - '^ +1\.\.\d+$'
        - '^\S+\.t \.+ ok$'
      blocks:
        - start: '^ *ok \d+\b(?!.*# (?:SKIP|TODO|skip))'
          more: '^ +(?:---|\.\.\.|duration_ms: .*|type: .*)$'
  - name: npm
    command: npm|pnpm|yarn|bun
    phase_b:
      filter: general
      patterns:
        - '^npm (?:http fetch GET 200|http cache|timing|notice$|notice (?:New \w+ version|Changelog|To update))'
        - '^(?:Progress: resolved \d|\++$|\[\d/\d\] \w+ \w+.*\.\.\.$|➤ YN0013: )'
  - name: npm-install
    command: npm|pnpm|yarn|bun
    subcommand: install|i|ci|add|update
    phase_b:
      filter: drop_matching
      patterns:
        - '^npm (?:http fetch GET 200|http cache|timing|sill|notice$|notice (?:New \w+ version|Changelog|To update))'
        - '^(?:Progress: resolved \d|\++$|\[\d/\d\] \w+ \w+.*\.\.\.$|➤ YN0013: |[├└]─ \S+@\S+$)'
        - '^(?:\d+ packages? (?:is|are) looking for funding|  run `npm fund`)'
  - name: javascript-checkers
    command: tsc|vue-tsc|eslint|biome|prettier|stylelint|oxlint
    phase_b:
      filter: drop_matching
      whole_with: --showConfig --listFiles --print-config
      patterns:
        - '^\S+ \d+ms \(unchanged\)$'
  - name: javascript-scripts
    command: node|deno|tsx|ts-node|vite|webpack|next|turbo|nx
    phase_b: {filter: general}
