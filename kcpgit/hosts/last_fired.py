"""When each hook last fired in a repository: the time of an empty file. Built-in modules only."""

import os

from kcpgit import places


def note_firing(checkout: places.Checkout | None, host: str, event_name: str) -> None:
    path = _path(checkout, host, event_name)
    try:
        if not os.path.exists(path):
            places.private_folder(os.path.dirname(path))
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
        os.utime(path)
    except OSError:
        return


def last_fired(checkout: places.Checkout | None, host: str, event_name: str) -> float | None:
    path = _path(checkout, host, event_name)
    return os.path.getmtime(path) if os.path.exists(path) else None


def _path(checkout: places.Checkout | None, host: str, event_name: str) -> str:
    return os.path.join(checkout.state if checkout else places.user_state(), "hooks", "fired", f"{host}.{event_name}")
