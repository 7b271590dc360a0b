"""How well search finds labelled answers, beside grep and SQLite FTS5.

    python -m benchmarks.recall FOLDER... [--model Xenova/all-MiniLM-L6-v2]

Each FOLDER holds corpus.jsonl (`id`, `text`, `created`, `group`, and perhaps `title`) and queries.jsonl (`query`,
perhaps `query_long`, `relevant` ids, `group`). Each group is a store of its own.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.peers import Fts5, Grep
from benchmarks.stores import filled_store, scratch_world
from kcpgit import Store
from kcpgit.memory import dates, layout
from tests.world import World

Search = Callable[[str], list[str]]
MEASURES = ("Recall@10", "Recall@5", "Precision@3", "MRR@10")


def measures(found: list[str], relevant: set[str]) -> tuple[float, ...]:
    hits = [id in relevant for id in found[:10]]
    reciprocal_rank = 1 / (hits.index(True) + 1) if any(hits) else 0.0
    return sum(hits) / len(relevant), sum(hits[:5]) / len(relevant), sum(hits[:3]) / 3, reciprocal_rank


def engines(world: World, name: str, memories: list[dict[str, Any]], model: str) -> Iterator[tuple[str, Search]]:
    texts = {memory["id"]: f"{memory.get('title', '')}\n{memory['text']}" for memory in memories}
    yield "grep", Grep(texts).search
    yield "SQLite FTS5", Fts5(texts).search
    store = filled_store(world, name, memories)
    yield "kcpgit", _ids_from(store)
    if model:
        store.configure("search.model", model, "local")
        store = Store.open(store.root, notify=_give_up)
        yield "kcpgit with embeddings", _ids_from(store)


def _ids_from(store: Store) -> Search:
    return lambda query: [memory.id for memory in store.search(query)]


def _give_up(message: str) -> None:
    raise SystemExit(message)


def score(world: World, folder: Path, model: str) -> dict[tuple[str, str], list[tuple[float, ...]]]:
    """The measures of each query, by its kind and by engine."""
    corpus, queries = (_rows(folder / name) for name in ("corpus.jsonl", "queries.jsonl"))
    scores: dict[tuple[str, str], list[tuple[float, ...]]] = {}
    for number, group in enumerate(dict.fromkeys(row["group"] for row in corpus)):
        memories = [_memory(row) for row in corpus if row["group"] == group]
        for engine, search in engines(world, f"{folder.name}{number}", memories, model):
            for row in (row for row in queries if row["group"] == group):
                relevant = set(map(layout.derived_id, row["relevant"]))
                for kind in row.keys() & {"query", "query_long"}:
                    scores.setdefault((kind, engine), []).append(measures(search(row[kind]), relevant))
    return scores


def _rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def _memory(row: dict[str, Any]) -> dict[str, Any]:
    fields = {"id": layout.derived_id(row["id"]), "title": row.get("title", ""), "text": row["text"]}
    return fields | {"created": dates.parse_date(row["created"])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", metavar="FOLDER", nargs="+", type=Path)
    parser.add_argument("--model", default="", help="also search with this embedding model")
    arguments = parser.parse_args()
    print(f"| Data | Search | {' | '.join(MEASURES)} |\n|---|---|{'---|' * len(MEASURES)}")
    with scratch_world() as world:
        for folder in arguments.folders:
            for (kind, engine), rows in sorted(score(world, folder, arguments.model).items()):
                means = " | ".join(f"{mean(column):.3f}" for column in zip(*rows, strict=True))
                print(f"| {folder.name} ({len(rows)} × `{kind}`) | {engine} | {means} |", flush=True)


if __name__ == "__main__":
    main()
