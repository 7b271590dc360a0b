"""The vectors of a catalog's memories, saved by their text, so that no text is embedded twice."""

import contextlib
import hashlib
import os
import sqlite3
from collections.abc import Sequence

import numpy as np

from kcpgit.places import private_folder
from kcpgit.progress import Progress
from kcpgit.search.catalog import Catalog
from kcpgit.search.document import text_of
from kcpgit.search.embedding import Model, Vector

_BATCH = 200
"""Vectors are saved this many at a time, so that an interrupted run loses little."""
_SPARE = 1000
"""Vectors that are not in use may be another branch's. This many are kept, and as many again as are in use."""


class Vectors:
    def __init__(self, model: Model, folder: str) -> None:
        self._model = model
        name = hashlib.sha256(model.identity.encode()).hexdigest()[:16]
        self._path = os.path.join(folder, f"{name}.sqlite")
        self._known: dict[bytes, Vector] = {}
        self._matrix: tuple[Catalog, list[int], Vector] | None = None

    def missing(self, catalog: Catalog) -> list[int]:
        """A document for each text that has no vector yet."""
        if self._matrix and self._matrix[0] is catalog:
            return []
        keys = catalog.column("text_key")
        wanted = {keys[number]: number for number in catalog.everything}
        if wanted.keys() - self._known.keys():
            self._load()
        return [number for key, number in wanted.items() if key not in self._known]

    def embed(self, catalog: Catalog, numbers: list[int], progress: Progress) -> None:
        keys = catalog.column("text_key")
        fresh = {}
        for number in progress(numbers, len(numbers), "Embedding"):
            fresh[keys[number]] = self._model.embed(text_of(catalog.memory(number))).astype(np.float16)
            if len(fresh) == _BATCH or number == numbers[-1]:
                self._save(fresh)
                fresh = {}
        if len(self._known) > 2 * catalog.size + _SPARE:
            self._keep_only(set(keys))

    def similarities(self, catalog: Catalog, text: str) -> dict[int, float]:
        """For each document that has a vector: about 0 if it is unrelated to `text`, and 1 if it says the same."""
        if self._matrix and self._matrix[0] is catalog:
            _, numbers, matrix = self._matrix
        else:
            keys = catalog.column("text_key")
            numbers = [number for number in catalog.everything if keys[number] in self._known]
            rows = [self._known[keys[number]] for number in numbers]
            matrix = np.array(rows, np.float32).reshape(-1, self._model.width)
            if len(numbers) == catalog.size:
                self._matrix = catalog, numbers, matrix
        cosines, floor = matrix @ self._model.embed(text), self._model.floor
        return dict(zip(numbers, ((cosines - floor) / (1 - floor)).tolist(), strict=True))

    def _load(self) -> None:
        size = np.dtype(np.float16).itemsize * self._model.width
        rows = self._execute("SELECT key, vector FROM vectors WHERE length(vector) = ?", [(size,)])
        matrix = np.frombuffer(b"".join(vector for _, vector in rows), np.float16).reshape(-1, self._model.width)
        # Every vector had length 1 when it was saved.
        are_undamaged = np.isclose(np.linalg.norm(matrix.astype(np.float32), axis=1), 1, atol=0.01)
        for (key, _), vector, is_undamaged in zip(rows, matrix, are_undamaged, strict=True):
            if is_undamaged:
                self._known[key] = vector

    def _save(self, vectors: dict[bytes, Vector]) -> None:
        self._known |= vectors
        self._execute("REPLACE INTO vectors VALUES (?, ?)", [(key, row.tobytes()) for key, row in vectors.items()])

    def _keep_only(self, keys: set[bytes]) -> None:
        self._execute("DELETE FROM vectors WHERE key = ?", [(key,) for key in self._known.keys() - keys])
        self._known = {key: vector for key, vector in self._known.items() if key in keys}

    def _execute(self, sql: str, runs: Sequence[tuple[object, ...]]) -> list[tuple[bytes, bytes]]:
        """Run `sql` with each set of values, as one transaction. A cache is never worth a failure."""
        try:
            private_folder(os.path.dirname(self._path))
            with contextlib.closing(sqlite3.connect(self._path)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
                return [row for values in runs for row in database.execute(sql, values)]
        except (OSError, sqlite3.OperationalError):
            return []  # It is read-only, or busy.
        except sqlite3.DatabaseError:
            with contextlib.suppress(OSError):
                os.unlink(self._path)
            return []
