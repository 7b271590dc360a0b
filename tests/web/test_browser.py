"""The page itself, in Chromium. Any console error, or any request to another origin, fails the test."""

import json
import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from kcpgit.web.app import PAGES
from tests.web.samples import work_a_session
from tests.world import write

pytestmark = pytest.mark.browser

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("Chromium is missing; run scripts/install-test-tools.")
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("browser-home"))}
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, env=env) as browser:
        yield browser


@pytest.fixture
def page(browser, viewer):
    faults = []
    with browser.new_context(base_url=viewer.origin, reduced_motion="reduce") as context:
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.url.startswith(viewer.origin) or faults.append(request.url))
        page.goto(f"/?token={viewer.token}")
        yield page
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_page(page, name):
    page.get_by_role("navigation", name="Pages").get_by_role("link", name=name).click()
    expect(page.locator("[aria-busy]")).to_have_count(0)


def test_search_and_filters_live_in_the_url(page, viewer, store):
    store.add("Postgres listens on 5433.", category="bugfix")
    store.add("We chose Postgres for its locks.", category="decision")
    store.add("Styles are plain CSS.")
    expect(page).to_have_url(viewer.origin + "/")
    page.get_by_role("searchbox").press_sequentially("postg")
    expect(page.locator(".item mark")).to_have_text(["Postgres"] * 2)
    page.get_by_label("Category").select_option("decision")
    expect(page).to_have_url(viewer.origin + "/?q=postg&category=decision")
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("postg")
    expect(page.locator(".item h2")).to_have_text(["We chose Postgres for its locks."])
    page.go_back()
    expect(page.locator(".item")).to_have_count(2)


def test_add_edit_and_restore_an_earlier_version(page, store):
    other = store.add("The queue is in Postgres.")
    press(page, "New memory")
    page.get_by_label("Title").fill("Retries")
    page.get_by_label("Content").fill("Retry **twice**.")
    page.get_by_label("Tags").fill("jobs, ci")
    expect(page.locator(".preview strong")).to_have_text("twice")
    page.get_by_text("Files, errors and relations").click()
    page.get_by_label("Find a memory to link").fill("queue")
    press(page, "Relate")
    press(page, "Save")
    expect(page.locator(".memory h1")).to_have_text("Retries")
    (saved,) = store.search("retries")
    assert (saved.tags, saved.related) == (["jobs", "ci"], [other.id])

    press(page, "Edit")
    page.get_by_label("Content").fill("Retry thrice.")
    with page.expect_request(lambda request: request.method == "PUT") as put:
        press(page, "Save")
    assert put.value.post_data_json == {"content": "Retry thrice.", "version": saved.version}
    expect(page.locator(".history details[open] .removed")).to_have_text("-Retry **twice**.")
    press(page, "Restore this version")
    expect(page.locator(".memory .markdown")).to_have_text("Retry twice.")


def test_a_conflicting_save_is_refused_and_shows_both_versions(page, store):
    id = store.add("Retry twice.").id
    page.locator(".item").click()
    press(page, "Edit")
    page.get_by_label("Content").fill("Mine.")
    store.update(id, "Theirs.", tags=["kept"])
    press(page, "Save")
    expect(page.locator(".conflict .sides > div")).to_contain_text(["Theirs.", "Mine."])
    assert store.get(id).content == "Theirs."
    press(page, "Save my changes over it")
    expect(page.locator(".memory .markdown")).to_have_text("Mine.")
    assert store.get(id).tags == ["kept"]


def test_a_refused_save_keeps_the_draft_and_closing_asks_first(page):
    press(page, "Write the first one")
    page.get_by_label("Title").fill("Draft")
    press(page, "Save")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("text first")
    page.once("dialog", lambda question: question.dismiss())
    press(page, "Cancel")
    expect(page.get_by_label("Title")).to_have_value("Draft")


def test_delete_and_undo(page, store):
    id = store.add("Retry twice.").id
    page.locator(".item").click()
    press(page, "Delete")
    expect(page.get_by_text("No memories yet")).to_be_visible()
    assert store.count() == 0
    press(page, "Undo")
    expect(page.locator(".memory h1")).to_have_text("Retry twice.")
    assert store.get(id).content == "Retry twice."


def test_a_slow_delete_never_shows_the_memory_as_missing(page, store):
    store.add("Retry twice.")
    page.locator(".item").click()
    page.evaluate(
        """() => {
          const real = fetch;
          const released = new Promise((resolve) => (window.release = resolve));
          window.fetch = async (url, options) => {
            const answer = await real(url, options);
            if (options.method === "DELETE") await released;
            return answer;
          };
        }"""
    )
    press(page, "Delete")
    expect(page.get_by_text("No memories yet")).to_be_visible()
    expect(page.locator(".memory")).to_have_count(0)
    page.evaluate("() => release()")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()


