"""The table of routes, and the application that serves them."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.types import ASGIApp

from kcpgit.store import Store
from kcpgit.web.backend import Backend
from kcpgit.web.inputs import ApiCall, read_call
from kcpgit.web.replies import JsonReply, failure
from kcpgit.web.routes import agents, attention, files, graph, health, memories, sessions, sharing, stats, versions
from kcpgit.web.safety import Gate

Handler = Callable[[Backend, ApiCall], object]
Endpoint = Callable[[Request], Awaitable[Response]]

STATIC = Path(__file__).parent / "static"
PAGES = ("memories", "graph", "agents", "sessions", "activity", "attention")

ROUTES: dict[str, dict[str, Handler]] = {
    "/health": {"GET": health.health},
    "/memories": {"GET": memories.list_memories, "POST": memories.add},
    "/memories/{name:path}/history": {"GET": versions.commits},
    "/memories/{name:path}/uncommitted": {"GET": versions.uncommitted},
    "/memories/{name:path}/restore": {"POST": versions.restore},
    "/memories/{name:path}": {"GET": memories.show, "PUT": memories.update, "DELETE": memories.delete},
    "/deleted": {"GET": versions.deleted},
    "/facets": {"GET": memories.facets},
    "/preview": {"POST": memories.preview},
    "/files/{name:path}": {"GET": files.show, "PUT": files.save, "DELETE": files.delete},
    "/graph": {"GET": graph.graph},
    "/agents": {"GET": agents.list_agents},
    "/agents/{name}": {"GET": agents.show_agent},
    "/agents/{name}/notes": {"POST": agents.add_note},
    "/context": {"GET": agents.show_context},
    "/sessions": {"GET": sessions.list_sessions},
    "/sessions/{name:path}": {"GET": sessions.show_session},
    "/history/search": {"GET": sessions.search_history},
    "/stats": {"GET": stats.statistics},
    "/tidy": {"GET": attention.concerns},
    "/settled": {"GET": attention.list_settled, "POST": attention.settle},
    "/settled/{name}": {"DELETE": attention.undo},
    "/suggestions": {"GET": attention.suggestions},
    "/suggestions/{name}/save": {"POST": attention.save_suggestion},
    "/suggestions/{name}/dismiss": {"POST": attention.dismiss_suggestion},
    "/attention": {"GET": attention.summary},
    "/status": {"GET": sharing.status},
    "/sync": {"POST": sharing.sync},
    "/export": {"GET": sharing.export},
}
"""For each path under /api, the handler of each method."""

# Named here because Windows takes media types from its registry, where .js is often text/plain.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def create_app(store: Store, token: str, port: int) -> ASGIApp:
    backend = Backend(store)
    api = [Route(path, _api_endpoint(backend, handlers), methods=list(handlers)) for path, handlers in ROUTES.items()]
    routes = [Mount("/api", routes=api), *_page_routes()]
    return Gate(Starlette(routes=routes, exception_handlers={HTTPException: _unrouted}), token, port)


def _api_endpoint(backend: Backend, handlers: dict[str, Handler]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        method = "GET" if request.method == "HEAD" else request.method
        try:
            result = await run_in_threadpool(handlers[method], backend, await read_call(request))
        except Exception as error:
            return failure(error)
        if isinstance(result, Response):
            return result
        return JsonReply(result)

    return endpoint


def _page_routes() -> list[BaseRoute]:
    """Each shipped file under its own path, so that no part of a request ever names a file."""
    index = _file_endpoint(STATIC / "index.html")
    routes: list[BaseRoute] = [Route("/", index)]
    for page in PAGES:
        routes += [Route(f"/{page}", index), Route(f"/{page}/{{name:path}}", index)]
    for file in STATIC.rglob("*"):
        if file.suffix in _MEDIA_TYPES:
            routes.append(Route(f"/static/{file.relative_to(STATIC).as_posix()}", _file_endpoint(file)))
    return routes


def _file_endpoint(file: Path) -> Endpoint:
    data = file.read_bytes()

    async def endpoint(request: Request) -> Response:
        return Response(data, media_type=_MEDIA_TYPES[file.suffix])

    return endpoint


def _unrouted(request: Request, error: Exception) -> Response:
    return failure(error)
