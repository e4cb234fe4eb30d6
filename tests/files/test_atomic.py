"""A file is wholly replaced or left as it was."""

import errno
import os
import subprocess
import sys

import pytest

from mlpstudio import StudioError
from mlpstudio.files.atomic import check_writable, replacing

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and permission bits")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "kept.mlp").write_bytes(b"old")
    return tmp_path / "kept.mlp"


def test_the_old_file_stands_until_the_new_one_is_whole(path):
    with replacing(path) as file:
        file.write(b"new")
        file.flush()
        assert path.read_bytes() == b"old"
    assert path.read_bytes() == b"new"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(OSError(errno.ENOSPC, "No space left"), StudioError), (KeyboardInterrupt, KeyboardInterrupt)],
)
def test_a_failed_write_leaves_the_old_file_and_no_draft(path, failure, seen):
    with pytest.raises(seen), replacing(path) as file:
        file.write(b"half")
        raise failure
    assert path.read_bytes() == b"old"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(("name", "words"), [(".", "a folder"), ("no/x.mlp", "does not exist")])
def test_an_impossible_place_is_named(tmp_path, name, words):
    with pytest.raises(StudioError, match=words):
        check_writable(tmp_path / name)


@posix_only
def test_a_link_is_written_through_and_permissions_are_kept(path):
    path.chmod(0o600)
    link = path.with_name("link.mlp")
    link.symlink_to(path)
    with replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


def test_a_process_that_dies_in_mid_write_leaves_the_old_file(path):
    before = path.read_bytes()
    dies = (
        "import os, pathlib, sys; from mlpstudio.files.atomic import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])) as file:\n"
        "    file.write(b'half'); file.flush(); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", dies, path]).returncode == 9
    assert path.read_bytes() == before


@pytest.mark.parametrize("refusals", [2, 99])
def test_windows_is_given_time_to_let_go_of_a_file(path, monkeypatch, refusals):
    replace, waits = type(path).replace, []

    def held_open(draft, target):
        if len(waits) >= refusals:
            return replace(draft, target)
        error = PermissionError(errno.EACCES, "Access is denied")
        error.winerror = 5
        raise error

    def write():
        with replacing(path) as file:
            file.write(b"new")

    monkeypatch.setattr(type(path), "replace", held_open)
    monkeypatch.setattr("time.sleep", waits.append)
    if refusals == 2:
        write()
    else:
        with pytest.raises(StudioError, match="close it there"):
            write()
    assert path.read_bytes() == (b"new" if refusals == 2 else b"old")
    assert sum(waits) < 2 and list(path.parent.iterdir()) == [path]


def test_a_folder_is_tried_and_not_merely_asked(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "open", refuse)
    with pytest.raises(StudioError, match="folder is read-only"):
        check_writable(tmp_path / "new.mlp")
