"""Listening on loopback."""

import errno
import os
import re
import secrets
import socket

import uvicorn

from kcpgit.errors import KcpgitError
from kcpgit.store import Store
from kcpgit.web.app import create_app
from kcpgit.web.safety import HOST

# What a URL, a cookie and a header can all carry.
_TOKEN = re.compile(r"[\w.~+/=!*:@-]+", re.ASCII)


def choose_token() -> str:
    token = os.environ.get("KCPGIT_WEB_TOKEN", "").strip() or secrets.token_urlsafe(24)
    if not _TOKEN.fullmatch(token):
        raise KcpgitError("KCPGIT_WEB_TOKEN holds a character that a cookie cannot; use letters, digits, - and _.")
    return token


def listen(port: int) -> socket.socket:
    """Port 0 is any free one. Connections wait in the socket's queue until `server_for`'s server runs."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = f"cannot be used ({os.strerror(error.errno or 0)})"
        if error.errno == errno.EADDRINUSE:
            cause = "is in use"
        raise KcpgitError(f"Port {port} {cause}; choose another with --port, or any free one with --port 0.") from None
    # asyncio sets this only on sockets that it made. Without it, each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def server_for(store: Store, token: str, port: int) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(store, token, port),
        access_log=False,  # It would print the token.
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)
