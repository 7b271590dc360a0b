# System, text and network tools. scripts/check_hints.py checks each flag against the tool's help.
- command: curl
  phase_a:
    inject: >-
      -fsS fails on HTTP errors and hides progress. -L follows redirects, and --max-time N bounds the wait.
- command: wget
  phase_a:
    inject: >-
      -nv prints one line a file. -O FILE names it. --tries=1 --timeout=N stops twenty retries.
- command: ssh
  phase_a:
    inject: >-
      -o BatchMode=yes fails where it would prompt. -n keeps it from reading a loop's stdin. -G prints the settings that
      apply.
- command: scp
  phase_a:
    inject: >-
      The port is -P. -r copies folders, and -B fails where it would prompt.
- command: ssh-keygen
  phase_a:
    inject: >-
      -l -f FILE prints a fingerprint. -F HOST looks in known_hosts. Making a key prompts unless you give -f and -N.
- command: rsync
  phase_a:
    when: first_use
    inject: >-
      A slash after the source copies its contents, not the folder. -n -i lists the changes first. --delete removes what
      the source lacks.
- command: dig
  phase_a:
    inject: >-
      +short prints only the answer. @SERVER asks one server, and -x ADDRESS looks up a name.
- command: ping
  phase_a:
    when: first_use
    inject: >-
      It never ends without -c N. -W SECONDS bounds each wait.
- command: nc
  phase_a:
    inject: >-
      -z -w 2 HOST PORT tests a port and exits.
- command: ss
  phase_a:
    inject: >-
      -l -t -n -p lists listening TCP ports with their processes.
- command: ip
  phase_a:
    inject: >-
      -brief address is one line an interface. route get ADDRESS shows the route in use. -json is for scripts.
- command: lsof
  phase_a:
    inject: >-
      -i :PORT finds a port's process. -n -P skips slow name look-ups, and -t prints only process ids.
- command: tcpdump
  phase_a:
    when: first_use
    inject: >-
      It never ends without -c N. -n skips name look-ups, -i picks the interface, and -w FILE saves packets.
- command: openssl s_client
  phase_a:
    when: first_use
    inject: >-
      It waits on stdin, so redirect that from /dev/null. -connect HOST:PORT -brief is short, and -showcerts prints the
      chain.
- command: openssl x509
  phase_a:
    inject: >-
      -noout -subject -dates -in FILE prints the essentials. -checkend SECONDS tests for expiry.
- command: systemctl
  phase_a:
    inject: >-
      --no-pager keeps it from waiting. --failed lists broken units. After editing a unit, run daemon-reload.
- command: journalctl
  phase_a:
    inject: >-
      -u UNIT -n 100 --no-pager keeps it short. --since and -p err narrow it. -f never ends.
- command: dmesg
  phase_a:
    inject: >-
      -T prints clock times. --level err,warn shows only problems.
- command: ps
  phase_a:
    inject: >-
      -e -o pid,rss,args --sort=-rss puts the largest processes first.
- command: top
  phase_a:
    when: first_use
    inject: >-
      It needs -b -n 1 without a terminal. -o FIELD sorts.
- command: pgrep
  phase_a:
    inject: >-
      -a prints command lines. -f matches all of the line, which can include the shell that runs it.
- command: free
  phase_a:
    inject: >-
      -h is readable. The column to read is available, not free.
- command: vmstat
  phase_a:
    inject: >-
      Give an interval and a count, or it may never end. The first line is the average since boot. -w widens the
      columns.
- command: df
  phase_a:
    inject: >-
      -h is readable. A disk with room can still be out of inodes: see -i.
- command: du
  phase_a:
    inject: >-
      -h -d 1 totals each folder. -x stays on one file system.
- command: lsblk
  phase_a:
    inject: >-
      -f shows file systems and mount points. -J is for scripts.
- command: strace
  phase_a:
    inject: >-
      -f follows children. -e trace=file narrows it, -o FILE keeps it out of the program's output, and -c only counts.
- command: jq
  phase_a:
    inject: >-
      -r prints bare strings, and -c one line a value. --arg NAME VALUE passes text safely. -e fails on null or false.
- command: rg
  phase_a:
    inject: >-
      It skips ignored and hidden files unless you give -u or --hidden. -F takes the pattern literally, -l lists files,
      and -t TYPE narrows it.
- command: fd|fdfind
  phase_a:
    inject: >-
      It skips ignored and hidden files unless you give -I or -H. The pattern is a regular expression without -g. -e EXT
      picks an extension.
- command: tree
  phase_a:
    inject: >-
      -L 2 bounds the depth. -I PATTERN or --gitignore leaves out dependencies.
- command: tar
  phase_a:
    inject: >-
      -t -f FILE lists before you unpack. -C DIR sets the folder, and --strip-components=1 drops the top one.
- command: unzip
  phase_a:
    inject: >-
      -l lists the contents. It prompts before overwriting unless you give -o or -n. -d DIR sets the folder.
- command: patch
  phase_a:
    inject: >-
      --dry-run tests it. -p 1 suits git's diffs. -N skips a patch that is already applied.
- command: shellcheck
  phase_a:
    inject: >-
      -f gcc gives one line a finding. -x follows sourced files, and -S warning hides style notes.
