"""`kcpgit web` as a user runs it."""

import contextlib
import json
import subprocess
import sys
import time
from urllib.parse import parse_qs, urlsplit

from kcpgit.web import server
from tests.web.viewer import Viewer
from tests.world import write


@contextlib.contextmanager
def running(world, cwd, *arguments, parse=urlsplit, **env):
    """The printed address, while the server runs."""
    command = [sys.executable, "-m", "kcpgit", "web", *arguments]
    with subprocess.Popen(command, cwd=cwd, env=world.env | env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield parse(process.stdout.readline().strip())
        finally:
            process.terminate()


def test_it_prints_a_loopback_address_with_a_token_and_opens_it(world, store):
    opened = world.root / "opened"
    browser = write(world.root / "browser", f'#!/bin/sh\necho "$1" > {opened}.new && mv {opened}.new {opened}\n')
    browser.chmod(0o755)
    with running(world, store.root, "--port", "0", BROWSER=str(browser)) as address:
        assert address.hostname == "127.0.0.1"
        assert Viewer(address.port, parse_qs(address.query)["token"][0]).get("health")["name"] == "project"
        deadline = time.monotonic() + 30
        while not opened.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        assert opened.read_text().strip() == address.geturl()


def test_json_gives_the_address_on_one_line(world, store):
    with running(world, store.root, "--no-open", "--port", "0", "--json", parse=json.loads) as served:
        assert urlsplit(served["url"]).port == served["port"]
        assert Viewer(served["port"], served["token"]).get("memories") == []


def test_the_environment_sets_the_port_and_the_token(world, store):
    with running(world, store.root, "--no-open", KCPGIT_WEB_PORT="0", KCPGIT_WEB_TOKEN="a+b/c=") as address:
        assert address.port != 8080
        assert Viewer(address.port, "a+b/c=").get("memories") == []
        assert Viewer(address.port).send("GET", f"/?{address.query}").status == 200


def test_each_run_has_its_own_token(monkeypatch):
    monkeypatch.setenv("KCPGIT_WEB_TOKEN", "")
    assert len({server.choose_token() for _ in range(3)}) == 3


def test_a_busy_port_and_a_missing_store_each_get_the_next_step(world, store):
    with server.listen(0) as taken:
        busy = world.kcp(store.root, "web", "--no-open", "--port", taken.getsockname()[1], check=False)
    assert busy.returncode == 1 and "--port" in busy.stderr
    missing = world.kcp(world.repository("bare"), "web", "--no-open", "--port", "0", check=False)
    assert missing.returncode == 1 and "kcpgit init" in missing.stderr
