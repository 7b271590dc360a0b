# Go's toolchain and linters. scripts/check_hints.py checks each flag against the tool's help.
- command: go test
  phase_a:
    inject: >-
      -run 'TestName/sub' picks tests, -count=1 bypasses the cache, -failfast stops early, and -race finds data races.
- command: go build
  phase_a:
    inject: >-
      go build ./... checks every package and keeps nothing. -o PATH names the binary, and -tags LIST includes tagged
      files.
- command: go run
  phase_a:
    inject: >-
      Give the package (.), as one file leaves out its siblings. -race turns the race detector on. The program's own
      exit code is not kept.
- command: go vet
  phase_a:
    inject: >-
      go vet ./... covers test files too. -tags LIST includes tagged files.
- command: go install
  phase_a:
    inject: >-
      PACKAGE@VERSION installs a tool without touching go.mod. -v names packages as they compile.
- command: go get
  phase_a:
    inject: >-
      MODULE@VERSION changes one dependency, and @none removes it. -u upgrades its dependencies too.
- command: go mod tidy
  phase_a:
    inject: >-
      -diff shows the change without making it. -e carries on past packages that fail to load.
- command: go mod why
  phase_a:
    inject: >-
      -m MODULE shows the shortest chain of imports that needs a module.
- command: go mod download
  phase_a:
    inject: >-
      -x shows each fetch, which helps with proxy and credential errors. -json reports errors by module.
- command: go mod edit
  phase_a:
    inject: >-
      -replace OLD=PATH points at a local copy, and -dropreplace OLD undoes that. Tidy afterwards.
- command: go list
  phase_a:
    inject: >-
      -m -u all lists available upgrades. -deps includes dependencies. -f TEMPLATE prints one field.
- command: go generate
  phase_a:
    inject: >-
      -n prints the commands without running them. -run REGEX picks directives.
- command: go doc
  phase_a:
    inject: >-
      go doc PKG.Symbol is shorter than reading the source. -all prints a whole package, and -src the code.
- command: go env
  phase_a:
    inject: >-
      Name the variables that you want. -changed lists those that differ from the defaults. -w writes a setting for
      every project.
- command: go clean
  phase_a:
    inject: >-
      -testcache forgets test results only. -modcache makes every project download again.
- command: go tool cover
  phase_a:
    inject: >-
      -func=FILE gives coverage by function. -html=FILE needs -o OUT where there is no browser.
- command: gofmt
  phase_a:
    when: first_use
    inject: >-
      -l lists files that differ, and still exits 0. -d shows the change and -w writes it.
- command: golangci-lint run
  phase_a:
    inject: >-
      --new-from-rev=REV reports only new findings. --fix mends what it can. --enable-only NAME runs one linter.
- command: staticcheck
  phase_a:
    inject: >-
      -explain CODE describes a finding. -checks LIST narrows the run.
