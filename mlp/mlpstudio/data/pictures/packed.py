"""Many pictures in one file or array: IDX, as MNIST comes, and NumPy's .npz."""

import gzip
import math
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib.npyio import NpzFile

from mlpstudio.arrays import Array
from mlpstudio.data.pictures.collection import Part, Pictures, check_amount
from mlpstudio.data.pictures.pixel_table import layout_of
from mlpstudio.data.readers import listed
from mlpstudio.errors import StudioError
from mlpstudio.provenance import legible

MAX_UNPACKED_MB = 800
_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """The file's bytes, whether it is gzipped or not."""
    name = legible(path.name)
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except (OSError, EOFError, zlib.error, struct.error, zipfile.BadZipFile) as error:
        reason = getattr(error, "strerror", None)
        problem = f"cannot be opened ({reason})" if reason else "is damaged or cut short"
        raise StudioError(f"{name} {problem}.") from error


def is_idx(start: bytes) -> bool:
    return len(start) > 3 and start[:2] == b"\0\0" and start[2] in _IDX_TYPES and 0 < start[3] < 5


def read_idx(path: Path) -> Pictures:
    """Either file of a pair. The other is sought beside it."""
    values = _idx_array(path)
    if values.ndim == 1:
        if not (images := _partner(path, "label", "image")):
            raise StudioError(f"{legible(path.name)} holds labels, with no images beside it.")
        return _with_idx_labels(images, _idx_array(images), path)
    return _with_idx_labels(path, values, _partner(path, "image", "label"))


def _with_idx_labels(path: Path, images: Array, labels: Path | None) -> Pictures:
    pictures = from_arrays(legible(path.name), images, labels and _idx_array(labels))
    return replace(pictures, paths=[path, labels] if labels else [path])


def _idx_array(path: Path) -> Array:
    with unpacked(path) as file:
        if not is_idx(start := file.read(4)):
            raise StudioError(f"{legible(path.name)} is not an IDX file.")
        shape = struct.unpack(f">{start[3]}I", file.read(4 * start[3]))
        kind = np.dtype(_IDX_TYPES[start[2]])
        check_amount(legible(path.name), shape[0], (*shape[1:], 1, 1)[: max(len(shape) - 1, 2)])
        size = math.prod(shape) * kind.itemsize
        _check_unpacked(legible(path.name), size)
        if len(data := file.read(size)) < size:
            raise EOFError
        file.read(1)  # at its end, a gzipped file is compared with its checksum
    return np.frombuffer(data, kind).reshape(shape)


def _partner(path: Path, own: str, other: str) -> Path | None:
    """train-images-idx3-ubyte.gz goes with train-labels.idx1-ubyte, however each is spelled."""

    def stem(name: str, word: str) -> str:
        return re.sub(rf"{word}s?|idx\d?|ubyte|\.gz$|[\W_]", "", name.lower())

    beside = (each for each in sorted(path.parent.iterdir()) if other in each.name.lower())
    wanted = stem(path.name, own)
    return next((one for one in beside if stem(one.name, other) == wanted and one.is_file()), None)


def _check_unpacked(name: str, size: int) -> None:
    if size > MAX_UNPACKED_MB * 10**6:
        raise StudioError(f"{name} is too large: the limit is {MAX_UNPACKED_MB} MB, unpacked.")


def read_npz(path: Path) -> Pictures:
    """Arrays are paired by their lengths. Those named for testing or validation are held out."""
    name = legible(path.name)
    with unpacked(path) as file, NpzFile(file, allow_pickle=False) as archive:  # type: ignore[arg-type]
        assert archive.zip
        _check_unpacked(name, sum(member.file_size for member in archive.zip.infolist()))
        try:
            arrays = {key: np.asarray(archive[key]) for key in archive}
        except (ValueError, MemoryError, RuntimeError) as error:
            pickled = "holds Python objects, which are never loaded since they can run code"
            raise StudioError(
                f"{name} {pickled if 'pickle' in str(error) else 'is damaged'}."
            ) from error
    parts: dict[Part, str] = {"test": r"(?<![a-z])test|test$", "validation": r"val(?!ue)"}
    held_out = {}
    for part, word in parts.items():
        own = {key: each for key, each in arrays.items() if re.search(word, key.lower())}
        if 0 < len(own) < len(arrays):
            held_out[part] = _paired(name, own)
            arrays = {key: each for key, each in arrays.items() if key not in own}
    return replace(_paired(name, arrays), paths=[path], held_out=held_out)


