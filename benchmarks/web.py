"""The viewer's first page in a small store and in a large one. The target: at most twice as long in the large one.

    python -m benchmarks.web [SMALL LARGE]

Each round times both stores, through a real `kcpgit web` process: the call for the first page of memories, and, if
Chromium is on PATH, a new browser page from navigation until that list and the filters are drawn.
"""

import contextlib
import shutil
import statistics
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.stores import Prose, filled_store, scratch_world

ROUNDS = 15
TARGET = 2.0
DRAWN = """new Promise((done) => {
  const look = () => document.querySelector(".item") && document.querySelector("select")
    ? done(performance.now()) : requestAnimationFrame(look);
  look();
})"""


@contextlib.contextmanager
def serving(root: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "kcpgit", "web", "--no-open", "--port", "0"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            assert process.stdout
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def time_call(address: str) -> float:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    start = time.perf_counter()
    with direct.open(address.replace("/?", "/api/memories?")) as reply:
        reply.read()
    return (time.perf_counter() - start) * 1000


@contextlib.contextmanager
def page_timer(chromium: str) -> Iterator[Callable[[str], float]]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:

        def time_page(address: str) -> float:
            with browser.new_page() as page:
                page.goto(address, wait_until="commit")
                return float(page.evaluate(DRAWN))

        yield time_page


def compare(label: str, timer: Callable[[str], float], addresses: list[str]) -> float:
    rounds = [[timer(address) for address in addresses] for _ in range(ROUNDS)]
    small, large = map(statistics.median, zip(*rounds, strict=True))
    print(f"{label:<12}{small:>9.1f} ms{large:>9.1f} ms{large / small:>8.2f}")
    return large / small


def main() -> int:
    sizes = [int(size) for size in sys.argv[1:3]] or [1000, 10000]
    with scratch_world() as world, contextlib.ExitStack() as stack:
        stores = [filled_store(world, str(size), Prose().memories(size)) for size in sizes]
        addresses = [stack.enter_context(serving(store.root)) for store in stores]
        print(f"{'memories':<12}{sizes[0]:>12,}{sizes[1]:>12,}{'ratio':>8}")
        ratios = [compare("API call", time_call, addresses)]
        if chromium := shutil.which("chromium"):
            ratios.append(compare("in Chromium", stack.enter_context(page_timer(chromium)), addresses))
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
