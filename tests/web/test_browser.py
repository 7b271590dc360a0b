"""The page itself, in Chromium. A script's error, a crash on the server or a request elsewhere fails the test."""

import os
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from kcpgit import Store
from kcpgit.history.capture import Capture
from kcpgit.web.app import PAGES
from tests import tools
from tests.web.samples import PAGE, give_every_concern, plant, plant_conflict, replace_in, work_a_session
from tests.world import write

pytestmark = pytest.mark.browser

PHONE = {"width": 360, "height": 700}
REFUSAL = re.compile(r"status of (400|404|409)")

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium = tools.require("chromium")
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("browser-home"))}
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, env=env) as browser:
        yield browser


@pytest.fixture
def page(browser, viewer):
    faults = []

    def on_console(message):
        if message.type == "error" and not REFUSAL.search(message.text):  # The browser logs each refused request.
            faults.append(message.text)

    options = {"reduced_motion": "reduce", "locale": "en-US", "timezone_id": "America/Los_Angeles"}
    with browser.new_context(base_url=viewer.origin, **options) as context:
        page = context.new_page()
        page.on("console", on_console)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.url.startswith(viewer.origin) or faults.append(request.url))
        page.goto(f"/?token={viewer.token}")
        yield page
    assert faults == []


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def press(within, name):
    button(within, name).click()


def wait_until_drawn(page):
    expect(page.locator("[aria-busy]")).to_have_count(0)


def open_page(page, name):
    page.get_by_role("navigation", name="Pages").get_by_role("link", name=name).click()
    wait_until_drawn(page)


def last_toast(page):
    return page.locator(".toast").last


def fits_the_window(page):
    return page.evaluate("[document.body, main].every((box) => box.scrollWidth <= innerWidth)")


def background(page):
    return page.evaluate("getComputedStyle(document.body).backgroundColor")


def hold_answers_to(page, method):
    """The server does its work, and the page hears nothing of it until `release()` is evaluated."""
    script = """(method) => {
      const real = fetch;
      const released = new Promise((resolve) => (window.release = resolve));
      window.fetch = async (url, options) => {
        const answer = await real(url, options);
        if (options.method === method) await released;
        return answer;
      };
    }"""
    page.evaluate(script, method)


