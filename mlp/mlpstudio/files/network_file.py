"""The .mlp file: a zip of one JSON manifest and NumPy arrays. Nothing in it is ever run."""

import json
import math
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.errors import StudioError
from mlpstudio.files.contents import VERSION, Attachment, Contents, SideRun
from mlpstudio.files.guard import Guard, Stamp
from mlpstudio.files.parts import NUMERIC_KINDS, pack, unpack
from mlpstudio.files.signature import FORMAT, MANIFEST, holds_network
from mlpstudio.files.stacked import Arrays, Stacked
from mlpstudio.model import Model
from mlpstudio.provenance import permissions_of
from mlpstudio.training.checkpoints.recorder import BUDGET_BYTES

SUFFIX = ".mlp"
MAX_UNPACKED_BYTES = 2 * 1024**3
MAX_MANIFEST_BYTES = 64 * 1024**2


@dataclass
class _Loaded:
    """What a file held beside its model, so that load, train and save loses nothing."""

    side_runs: tuple[SideRun, ...] = ()
    attachments: Mapping[str, Attachment] = field(default_factory=dict)
    stamp: Stamp | None = None


# The key is the data, which a restarted or rewound model shares.
_loaded: WeakKeyDictionary[Dataset, _Loaded] = WeakKeyDictionary()


class _Refusal(StudioError):
    """The file may be sound, but this program will not open it."""


def is_network_file(path: Path) -> bool:
    """By its name, so that a damaged one is called damaged, or else by what it holds."""
    return path.suffix.lower() == SUFFIX or holds_network(path)


def save(model: Model, path: str | PathLike[str], *, force: bool = False) -> None:
    """A model that came from `load` keeps the side runs and attachments of its file. Only with
    `force` does it replace its table, or that file after something else has written it."""
    loaded = _loaded.get(model.dataset, _Loaded())
    stamp = write(_contents_of(model), path, force=force, seen=loaded.stamp)
    if loaded.stamp and loaded.stamp.is_outdated_by(stamp):
        loaded.stamp = stamp


def write(
    contents: Contents, path: str | PathLike[str], *, force: bool = False, seen: Stamp | None = None
) -> Stamp | None:
    """`seen` is the stamp of an earlier reading or writing, after which the file must not have
    changed. The new stamp is returned."""
    path = Path(path)
    try:
        manifest, arrays = _packed(contents)
    except StudioError as error:
        raise StudioError(f"Cannot write {path}. {error}") from error
    guard = Guard(*contents.schemas, force=force, network=True, seen=seen)
    # Uncompressed: weights barely shrink, and compressing would take most of the time.
    with guard.writing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(MANIFEST), manifest)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                if isinstance(array, Stacked):
                    array.write(member)
                else:
                    np.lib.format.write_array(member, array, allow_pickle=False)
    return Stamp.of(path)


def check_savable(model: Model) -> int:
    """Refuse now a model that could not be saved once it is trained. It returns how many bytes
    the file needs at least."""
    contents = _contents_of(model)
    manifest, arrays = _packed(contents)
    size, timeline = _size(manifest, arrays), contents.timeline
    missing = model.committee.size - model.committee.count
    size += missing * (model.network.state.nbytes + len(model.dataset))
    # Training adds the best and the latest epoch, and others as far as the budget goes.
    _check_size(manifest, size - timeline.nbytes + max(3 * timeline.latest.nbytes, BUDGET_BYTES))
    return size


def _contents_of(model: Model) -> Contents:
    loaded = _loaded.get(model.dataset, _Loaded())
    return replace(Contents.of(model), side_runs=loaded.side_runs, attachments=loaded.attachments)


def _packed(contents: Contents) -> tuple[bytes, Arrays]:
    document, arrays = pack(contents)
    try:
        manifest = json.dumps(document).encode()  # indenting is ten times slower
    except (TypeError, ValueError) as error:
        raise StudioError(f"An attachment is not JSON ({error}).") from error
    _check_size(manifest, _size(manifest, arrays))
    return manifest, arrays


def _size(manifest: bytes, arrays: Arrays) -> int:
    return len(manifest) + sum(array.nbytes + 128 for array in arrays.values())


def _check_size(manifest: bytes, size: int) -> None:
    if len(manifest) > MAX_MANIFEST_BYTES:
        raise StudioError(
            "A network file holds at most 64 MB of names and categories, so leave out columns of "
            "long texts."
        )
    if size > MAX_UNPACKED_BYTES:
        raise StudioError(
            "A network file holds at most 2 GB, so use fewer rows, columns or parameters."
        )


def load(path: str | PathLike[str]) -> Model:
    """Open a network file, ready to predict or to train on."""
    stamp = Stamp.of(Path(path))
    with _opened(Path(path)) as contents:
        model = contents.model()
    _loaded[model.dataset] = _Loaded(contents.side_runs, contents.attachments, stamp)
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
                yield _read(archive).with_permissions(permissions_of(path))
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