def _paired(name: str, arrays: dict[str, Array]) -> Pictures:
    images = max(arrays.values(), key=np.size, default=np.empty(0))
    if images.ndim < 2:
        raise StudioError(f"{name} holds no array of pictures, only {listed(list(arrays))}.")
    others = {key: each for key, each in arrays.items() if each is not images and each.ndim}
    fitting = [key for key, each in others.items() if len(each) == len(images)] or list(others)
    named = [key for key in fitting if re.search(r"label|target|class|^y|y$", key.lower())]
    if len(named or fitting) > 1:
        raise StudioError(f"In {name}, {listed(named or fitting)} could all be labels; keep one.")
    return from_arrays(name, images, others[(named or fitting)[0]] if fitting else None)


def from_arrays(name: str, images: Any, labels: Any = None) -> Pictures:
    """Channels may come first or last, and labels may be one-hot."""
    pixels = np.asarray(images)
    if pixels.dtype.kind not in "biuf" or not pixels.size:
        raise StudioError(f"{name} holds no pictures: they must be arrays of numbers.")
    if pixels.ndim == 2 and (layout := layout_of(pixels, certain=True)):
        pixels = layout.pictures(pixels)
    if pixels.ndim == 4 and pixels.shape[1] in (1, 3) and pixels.shape[3] not in (1, 3):
        pixels = pixels.transpose(0, 2, 3, 1)
    if pixels.ndim == 4 and pixels.shape[3] in (1, 4):
        pixels = pixels[..., 0] if pixels.shape[3] == 1 else pixels[..., :3]
    if pixels.ndim < 3 or pixels.shape[3:] not in ((), (3,)):
        raise StudioError(f"{name} holds an array of shape {pixels.shape}, which is not pictures.")
    check_amount(name, len(pixels), pixels.shape[1:])
    if labels is not None:
        labels = _one_each(name, np.asarray(labels), len(pixels))
    return Pictures(name, np.ascontiguousarray(_as_bytes(name, pixels)), labels)


def _one_each(name: str, labels: Array, count: int) -> Array:
    if labels.ndim == 2 and labels.shape[1] > 1 and np.isin(labels, (0, 1)).all():
        labels = labels.argmax(axis=1) if (labels.sum(axis=1) == 1).all() else labels
    if labels.size != count:
        raise StudioError(f"{name} has {count:,} pictures, but {labels.size:,} labels.")
    if labels.dtype.kind == "f":
        if not (np.isfinite(labels).all() and (labels == labels.round()).all()):
            raise StudioError(f"The labels of {name} must be classes: whole numbers or names.")
        labels = labels.astype(np.int64)
    return (
        np.char.decode(labels, errors="replace") if labels.dtype.kind == "S" else labels
    ).ravel()


def _as_bytes(name: str, pixels: Array) -> Array:
    """Values from 0 to 1, or beyond a byte's range, are stretched to fill it."""
    low, high = float(pixels.min()), float(pixels.max())
    if not math.isfinite(high - low):
        raise StudioError(f"{name} holds a pixel that is missing or infinite.")
    if pixels.dtype == np.uint8 and high != 1:
        return pixels
    low, high = min(low, 0), 255 if low >= 0 and 1 < high <= 255 else max(high, 1)
    result = np.empty(pixels.shape, np.uint8)
    for start in range(0, len(pixels), 1000):
        some = pixels[start : start + 1000].astype(float)
        result[start : start + 1000] = np.rint((some - low) * (255 / (high - low)))
    return result
