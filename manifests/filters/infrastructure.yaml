manifests:
  - name: docker-build
    command: docker|podman|docker compose|docker-compose|docker buildx
    subcommand: build|pull|push|up
    phase_b:
      filter: drop_matching
      patterns:
        - '^#\d+ (?:DONE [\d.]+s|CACHED|\.\.\.)$'
        - '^#\d+ (?:sha256:|extracting sha256:|resolve |transferring |exporting |\[internal\] |\[auth\] |building with )'
        - '^#\d+ [\d.]+ +(?:Get:\d|Selecting previously|Preparing to unpack|Unpacking |Setting up |\(Reading database)'
        - '^#\d+ [\d.]+ +(?:Downloading |Collecting |Requirement already|Compiling \S+ v\d|go: downloading |━)'
        - '^ ?[0-9a-f]{12}:? (?:Pulling fs|Waiting|Downloading|Verifying|Download complete|Extracting|Pull complete|Already|Preparing|Pushed|Layer)'
        - '^(?: ---> |Removing intermediate container )'
  - name: container-logs
    command: docker|podman|docker compose|docker-compose|kubectl
    subcommand: logs|run|exec
    phase_b: {filter: general, whole_with: cat head tail sed grep}
  - name: container-listings
    command: docker|podman|kubectl|helm
    phase_b: {filter: none}
  - name: terraform
    command: terraform|tofu|terragrunt
    phase_b:
      filter: drop_matching
      whole_with: show output state
      patterns:
        - '^\S+: (?:Refreshing state\.\.\.|Reading\.\.\.|Read complete after|Still \w+\.\.\.)'
        - '^- (?:Finding|Installing|Reusing previous version of) '
  - name: ansible
    command: ansible-playbook
    phase_b:
      filter: drop_matching
      patterns:
        - '^(?:ok|skipping): \[[^\]]+\](?: => \(item=.*\))? *$'
      headings:
        - '^TASK \[.*\] \*+$'
