"""Around a shell command: guards and hints before it; the filter, the log and known fixes after it.

Most calls are decided from the cache alone. Each heavier step is imported only when the cache says that it may matter.
"""

from kcpgit.hooks import fail_open
from kcpgit.hooks.call import Call
from kcpgit.places import STORE
from kcpgit.shell.prefilter import may_matter, only_reads


def before_shell(call: Call) -> None:
    line = call.event.command
    call.look_for_new_rules(only_if_cheap=only_reads(line))
    if may_matter(line, call.cached.command_triggers, call.event.dialect) or STORE in call.cwd:
        from kcpgit.hooks import guarding

        guarding.command(call)
    if call.reply.decision or call.is_echo:
        return
    if call.cached.may_have_hint(line, call.session):
        from kcpgit.hooks import manifests

        manifests.hint_on_first_use(call)


def after_shell(call: Call) -> None:
    from kcpgit.history.capture import may_have_failed  # The hook before a command logs nothing.

    event = call.event
    call.session.check_made_folders()
    facts, is_logged = _apply_manifest(call)
    if is_logged:
        call.capture.command(event.command, event.output, event.exit_code, **facts)
    is_notable = may_have_failed(event.command, event.output, event.exit_code) or call.session.awaits(event.command)
    if is_notable and call.has_store:
        from kcpgit.hooks import failed_commands

        failed_commands.after_command(call)


def _apply_manifest(call: Call) -> tuple[dict[str, object], bool]:
    """Shorten the output or explain it. Returns what the command's event records, and whether to log it."""
    event = call.event
    covering = call.cached.manifest_of(event.command)
    name, digest, is_logged = covering or ("", "", True)
    may_cut = event.can_replace and (event.output_file or not call.cached.is_short(event.output))
    may_explain = covering is None or (name and event.exit_code)
    if may_cut or may_explain:
        with fail_open():
            from kcpgit.hooks import manifests

            return manifests.shorten(call) if may_cut else manifests.explain(call)
    return {"manifest": name, "manifest_hash": digest}, is_logged
