"""Around a shell command: guards and hints before it; the filter, the log and known fixes after it."""

from kcpgit.hooks import fail_open
from kcpgit.hooks.call import Call
from kcpgit.shell.prefilter import may_matter


def before_shell(call: Call) -> None:
    line = call.event.command
    if may_matter(line, call.cues.guarded):
        _guard(call, line)
    if not (call.reply.decision or call.is_echo) and call.shell.may_have_hint(line, call.session):
        from kcpgit.hooks import outputs

        outputs.hint_on_first_use(call)


def after_shell(call: Call) -> None:
    event = call.event
    name, digest, is_logged = call.shell.manifest_of(event.command) or (None, "", True)
    facts: dict[str, object] = {"manifest": name or "", "manifest_hash": digest}
    may_cut = event.can_replace and (event.output_file or not call.shell.is_short(event.output))
    if may_cut or name is None or (name and event.exit_code):
        with fail_open():
            from kcpgit.hooks import outputs

            facts, is_logged = outputs.shorten(call) if may_cut else outputs.explain(call)
    if is_logged:
        call.capture.command(event.command, event.output, event.exit_code, **facts)
    if event.exit_code:
        _recall_fixes(call)


def _guard(call: Call, line: str) -> None:
    from kcpgit import settings
    from kcpgit.guard import decide

    def memory_commit_on_top() -> bool:
        from kcpgit.git.repo import Repo

        return bool(call.checkout and call.has_store and Repo(call.checkout).head_is_memory_commit())

    chosen = settings.load(call.checkout)
    call.enforce(
        decide(line, call.cwd, call.checkout, chosen, call.event.agent, call.rules, memory_commit_on_top), line
    )


def _recall_fixes(call: Call) -> None:
    if not call.has_store:
        return
    output = call.event.output
    if call.cues.may_be_triggered(output):
        with fail_open():
            call.recall(call.store.triggered_by(output), "Known about this error")
    from kcpgit.history.recurring import last_fix

    fix = last_fix(call.checkout, output, call.event.session)
    call.tell_once(fix, fix and f"kcpgit: {fix}")
