"""Replacing a file where the system refuses: Windows while it is open, and a sandbox from another mount."""

import errno
import os

import pytest

from kcpgit import files


@pytest.fixture
def refuse(monkeypatch):
    def refuse(times):
        refusals = iter(range(times))
        real_replace = os.replace

        def replace(source, target):
            if next(refusals, None) is not None:
                raise PermissionError(13, "Access is denied")
            real_replace(source, target)

        monkeypatch.setattr(files, "_REPLACE_PAUSES", (0, 0, 0))
        monkeypatch.setattr(os, "replace", replace)

    return refuse


def test_it_is_tried_again(tmp_path, refuse):
    refuse(3)
    files.replace(tmp_path / "page", b"new")
    assert (tmp_path / "page").read_bytes() == b"new"


def test_a_lasting_refusal_leaves_the_old_file_and_no_debris(tmp_path, refuse):
    (tmp_path / "page").write_bytes(b"old")
    refuse(4)
    with pytest.raises(PermissionError):
        files.replace(tmp_path / "page", b"new")
    assert (tmp_path / "page").read_bytes() == b"old"
    assert not list(tmp_path.glob(f"*{files.TEMPORARY_SUFFIX}"))


def test_a_commit_waits_for_whoever_reads_gits_index(world, store, monkeypatch):
    refusals = [PermissionError(13, "Access is denied")] * 2
    real_replace = os.replace

    def replace(source, target):
        if os.path.basename(target) == "index" and refusals:
            raise refusals.pop()
        real_replace(source, target)

    monkeypatch.setattr(files, "_REPLACE_PAUSES", (0, 0, 0))
    monkeypatch.setattr(os, "replace", replace)
    assert store.add("Staging resets every Monday.").commit
    assert not refusals and world.git(store.root, "status", "--porcelain") == ""


def test_a_staging_folder_on_another_mount_is_not_used(tmp_path, monkeypatch):
    real_replace = os.replace

    def replace(source, target):
        if os.path.dirname(source) != os.path.dirname(target):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        real_replace(source, target)

    monkeypatch.setattr(os, "replace", replace)
    files.replace(tmp_path / "page", b"new", staging=str(tmp_path / "staging"))
    assert (tmp_path / "page").read_bytes() == b"new"
    assert os.listdir(tmp_path / "staging") == []
