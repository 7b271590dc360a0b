# git and GitHub's gh. scripts/check_hints.py checks each flag against the tool's help.
- command: git status
  phase_a:
    inject: >-
      -sb is short and shows the branch. --porcelain is stable for scripts.
- command: git diff
  phase_a:
    inject: >-
      --stat first shows where the changes are. --cached shows what is staged. A...B compares with the merge base.
- command: git log
  phase_a:
    inject: >-
      --oneline -n 20 keeps it short. -S TEXT finds commits that add or remove it, and --follow tracks a renamed file.
- command: git show
  phase_a:
    inject: >-
      --stat lists the files only. REV:PATH prints a file as it was.
- command: git add
  phase_a:
    inject: >-
      -u stages only tracked files, and -n shows what would be staged. -p needs a terminal.
- command: git commit
  phase_a:
    inject: >-
      -F FILE takes a long message. --fixup COMMIT marks a correction to an earlier commit.
- command: git push
  phase_a:
    inject: >-
      -u sets the upstream. On a branch of your own, --force-with-lease refuses to overwrite what you have not seen.
- command: git pull
  phase_a:
    inject: >-
      --ff-only never makes a merge. --rebase --autostash keeps uncommitted changes out of the way.
- command: git fetch
  phase_a:
    inject: >-
      --prune drops branches that the remote deleted. --unshallow completes a shallow clone.
- command: git branch
  phase_a:
    inject: >-
      --show-current prints the name. --contains COMMIT and --merged filter the list.
- command: git switch
  phase_a:
    inject: >-
      -c NAME makes a branch, and --detach REV visits a commit. A lone dash returns to the last branch.
- command: git restore
  phase_a:
    inject: >-
      --staged only unstages. Without it, uncommitted changes are gone for good.
- command: git reset
  phase_a:
    inject: >-
      --soft keeps the changes staged. --keep moves the branch and refuses to lose uncommitted work.
- command: git stash
  phase_a:
    inject: >-
      Untracked files stay behind without -u. push -m TEXT -- PATHS sets aside only some files.
- command: git merge
  phase_a:
    inject: >-
      --no-edit opens no editor. --ff-only refuses to make a merge commit, and --abort backs out of conflicts.
- command: git rebase
  phase_a:
    when: first_use
    inject: >-
      -i opens an editor; set GIT_SEQUENCE_EDITOR=true to use it with --autosquash. GIT_EDITOR=true keeps --continue
      from waiting.
- command: git cherry-pick
  phase_a:
    inject: >-
      -x records the source. -n applies without committing. A..B leaves out A.
- command: git revert
  phase_a:
    inject: >-
      --no-edit opens no editor. A merge needs -m 1.
- command: git bisect
  phase_a:
    inject: >-
      start BAD GOOD, then run COMMAND searches alone; exit code 125 skips a commit. --first-parent stays on the main
      line. End with reset.
- command: git blame
  phase_a:
    inject: >-
      -L START,END limits it to some lines. -w ignores whitespace, and -C follows moved code.
- command: git grep
  phase_a:
    inject: >-
      It searches tracked files; --untracked adds the rest. -n gives lines, -l only names, and -W the whole function.
- command: git clone
  phase_a:
    inject: >-
      --depth 1 is fastest but has no history; --filter=blob:none keeps it. --recurse-submodules fetches those too.
- command: git worktree
  phase_a:
    inject: >-
      add -b BRANCH PATH gives a second checkout without stashing. A branch can be checked out in only one.
- command: git submodule
  phase_a:
    inject: >-
      update --init --recursive fetches the recorded commits. --remote moves to the newest ones.
- command: git tag
  phase_a:
    inject: >-
      -a NAME -m TEXT makes an annotated tag. --sort=-v:refname lists the newest version first. Tags are pushed
      separately.
- command: git clean
  phase_a:
    inject: >-
      -n lists what would go. -x includes ignored files, such as .env. Nothing that it removes can be recovered.
- command: git apply
  phase_a:
    inject: >-
      --check only tests the patch. --3way leaves conflicts to settle, and --recount forgives wrong line counts.
- command: git ls-files
  phase_a:
    inject: >-
      -o --exclude-standard lists untracked files, -m modified ones, and -u those in conflict.
- command: git rev-parse
  phase_a:
    inject: >-
      --show-toplevel prints the root, --abbrev-ref HEAD the branch, and --verify REV tests that one exists.
- command: git config
  phase_a:
    inject: >-
      --show-origin tells which file set a value. --global changes every repository of the user.
- command: git check-ignore
  phase_a:
    inject: >-
      -v names the rule that matches. A tracked file is reported only with --no-index.
- command: git shortlog
  phase_a:
    when: first_use
    inject: >-
      -s -n counts commits by author. Name a revision, or it waits on stdin.
- command: git range-diff
  phase_a:
    inject: >-
      OLD...NEW compares a branch before and after a rebase. --no-patch lists only the commits.
- command: gh pr create
  phase_a:
    inject: >-
      Give --title and --body or --body-file, or use --fill; it cannot prompt here. --base picks the target, and --draft
      marks it unready.
- command: gh pr view
  phase_a:
    inject: >-
      --comments adds the discussion. --json FIELDS with --jq EXPR prints only what you need.
- command: gh pr list
  phase_a:
    when: first_use
    inject: >-
      It shows 30 open ones; change that with --limit and --state. --search takes GitHub's query syntax.
- command: gh pr checks
  phase_a:
    inject: >-
      --watch --fail-fast waits for the result. --required hides optional checks. Exit code 8 means pending.
- command: gh pr diff
  phase_a:
    inject: >-
      --name-only lists the files first.
- command: gh pr merge
  phase_a:
    inject: >-
      Choose --squash, --merge or --rebase. --auto waits for the checks.
- command: gh pr review
  phase_a:
    inject: >-
      Choose --approve, --comment or --request-changes, with --body TEXT.
- command: gh pr comment
  phase_a:
    inject: >-
      --body-file FILE avoids quoting trouble. --edit-last replaces your previous comment.
- command: gh issue list
  phase_a:
    when: first_use
    inject: >-
      It shows 30 open ones; change that with --limit and --state. --label and --search narrow it.
- command: gh issue view
  phase_a:
    inject: >-
      --comments adds the discussion. --json FIELDS prints only what you need.
- command: gh issue create
  phase_a:
    inject: >-
      Give --title and --body or --body-file; it cannot prompt here. A --label must exist already.
- command: gh run list
  phase_a:
    inject: >-
      --branch, --workflow and --status failure narrow it. --json databaseId gives ids for scripts.
- command: gh run view
  phase_a:
    inject: >-
      --log-failed prints only failed steps; --log is very long. --job ID picks one job.
- command: gh run watch
  phase_a:
    inject: >-
      It exits 0 on a failed run unless you give --exit-status. --interval N polls less often.
- command: gh run rerun
  phase_a:
    inject: >-
      --failed repeats only the failed jobs. --debug turns on debug logging.
- command: gh workflow run
  phase_a:
    inject: >-
      --ref BRANCH picks the version, and -f KEY=VALUE gives inputs.
- command: gh release create
  phase_a:
    inject: >-
      --generate-notes writes the notes, --draft holds it back, and --verify-tag refuses to invent the tag.
- command: gh api
  phase_a:
    inject: >-
      --paginate fetches every page, and --jq EXPR trims the reply. Adding -f makes it a POST unless you give -X GET.
