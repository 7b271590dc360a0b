"""link and unlink."""

import click

from kcpgit.cli.common import counted, json_option, open_store, show, show_json, store_options, tell


@click.command("link")
@click.argument("name")
@click.argument("url", required=False)
@click.option("--default", is_flag=True, help="Save new memory there, and not in this repository.")
@click.option("--team", is_flag=True, help="Name it in agent-memory/config.yaml, for teammates to accept.")
@json_option
@store_options
def link_command(name: str, url: str | None, default: bool, team: bool, as_json: bool) -> None:
    """Attach the store at URL, a git repository of its own, which may be empty. It is cloned outside this one.

    Without URL, accept the link that the team's settings name.

    \b
    Example:
      kcpgit link platform git@example.com:acme/memory.git
    """
    store = open_store()
    notices = store.link(name, url, team=team, default=default)
    [link] = [link for link in store.links() if link["name"] == name]
    if as_json:
        show_json(link)
    else:
        show(f"Linked {name} ({link['url']}), which holds {counted(link['memories'], 'memory', 'memories')}")
    add = "kcpgit add" if link["is_default"] else f"kcpgit add --to {name}"
    tell(*notices, f'`{add} "..."` saves a memory there, and `kcpgit sync` shares it.')


@click.command("unlink")
@click.argument("name")
@click.option("--team", is_flag=True, help="Also take it out of agent-memory/config.yaml, for everyone.")
@json_option
@store_options
def unlink_command(name: str, team: bool, as_json: bool) -> None:
    """Detach a linked store. Its clone stays on this machine, so no memory is lost.

    \b
    Example:
      kcpgit unlink platform
    """
    notices = open_store().unlink(name, team=team)
    if as_json:
        show_json({"name": name, "action": "unlinked", "notices": notices})
    else:
        show(f"Unlinked {name}")
    tell(*notices)
