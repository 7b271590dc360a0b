manifests:
  - name: cargo
    command: cargo|rustc
    phase_b:
      filter: drop_matching
      recognise: ["\ntest result: ", "\n   Compiling "]
      whole_with: --list --explain expand
      patterns:
        - '^ +(?:Compiling|Checking|Downloaded|Downloading|Fresh|Documenting) (?:\S+ v\d|crates \.\.\.|\d+ crates?)'
        - '^ +(?:Blocking waiting|Updating \S+ index|PASS \[)'
        - '^test .* \.\.\. ok$'
        - '^(?:running \d+ tests?$|\.+(?: \d+/\d+)?$|test result: ok\. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered)'
        - '^ += (?:help: for further information visit |note: `#\[warn\(.* on by default$)'
        - '^(?:For more information about (?:this|an) error|Some errors have detailed explanations)'
      blocks:
        - start: '^ +\d+: (?:<?(?:std|core|alloc|test)::|__rust|rust_begin_unwind)'
          more: '^ +at (?:/rustc/|\S*/library/)'
