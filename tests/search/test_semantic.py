import contextlib
import os
import shutil
import sqlite3
import sys
from pathlib import Path

import pytest

from kcpgit import Store, background
from kcpgit.operations import indexing
from tests.search.notes import fill, ids, note

MODEL = "Xenova/all-MiniLM-L6-v2"
DOWNLOADS = os.environ.get("HF_HOME") or str(Path.home() / ".cache/huggingface")


@pytest.fixture
def model_folder(world):
    hub = pytest.importorskip("huggingface_hub")
    folder = world.root / "model"
    folder.mkdir()
    try:
        for file in ("tokenizer.json", "onnx/model_quantized.onnx"):
            shutil.copy(hub.hf_hub_download(MODEL, file, cache_dir=f"{DOWNLOADS}/hub"), folder)
    except OSError as error:
        pytest.skip(f"{MODEL} cannot be downloaded: {error}")
    return folder


@pytest.fixture
def notes(store):
    note(store, "car", "The automobile needs new tyres.")
    note(store, "db", "Postgres listens on port 5433.")
    return store


def with_model(store, model):
    store.configure("search.model", str(model), "local")
    return Store.open(store.root)


def test_meaning_finds_what_words_do_not(notes, model_folder):
    assert notes.search("car wheels") == []
    store = with_model(notes, model_folder)
    assert ids(store.search("car wheels")) == ["car"]
    assert store.search("medieval poetry") == []


def test_each_text_is_embedded_once_and_never_by_a_write(notes, model_folder, monkeypatch):
    from kcpgit.search.embedding import Model

    with_model(notes, model_folder).search("warm up")
    embedded, embed = [], Model.embed
    monkeypatch.setattr(Model, "embed", lambda self, text: embedded.append(text) or embed(self, text))
    Store.open(notes.root).add("Backups run at night.")
    assert embedded == []
    for _ in range(2):
        Store.open(notes.root).search("backups")
    assert [text for text in embedded if text.endswith(".")] == ["Backups run at night."]


def test_damaged_vectors_are_made_again(notes, model_folder):
    with_model(notes, model_folder).search("warm up")
    (saved,) = Path(notes.checkout.shared_cache).glob("vectors/*")
    with contextlib.closing(sqlite3.connect(saved)) as database, database:
        database.execute("UPDATE vectors SET vector = zeroblob(length(vector))")
    assert ids(Store.open(notes.root).search("car wheels")) == ["car"]
    saved.write_bytes(b"rubbish" * 1000)
    assert ids(Store.open(notes.root).search("car wheels")) == ["car"]


def test_without_the_model_search_falls_back_and_says_so_once(notes, world):
    with_model(notes, world.root / "nowhere")
    first, second = (world.kcp(notes.root, "search", "postgres") for _ in range(2))
    assert first.stdout == second.stdout != ""
    assert ("keywords alone" in first.stderr, second.stderr) == (True, "")


def test_without_the_extra_the_notice_names_it(notes, monkeypatch):
    monkeypatch.setitem(sys.modules, "kcpgit.search.embedding", None)
    said = []
    store = Store.open(with_model(notes, MODEL).root, notify=said.append)
    assert ids(store.search("postgres")) == ["db"]
    assert "kcpgit[semantic]" in said[0]


def test_a_prompt_brings_up_a_paraphrase_and_chatter_nothing(notes, model_folder):
    prompt = "does the car need its tires replaced?"
    assert notes.relevant(prompt) == []
    with_model(notes, model_folder)
    hook = Store.open(notes.root, wait=False)
    assert ids(hook.relevant(prompt)) == ["car"]
    assert hook.relevant("ok, go on") == hook.relevant("medieval poetry") == []


@pytest.fixture
def jobs(monkeypatch):
    started = []
    monkeypatch.setattr(background, "start", lambda module, *arguments, cwd: started.append(arguments))
    return started


def test_a_hook_leaves_the_embedding_of_a_store_to_a_job(notes, model_folder, jobs, monkeypatch):
    prompt = "does the car need its tires replaced?"
    fill(notes, 10)
    with_model(notes, model_folder)
    assert Store.open(notes.root, wait=False).relevant(prompt) == []
    assert ids(Store.open(notes.root, wait=False).relevant("postgres port")) == ["db"]
    monkeypatch.setattr(os, "nice", lambda increment: 0)
    indexing.main(*jobs[0])
    assert ids(Store.open(notes.root, wait=False).relevant(prompt)) == ["car"]


def test_a_hook_leaves_a_download_to_a_job(notes, jobs, monkeypatch):
    def only_from_the_cache(repository, file, local_files_only):
        downloads.append(not local_files_only)
        raise FileNotFoundError(file)

    downloads = []
    monkeypatch.setattr("huggingface_hub.hf_hub_download", only_from_the_cache)
    with_model(notes, MODEL)
    assert ids(Store.open(notes.root, wait=False).relevant("postgres port")) == ["db"]
    assert (downloads, len(jobs)) == ([False], 1)
