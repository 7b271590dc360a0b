import pytest

from benchmarks import scenarios
from benchmarks.stores import filled_store
from tests.search.notes import ids, note


def test_the_scenarios_meet_their_targets(world):
    """Only the prompts that relevance was tuned on. A test of the held-out ones would tune it on those as well."""
    data = scenarios.load()
    store = filled_store(world, "shop", data["memories"])
    questions, unrelated = data["questions"], data["unrelated"]
    fired = [set(facts) & set(ids(store.relevant(question))) for question, facts in questions.items()]
    assert sum(map(bool, fired)) >= 0.85 * len(fired)
    assert sum(not store.relevant(prompt) for prompt in unrelated) >= 0.95 * len(unrelated)


@pytest.mark.parametrize(
    ("prompt", "fires"),
    [
        ("Why does postgres refuse connections on that port?", True),
        ("postgres", True),
        ("数据库端口是多少", True),
        ("Fix the failing test and run it again", False),
        ("what is it", False),
        ("", False),
    ],
)
def test_a_store_of_one_memory(store, prompt, fires):
    note(store, "a", "Fix for the failing test: run Postgres on port 5433. 数据库端口")
    assert bool(store.relevant(prompt)) is fires
