"""The one way to write a file, which never costs users a file that they need."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mlpstudio.data.dataset import Schema
from mlpstudio.data.raw_rows import read_like
from mlpstudio.errors import ProtectedFile, StudioError
from mlpstudio.files.atomic import check_writable, replacing
from mlpstudio.files.signature import holds_network
from mlpstudio.provenance import TableFile, legible, permissions_of
from mlpstudio.tables.table import name_key


class ChangedOnDisk(ProtectedFile):
    """Something else has written the file since it was opened or saved here."""


class Stamp(NamedTuple):
    """Tells one state of a file from a later one."""

    place: str
    modified: int
    size: int

    @classmethod
    def of(cls, path: Path) -> "Stamp | None":
        with suppress(OSError):
            status = path.stat()
            return cls(os.path.realpath(path), status.st_mtime_ns, status.st_size)
        return None

    def is_outdated_by(self, later: "Stamp | None") -> bool:
        return later is not None and later.place == self.place and later != self


def outcome(path: Path) -> str:
    """The word for what writing `path` will do. Ask before it is written."""
    return "Replaced" if Stamp.of(path) else "Saved"


class Guard:
    """For a file that is made from some data sets and from other `inputs`. It replaces neither
    those inputs nor the tables behind the data, and is no more open than any of them."""

    def __init__(
        self,
        *schemas: Schema,
        inputs: Iterable[Path | None] = (),
        force: bool = False,
        network: bool = False,  # whether the file is a network file, the only thing to replace one
        seen: Stamp | None = None,  # the file as it was when this work was opened or saved
    ) -> None:
        self._inputs = [path for path in inputs if path and Stamp.of(path)]
        self._force, self._network, self._seen = force, network, seen
        self._permissions = permissions_of(*self._inputs)
        self._schemas = schemas
        for schema in schemas:
            self._permissions &= schema.origin.files.permissions

    def check(self, path: Path) -> None:
        """Refuse now what `writing` would refuse later, before a long job is spent on it."""
        check_writable(path)
        self._protect(path)

    @contextmanager
    def writing(self, path: Path) -> Iterator[BinaryIO]:
        with replacing(path, self._permissions) as file:
            self._protect(path)
            yield file

    def _protect(self, path: Path) -> None:
        if self._force or not path.exists():
            return
        if self._seen and self._seen.is_outdated_by(Stamp.of(path)):
            raise ChangedOnDisk(f"Cannot write {path}: it has changed since it was opened.")
        if any(path.samefile(source) for source in self._inputs):
            loss = "a file that is being read"
        elif holds_network(path):
            loss = "" if self._network else "a network file"
        else:
            is_table = any(_is_table_of(schema, path) for schema in self._schemas)
            loss = "the table that the network learns from" if is_table else ""
        if loss:
            raise ProtectedFile(f"Cannot write {path}: that would overwrite {loss}.")


def _is_table_of(schema: Schema, path: Path) -> bool:
    """By its place, which outlasts an edit, or by its content, which outlasts a move. After both,
    by its name and columns."""
    tables = schema.origin.files.tables
    if not (tables or schema.origin.columns):  # the data came from no file
        return False
    found = TableFile.of(path)
    if any(table.place == found.place or table.checksum == found.checksum for table in tables):
        return True
    names = {name.casefold() for name in (schema.name, *(table.name for table in tables))}
    namesake = not names.isdisjoint({found.name.casefold(), legible(path.name).casefold()})
    return namesake and _has_columns_of(schema, path)


def _has_columns_of(schema: Schema, path: Path) -> bool:
    """Most of them, and no predictions beside them."""
    try:
        found = {name_key(column.name) for column in read_like(schema, path).columns}
    except StudioError:
        return False
    own = set(map(name_key, schema.origin.columns))
    answered = any(name.startswith("prediction") for name in found - own)
    return 2 * len(own & found) > len(own) and not answered
