"""init, config and status."""

from collections.abc import Iterator
from typing import Any

import click

from kcpgit import settings
from kcpgit.cli.common import counted, json_option, open_store, show, show_json, store_options, tell
from kcpgit.cli.exchange import describe_existing_notes
from kcpgit.cli.sharing import by_branch, lost_line
from kcpgit.errors import KcpgitError
from kcpgit.memory.frontmatter import scalar
from kcpgit.settings.config_file import coerce

_LISTED = 20


@click.command("init")
@click.option("--lang", type=click.Choice(["en", "es"]), help="The language of new MEMORY.md pages.")
@click.option("--github", is_flag=True, help="Also write a workflow that reviews memory in pull requests.")
@json_option
@store_options
def init_command(lang: str | None, github: bool, as_json: bool) -> None:
    """Start a store in agent-memory/, or adopt the one that is there. Safe to run twice.

    \b
    Example:
      kcpgit init
    """
    store = open_store()
    existed = store.exists
    committed = store.init(lang)
    if lang and store.settings["lang"] != lang:
        committed.remarks += store.configure("lang", lang)
    if github:
        committed.remarks.append(store.write_workflow())
    store.scan_in_background()
    path = store.root / "agent-memory"
    if as_json:
        show_json({"store": str(path), "action": "adopted" if existed else "created", "commit": committed.commit})
    else:
        show(f"{'Using the' if existed else 'Started a'} store in {path}")
    tell(*committed.notices, *describe_existing_notes(store))
    if not existed and not as_json:
        tell('Next: `kcpgit add "..."` saves a memory, and `kcpgit install` connects your coding agents.')
        if not store.is_personal:
            tell("`kcpgit why FILE` and `kcpgit suggest` show what this repository's history already knows.")
        if not store.is_personal and committed.commit:
            tell("Each memory gets a commit. To have it ride in your own next one: `kcpgit config commit staged`.")


@click.command("config")
@click.argument("key", required=False)
@click.argument("value", required=False)
@click.option("--team", "scope", flag_value="team", help="Write to agent-memory/config.yaml, for everyone.")
@click.option("--user", "scope", flag_value="user", help="Write to your own settings, for all your projects.")
@click.option("--local", "scope", flag_value="local", help="Write to this clone's settings.")
@click.option("--unset", is_flag=True, help="Take KEY out again.")
@click.option("--accept", is_flag=True, help="Let the team's looser value of KEY, or of every key, count here.")
@json_option
@store_options
def config_command(
    key: str | None, value: str | None, scope: str | None, unset: bool, accept: bool, as_json: bool
) -> None:
    """List the settings, print KEY, or set it to VALUE.

    A value goes to the team's file where the team may set it, and otherwise to your own.

    \b
    Example:
      kcpgit config sync.review on
    """
    store = open_store()
    if key and key != "format":
        settings.known(key)
    if accept:
        waiting = [name for name in store.settings.unaccepted if key in (None, name)]
        if not waiting or not store.checkout:
            raise KcpgitError("No team setting is waiting to be accepted; `kcpgit config` lists those in force.")
        for name in store.settings.offered_links if "links" in waiting else ():
            store.link(name)
        settings.accept(store.checkout, waiting)
        tell(f"Accepted: {', '.join(waiting)}.", *store.former_links())
    elif value is not None or unset:
        if not key:
            raise click.UsageError("--unset needs a KEY.")
        scope = scope or store.default_scope(key)
        tell(*store.configure(key, None if unset else value, scope))
        tell(f"{'Unset' if unset else 'Set'} {key} in {settings.path_of(scope, store.checkout)}")
        if not unset and store.settings[key] != coerce(key, value):
            tell(f"The {store.settings.origins.get(key)} settings override it here; add --local to override them.")
    in_force = store.settings
    values = {"format": in_force.format, **in_force.values}
    if as_json:
        show_json({key: values[key]} if key else values)
    elif key and value is None and not unset:
        show(values[key] if isinstance(values[key], str) else scalar(values[key]))
    elif not key and not accept:
        for name, setting in settings.SETTINGS.items():
            origin = f" ({in_force.origins[name]})" if name in in_force.origins else ""
            line = f"{name}: {scalar(values[name])}{origin}"
            show(f"{line:40} # {setting.help}")
    tell(*(problem.sentence for problem in in_force.problems), *_unaccepted(in_force))


