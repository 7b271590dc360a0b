"""The vectors of a pool's documents: a cache keyed by text, so that no text is embedded twice."""

import contextlib
import hashlib
import os
import zlib

import numpy as np

from kcpgit import files
from kcpgit.progress import Progress
from kcpgit.search.documents import text_of
from kcpgit.search.embedding import Model, Vectors
from kcpgit.search.pool import Pool

_BATCH = 500
"""Vectors are saved this many at a time, so that an interrupted run loses little."""
_MOST_FILES = 32
_KEYWORD_SHARE = 0.4
_CLOSEST = 200
_LEAST_SIMILARITY = 0.3
"""What a memory that has no word of the query needs."""


class VectorCache:
    def __init__(self, model: Model, parent: str) -> None:
        self._model = model
        self._folder = os.path.join(parent, hashlib.sha256(model.identity.encode()).hexdigest()[:16])
        self._known: dict[bytes, bytes] = {}
        self._loaded: set[str] = set()
        self._matrix: tuple[Pool, list[int], Vectors] | None = None

    def fuse(self, pool: Pool, query: str, keyword: dict[int, float], progress: Progress | None) -> dict[int, float]:
        """BM25 as a share of its best, mixed with cosine similarity stretched from its worst to its best."""
        numbers, matrix = self.matrix(pool, progress)
        if not numbers:
            return keyword
        cosines = matrix @ self._model.embed(query)
        stretched = np.zeros(pool.size)
        stretched[numbers] = (1 - _KEYWORD_SHARE) * (cosines - cosines.min()) / (np.ptp(cosines) or 1)
        closest = [numbers[at] for at in np.argsort(-cosines)[:_CLOSEST] if cosines[at] >= _LEAST_SIMILARITY]
        meaning, scale = stretched.tolist(), _KEYWORD_SHARE / max(keyword.values(), default=1)
        return {number: 1e-6 + meaning[number] + scale * keyword.get(number, 0) for number in [*keyword, *closest]}

    def matrix(self, pool: Pool, progress: Progress | None) -> tuple[list[int], Vectors]:
        """The pool's documents, and a row for each."""
        if self._matrix is None or self._matrix[0] is not pool:
            numbers, keys = pool.live(), pool.column("text_key")
            self._load()
            self._embed(pool, {keys[n]: n for n in numbers if keys[n] not in self._known}, progress)
            self._compact({keys[number] for number in numbers})
            rows = np.frombuffer(b"".join([self._known[keys[number]] for number in numbers]), np.float16)
            self._matrix = pool, numbers, rows.reshape(-1, self._model.width).astype(np.float32)
        return self._matrix[1:]

    def _embed(self, pool: Pool, missing: dict[bytes, int], progress: Progress | None) -> None:
        fresh = {}
        for key in progress(missing, len(missing), "Embedding") if progress else missing:
            fresh[key] = self._model.embed(text_of(pool.memory(missing[key]))).astype(np.float16).tobytes()
            if len(fresh) == _BATCH:
                self._save(fresh)
                fresh = {}
        if fresh:
            self._save(fresh)

    def _load(self) -> None:
        for name in set(os.listdir(self._folder) if os.path.isdir(self._folder) else ()) - self._loaded:
            saved = files.load_cache(os.path.join(self._folder, name), self._model.identity)
            if saved and _checksum(saved[0]) == saved[1]:
                self._known |= saved[0]
            self._loaded.add(name)

    def _save(self, vectors: dict[bytes, bytes]) -> None:
        name = os.urandom(8).hex()
        files.save_cache(os.path.join(self._folder, name), self._model.identity, (vectors, _checksum(vectors)))
        self._known |= vectors
        self._loaded.add(name)

    def _compact(self, in_use: set[bytes]) -> None:
        """Join many files into one. Vectors not in use may be another branch's, so as many again are kept."""
        if len(self._loaded) <= _MOST_FILES:
            return
        spare = [key for key in self._known if key not in in_use][-len(in_use) - _BATCH :]
        kept, joined = {key: self._known[key] for key in [*spare, *in_use]}, self._loaded
        self._known, self._loaded = {}, set()
        self._save(kept)
        for name in joined:
            with contextlib.suppress(OSError):
                os.unlink(os.path.join(self._folder, name))


def _checksum(vectors: dict[bytes, bytes]) -> int:
    return zlib.crc32(b"".join([*vectors, *vectors.values()]))
