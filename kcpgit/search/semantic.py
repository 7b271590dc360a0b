"""Searching by meaning, which is optional: opening the model, and mixing its scores with those of the words."""

import heapq
import os
import time
from typing import TYPE_CHECKING

from kcpgit import cache
from kcpgit.errors import KcpgitError
from kcpgit.places import Checkout
from kcpgit.search.query import Scores

if TYPE_CHECKING:
    from kcpgit.search.vectors import Vectors

DOWNLOAD_CACHE = "model-download"

_SECONDS_IN_A_DAY = 86400
_KEYWORD_SHARE = 0.4
_CLOSEST = 200
_LEAST_SIMILARITY = 0.3
"""What a memory that has no word of the query needs."""


def open_vectors(model: str, checkout: Checkout | None, *, download: bool) -> "Vectors":
    """Raises KcpgitError, with the reason as a clause. A download that failed is tried again the next day."""
    try:
        from kcpgit.search.embedding import Model
        from kcpgit.search.vectors import Vectors
    except ImportError:
        raise KcpgitError("the extra kcpgit[semantic] is not installed") from None

    def try_download(sources: cache.Sources) -> str:
        try:
            Model(model, download=True)
        except KcpgitError as error:
            return str(error)
        return ""

    folder = os.path.join(checkout.shared_cache if checkout else cache.folder(None), "vectors")
    try:
        return Vectors(Model(model, download=False), folder)
    except KcpgitError:
        if not download:
            raise
    if failure := cache.get(checkout, DOWNLOAD_CACHE, try_download, key=(model, today())):
        raise KcpgitError(failure)
    return Vectors(Model(model, download=False), folder)


def today() -> int:
    return int(time.time() // _SECONDS_IN_A_DAY)


def fuse(keyword: Scores, similarities: Scores) -> Scores:
    """BM25 as a share of its best, mixed with the similarity stretched from its worst to its best."""
    if not similarities:
        return keyword
    best_keyword = max(keyword.values(), default=1.0)
    worst = min(similarities.values())
    spread = (max(similarities.values()) - worst) or 1.0
    closest = heapq.nlargest(_CLOSEST, similarities, key=similarities.__getitem__)
    fused = {}
    for number in [*keyword, *(number for number in closest if similarities[number] >= _LEAST_SIMILARITY)]:
        by_words = keyword.get(number, 0.0) / best_keyword
        by_meaning = (similarities.get(number, worst) - worst) / spread
        fused[number] = _KEYWORD_SHARE * by_words + (1 - _KEYWORD_SHARE) * by_meaning
    return fused