def test_a_refused_delete_leaves_the_memory_open(page, store):
    id = store.add("Retry twice.").id
    page.locator(".item").click()
    expect(page.locator(".memory h1")).to_be_visible()
    page.evaluate(
        """() => {
          const real = fetch;
          const refusal = () => Response.json({ error: "It changed meanwhile." }, { status: 409 });
          window.fetch = async (url, options) => (options.method === "DELETE" ? refusal() : real(url, options));
        }"""
    )
    press(page, "Delete")
    expect(page.get_by_text("It changed meanwhile.")).to_be_visible()
    expect(page.locator(".memory h1")).to_have_text("Retry twice.")
    assert page.url.endswith(id)


def test_an_edit_made_in_an_editor_shows_without_a_reload(page, store):
    file = store.root / store.add("Retry twice.").path
    page.locator(".item").click()
    expect(page.locator(".memory .markdown")).to_have_text("Retry twice.")
    write(file, file.read_text().replace("twice", "thrice"))
    expect(page.locator(".memory .markdown")).to_have_text("Retry thrice.")
    expect(page.locator(".item h2")).to_have_text("Retry thrice.")


def test_the_graph_pans_zooms_drags_and_opens(page, store):
    first = store.add("Postgres holds everything.", category="decision")
    store.add("Jobs use row locks.", category="pattern", related=[first.id])
    store.add("Styles are plain CSS.")
    open_page(page, "Graph")
    expect(page.locator(".network line")).to_have_count(1)
    dots = page.locator(".node circle")
    assert len(set(dots.evaluate_all("dots => dots.map((dot) => getComputedStyle(dot).fill)"))) == 3
    dot = page.get_by_role("link", name=first.title).locator("circle")

    def centre(of=dot):
        box = of.bounding_box()
        return complex(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def drag(start, by):
        before = centre()
        page.mouse.move(start.real, start.imag)
        page.mouse.down()
        page.mouse.move((start + by).real, (start + by).imag, steps=4)
        page.mouse.up()
        page.evaluate("new Promise(requestAnimationFrame)")
        assert abs(centre() - before - by) < 3

    gap = abs(centre(dots.first) - centre(dots.last))
    press(page, "Zoom out")
    assert abs(centre(dots.first) - centre(dots.last)) < gap * 0.9
    drag(230 + 400j, 40 + 20j)
    drag(centre(), -30 + 30j)
    expect(page).to_have_url(re.compile("/graph$"))
    dot.click()
    expect(page.locator(".memory h1")).to_have_text(first.title)


def test_it_can_be_used_by_keyboard_alone(page, store):
    id = store.add("Retry twice.").id
    store.add("Styles are plain CSS.")
    expect(page.locator(".item")).to_have_count(2)
    page.keyboard.type("/retry")
    expect(page.locator(".item")).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".memory h1")).to_be_visible()
    page.keyboard.type("e Then stop.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".memory .markdown")).to_have_text("Retry twice. Then stop.")
    assert store.get(id).content == "Retry twice. Then stop."
    page.keyboard.press("Escape")
    expect(page.locator(".memory")).to_be_hidden()


def test_markup_in_any_field_stays_text_on_every_page(page, store):
    markup = '<img src="/planted" id="planted">'
    content = f"{markup} [link](javascript:alert(1)) ![image](/planted.png) ![image](http://localhost/planted.png)"
    fields = dict.fromkeys(("title", "category", "project", "agent", "author", "branch"), markup)
    id = store.add(content, tags=[markup], paths=[markup], triggers=[markup], **fields).id
    store.note("reviewer", content)
    store.save_digest("session", content, **fields)
    for address in (*PAGES, f"memories/{id}?q=planted", "agents/reviewer"):
        page.goto(f"/{address}")
        expect(page.locator("main")).to_contain_text("<img")
        expect(page.locator("#planted, main img, [href^='javascript']")).to_have_count(0)


def test_sync_and_export(page, world, store, remote):
    id = store.add("Retry twice.").id
    open_page(page, "Attention")
    expect(page.get_by_role("heading", name="1 change to send")).to_be_visible()
    press(page, "Sync now")
    expect(page.get_by_text("All clear")).to_be_visible()
    assert id in world.git(remote, "ls-tree", "-r", "main")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export JSON").click()
    assert id in json.dumps(json.loads(download.value.path().read_bytes()))


def test_every_page_fits_a_narrow_screen_empty_and_full(page, store):
    def visit_each():
        for name in PAGES:
            open_page(page, name)
            expect(page.locator("main .bad.notice")).to_have_count(0)
            assert page.evaluate("[document.body, main].every((box) => box.scrollWidth <= innerWidth)"), name

    page.set_viewport_size({"width": 360, "height": 700})
    visit_each()
    store.add("long" * 80, project="p" * 80)
    work_a_session(store, "mine")
    visit_each()
    open_page(page, "Sessions")
    page.get_by_role("link", name="Fix the bug in invoice totals").click()
    expect(page.get_by_text("Totals now use banker's rounding.")).to_be_visible()


def test_the_theme_follows_the_system_until_it_is_chosen(page):
    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    press(page, "Switch between light and dark")
    page.reload()
    assert background() == light
