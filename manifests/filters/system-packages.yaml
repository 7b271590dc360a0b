manifests:
  - name: apt
    command: apt-get|apt
    phase_b:
      filter: drop_matching
      recognise: ["Reading package lists..."]
      whole_with: -s --simulate
      patterns:
        - '^(?:Get|Hit):\d+ '
        - '^(?:Reading (?:package lists|state information)|Building dependency tree|\(Reading database )'
        - '^(?:Selecting previously unselected|Processing triggers for|Extracting templates|Preconfiguring packages)'
        - '^(?:debconf: (?:delaying|unable to init|falling back|\()|update-alternatives: using |Adding debian:)'
      headings:
        - '^(?:Preparing to unpack|Unpacking|Setting up) .* \.\.\.$'
      blocks:
        - start: '^(?:The following (?:additional|NEW) packages will be installed|(?:Suggested|Recommended) packages):$'
          more: '^  \S'
  - name: system-packages
    command: dnf|yum|apk|brew
    subcommand: install|add|upgrade|update
    phase_b:
      filter: drop_matching
      patterns:
        - '^ +(?:Installing|Verifying|Preparing|Upgrading|Cleanup|Running scriptlet) *: .* \d+/\d+ *$'
        - '^\(\d+/\d+\):? (?:Installing \S+ \(|\S+\.rpm )'
        - '^(?:==> (?:Downloading|Fetching|Pouring) |Already downloaded: |#+ +[\d.]+%$|fetch https?://)'
