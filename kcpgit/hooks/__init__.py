"""What kcpgit does when a host reports something. `entry` is the way in."""


class fail_open:
    """`with fail_open():` logs an exception for `doctor` and carries on, so that a hook never stops an agent."""

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, Exception):
            try:
                from kcpgit import crashes

                crashes.record()
            except Exception:  # The installation itself may be what is broken.
                return True
        return True
