# Commands whose output is the very thing that was asked for.
manifests:
  - name: file-contents
    command: cat|bat|head|tail|less|more|nl|tac|sed|awk|cut|sort|uniq|tr|tee|column|jq|yq|xxd|od|hexdump|strings|base64
    phase_b: {filter: none}
  - name: packed-contents
    command: zcat|gzcat|bzcat|xzcat|zstdcat|gunzip|iconv|paste|fold|pdftotext|pygmentize|xmllint|json.tool|pydoc
    phase_b: {filter: none}
  - name: searches
    command: grep|egrep|fgrep|zgrep|rg|ag|ack|find|fd|ls|tree|du|df|wc|stat|ps|lsof|ss|env|printenv|man|curl|xargs|kcpgit
    phase_b: {filter: none}
  - name: powershell-listings
    command: select-string|sls|findstr|compare-object|get-process|get-service|get-command|get-help|get-member|invoke-restmethod|invoke-webrequest|import-csv
    phase_b: {filter: none}
  - name: diffs
    command: diff|sdiff|colordiff|delta|cmp|comm
    phase_b: {filter: none}
  - name: queries
    command: psql|mysql|mariadb|sqlite3|duckdb|redis-cli|mongosh|aws|gcloud|az
    phase_b: {filter: none}
  - name: package-listings
    command: pip|uv pip|npm|pnpm|yarn|cargo|go|gem|bundle|composer|apt|brew|conda|poetry|uv
    subcommand: list|ls|freeze|show|tree|view|info|outdated|why|search|audit|doc|metadata|help
    phase_b: {filter: none}
