"""Finding repeats ignores case and punctuation in prose, and never in a command, flag, path or identifier."""

import pytest

from kcpgit.memory.similarity import fingerprint


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Use pnpm, not npm.", "use pnpm not npm"),
        ("Use pnpm,not npm", "USE PNPM — NOT NPM!"),
        ("Use pnpm - not npm", "Use **pnpm** (not npm)"),
        ("Don't  push on\nFridays", "don’t push on fridays…"),
        ("Run `make test`.", "run make test"),
        ("Clean with rm -rf ./build.", "clean with `rm -rf ./build`"),
        ("- The port is 5433", "The port is: 5433."),
        ("It is slow (see docs/a.md)", "it is slow, see docs/a.md."),
        ("¿Qué puerto usa?", "qué puerto usa"),
        ("数据库 连接池。", "数据库连接池"),
        ("Well-known fact", "well-known fact"),
    ],
)
def test_these_are_one_fact(first, second):
    assert fingerprint(first) == fingerprint(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("rm -rf /build", "rm -rf ./build"),
        ("rm -rf build/", "rm -rf build/*"),
        ("rm -f *.log", "rm -f .log"),
        ("git branch -d", "git branch -D"),
        ("git branch -d Fix", "git branch -d fix"),
        ("git add .", "git add"),
        ("cd ..", "cd ."),
        ("cd -", "cd"),
        ("go test ./...", "go test ./"),
        ("git checkout -- main", "git checkout main"),
        ("Use docker-compose", "Use docker compose"),
        ("Call getUserId", "Call getUserID"),
        ("The key is user_id", "The key is user.id"),
        ("The key is _id", "The key is id"),
        ("Edit .env", "Edit env"),
        ("See src/App.tsx", "See src/app.tsx"),
        ("Run `Make`", "Run `make`"),
        ("Call `save!`", "Call `save`"),
        ('echo "$HOME"', "echo '$HOME'"),
        ("Set DEBUG=1", "Set debug=1"),
        ("```\nmake stop # a\nmake seed\n```", "```\nmake stop # a make seed\n```"),
        ("Wait 1.5 s", "Wait 15 s"),
        ("Limit is 5M", "Limit is 5m"),
        ("Use C++", "Use C"),
        ("if a != b", "if a = b"),
    ],
)
def test_these_are_two(first, second):
    assert fingerprint(first) != fingerprint(second)


def test_a_correction_of_a_path_is_saved_beside_the_earlier_memory(store):
    earlier = store.add("Clean the output with rm -rf /build")
    correction = store.add("Clean the output with rm -rf ./build")
    assert (correction.action, correction.related) == ("added", [earlier.id])
