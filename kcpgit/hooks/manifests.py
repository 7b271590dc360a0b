"""What the manifests add to a shell call: hints, a shorter output, and advice on a failure."""

import os

from kcpgit import settings
from kcpgit.filter.rules import Rules
from kcpgit.hooks.call import Call
from kcpgit.manifests import hints
from kcpgit.manifests.catalogue import load_catalogue
from kcpgit.settings import Settings
from kcpgit.shell.commands import Command, simple_commands

Facts = tuple[dict[str, object], bool]
"""What the command's event records, and whether to log it."""


def hint_on_first_use(call: Call) -> None:
    matches = load_catalogue(call.checkout).matches(_commands(call))
    if hint := hints.on_first_use(matches, settings.load(call.checkout), call.session.shown):
        call.tell_once(hint.key, hint.text)


def shorten(call: Call) -> Facts:
    """Put the filtered output in the reply. Where the host has cut the output, its file has all of it."""
    from kcpgit.filter.filtering import CHUNK, Filtering  # Short outputs, which are most, do without it.

    event = call.event
    in_force = settings.load(call.checkout)
    filtering = Filtering(_commands(call), call.checkout, in_force)
    if os.path.isfile(event.output_file):
        with open(event.output_file, "rb") as file:
            while chunk := file.read(CHUNK):
                filtering.feed(chunk)  # It gives back only output that passes whole, which the host shows itself.
        text = filtering.finish(event.exit_code).decode("utf-8", "replace")
        filtered = filtering.report()._replace(text=text)
    else:
        filtered = filtering.of_text(event.output, event.exit_code)
    if filtered.changed:
        call.reply.output = filtered.text
    _hint_on_usage_error(call, filtering.rules, in_force)
    return filtered.facts, filtered.log


def explain(call: Call) -> Facts:
    """For output that stays as it is. A failure may get the manifest's advice, or its hint."""
    event = call.event
    rules = Rules(_commands(call), load_catalogue(call.checkout))
    if event.exit_code or rules.hides_exit_code:
        in_force = settings.load(call.checkout)
        if event.exit_code and in_force["filter.enabled"]:
            call.tell("\n".join(advice for advice in rules.advice(was_cut=False) if advice not in event.output))
        _hint_on_usage_error(call, rules, in_force)
    if rules.match is None:
        return {}, True
    return {"manifest": rules.match.name, "manifest_hash": rules.match.hash}, rules.match.best.log


def _hint_on_usage_error(call: Call, rules: Rules, in_force: Settings) -> None:
    event = call.event
    may_have_failed = event.exit_code or (rules.hides_exit_code and not rules.passes_whole)
    if may_have_failed and (hint := hints.after_failure(rules.matches, event.output, in_force, call.session.shown)):
        call.tell_once(hint.key, hint.text)


def _commands(call: Call) -> list[Command]:
    return simple_commands(call.event.command, call.event.dialect)
