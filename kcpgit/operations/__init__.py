"""What can be done with a store: plain functions that take a `Workspace`, one module for each kind of operation.

`Store` reaches a module as `operations.NAME`, which imports it on first use. So a search never loads the code that
writes or syncs, and each module here can keep its own imports at the top.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = [
    "agents",
    "auto_sync",
    "check",
    "code_history",
    "commit",
    "concurrent_edits",
    "configure",
    "digests",
    "exchange",
    "file_texts",
    "former_links",
    "guard_rules",
    "indexing",
    "init",
    "link_sync",
    "links",
    "pages",
    "project_files",
    "projects",
    "read",
    "restore",
    "review",
    "rule_files",
    "settle",
    "status",
    "suggest",
    "sync",
    "tidy",
    "why",
    "write",
]

if TYPE_CHECKING:
    from kcpgit.operations import (
        agents,
        auto_sync,
        check,
        code_history,
        commit,
        concurrent_edits,
        configure,
        digests,
        exchange,
        file_texts,
        former_links,
        guard_rules,
        indexing,
        init,
        link_sync,
        links,
        pages,
        project_files,
        projects,
        read,
        restore,
        review,
        rule_files,
        settle,
        status,
        suggest,
        sync,
        tidy,
        why,
        write,
    )
else:

    def __getattr__(name: str) -> ModuleType:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return importlib.import_module(f"{__name__}.{name}")
