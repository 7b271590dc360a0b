import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kcpgit import KcpgitError, Store
from tests.search.notes import fill, ids, note


@pytest.fixture
def find(store):
    """Saves a text beside others, and says whether a query finds it first."""

    def find(text, query):
        note(store, "other", "Invoices are mailed on the first of the month.")
        note(store, "wanted", text)
        return ids(store.search(query))[:1] == ["wanted"]

    return find


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Postgres listens on port 5433.", "Which port does the zanzibar database use?"),
        ("We migrated the connections.", "migrating a connection"),
        ("The cache was rebuilt.", "rebuild"),
        ("Las configuraciones de los despliegues están en el repositorio.", "configuracion"),
        ("La migracion falló en producción.", "¿Migraciones?"),
        ("Call getUserById first.", "user id"),
        ("Call getUserById first.", "getuserbyid"),
        ("Call getUserById first.", "get_user_by_id"),
        ("Set POSTGRES_PORT in src/db/env.py", "env.py"),
        ("The parser is C++ now.", "c++"),
        ("数据库连接池的大小是二十", "连接池"),
        ("デプロイは金曜日に行わない", "金曜日のデプロイ"),
        ("데이터베이스는 서울에 있습니다", "데이터베이스"),
        ("使用Redis缓存会话", "redis"),
        ("Кэш очищается ночью", "КЭШ"),
        ("The cafe\u0301 is on the Straße.", "café strasse"),
        ("Where clauses", "where"),
        ("Scale with kubernetes.", "kuberntes"),
        ("Scale with kubernetes.", "xubernetes"),
        ("Scale with kubernetes.", "kubernetse"),
        ("Scale with kubernetes.", "kuberrnetes"),
        ("Run the migrations first.", "migratoins"),
        ("Индекс обновляется ночью", "обнавляется"),
        ("Sessions live in Redis.", "rdis"),
        ("We run PostgreSQL.", "postgr"),
    ],
)
def test_finds(find, text, query):
    assert find(text, query)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Listens on 54331.", "54332"),
        ("Park the car.", "care paste"),
        ("The sky is what it is.", "what is the zanzibar"),
    ],
)
def test_does_not_find(find, text, query):
    assert not find(text, query)


@settings(max_examples=60, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters()) | st.sampled_from(["NOT", '"', "a/b:(", "*", "x AND", "\0", "y" * 50_000, "'s"]))
def test_any_text_is_a_query(store, text):
    if not store.count():
        fill(store, 5)
        note(store, "wanted", "La contraseña de los zanzibar")
    assert "wanted" in ids(store.search(f"zanzibar {text}", None))


def test_a_title_counts_for_more_than_a_passing_mention(store):
    note(store, "passing", "Restart nginx after a change.", title="Proxy upkeep")
    note(store, "about", "Restart it after a change.", title="Nginx upkeep")
    assert ids(store.search("nginx")) == ["about", "passing"]


def test_equal_scores_go_newest_first_and_then_by_id(store):
    for id, year in (("b", 2020), ("old", 2019), ("c", 2020), ("a", 2020)):
        note(store, id, f"deploy step{ord(id[0])}", created=f"{year}-01-01")
    assert ids(store.search("deploy")) == ["c", "b", "a", "old"]


def test_filters(store):
    note(store, "a", "deploy one", category="decision", tags=["Ops", "k8s"], project="Shop", created="2020-01-01")
    note(store, "b", "deploy two", category="bugfix", tags=["ops"], agent="reviewer")
    for filters, wanted in [
        ({"category": "Decision"}, ["a"]),
        ({"tag": "#OPS"}, ["a", "b"]),
        ({"tags": ["ops", "k8s"]}, ["a"]),
        ({"project": "shop"}, ["a"]),
        ({"agent": "reviewer"}, ["b"]),
        ({"since": "7d"}, ["b"]),
        ({"before": "2021-01-01"}, ["a"]),
        ({"trust": "reviewed"}, []),
    ]:
        assert sorted(ids(store.search("deploy", **filters))) == sorted(ids(store.recent(**filters))) == wanted
        assert store.count(**filters) == len(wanted)
    with pytest.raises(KcpgitError, match="not a date"):
        store.search("deploy", since="soonish")
    with pytest.raises(KcpgitError, match="no filter 'colour'"):
        store.search("deploy", colour="red")


def test_a_filter_applies_before_the_limit(store):
    fill(store, 30)
    note(store, "late", "Some long text in which the routine is mentioned once and only in passing.", category="rare")
    assert ids(store.search("routine entry", 1, category="rare")) == ["late"]


def test_digests_do_not_crowd_out_memories(store):
    for number in range(20):
        note(store, f"digest{number}", "Worked on the billing webhook retries.", folder="sessions")
    note(store, "fact", "A long note that says, among other things, that every webhook is signed.")
    assert "fact" in ids(store.search("billing webhook retries", 5))
    assert len(store.search("billing webhook retries", 5)) == 5


def test_the_personal_store_is_searched_too(store):
    mine = Store.personal().add("I prefer tabs in makefiles.")
    note(store, "ours", "Makefiles are generated.")
    assert {m.id: m.source for m in store.search("makefiles")} == {mine.id: "personal", "ours": "project"}


def test_a_stale_memory_ranks_below_a_weaker_match(world, store):
    (store.root / "deploy.sh").touch()
    world.commit_all(store.root)
    (store.root / "deploy.sh").unlink()
    note(store, "gone", "Deploy with the deploy script.", paths=["deploy.sh"])
    note(store, "holds", "A deploy needs the approval of two people.")
    assert ids(store.search("deploy")) == ["holds", "gone"]
    assert ids(store.search("deploy", 1)) == ["holds"]


def test_matched_words(store):
    note(store, "a", "kubernetes")
    text = "Migrating getUser to Kubernetes"
    spans = store.matched_words("the migrations of users on kuberntes migrate", text)
    assert [text[start:end] for start, end in spans] == ["Migrating", "User", "Kubernetes"]
