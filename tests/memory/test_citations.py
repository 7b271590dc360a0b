import pytest

from kcpgit.memory.citations import covers


@pytest.mark.parametrize(
    ("citation", "covered", "other"),
    [
        ("src", "src/a/b.py", "src2/b.py"),
        ("./src/a.py:12", "src/a.py", "a.py"),
        ("*.sql", "db/up.sql", "db/up.sqlite"),
        ("src/**/test_*.py", "src/test_a.py", "test_a.py"),
        ("src/*.{ts,tsx}", "src/a.tsx", "src/a.js"),
        ("app/[slug]/*.tsx", "app/[slug]/page.tsx", "app/other/page.tsx"),
    ],
)
def test_what_a_citation_covers(citation, covered, other):
    assert covers(citation, covered)
    assert not covers(citation, other)
