"""A finished command's output. Each function returns what the command's event records, and whether to log it."""

import os

from kcpgit import settings
from kcpgit.hooks.call import Call
from kcpgit.manifests import catalogue
from kcpgit.shell.commands import simple_commands

Facts = tuple[dict[str, object], bool]


def shorten(call: Call) -> Facts:
    """Put the filtered output in the reply. Where the host has cut the output, its file has all of it."""
    from kcpgit.filter.filtering import CHUNK, Filtering, filter_output

    event, chosen = call.event, settings.load(call.checkout)
    if os.path.isfile(event.output_file):
        filtering = Filtering(event.command, call.checkout, chosen)
        with open(event.output_file, "rb") as file:
            while chunk := file.read(CHUNK):
                filtering.feed(chunk)  # It gives back only output that passes whole, which the host shows itself.
        text = filtering.finish(event.exit_code).decode("utf-8", "replace")
        filtered = filtering.report()._replace(text=text)
    else:
        filtered = filter_output(event.command, event.output, event.exit_code, call.checkout, chosen)
    if filtered.changed:
        call.reply.output = filtered.text
    return filtered.facts, filtered.log


def explain(call: Call) -> Facts:
    """For output that stays as it is: only the manifest's advice on a failure is added."""
    from kcpgit.filter.rules import Rules

    event = call.event
    rules = Rules(simple_commands(event.command), catalogue.load_catalogue(call.checkout))
    if event.exit_code and settings.load(call.checkout)["filter.enabled"]:
        call.tell("\n".join(advice for advice in rules.advice(cut=False) if advice not in event.output))
    if rules.match is None:
        return {}, True
    return {"manifest": rules.match.name, "manifest_hash": rules.match.hash}, rules.match.best.log
