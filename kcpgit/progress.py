"""How a long job reports its progress to whoever started it."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, items: Iterable[T], total: int, label: str) -> Iterable[T]:
        """Pass `items` through, showing how many of `total` are done."""


def silent(items: Iterable[T], total: int, label: str) -> Iterable[T]:
    return items
