"""Search and the prompt hook's choice on an invented software project, whose answers are model-labelled.

    python -m benchmarks.scenarios [--model Xenova/all-MiniLM-L6-v2]

A token is counted as four characters.
"""

import argparse
import random
import re
from pathlib import Path
from statistics import mean
from typing import Any

import yaml

from benchmarks.recall import MEASURES, engines, measures
from benchmarks.stores import filled_store, scratch_world
from kcpgit import Store
from kcpgit.context import notes as context_notes
from kcpgit.context.fitting import Context
from kcpgit.memory import dates

DATA = Path(__file__).parent / "data" / "scenarios.yaml"


def load() -> dict[str, Any]:
    """The scenarios, with `memories`: the facts among their distractors, saved an hour apart in a random order."""
    data: dict[str, Any] = yaml.safe_load(DATA.read_text(encoding="utf-8"))
    chance = random.Random(0)
    notes = [note.format(part=part, n=chance.randint(5, 500)) for note in data["notes"] for part in data["parts"]]
    texts = [*data["facts"].items(), *((f"note-{number}", note) for number, note in enumerate(notes))]
    chance.shuffle(texts)
    data["memories"] = [
        {"id": id, "text": text, "created": dates.from_unix(1_750_000_000 + 3600 * hour)}
        for hour, (id, text) in enumerate(texts)
    ]
    return data


def injected(store: Store, prompt: str) -> Context:
    return context_notes.build(store, store.relevant(prompt), "Bearing on this prompt", why="prompt")


def hook_figures(store: Store, questions: dict[str, list[str]], unrelated: list[str]) -> dict[str, str]:
    told = {question: injected(store, question) for question in questions}
    covered = [len(set(facts) & set(told[question].ids)) / len(facts) for question, facts in questions.items()]
    noise = [injected(store, prompt).text for prompt in unrelated]
    everything = sum(len(memory.content) for memory in store.recent(None)) / 4
    spent = mean(len(note.text) for note in told.values()) / 4
    return {
        "Fires with a right memory": f"{mean(map(bool, covered)):.0%} of {len(questions)}",
        "Fact coverage": f"{mean(covered):.0%}",
        "Silent when nothing bears": f"{mean(not text for text in noise):.0%} of {len(unrelated)}",
        "Tokens a prompt": f"{spent:.0f}",
        "Saved against pasting all": f"{1 - spent / everything:.1%} of {everything:.0f}",
        "Tokens when nothing bears": f"{mean(map(len, noise)) / 4:.1f}",
    }


def print_hook_figures(title: str, store: Store, batches: dict[str, Any]) -> None:
    figures = [hook_figures(store, batch["questions"], batch["unrelated"]) for batch in batches.values()]
    print(f"\n| {title} | {' | '.join(f'Prompts {name}' for name in batches)} |\n|---|---|---|")
    for name in figures[0]:
        print(f"| {name} | {' | '.join(batch[name] for batch in figures)} |")


def typos_found(store: Store, data: dict[str, Any]) -> str:
    """Each long word of a fact that finds that fact alone, with one letter dropped, changed, doubled or swapped."""
    chance = random.Random(0)
    found = []
    for fact, text in data["facts"].items():
        for word in re.findall(r"\b[a-z]{6,}\b", text.lower()):
            if [memory.id for memory in store.search(word)] != [fact]:
                continue
            at = chance.randrange(len(word) - 1)
            slip = chance.choice(
                [word[at + 1], "x" + word[at + 1], word[at] + word[at : at + 2], word[at : at + 2][::-1]]
            )
            found.append(fact in [memory.id for memory in store.search(word[:at] + slip + word[at + 2 :])])
    return f"{mean(found):.1%} of {len(found)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="", help="also search with this embedding model")
    model, data = parser.parse_args().model, load()
    batches = {"tuned on": data, "held out": data["held_out"]}
    questions = data["questions"] | data["held_out"]["questions"]
    print(f"{len(data['facts'])} facts among {len(data['memories'])} memories, {len(questions)} questions\n")
    print(f"| Search | {' | '.join(MEASURES)} |\n|---|{'---|' * len(MEASURES)}")
    with scratch_world() as world:
        for engine, search in engines(world, "search", data["memories"], model):
            rows = [measures(search(question), set(facts)) for question, facts in questions.items()]
            print(f"| {engine} | {' | '.join(f'{mean(column):.3f}' for column in zip(*rows, strict=True))} |")
        store = filled_store(world, "hook", data["memories"])
        print_hook_figures("Prompt hook", store, batches)
        print(f"\nA one-letter typo in a rare word finds its memory: {typos_found(store, data)}")
        if model:
            store.configure("search.model", model, "local")
            print_hook_figures("Prompt hook with embeddings", store, batches)


if __name__ == "__main__":
    main()