@pytest.mark.parametrize(("theme", "window"), [("light", {"width": 1280, "height": 720}), ("dark", PHONE)])
def test_a_store_with_every_concern_is_taken_to_all_clear_and_loses_no_true_fact(page, world, store, theme, window):
    give_every_concern(world, store)
    light = background(page)
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size(window)
    assert (background(page) == light) == (theme == "light")
    open_page(page, "Attention")
    expect(page.locator(".concerns")).to_have_count(10)
    assert fits_the_window(page)

    def row(text):
        return page.locator(".concern", has_text=text)

    def settle(text, choice):
        press(row(text), choice)
        expect(row(text)).to_have_count(0)

    expect(row("Use Redis")).to_contain_text("“Keep the newer” loses the guard against redis-cli flushall, and the pin")
    expect(row("Use Redis")).to_contain_text('The newer moves off "redis", which the older relies on.')
    expect(row("fax_invoice").locator(".reason")).to_have_text(re.compile("^fax_invoice is gone.*through the gateway"))
    expect(row("fax_invoice").locator(".reason")).to_contain_text("The memory says: Send them with fax_invoice.")
    button(row("Use Redis"), "Keep the newer").dblclick()
    expect(row("Use Redis")).to_have_count(0)
    expect(page.locator(".toast")).to_have_count(1)
    press(last_toast(page), "Undo")
    expect(row("Use Redis")).to_be_visible()
    assert [rule.id for rule in store.rules()] == ["redis"]

    press(row("broken.md"), "Edit the file")
    page.get_by_label("The file's text").fill("Refunds take five working days.")
    press(page, "Save")
    press(row("Cache prices"), "Edit first")
    page.get_by_label("Title").fill("Do not cache prices")
    press(page, "Save")
    for text, choice in [
        ("charge_card", "Still true"),
        ("fax_invoice", "Delete"),
        ("Use Redis", "Keep the newer"),
        ("The gateway", "Keep the older"),
        ("the migrations", "Merge"),
        ("Rounding VAT", "Keep the first"),
        ("test database", "Keep the second"),
        ("Quote commas", "Done"),
        ("The office", "Unpin"),
        ("Digests from", "Keep them"),
        ("pnpm", "Save as a memory"),
    ]:
        expect(page.get_by_text("All clear")).to_have_count(0)
        settle(text, choice)
    row("planner").get_by_role("button", name="Move").click()
    expect(last_toast(page)).to_contain_text("Moved")
    expect(page.get_by_text("All clear")).to_be_visible()
    assert fits_the_window(page)

    teammate = Store.open(world.clone(store.root, "teammate"))
    assert teammate.tidy() == [] and teammate.problems() == {}
    current = teammate.recent(None) + teammate.recent(None, kind="bullet")
    said = "\n".join(f"{memory.title}\n{memory.content}" for memory in current)
    true = ["charge_card", "in Postgres", "30 seconds", "integration tests", "Rounding VAT", "port 6000", "August"]
    true += ["five working days", "two prices", "pnpm", "login page", *(f"Rule {n} is" for n in range(165))]
    assert [fact for fact in true if fact not in said] == []
    assert [fact for fact in ("fax_invoice", "Use Redis", "60 seconds", "port 5433") if fact in said] == []

    page.reload()
    page.get_by_text("Done since the viewer started").click()
    press(page.locator(".row", has_text="Deleted"), "Undo")
    expect(row("fax_invoice")).to_be_visible()


def test_a_memory_is_added_edited_restored_and_deleted(page, store):
    other = store.add("The queue is in Postgres.", pinned=True, warn=["dropdb"])
    press(page, "New memory")
    page.get_by_label("Title").fill("Retries")
    press(page, "Save")
    expect(page.get_by_role("alert").filter(has_text="some text first")).to_be_visible()
    page.get_by_label("Content").fill("Retry **twice**.")
    expect(page.locator(".preview strong")).to_have_text("twice")
    page.get_by_text("Files, errors, rules and relations").click()
    page.get_by_label("Find a memory to link").fill("queue")
    press(page, "Supersede")
    expect(page.locator(".losses")).to_contain_text("loses the warning before dropdb, and the pin")
    press(page, "Save")
    expect(page.locator(".memory h1")).to_have_text("Retries")
    (saved,) = store.recent()

    page.locator(".memory .row", has_text=other.title).click()
    expect(page.locator(".facts")).to_contain_text("Warns beforedropdb")
    press(page, "Unpin")
    press(page, "Pin")
    expect(last_toast(page)).to_contain_text("is superseded")
    press(last_toast(page), "Dismiss")
    page.go_back()

    press(page, "Edit")
    page.keyboard.type(" Then stop.")
    store.update(saved.id, tags=["meanwhile"])
    expect(page.locator(".memory .tag")).to_have_text("#meanwhile")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".history details[open] .removed", has_text="-Retry **twice**.")).to_be_visible()
    expect(button(page, "Edit")).to_be_focused()
    replace_in(store.root / saved.path, "stop", "page someone")
    expect(page.locator(".history li").first).to_contain_text("Edited, not committed")
    button(page, "Restore this version").last.click()
    expect(page.locator(".memory .markdown")).to_have_text("Retry twice.")
    press(page.locator(".history li", has_text="Kept on this machine"), "Restore this version")
    expect(page.locator(".memory .markdown")).to_have_text("Retry twice. Then page someone.")

    button(page, "Pin").dblclick()
    expect(button(page, "Unpin")).to_be_focused()
    expect(page.locator(".toast.failed")).to_have_count(0)
    hold_answers_to(page, "DELETE")
    press(page, "Delete")
    expect(page.locator(".item h2")).to_have_text([other.title])
    expect(page.locator(".memory")).to_have_count(0)
    page.evaluate("() => release()")
    expect(last_toast(page)).to_contain_text("went the pin")
    page.get_by_role("link", name="Deleted").click()
    press(page.locator(".row", has_text="Deleted by"), "Restore")
    expect(last_toast(page)).to_contain_text("Restored")
    assert store.get(saved.id).pinned


