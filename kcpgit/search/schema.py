"""The Whoosh schema. `whoosh.index.open_dir` opens any of our indexes, and a plain searcher can query `content`."""

import pickle
import zlib
from collections.abc import Iterator
from typing import Any

from whoosh import analysis as whoosh_analysis
from whoosh import columns, fields

from kcpgit.search import analysis
from kcpgit.search.document import COLUMNS


class Analyzer(whoosh_analysis.Analyzer):  # type: ignore[misc]
    """Our analysis, as Whoosh calls it."""

    def __call__(self, value: str, mode: str = "", **options: Any) -> Iterator[whoosh_analysis.Token]:
        words = analysis.words(value)
        if mode == "query":
            terms = [term for word in words for term in analysis.query_terms(word, spanish_too=True)]
        else:
            terms = analysis.terms(words, analysis.is_spanish(words))
        for term in terms:
            yield whoosh_analysis.Token(text=term, mode=mode, boost=1.0, stopped=False)


class ListColumn(columns.Column):  # type: ignore[misc]
    """A column that is saved as one list. Whoosh's own are read value by value, which takes twenty times as long."""

    class Writer(columns.ColumnWriter):  # type: ignore[misc]
        def __init__(self, dbfile: Any) -> None:
            self._file = dbfile
            self._values: list[object] = []
            self._seen: dict[object, object] = {}

        def add(self, docnum: int, value: object) -> None:
            """Every document has every column, so there are no gaps to fill."""
            self._values.append(self._seen.setdefault(value, value))  # One object is pickled and loaded only once.

        def finish(self, doccount: int) -> None:
            self._file.write(zlib.compress(pickle.dumps(self._values), level=1))

    class Reader(columns.ColumnReader):  # type: ignore[misc]
        def __init__(self, dbfile: Any, basepos: int, length: int, doccount: int) -> None:
            super().__init__(dbfile, basepos, length, doccount)
            self._values: list[object] = pickle.loads(zlib.decompress(dbfile.get(basepos, length)))

        def __getitem__(self, docnum: int) -> object:
            return self._values[docnum]

        def load(self) -> list[object]:
            return self._values


SCHEMA = fields.Schema(
    content=fields.TEXT(analyzer=Analyzer(), phrase=False, multitoken_query="or"),
    # The words as they were spelt. Unless a field is scorable, Whoosh's writer looks for a file at every posting.
    spelling=fields.KEYWORD(scorable=True),
    memory=fields.STORED(),
    **{name: fields.COLUMN(ListColumn()) for name in COLUMNS},
)
