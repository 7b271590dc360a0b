"""Routes for each agent's MEMORY.md, and for what an agent is told."""

from typing import Any

from starlette.responses import Response

from kcpgit.context import start
from kcpgit.memory import frontmatter, layout
from kcpgit.store import Store
from kcpgit.web.inputs import Call
from kcpgit.web.markdown import to_html
from kcpgit.web.paging import Page


def list_agents(store: Store, call: Call) -> Response:
    page, agents = Page.asked(call), store.agents()
    return page.reply(page.cut(agents), len(agents), exact=True)


def show_agent(store: Store, call: Call) -> dict[str, Any]:
    text = store.agent_page(call.name)
    path = layout.find_page(store.root, call.name)
    return {"name": call.name, "path": path, "content": text, "html": to_html(frontmatter.split(text).body)}


def show_context(store: Store, call: Call) -> dict[str, Any]:
    """What `kcpgit context --agent NAME` prints."""
    built = start.build(store, call.text("agent") or None)
    return built.to_json() | {"characters": len(built.text), "budget": store.settings["context.budget"]}
