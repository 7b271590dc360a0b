"""agent new, list, show, note and clear."""

from typing import TYPE_CHECKING

import click

from kcpgit.cli.common import json_option, open_store, show, show_json, store_options, tell, text_argument
from kcpgit.memory.layout import find_page
from kcpgit.memory.model import MAX_BYTES

if TYPE_CHECKING:
    from kcpgit.git.outcomes import Committed


@click.group("agent")
@store_options
def agent_command() -> None:
    """Manage each agent's own page, agent-memory/NAME/MEMORY.md.

    \b
    Example:
      kcpgit agent note code-reviewer "Money is always in integer cents"
    """


@agent_command.command("new")
@click.argument("name")
@click.option("--lang", type=click.Choice(["en", "es"]), help="The language of the page's headings.")
@json_option
@store_options
def new(name: str, lang: str | None, as_json: bool) -> None:
    """Start a page, and define the agent in each installed host that lacks it.

    \b
    Example:
      kcpgit agent new code-reviewer
    """
    from kcpgit.install.installing import define_agent

    store = open_store()
    known = (store.exists or store.writes_to) and name in [agent["name"] for agent in store.agents()]
    committed = store.new_agent(name, lang)
    if store.checkout and not (store.is_personal or store.writes_to):
        edits = define_agent(store.checkout, name)
        edits.save()
        committed.remarks += [*map(str, edits.changes()), *edits.remarks]
    elif store.writes_to:
        committed.remarks.append("No host's agent is defined for a page in a link; define one of that name yourself.")
    _report(name, "unchanged" if known else "added", committed, as_json)


@agent_command.command("list")
@json_option
@store_options
def list_agents(as_json: bool) -> None:
    """List the agents that have a page.

    \b
    Example:
      kcpgit agent list
    """
    agents = open_store().agents()
    if as_json:
        show_json(agents)
    elif not agents:
        tell("No agent has a page yet; start one with `kcpgit agent new NAME`.")
    else:
        width = max(len(agent["name"]) for agent in agents)
        show("\n".join(f"{agent['name']:{width}}  {agent['bullets']:3} notes  {agent['path']}" for agent in agents))


@agent_command.command("show")
@click.argument("name")
@json_option
@store_options
def show_page(name: str, as_json: bool) -> None:
    """Print an agent's page.

    \b
    Example:
      kcpgit agent show code-reviewer
    """
    page = open_store().agent_page(name)
    if as_json:
        show_json({"name": name, "path": find_page(open_store().root, name), "content": page})
    else:
        show(page.rstrip())


@agent_command.command("note")
@click.argument("name")
@click.argument("text")
@click.option("--section", "--heading", help="conventions, patterns (the default), bugs, decisions, or any heading.")
@json_option
@store_options
def note(name: str, text: str, section: str | None, as_json: bool) -> None:
    """Add TEXT (- reads stdin) to an agent's page as a bullet.

    \b
    Example:
      kcpgit agent note code-reviewer "Money is always in integer cents" --section conventions
    """
    _report(name, "updated", open_store().note(name, text_argument(text, MAX_BYTES), section), as_json)


@agent_command.command("clear")
@click.argument("name")
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
@json_option
@store_options
def clear(name: str, as_json: bool) -> None:
    """Empty an agent's page down to its headings. `kcpgit restore NAME` brings the rest back.

    \b
    Example:
      kcpgit agent clear code-reviewer
    """
    _report(name, "cleared", open_store().clear_agent(name), as_json)


def _report(name: str, action: str, committed: "Committed", as_json: bool) -> None:
    store = open_store()
    link = store.writes_to
    path = committed.paths[0] if committed.paths else find_page(store.root, name)
    if as_json:
        show_json({"name": name, "path": path, "action": action, "commit": committed.commit})
    else:
        where = f" (link {link})" if link else ""
        show(f"{action.capitalize()} {path}{where}")
    tell(*committed.notices)
