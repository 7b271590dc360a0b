manifests:
  - name: git-contents
    command: git|gh
    phase_b: {filter: none}
  - name: git-transfers
    command: git
    subcommand: clone|fetch|pull|push|submodule|gc
    phase_b:
      filter: drop_matching
      patterns:
        - '^(?:remote: )?(?:(?:Enumerating|Counting|Compressing|Receiving|Writing|Unpacking) objects|Resolving deltas|Updating files): '
        - '^(?:remote: )?(?:Total \d+ \(delta |Delta compression using )'
  - name: gh-run-view
    command: gh run
    subcommand: view|watch
    phase_b: {filter: general}
