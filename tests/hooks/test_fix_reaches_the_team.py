"""Monday's fix reaches Tuesday, with nobody saving anything."""

import pytest

from kcpgit import Store

ERROR = "LazyInitializationException: could not initialize proxy Order.lines"
ACCOUNT = (
    "Perfect! All fixed. The cause was an N+1 query in OrderRepository.findByCustomer(): lazy loading on @OneToMany. "
    "The fix is @EntityGraph."
)


@pytest.fixture
def tuesday(world, session_in):
    """A session in a teammate's clone."""
    _, (ana, ben) = world.team()
    Store.open(ana).configure("history.auto_scan", False, "user")
    monday = session_in(ana, "monday")
    monday.prompt("The Initech orders page runs hundreds of queries. Fix it.")
    monday.passed("mvn test 2>&1 | tail", f"{ERROR}\nTests run: 3, Failures: 1")
    monday.wrote("src/OrderRepository.java", "@EntityGraph\n")
    monday.passed("./mvnw -q test", "")
    monday.send("Stop", last_assistant_message=ACCOUNT)
    monday.prompt("great, commit it")
    world.commit_all(ana)
    monday.send("Stop", last_assistant_message="Committed. Let me know if you want me to push it.")
    monday.send("SessionEnd", reason="other")
    world.git(ana, "push", "-q")
    world.kcp(ana, "sync")
    world.git(ben, "pull", "-q")
    world.kcp(ben, "sync")
    yield session_in(ben, "tuesday")
    assert world.error_log() == ""


def test_on_a_related_prompt(tuesday):
    told = tuesday.prompt("Is there an N+1 query or a lazy loading problem in the customers module?")
    assert "Fix: @EntityGraph." in told and "Committed" not in told and "Initech" not in told


def test_on_opening_the_file_though_the_start_had_mentioned_it(tuesday):
    assert "N+1 query" in tuesday.start()
    told = tuesday.read("src/OrderRepository.java")
    assert "Fix: @EntityGraph." in told and "observed" in told
    assert tuesday.read("src/OrderRepository.java") == ""


def test_on_the_same_error_behind_a_pipe(tuesday):
    told = tuesday.passed("mvn verify | tail", f"{ERROR}\nBUILD FAILURE")["additionalContext"]
    assert "Fix: @EntityGraph. It passed after editing `src/OrderRepository.java`." in told and "observed" in told
