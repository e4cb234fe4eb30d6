"""Writing a file so that it is either wholly replaced or left as it was."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from mlpstudio.errors import StudioError


def check_writable(path: Path) -> None:
    """Refuse now what `replacing` would refuse later, before a long job is spent on it."""
    if path.is_dir():
        raise StudioError(f"Cannot write {path}: it is a folder.")
    if not path.resolve().parent.is_dir():
        raise StudioError(f"Cannot write {path}: its folder does not exist.")
    if path.exists() and not path.is_file():
        raise StudioError(f"Cannot write {path}: it is not an ordinary file.")
    if not os.access(path if path.exists() else path.resolve().parent, os.W_OK):
        raise StudioError(f"Cannot write {path}: it is read-only.")


def same_file(one: Path, other: Path) -> bool:
    """Whether both exist and are one file, by whatever names or links."""
    return one.exists() and other.exists() and one.samefile(other)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    target = path.resolve()  # write through a link instead of replacing it
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        check_writable(path)
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise StudioError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
