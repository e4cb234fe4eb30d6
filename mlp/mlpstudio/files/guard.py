"""The one way to write a file, which never costs users a file that they need."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mlpstudio.data.dataset import Schema
from mlpstudio.errors import ProtectedFile
from mlpstudio.files.atomic import check_writable, replacing
from mlpstudio.files.signature import holds_network
from mlpstudio.provenance import TableFile, legible, permissions_of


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
        self._tables: list[TableFile] = []
        for schema in schemas:
            self._permissions &= schema.origin.files.permissions
            self._tables += schema.origin.files.tables
            if schema.origin.columns:  # data from a table bears its name
                self._tables.append(TableFile(name=schema.name))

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
            loss = "the table that the network learns from" if self._is_table(path) else ""
        if loss:
            raise ProtectedFile(f"Cannot write {path}: that would overwrite {loss}.")

    def _is_table(self, path: Path) -> bool:
        """By its name, which outlasts an edit, or by its content, which outlasts a move."""
        names = {legible(each.name).casefold() for each in (path, path.resolve())}
        checksum = TableFile.of(path).checksum if self._tables else None
        return any(
            table.name.casefold() in names or table.checksum == checksum for table in self._tables
        )
