"""How an installed hook finds its modules. Importing is most of the time that an everyday call takes.

The hook is started with -S, so site-packages is not on its path until a library is first needed.
"""

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
else:
    ModuleSpec = type(sys.__spec__)  # Importing it by name would load all of importlib.

_COMPILED_SUFFIX = f".{sys.implementation.cache_tag}.pyc"
_HEADER_BYTES = 16


def set_up() -> None:
    sys.meta_path.insert(0, _OwnModules)  # type: ignore[arg-type]
    if sys.flags.no_site:
        sys.meta_path.append(_SitePackagesWhenNeeded)


class _OwnModules:
    """Loads a module of kcpgit straight from its usual .pyc file, in half the time that Python's own search takes.

    Where that file is missing or out of date, the search takes over, and writes it.
    """

    @classmethod
    def find_spec(cls, name: str, path: list[str] | None = None, target: object = None) -> "ModuleSpec | None":
        if not path or not name.startswith("kcpgit."):
            return None
        folder = path[0]
        stem = name.rpartition(".")[2]
        is_package = not os.access(f"{folder}{os.sep}{stem}.py", os.F_OK)
        if is_package:
            folder = f"{folder}{os.sep}{stem}"
            stem = "__init__"
        source = f"{folder}{os.sep}{stem}.py"
        compiled = _read_if_current(f"{folder}/__pycache__/{stem}{_COMPILED_SUFFIX}", source)
        if compiled is None:
            return None
        spec = ModuleSpec(name, cls, origin=source, loader_state=compiled)  # type: ignore[arg-type]
        if is_package:
            spec.submodule_search_locations = [folder]
        return spec

    @staticmethod
    def create_module(spec: "ModuleSpec") -> None:
        return None

    @staticmethod
    def exec_module(module: "ModuleType") -> None:
        assert module.__spec__ is not None
        module.__file__ = module.__spec__.origin
        exec(marshal.loads(module.__spec__.loader_state), vars(module))


def _read_if_current(compiled: str, source: str) -> bytes | None:
    """The marshalled code. After its magic number, a .pyc file has no flags, and its source's time and size."""
    try:
        found = os.stat(source)
        with open(compiled, "rb", buffering=0) as file:
            data = file.read()
        expected = bytes(4) + int(found.st_mtime).to_bytes(4, "little") + found.st_size.to_bytes(4, "little")
    except (OSError, OverflowError):
        return None
    return data[_HEADER_BYTES:] if data[4:_HEADER_BYTES] == expected else None


class _SitePackagesWhenNeeded:
    """The last finder: the first import that no other finder can serve sets up site-packages."""

    @classmethod
    def find_spec(cls, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if path is not None:
            return None
        sys.meta_path.remove(cls)
        import site
        from importlib.machinery import PathFinder

        site.main()
        return PathFinder.find_spec(name)
