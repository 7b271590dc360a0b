# What installed hooks run, as `python -ESP launch.py HOST`. Python compiles it on every call, so it is kept tiny.
import gc
import sys

if __name__ == "__main__":
    gc.disable()
    sys.path.append(__file__[: -len("/kcpgit/hooks/launch.py")])
    from kcpgit.hooks import imports

    imports.set_up()
    from kcpgit.hooks.entry import main

    main(sys.argv[1:])