def test_typed_text_survives_whatever_happens_to_the_panel_and_the_file(page, store):
    text = "- Stop the workers.\n- Migrate.\n- Start them."
    saved = store.add(text, title="Deploys", gist="How we ship.", pinned=True, deny=["make yolo"], agent="ops")
    file = store.root / saved.path
    content = page.get_by_label("Content")
    page.on("dialog", lambda question: question.accept() if question.type == "beforeunload" else question.dismiss())

    def edit(old, new):
        expect(page.locator(".memory .markdown")).to_contain_text(old)
        wait_until_drawn(page)
        press(page, "Edit")
        content.fill(content.input_value().replace(old, new))

    page.locator(".item").click()
    edit("Stop", "Drain")
    for _ in range(3):
        page.keyboard.press("Escape")
    page.get_by_role("dialog").evaluate("panel => panel.close()")
    expect(content).to_be_visible()
    page.reload()
    replace_in(file, "Migrate.", "Migrate twice.")
    press(page, "Save")
    expect(last_toast(page)).to_contain_text("both changes are kept")
    assert store.get(saved.id).content == "- Drain the workers.\n- Migrate twice.\n- Start them."

    edit("twice", "slowly")
    replace_in(file, "twice.\n- Start", "at night.\n- Restart")
    press(page, "Save")
    expect(page.locator(".conflict .differs")).to_have_text(["- Migrate at night.", "- Migrate slowly."])
    content.fill(content.input_value().replace("slowly", "slowly, at night"))
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert store.get(saved.id).content == "- Drain the workers.\n- Migrate slowly, at night.\n- Restart them."

    edit("slowly, at night", "on Mondays")
    intact = file.read_text()
    replace_in(file, "pinned: true", "pinned: true\nask ops")
    press(page, "Save")
    expect(page.locator(".conflict pre")).to_contain_text("ask ops")
    press(page, "Repair the file")
    page.get_by_label("The file's text").fill(intact)
    press(page.get_by_role("dialog", name="Edit the file"), "Save")
    expect(page.get_by_role("dialog")).to_have_count(1)
    store.delete(saved.id)
    press(page, "Save")
    press(page, "Save as a new memory")
    expect(page.locator(".memory .markdown")).to_contain_text("on Mondays")
    (new,) = store.recent()
    assert (new.title, new.gist, new.pinned, new.deny, new.agent) == ("Deploys", saved.gist, True, saved.deny, "ops")


def test_an_agents_page_is_edited_where_it_is_shown(page, store):
    file = plant_conflict(store, PAGE, "## Checks\n- Look for nulls.\n- Use port {}.\n", 5432, 5433, 6000)
    write(store.root / "agent-memory/broken/MEMORY.md", "---\ntags: [refunds]\nsee the wiki\n---\n- Kept.\n")
    store.commit()
    page.goto("/agents/broken")
    expect(page.locator(".agent-page .notice")).to_contain_text("cannot be read")
    expect(button(page, "Edit the file")).to_be_visible()
    page.get_by_role("link", name="reviewer").click()
    press(page, "Keep the first")
    expect(page.locator(".entry")).to_have_count(3)

    content = page.get_by_label("Content")
    press(page, "Add a note under Checks")
    content.fill("Read the")
    store.note("reviewer", "Ask for tests.", "Checks")
    expect(page.locator(".entry")).to_have_count(4)
    page.keyboard.type(" migration.")
    open_page(page, "Graph")
    page.go_back()
    press(page, "Save")
    expect(page.locator(".context")).to_contain_text("Read the migration.")

    press(page.locator(".entry", has_text="nulls"), "Edit")
    content.fill("Look for None.")
    replace_in(file, "Look for nulls.", "Empty strings are the usual trap.")
    press(page, "Save")
    expect(page.locator(".conflict .sides pre")).to_have_text(["Empty strings are the usual trap.", "Look for None."])
    press(page, "Save my changes over it")
    press(page.locator(".entry", has_text="Ask for tests"), "Delete")
    expect(last_toast(page)).to_contain_text("Deleted")
    notes = {note.content for note in store.page_items("reviewer")}
    assert notes == {"Look for None.", "Use port 5433.", "Read the migration."}
    page.keyboard.press("u")
    expect(page.locator(".entry", has_text="Ask for tests")).to_be_visible()


