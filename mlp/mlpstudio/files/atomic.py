"""Writing a file so that it is either wholly replaced or left as it was. Writers use `Guard`."""

import os
import secrets
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from mlpstudio.errors import StudioError
from mlpstudio.provenance import OPEN_TO_ALL

# What Windows answers while another program has the file open. A virus scanner soon lets go.
HELD_OPEN = 5, 32, 33
RETRY_SECONDS = 0.02, 0.05, 0.1, 0.2, 0.4, 0.8


def check_writable(path: Path) -> None:
    """Refuse now what `replacing` would refuse later, before a long job is spent on it."""
    # Only making a file shows that a folder takes one: on Windows, `os.access` passes them all.
    with _draft(path, 0o600):
        pass


@contextmanager
def replacing(path: Path, permissions: int = OPEN_TO_ALL) -> Iterator[BinaryIO]:
    """The file gets the permissions of the one that it replaces, but none beyond those given."""
    with _draft(path, permissions) as (file, target):
        yield file
        file.flush()
        os.fsync(file.fileno())
        file.close()
        _replace(Path(file.name), target)


@contextmanager
def _draft(path: Path, permissions: int) -> Iterator[tuple[BinaryIO, Path]]:
    target = Path(os.path.realpath(path))  # write through a link instead of replacing it
    draft = target.parent / f".{secrets.token_hex(8)}.tmp"
    try:
        old_mode = _mode_of_replaceable(path, target)
        mode = permissions & (0o666 if old_mode is None else old_mode)
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if old_mode is not None:
                with suppress(OSError):  # a memory stick has no permissions
                    draft.chmod(mode)  # whatever the umask
            yield file, target
    except OSError as error:
        raise StudioError(f"Cannot write {path}: {_cause(error)}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _mode_of_replaceable(path: Path, target: Path) -> int | None:
    try:
        mode = path.stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        if target.parent.is_dir():
            return None
        raise StudioError(f"Cannot write {path}: its folder does not exist.") from None
    if not stat.S_ISREG(mode):
        kind = "a folder" if stat.S_ISDIR(mode) else "not an ordinary file"
        raise StudioError(f"Cannot write {path}: it is {kind}.")
    if not os.access(path, os.W_OK):
        raise StudioError(f"Cannot write {path}: it is read-only.")
    return stat.S_IMODE(mode)


def _replace(draft: Path, target: Path) -> None:
    for seconds in RETRY_SECONDS:
        try:
            draft.replace(target)
            return
        except OSError as error:
            if not _is_held_open(error):
                raise
            time.sleep(seconds)
    draft.replace(target)


def _is_held_open(error: OSError) -> bool:
    return getattr(error, "winerror", None) in HELD_OPEN


def _cause(error: OSError) -> str:
    if _is_held_open(error):
        return "another program has it open, so close it there and try again"
    if isinstance(error, PermissionError):
        return "its folder is read-only"
    return error.strerror or str(error)
