"""The table of routes, and the application that serves them."""

import contextlib
from collections.abc import Awaitable, Callable
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.types import ASGIApp

from kcpgit.store import Store
from kcpgit.web import activity, agents, attention, graph, health, memories, sharing
from kcpgit.web.inputs import Call, read_call
from kcpgit.web.lanes import Lane
from kcpgit.web.replies import Json, failure
from kcpgit.web.safety import Gate

Handler = Callable[[Store, Call], object]

STATIC = Path(__file__).parent / "static"
PAGES = ("memories", "graph", "agents", "sessions", "activity", "attention")

_OTHER_LANES = ("write", "survey", "audit", "sync")

# Path under /api -> method -> (lane, handler). In a large store a `read` takes milliseconds, a `survey` up to a
# second and an `audit` several; none waits for a slower kind.
ROUTES: dict[str, dict[str, tuple[str, Handler]]] = {
    "/health": {"GET": ("read", health.health)},
    "/memories": {"GET": ("read", memories.list_memories), "POST": ("write", memories.add)},
    "/memories/{name:path}/history": {"GET": ("survey", sharing.versions)},
    "/memories/{name:path}/restore": {"POST": ("write", sharing.restore)},
    "/memories/{name:path}": {
        "GET": ("read", memories.show),
        "PUT": ("write", memories.update),
        "DELETE": ("write", memories.delete),
    },
    "/facets": {"GET": ("read", memories.facets)},
    "/preview": {"POST": ("read", memories.preview)},
    "/graph": {"GET": ("survey", graph.graph)},
    "/agents": {"GET": ("read", agents.list_agents)},
    "/agents/{name}": {"GET": ("read", agents.show_agent)},
    "/context": {"GET": ("read", agents.show_context)},
    "/sessions": {"GET": ("survey", activity.list_sessions)},
    "/sessions/{name:path}": {"GET": ("survey", activity.show_session)},
    "/history/search": {"GET": ("survey", activity.search_history)},
    "/stats": {"GET": ("survey", activity.statistics)},
    "/attention": {"GET": ("audit", attention.attention)},
    "/export": {"GET": ("audit", sharing.export)},
    "/sync": {"POST": ("sync", sharing.sync)},
}

# Named here because Windows takes media types from its registry, where .js is often text/plain.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def create_app(store: Store, token: str, port: int) -> ASGIApp:
    """The viewer of `store`, which belongs to the `read` lane from now on."""
    lanes = {name: Lane(Store(store.checkout, personal=store.is_personal)) for name in _OTHER_LANES}
    lanes["read"] = Lane(store)
    api = [Route(path, _endpoint(methods, lanes), methods=list(methods)) for path, methods in ROUTES.items()]
    routes = [Mount("/api", routes=api), *_page_routes()]
    return Gate(Starlette(routes=routes, exception_handlers={HTTPException: _unrouted}), token, port)


def _endpoint(
    methods: dict[str, tuple[str, Handler]], lanes: dict[str, Lane]
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        lane, handler = methods["GET" if request.method == "HEAD" else request.method]

        def answer(store: Store) -> Response:
            with store.snapshot() if request.method == "GET" else contextlib.nullcontext():
                result = handler(store, call)
            return result if isinstance(result, Response) else Json(result)

        try:
            call = await read_call(request)
            return await lanes[lane].run(answer)
        except Exception as error:
            return failure(error)

    return endpoint


def _page_routes() -> list[BaseRoute]:
    """Each shipped file under its own path, so that no part of a request ever names a file."""
    shipped = [file for file in STATIC.rglob("*") if file.suffix in _MEDIA_TYPES]
    served = {f"/static/{file.relative_to(STATIC).as_posix()}": file for file in shipped}
    addresses = ["/", *(f"/{page}{rest}" for page in PAGES for rest in ("", "/{name:path}"))]
    served |= dict.fromkeys(addresses, STATIC / "index.html")
    return [Route(path, _file_endpoint(file)) for path, file in served.items()]


def _file_endpoint(file: Path) -> Callable[[Request], Awaitable[Response]]:
    data = file.read_bytes()

    async def endpoint(request: Request) -> Response:
        return Response(data, media_type=_MEDIA_TYPES[file.suffix])

    return endpoint


def _unrouted(request: Request, error: Exception) -> Response:
    return failure(error)