def test_the_list_is_searched_and_filtered_and_keeps_its_place(page, viewer, store):
    for number in range(110):
        plant(store, f"widget{number:03}", f"created: 2026-01-01\ntags: [all, a{number}, b{number}]")
    plant(store, "postgres", "created: 2026-03-02T02:00:00Z\ncategory: bugfix\ntags: [all, zebra]", "Postgres is slow.")
    press(page, "Show more")
    item = page.locator(".item").nth(90)
    item.click()
    page.locator(".memory").get_by_role("link", name="Graph").click()
    expect(page.locator(".node")).to_have_count(1)
    page.go_back()
    expect(item).to_be_in_viewport()
    page.reload()
    expect(item).to_be_in_viewport()

    page.keyboard.type("/postg\n")
    expect(page.locator(".memory h1")).to_have_text("Postgres is slow.")
    expect(page.locator(".item mark")).to_have_text("Postgres")
    page.keyboard.press("Escape")
    page.get_by_label("Category").select_option("bugfix")
    expect(page).to_have_url(viewer.origin + "/?q=postg&category=bugfix")

    page.goto("/?tags=all")
    page.get_by_label("Tag", exact=True).fill("zebra")
    page.keyboard.press("Enter")
    expect(page.locator(".item time")).to_have_text(["Mar 1, 2026"])
    press(page, "Stop filtering by #zebra")
    page.get_by_label("Date").select_option("Chosen days")
    page.keyboard.type("03022026", delay=60)
    expect(page.get_by_text("Nothing matches these filters")).to_be_visible()
    page.get_by_label("From").click(position={"x": 8, "y": 8})
    page.keyboard.type("03012026", delay=60)
    expect(page.locator(".item")).to_have_count(1)
    expect(page).to_have_url(viewer.origin + "/?tags=all&since=2026-03-01")


def test_the_graph_centres_pans_zooms_and_keeps_its_view(page, store):
    for number in range(60):
        plant(store, f"link{number:02}", f"related: [link{number // 3:02}]")
    page.goto("/graph?around=link40")
    dot = page.locator(".central circle")
    expect(page.locator(".central text")).to_be_visible()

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

    assert abs(centre() - centre(page.locator(".network"))) < 3
    farthest = page.locator(".node circle").last
    gap = abs(centre() - centre(farthest))
    press(page, "Zoom out")
    drag(230 + 400j, 40 + 20j)
    view = centre(), centre(farthest)
    assert abs(view[0] - view[1]) < gap * 0.9
    dot.click()
    expect(page.locator(".memory h1")).to_have_text("About link40.")
    page.go_back()
    assert abs(centre() - view[0]) < 3 and abs(centre(farthest) - view[1]) < 3
    drag(centre(), -30 + 30j)


