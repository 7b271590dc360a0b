"""A real `kcpgit web` server on a free loopback port, and a plain HTTP client for it."""

import contextlib
import http.client
import json
import threading
from typing import NamedTuple

from kcpgit import Store
from kcpgit.web import server

TOKEN = "token-for-tests"


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Viewer:
    def __init__(self, port, token=TOKEN):
        self.port = port
        self.token = token
        self.origin = f"http://127.0.0.1:{port}"

    def send(self, method, path, body=None, headers=None):
        """One request with exactly these headers. A dict or a list is sent as JSON."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict | list) else body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read().decode())

    def call(self, method, path, body=None):
        return self.send(method, f"/api/{path}", body, {"Authorization": f"Bearer {self.token}"})

    def ok(self, method, path, body=None):
        reply = self.call(method, path, body)
        assert reply.status in (200, 201), reply.text
        return reply.json

    def get(self, path):
        return self.ok("GET", path)

    def ids(self, path):
        return [item["id"] for item in self.get(path)]


@contextlib.contextmanager
def serving(root):
    with server.listen(0) as listener:
        port = listener.getsockname()[1]
        running = server.server_for(Store.open(root), TOKEN, port)
        thread = threading.Thread(target=running.run, args=[[listener]])
        thread.start()
        try:
            yield Viewer(port)
        finally:
            running.should_exit = True
            thread.join()
