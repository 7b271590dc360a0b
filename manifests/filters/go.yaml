manifests:
  - name: go
    command: go|gotestsum|golangci-lint|staticcheck
    phase_b:
      filter: drop_matching
      recognise: ["\n=== RUN ", "\n--- FAIL: "]
      whole_with: -list -json env
      patterns:
        - '^ *--- PASS: '
        - '^(?:=== PAUSE |PASS$|go: (?:downloading|finding|extracting) )'
        - '^\? +\t\S+\t\[no test files\]$'
      headings:
        - '^=== (?:RUN|CONT|NAME) '
  - name: go-run
    command: go run
    phase_b:
      filter: general
      patterns: ['^go: downloading ']