def test_a_session_keeps_its_place_and_the_search_that_led_to_it(page, store):
    capture = work_a_session(store, "mine")
    capture.turn_end("Zeppelins. " * 80)
    for number in range(210):
        capture.command(f"make part{number}", "ok", 0)
    open_page(page, "Sessions")
    expect(page.get_by_text("1 failure")).to_be_visible()
    page.get_by_role("searchbox").fill("invoice")
    page.keyboard.press("Enter")
    page.locator("summary").click()
    last_read = page.locator(".timeline li").nth(199)
    press(page, "Later entries")
    expect(page.get_by_text("make part209")).to_be_attached()
    expect(last_read).to_be_in_viewport()
    Capture(store.checkout, store.settings, session="mine", host="claude-code").command("make more", "ok", 0)
    expect(page.get_by_text("make more")).to_be_attached()
    expect(last_read).to_be_in_viewport()
    expect(page.locator("details[open]")).to_have_count(1)
    press(page, "Only failures")
    expect(page.locator(".timeline li")).to_contain_text(["pytest -v"])
    page.get_by_role("link", name="All sessions").click()
    expect(page.get_by_role("searchbox")).to_have_value("invoice")


def test_a_sync_says_how_it_went_wherever_the_user_is(page, world, store, remote):
    disputed = store.add("Deploys run on Friday.")
    store.sync()
    teammate = Store.open(world.clone(remote, "teammate"))
    teammate.update(disputed.id, "Deploys run on Monday.")
    teammate.sync()
    away = remote.rename(remote.with_name("away"))
    open_page(page, "Attention")
    hold_answers_to(page, "POST")
    press(page, "Sync now")
    open_page(page, "Memories")
    page.evaluate("() => release()")
    expect(last_toast(page)).to_contain_text("The sync failed")
    page.goto("/attention")
    expect(page.get_by_role("heading", name="The last sync failed")).to_be_visible()

    away.rename(remote)
    store.update(disputed.id, "Deploys run on Tuesday.")
    for number in range(15):
        plant(store, f"new{number}")
    press(page, "Sync now")
    report = page.locator(".sync .notice.warn")
    expect(report).to_contain_text("with a conflict in 1 file")
    report.get_by_text("Sent to main").click()
    expect(report.get_by_role("link", name="About new")).to_have_count(15)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export JSON").click()
    assert disputed.id in download.value.path().read_text()


def test_a_sync_that_fails_for_a_linked_store_is_not_called_good(page, world, store):
    world.git(world.root, "init", "-q", "--bare", "memory.git")
    store.link("platform", str(world.root / "memory.git"), default=True)
    store.add("Money is kept in cents.")
    open_page(page, "Attention")
    press(page, "Sync now")
    expect(page.locator(".sync .notice.good")).to_contain_text("Sent to the link platform")
    (world.root / "memory.git").rename(world.root / "away.git")
    press(page, "Sync now")
    expect(page.locator(".sync .notice:not(.good)", has_text="platform").first).to_be_visible()
    expect(page.locator(".sync .notice.good")).to_have_count(0)
    expect(page.get_by_text("In step")).to_have_count(0)


def test_every_page_fits_a_phone_and_markup_in_any_field_stays_text(page, store):
    page.set_viewport_size(PHONE)
    for name in PAGES:
        open_page(page, name)
        expect(page.locator("main .bad.notice")).to_have_count(0)
        assert fits_the_window(page), name

    markup = '<img src="/planted" id="planted">' + "long" * 15
    content = f"{markup} [link](javascript:alert(1)) ![image](/planted.png) ![image](http://localhost/planted.png)"
    fields = dict.fromkeys(("title", "category", "project", "agent", "author", "branch"), markup)
    id = store.add(content, tags=[markup], paths=[markup], triggers=[markup], **fields).id
    store.add(f"{content} Always.", **fields)
    store.note("reviewer", content)
    store.save_digest("session", content, **fields)
    for address in (*PAGES, f"memories/{id}?q=planted", "agents/reviewer"):
        page.goto(f"/{address}")
        expect(page.locator("main")).to_contain_text("<img")
        expect(page.locator("#planted, main img, [href^='javascript']")).to_have_count(0)
        assert fits_the_window(page), address

    light = background(page)
    press(page, "Switch between light and dark")
    page.reload()
    assert background(page) != light
