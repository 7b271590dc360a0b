import http.server
import subprocess
import threading

import pytest

from kcpgit import Store
from tests.world import write


def script(path, text):
    write(path, f"#!/bin/sh\n{text}\n").chmod(0o755)
    return path


class Clone:
    """One person's checkout."""

    def __init__(self, world, path):
        self.world, self.path, self.store = world, path, Store.open(path)

    def git(self, *argv, **options):
        return self.world.git(self.path, *argv, **options)

    def kcp(self, *argv, **options):
        return self.world.kcp(self.path, *argv, **options)

    def write(self, name, text):
        return write(self.path / "agent-memory" / name, text)

    def read(self, name):
        return (self.path / "agent-memory" / name).read_text()

    def replace(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def has(self, name):
        return (self.path / "agent-memory" / name).exists()

    def code(self, name="feature.py", text="pass\n"):
        self.git("add", write(self.path / name, text))
        self.git("commit", "-qm", f"Change {name}")

    def sync(self, **options):
        before = self.world.code_state(self.path)
        report = self.store.sync(**options)
        assert self.world.code_state(self.path) == before
        return report

    def found(self, query, **filters):
        return [(memory.trust, memory.unmerged) for memory in self.store.search(query, **filters)]


class Remote:
    def __init__(self, world, path):
        self.world, self.path = world, path

    def git(self, *argv, **options):
        return self.world.git(self.path, *argv, **options)

    def refs(self):
        return self.git("for-each-ref", "--format=%(refname)").split()

    def text(self, ref):
        return self.git("grep", "-h", "", ref)

    def everything(self):
        return self.git("log", "--all", "-p", "-m")

    def clone(self, name, *options):
        return Clone(self.world, self.world.clone(f"file://{self.path}", name, *options))


@pytest.fixture
def team(world):
    """A bare remote and two clones."""
    remote, clones = world.team(2)
    return Remote(world, remote), *(Clone(world, clone) for clone in clones)


@pytest.fixture
def http_remote(world):
    """Serve the team's remote on loopback, and give its URL. `refuse(path, body)` may give an error status."""
    servers = []

    def serve(refuse):
        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if status := refuse(self.path, body):
                    self.wfile.write(b"HTTP/1.0 %d No\r\nContent-Type: text/plain\r\n\r\nNot for you.\n" % status)
                    return
                path, _, query = self.path.partition("?")
                request = {
                    "GIT_PROJECT_ROOT": str(world.root),
                    "GIT_HTTP_EXPORT_ALL": "1",
                    "REMOTE_USER": "dev",
                    "PATH_INFO": path,
                    "QUERY_STRING": query,
                    "REQUEST_METHOD": self.command,
                    "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                }
                done = subprocess.run(["git", "http-backend"], input=body, env=world.env | request, capture_output=True)
                self.wfile.write(b"HTTP/1.0 200 OK\r\n" + done.stdout)

            def do_GET(self):
                self.do_POST()

        servers.append(http.server.HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=[0.05], daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}/remote.git"

    world.git(world.root, "config", "--global", "http.proxy", "")
    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def solo(world, store):
    """One checkout with no remote."""
    return Clone(world, store.root)
