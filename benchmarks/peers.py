"""What search is compared with. Each peer takes texts by id, and answers a query with ids, the best first."""

import re
import sqlite3

from kcpgit.search.lexicon import ENGLISH


def keywords(query: str) -> list[str]:
    return list(dict.fromkeys(word for word in re.findall(r"\w+", query.lower()) if word not in ENGLISH))


class Fts5:
    """SQLite's full-text search: Porter stemming, BM25, and the query's words joined by OR without stop words."""

    def __init__(self, texts: dict[str, str], path: str = ":memory:") -> None:
        self._database = sqlite3.connect(path)
        with self._database:
            self._database.execute("CREATE VIRTUAL TABLE notes USING fts5(id UNINDEXED, text, tokenize='porter')")
            self._database.executemany("INSERT INTO notes VALUES (?, ?)", texts.items())

    def search(self, query: str, limit: int = 10) -> list[str]:
        match = " OR ".join(f'"{word}"' for word in keywords(query)) or '""'
        sql = "SELECT id, text FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT ?"
        return [id for id, _ in self._database.execute(sql, (match, limit))]


class Grep:
    """What `grep -il` for each keyword finds, with the files that hold the most keywords first."""

    def __init__(self, texts: dict[str, str]) -> None:
        self._texts = {id: text.lower() for id, text in texts.items()}

    def search(self, query: str, limit: int = 10) -> list[str]:
        words = keywords(query)
        hits = {id: sum(word in text for word in words) for id, text in self._texts.items()}
        return sorted(filter(hits.__getitem__, hits), key=hits.__getitem__, reverse=True)[:limit]
