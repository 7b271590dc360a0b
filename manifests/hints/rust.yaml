# Cargo and the Rust toolchain. scripts/check_hints.py checks each flag against the tool's help.
- command: cargo build
  phase_a:
    inject: >-
      -p NAME builds one crate. --message-format short gives one line an error. cargo check is faster when you need no
      binary.
- command: cargo check
  phase_a:
    inject: >-
      --all-targets includes tests and examples. --workspace covers every crate. --message-format short gives one line
      an error.
- command: cargo test
  phase_a:
    inject: >-
      A name filters tests; --lib or --test NAME also builds less. --no-fail-fast runs the remaining test binaries after
      a failure.
- command: cargo clippy
  phase_a:
    inject: >-
      --fix applies suggestions. --no-deps lints only the crate itself. -- -D warnings fails on any finding.
- command: cargo fmt
  phase_a:
    inject: >-
      --check only reports. --all covers the workspace, and -p NAME one crate.
- command: cargo run
  phase_a:
    inject: >-
      The program's arguments go after --. --bin NAME or --example NAME picks it. Use --release before you judge speed.
- command: cargo add
  phase_a:
    inject: >-
      -F LIST turns features on, --dev adds it for tests, and --dry-run shows the result first.
- command: cargo remove
  phase_a:
    inject: >-
      Give --dev or --build if it was added that way. -p NAME picks the crate.
- command: cargo update
  phase_a:
    when: first_use
    inject: >-
      Name one crate, or the whole lock file moves. --precise VERSION pins it. --dry-run shows the change.
- command: cargo tree
  phase_a:
    inject: >-
      -i NAME shows who needs a crate, -d lists duplicate versions, and -e features shows who turns a feature on.
- command: cargo doc
  phase_a:
    inject: >-
      --no-deps is much faster. --document-private-items includes internals.
- command: cargo bench
  phase_a:
    inject: >-
      A name filters benchmarks. --bench NAME builds only one. --no-run checks that they compile.
- command: cargo fix
  phase_a:
    inject: >-
      It refuses uncommitted changes without --allow-dirty. --edition migrates to the next edition.
- command: cargo install
  phase_a:
    inject: >-
      --locked uses the versions that the author tested. --path DIR installs a local crate.
- command: cargo publish
  phase_a:
    inject: >-
      A release cannot be deleted. --dry-run builds and checks the package without uploading.
- command: cargo clean
  phase_a:
    inject: >-
      -p NAME cleans one crate and spares a full rebuild. --doc removes only documentation.
- command: cargo metadata
  phase_a:
    inject: >-
      --format-version 1 --no-deps keeps the JSON small.
- command: cargo nextest
  phase_a:
    inject: >-
      -E EXPR picks tests, and --no-fail-fast runs them all. It runs no doctests.
- command: rustc
  phase_a:
    inject: >-
      --explain CODE describes an error. --edition matters for a lone file, whose default is 2015.
- command: rustfmt
  phase_a:
    inject: >-
      --check only reports. Outside cargo it needs --edition, or it assumes 2015.
- command: rustup toolchain install
  phase_a:
    inject: >-
      --profile minimal downloads less. -c clippy adds a component, and -t TRIPLE a target.
