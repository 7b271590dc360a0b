manifests:
  - name: git-contents
    command: git|gh
    phase_b: {filter: none}
  - name: git-stash-contents
    command: git stash
    subcommand: show|list
    phase_b: {filter: none}
  - name: git-changes
    command: git
    subcommand: status|add|commit|checkout|switch|restore|reset|stash|merge|rebase|cherry-pick|apply|init
    phase_b:
      filter: general
      whole_with: --porcelain -z -v --verbose
      keep: ['^(?:\t(?:both \w+|(?:added|deleted) by \w+):|(?:U[UAD]|[AD]U|AA|DD) )']
      patterns:
        - '^  \(use "git (?:add <file>|add/rm <file>\.\.\." to update|restore|checkout --|rm --cached|reset HEAD <file>)(?!.*resolution)'
      blocks:
        - start: '^You are in ''detached HEAD'' state'
          more: '^(?:$|changes and commit|state without|If you want to create|do so \(now|  git (?:switch|checkout) -|Or undo|Turn off this)'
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