@click.command("status")
@json_option
@store_options
def status_command(as_json: bool) -> None:
    """Show what the store holds, where it stands with the remote, and what needs attention.

    \b
    Example:
      kcpgit status
    """
    store = open_store()
    status = store.status()
    if as_json:
        show_json(status)
    else:
        show("\n".join(_status_lines(status, store.settings)))


def _status_lines(status: dict[str, Any], in_force: settings.Settings) -> Iterator[str]:
    yield f"Store     {status['store']}"
    memories = counted(status["memories"], "memory", "memories")
    yield f"Holds     {memories}, {counted(status['sessions'], 'session')}, {counted(len(status['agents']), 'agent')}"
    if status["beyond"]:
        yield f"Also sees {by_branch(status['beyond'])}"
    if status["remote"]:
        standing = f"{status['to_send']} to send, {status['to_take']} to take in"
        yield f"Remote    {status['remote']}, as last fetched: {standing}"
    else:
        yield "Remote    none"
    if status["digests_to_send"]:
        yield f"Digests   {status['digests_to_send']} not yet sent; `kcpgit sync` sends them, `git push` does not"
    for link in status["links"]:
        held = counted(link["memories"], "memory", "memories")
        default = "; new memory goes here" if link["is_default"] else ""
        yield f"Link      {link['name']} ({link['url']}): {held}, {link['to_send']} to send{default}"
        if link["problem"]:
            yield f"          {link['problem']}"
    if status["to_tidy"] is None:
        yield "Upkeep    not counted yet; run `kcpgit tidy`"
    elif status["to_tidy"]:
        yield f"Upkeep    {counted(status['to_tidy'], 'item')}; `kcpgit tidy` lists what to do"
    wait = "`kcpgit commit` commits them"
    if status["waiting"]:
        wait = f"`kcpgit commit` cannot commit them while {status['waiting']}"
    elif in_force["commit"] == "staged":
        wait = "what is staged rides in your next commit; `kcpgit commit` commits them now"
    sync_error = status["sync_error"]
    is_shown = any(link["problem"] == sync_error and link["store"] == status["store"] for link in status["links"])
    sections = {
        f"Uncommitted ({wait})": status["uncommitted"],
        "Left uncommitted": [f"{path}: {reason}" for path, reason in status["held"].items()],
        "To be changed once git has finished (`kcpgit commit` does it)": status["postponed"],
        "Saved here, but on no branch (`kcpgit restore VERSION` brings one back)": list(map(lost_line, status["lost"])),
        "Cannot be read": [f"{path}: {reason}" for path, reason in status["unreadable"].items()],
        "Conflicts with both versions kept (edit the file to settle one)": status["conflicts"],
        "Taken off the remote, and withheld (`kcpgit sync --republish` sends them again)": status["withheld"],
        "No longer linked": status["former_links"],
        "Settings": [*status["settings_problems"], *_unaccepted(in_force)],
        "The last background sync failed": [sync_error] if sync_error and not is_shown else [],
    }
    for heading, lines in sections.items():
        if lines:
            yield f"\n{heading}:"
            yield from (f"  {line}" for line in lines[:_LISTED])
        if len(lines) > _LISTED:
            yield f"  and {len(lines) - _LISTED} more (--json lists all)"


def _unaccepted(in_force: settings.Settings) -> list[str]:
    offers = [
        f"The team links {name} ({link.url}); it counts here after `kcpgit link {name}`."
        for name, link in in_force.offered_links.items()
    ]
    return offers + [
        f"The team's {key}: {scalar(value)} loosens a safeguard; it counts here after `kcpgit config --accept {key}`."
        for key, value in in_force.unaccepted.items()
        if key != "links"
    ]
