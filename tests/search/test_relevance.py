import pytest

from benchmarks import scenarios
from benchmarks.stores import filled_store
from kcpgit.search import relevance
from kcpgit.search.relevance import Occurrences
from tests.search.notes import ids, note


def test_the_scenarios_meet_their_targets(world):
    """Only the prompts that relevance was tuned on. A test of the held-out ones would tune it on those as well."""
    data = scenarios.load()
    store = filled_store(world, "shop", data["memories"])
    questions, unrelated = data["questions"], data["unrelated"]
    fired = [set(facts) & set(ids(store.relevant(question))) for question, facts in questions.items()]
    assert sum(map(bool, fired)) >= 0.8 * len(fired)
    assert sum(not store.relevant(prompt) for prompt in unrelated) >= 0.97 * len(unrelated)


@pytest.mark.parametrize(
    ("prompt", "fires"),
    [
        ("Why does postgres refuse connections on that port?", True),
        ("postgres", True),
        ("数据库端口是多少", True),
        ("Fix the failing test and run it again", False),
        ("Port the legacy billing exporter from Perl to Go", False),
        ("ok, go on", False),
        ("what is it", False),
        ("", False),
    ],
)
def test_a_store_of_one_memory(store, prompt, fires):
    note(store, "a", "Fix for the failing test: run Postgres on port 5433. 数据库端口")
    assert bool(store.relevant(prompt)) is fires


def test_a_superseded_memory_does_not_outshine_its_replacement(store):
    note(store, "oldfact", "Staging postgres replica listens on port 5432 behind pgbouncer.")
    note(store, "newfact", "The replica's postgres port is 5433.", supersedes=["oldfact"])
    assert ids(store.relevant("staging postgres replica port behind pgbouncer")) == ["newfact"]


def test_a_digest_comes_back_for_its_subject(store):
    note(store, "digest", "Webhook retries doubled the invoices, so they are now idempotent.", folder="sessions")
    assert ids(store.relevant("invoices are doubled by webhook retries")) == ["digest"]


def test_the_rule_needs_only_statistics():
    def told(holders, length):
        words = [Occurrences(holders, {"both": 2, "one": 2}), Occurrences(holders, {"both": 2}), Occurrences(0, {})]
        return list(relevance.worth_telling(relevance.evidence(words, 10_000, lambda key: length)))

    assert told(holders=5, length=50) == ["both"]
    assert told(holders=3000, length=50) == []
    assert told(holders=5, length=5000) == []
