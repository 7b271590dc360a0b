"""The script that installed hooks run, as `python -ESP launch.py HOST`.

Python compiles it on every call, so it is kept tiny. Skipping `site` is a good part of the hook's speed.
"""

import gc
import sys


class _SitePackagesWhenNeeded:
    """The last import finder: the first import that fails sets up site-packages, and is tried again."""

    @classmethod
    def find_spec(cls, name: str, path: object = None, target: object = None) -> object:
        if path is not None:
            return None
        sys.meta_path.remove(cls)  # type: ignore[arg-type]
        import site
        from importlib.machinery import PathFinder

        site.main()
        return PathFinder.find_spec(name)


if __name__ == "__main__":
    gc.disable()  # The process is too short to need it.
    sys.path.append(__file__[: -len("/kcpgit/hooks/launch.py")])
    sys.meta_path.append(_SitePackagesWhenNeeded)  # type: ignore[arg-type]
    from kcpgit.hooks.entry import main

    main(sys.argv[1:])
