"""`kcpgit web`."""

import contextlib
import json
import threading
import webbrowser
from urllib.parse import urlencode

import click

from kcpgit.cli.common import json_option, open_store, show, store_options, tell
from kcpgit.errors import KcpgitError


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8080,
    envvar="KCPGIT_WEB_PORT",
    show_default=True,
    show_envvar=True,
    help="The port on 127.0.0.1; 0 is any free one.",
)
@click.option("--no-open", is_flag=True, help="Print the address, and open no browser.")
@store_options
@json_option
def web_command(port: int, no_open: bool, as_json: bool) -> None:
    """Browse and edit memory in a browser.

    The printed address carries a token that is new on each run, unless KCPGIT_WEB_TOKEN sets it.

    \b
    Example:
      kcpgit web --port 8090
    """
    from kcpgit.web import server

    store, token = open_store(), server.choose_token()
    if not store.has_memory:
        raise KcpgitError("There is no store to show; start one with `kcpgit init`, or `kcpgit add --global TEXT`.")
    with server.listen(port) as listener, contextlib.suppress(KeyboardInterrupt):
        store.count()  # Builds the index now, where its progress can be shown.
        host, port = listener.getsockname()
        viewer = server.server_for(store, token, port)
        address = f"http://{host}:{port}/?{urlencode({'token': token})}"
        show(json.dumps({"url": address, "port": port, "token": token}) if as_json else address)
        tell(f"Serving the memory of {store.root} to this machine only. Ctrl+C stops it.")
        if not no_open:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        viewer.run([listener])
