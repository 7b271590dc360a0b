"""Install, uninstall and doctor, in this process."""

from kcpgit import hosts, places
from kcpgit.hosts.target import Target
from kcpgit.install import installing
from kcpgit.install.doctor import examine

SCOPES = ["project", "team", "user"]


def target_in(repo, scope="project"):
    return Target(scope, None if scope == "user" else places.enclosing(str(repo)))


def install(repo, *names, scope="project", **options):
    """For every host, unless some are named."""
    edits = installing.install(names or hosts.NAMES, target_in(repo, scope), **options)
    edits.save()
    return edits


def uninstall(repo, *names, scope="project"):
    edits = installing.uninstall(names or hosts.NAMES, target_in(repo, scope))
    edits.save()
    return edits


def define_agent(repo, name):
    edits = installing.define_agent(places.enclosing(str(repo)), name)
    edits.save()
    return edits


def problems(repo, *names):
    """Codex's hooks count as off until its user approves them, which only a test of that does."""
    checks = examine(places.enclosing(str(repo)), list(names))
    found = [f"{check.area} {check.subject}: {check.detail}" for check in checks if check.status == "problem"]
    return [line for line in found if names or "until they are approved" not in line]


def snapshot(world):
    """Every file and folder, apart from local state and git's objects and indexes."""
    paths = [path for path in world.root.rglob("*") if not {".local", "objects", "index"} & set(path.parts)]
    return {str(path.relative_to(world.root)): path.is_file() and path.read_bytes() for path in paths}


def status(world, repo):
    return world.git(repo, "status", "--porcelain", "--untracked-files=all")
