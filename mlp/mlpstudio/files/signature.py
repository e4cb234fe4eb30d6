"""Knowing a network file by what it holds, since it can be saved under any name."""

import zipfile
from contextlib import suppress
from pathlib import Path

MANIFEST = "manifest.json"
FORMAT = "mlp-studio-network"


def holds_network(path: Path) -> bool:
    with suppress(Exception):  # a foreign or damaged zip surfaces as a dozen types
        if path.is_file():
            with zipfile.ZipFile(path) as archive, archive.open(MANIFEST) as manifest:
                return FORMAT.encode() in manifest.read(2**16)
    return False
