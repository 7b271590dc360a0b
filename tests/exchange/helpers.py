from kcpgit import Store

TOKEN = "ghp" + "_" + "a1B2" * 9


def other_store(world, name="other"):
    store = Store.open(world.repository(name))
    store.init()
    return store


def files_of(store):
    found = (
        path for path in (store.root / "agent-memory").rglob("*") if path.is_file() and path.parent.name != ".deleted"
    )
    return {path.relative_to(store.root).as_posix(): path.read_bytes() for path in found}


def by_title(store):
    return {memory.title: store.get(memory.id) for memory in store.recent(None, superseded=True)}


def commits(world, store):
    return int(world.git(store.root, "rev-list", "--count", "HEAD"))


def changed(report):
    return {action: count for action, count in report.counts.items() if count}
