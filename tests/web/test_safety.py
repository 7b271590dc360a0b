"""Who the viewer answers. Every request here goes to the test's own server."""

from html.parser import HTMLParser

import pytest

from kcpgit.web.app import ROUTES
from kcpgit.web.inputs import MAX_BODY
from kcpgit.web.markdown import MAX_RENDERED, to_html

NOTE = {"content": "Planted."}


def cookie_of(viewer):
    return {"Cookie": viewer.send("GET", f"/?token={viewer.token}").headers["Set-Cookie"].partition(";")[0]}


def test_every_route_needs_the_token(viewer, store):
    calls = [(method, "/api" + path.partition("{")[0]) for path, methods in ROUTES.items() for method in methods]
    wrong = [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é"}, {"Cookie": f"kcpgit_{viewer.port}="}]
    for method, path in [*calls, ("GET", "/"), ("GET", "/static/js/main.js"), ("GET", "/?token=wrong")]:
        for headers in wrong:
            reply = viewer.send(method, path, NOTE, headers)
            assert (reply.status, reply.headers["Set-Cookie"]) == (401, None), (method, path)
            assert "token" in reply.json["error"]
    assert store.count() == 0


def test_the_printed_address_sets_a_cookie_that_scripts_and_other_sites_cannot_use(viewer):
    cookie = viewer.send("GET", f"/?token={viewer.token}").headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie
    assert viewer.send("GET", "/api/memories", headers=cookie_of(viewer)).status == 200


def test_a_cookie_works_only_from_the_viewers_own_page(viewer, store):
    cookie = cookie_of(viewer)
    for origin in ("https://example.invalid", "null", "http://127.0.0.1:1", viewer.origin + ".example.invalid"):
        assert viewer.send("POST", "/api/memories", NOTE, cookie | {"Origin": origin}).status == 403
        assert viewer.send("GET", "/api/memories", None, cookie | {"Origin": origin}).status == 403
    assert viewer.send("POST", "/api/memories", NOTE, cookie).status == 403
    assert viewer.send("GET", "/api/memories", None, cookie | {"Sec-Fetch-Site": "same-site"}).status == 403
    assert store.count() == 0
    assert viewer.send("POST", "/api/memories", NOTE, cookie | {"Origin": viewer.origin}).status == 201


def test_only_loopback_names_are_answered(viewer):
    def status(host):
        return viewer.send("GET", "/api/health", None, {"Host": host, "Authorization": f"Bearer {viewer.token}"}).status

    for host in ("example.invalid", "127.0.0.1.example.invalid", "localhost:80@example.invalid", ""):
        assert status(host) == 403
    assert status(f"localhost:{viewer.port}") == status("localhost:9000") == 200


def test_every_answer_carries_a_strict_policy(viewer):
    for reply in (viewer.send("GET", f"/?token={viewer.token}"), viewer.send("GET", "/"), viewer.call("GET", "none")):
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert not any(loose in policy for loose in ("unsafe", "*", "http", "data:"))
        assert reply.headers["Access-Control-Allow-Origin"] is None


def test_a_large_body_is_refused_whether_or_not_it_declares_its_length(viewer, store):
    bearer = {"Authorization": f"Bearer {viewer.token}"}
    declared = viewer.send("POST", "/api/memories", None, bearer | {"Content-Length": str(MAX_BODY + 1)})
    chunked = viewer.send("POST", "/api/memories", iter([b" " * MAX_BODY, b"{}"]), bearer)
    assert declared.status == chunked.status == 413
    assert store.count() == 0


def test_no_path_leads_out_of_the_shipped_files_or_the_store(viewer):
    for path in ("/static/../app.py", "/static/%2e%2e/app.py", "/api/memories/..%2f..%2fapp.py", "/api/agents/.."):
        assert viewer.send("GET", path, headers=cookie_of(viewer)).status in (400, 404)


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "[a](javascript:alert(1))",
        "[a](JaVaScRiPt&#58;alert(1))",
        "<javascript:alert(1)>",
        "[a][b]\n\n[b]: data:text/html,x",
        "![a](data:image/png;base64,AAAA)",
        "[a](/api/export) [b](//example.invalid)",
    ],
)
def test_markup_and_unsafe_links_stay_text(text):
    assert {tag for tag, _ in Elements(to_html(text)).found} == {"p"}


def test_an_image_becomes_a_link():
    (_, (tag, attributes)) = Elements(to_html('![<b>"a](https://example.invalid/a.png)')).found
    assert (tag, attributes["href"], attributes["rel"]) == ("a", "https://example.invalid/a.png", "noopener noreferrer")


def test_tables_and_tasks_render_without_inline_styles():
    html = to_html("| a |\n|--:|\n| 1 |\n\n-\xa0[x] shipped")
    assert '<td class="align-right">' in html and "☑ shipped" in html and "style" not in html


def test_a_very_long_text_is_shown_as_it_is():
    assert to_html("<b>" * MAX_RENDERED) == f"<pre>{'&lt;b&gt;' * MAX_RENDERED}</pre>"
