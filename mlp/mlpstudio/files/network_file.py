"""The .mlp file: a zip of one JSON manifest and NumPy arrays. Nothing in it is ever run."""

import json
import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.errors import StudioError
from mlpstudio.files.atomic import replacing
from mlpstudio.files.contents import FORMAT, VERSION, Contents
from mlpstudio.files.parts import NUMERIC_KINDS, pack, unpack
from mlpstudio.model import Model

SUFFIX = ".mlp"
MANIFEST = "manifest.json"
MAX_UNPACKED_BYTES = 2 * 1024**3
MAX_MANIFEST_BYTES = 64 * 1024**2

# What each loaded file held beside its model, so that load, train and save loses nothing. The key
# is the data, which a restarted or rewound model shares.
_companions: WeakKeyDictionary[Dataset, dict[str, Any]] = WeakKeyDictionary()


class _Refusal(StudioError):
    """The file may be sound, but this program will not open it."""


def is_network_file(path: Path) -> bool:
    """By its name or, since it can be saved under any name, by what it holds."""
    if path.suffix.lower() == SUFFIX:
        return True
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return MANIFEST in archive.namelist()
    return False


def save(model: Model, path: str | PathLike[str]) -> None:
    """A model that came from `load` keeps the side runs and attachments of its file."""
    write(replace(Contents.of(model), **_companions.get(model.dataset, {})), Path(path))


def write(contents: Contents, path: Path) -> None:
    document, arrays = pack(contents)
    try:
        manifest = json.dumps(document, indent=1).encode()
    except TypeError as error:
        raise StudioError(f"Cannot write {path}: an attachment is not JSON ({error}).") from error
    size = len(manifest) + sum(array.nbytes + 128 for array in arrays.values())
    if size > MAX_UNPACKED_BYTES or len(manifest) > MAX_MANIFEST_BYTES:
        raise StudioError(f"Cannot write {path}: a network file holds at most 2 GB.")
    # Uncompressed: weights barely shrink, and compressing would take most of the time.
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(MANIFEST), manifest)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def load(path: str | PathLike[str]) -> Model:
    """Open a network file, ready to predict or to train on."""
    with _opened(Path(path)) as contents:
        model = contents.model()
    _companions[model.dataset] = {
        "side_runs": contents.side_runs,
        "attachments": contents.attachments,
    }
    return model


def read(path: str | PathLike[str]) -> Contents:
    """All that a network file holds. Every run in it is sure to give a model."""
    with _opened(Path(path)) as contents:
        for run in contents, *(side.contents for side in contents.side_runs):
            run.model()
    return contents


@contextmanager
def _opened(path: Path) -> Iterator[Contents]:
    """Whatever goes wrong, here or with the contents, becomes one sentence about the file."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise StudioError(f"Cannot open {path}: {error.strerror}.") from error
    with file:
        try:
            if file.read(2) != b"PK":
                raise _Refusal("is not an MLP Studio network file")
            with zipfile.ZipFile(file) as archive:
                yield _read(archive)
        except _Refusal as refusal:
            raise StudioError(f"{path.name} {refusal}.") from None
        except MemoryError:
            raise StudioError(f"There is not enough memory to open {path.name}.") from None
        except Exception as error:  # damage surfaces as a dozen types from zip, JSON and NumPy
            detail = f" ({str(error).rstrip('.')})" if isinstance(error, StudioError) else ""
            raise StudioError(f"{path.name} is damaged and cannot be opened{detail}.") from error


def _read(archive: zipfile.ZipFile) -> Contents:
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    if MANIFEST not in sizes:
        raise _Refusal("is not an MLP Studio network file")
    if sum(sizes.values()) > MAX_UNPACKED_BYTES or sizes[MANIFEST] > MAX_MANIFEST_BYTES:
        raise _Refusal(
            "unpacks to more than a network file may hold (2 GB, with 64 MB of settings)"
        )
    manifest = json.loads(archive.read(MANIFEST))
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise _Refusal("is not an MLP Studio network file")
    if manifest["version"] > VERSION:
        raise _Refusal(
            f"was saved by a newer MLP Studio (format {manifest['version']}, and this one reads "
            f"up to {VERSION}), so update the program to open it"
        )
    arrays = {
        name.removesuffix(".npy"): _read_array(archive, name)
        for name in sizes
        if name.endswith(".npy")
    }
    return unpack(manifest, arrays)


def _read_array(archive: zipfile.ZipFile, name: str) -> Array:
    with archive.open(name) as member:
        # Look at the header first, so that a false shape cannot claim memory.
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        stored = archive.getinfo(name).file_size - member.tell()
        if dtype.kind not in NUMERIC_KINDS or math.prod(shape) * dtype.itemsize != stored:
            raise StudioError(f"The part {name!r} is not an array of numbers.")
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)
