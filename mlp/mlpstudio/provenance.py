"""Which files some rows came from, so that no output replaces them or is more open than they."""

import os
import sys
import zlib
from pathlib import Path

from pydantic import Field

from mlpstudio.spec import Spec

SAMPLE_BYTES = 2**16
OPEN_TO_ALL = 0o777


def legible(name: str) -> str:
    """A file's name may hold bytes that are no text, which can be neither shown nor stored."""
    return name.encode(errors="replace").decode()


def permissions_of(*paths: Path) -> int:
    """The most that a file made from these may allow."""
    allowed = OPEN_TO_ALL
    for status in (path.stat() for path in paths if path.is_file() or path.is_dir()):
        allowed &= status.st_mode | 0o700
        if sys.platform != "win32" and status.st_gid != os.getegid():
            # The new file's group is then other people than this file's.
            allowed &= 0o707 | (status.st_mode & 0o007) << 3
    return allowed


class TableFile(Spec):
    """Enough to know a file again after an edit or a move. Its folder could name a person."""

    name: str
    checksum: int  # of its size and its first bytes
    place: int  # a checksum of its whole path

    @classmethod
    def of(cls, path: Path) -> "TableFile":
        with path.open("rb") as file:
            checksum = zlib.crc32(b"%d %b" % (path.stat().st_size, file.read(SAMPLE_BYTES)))
        path = path.resolve()
        place = zlib.crc32(os.fsencode(str(path).casefold()))
        return cls(name=legible(path.name), checksum=checksum, place=place)


class Provenance(Spec):
    tables: tuple[TableFile, ...] = ()
    permissions: int = Field(default=OPEN_TO_ALL, exclude=True)  # true on this computer only

    @classmethod
    def of(cls, *paths: Path | None) -> "Provenance":
        """None stands for rows that came from no file."""
        files = [path for path in paths if path and path.is_file()]
        return cls(tables=tuple(map(TableFile.of, files)), permissions=permissions_of(*files))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Provenance) and self._contents() == other._contents()

    def __hash__(self) -> int:
        return hash(self._contents())

    def _contents(self) -> tuple[tuple[str, int], ...]:
        return tuple((table.name, table.checksum) for table in self.tables)
