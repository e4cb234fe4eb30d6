"""The licences of everything that the stand-alone program carries, as one text."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

LICENCES = Path(__file__).parent / "licences"
RESOURCES = Path(__file__).parents[1] / "resources"
NOTICE = re.compile(r"LICEN[CS]E|COPYING|NOTICE|CREDITS|OFL", re.IGNORECASE)


def notices(binaries: Iterable[str]) -> str:
    libraries = _required_by("mlp-studio") | {"pyinstaller": metadata.distribution("pyinstaller")}
    titles = {f"{each.name} {each.version}": each for _, each in sorted(libraries.items())}
    sections = [
        ("MLP Studio is built with these libraries", "\n".join(titles)),
        ("Qt", _joined(LICENCES / name for name in ("Qt.txt", "LGPL-3.0.txt", "GPL-3.0.txt"))),
        (f"Python {sys.version.split()[0]}", _joined(_python_licence())),
        ("Data and fonts", _joined(_notices_among(sorted(RESOURCES.rglob("*"))))),
        *((title, _licence_of(library)) for title, library in titles.items()),
        *_system_packages(binaries),
    ]
    return "\n\n".join(f"{title}\n{'=' * len(title)}\n\n{text}" for title, text in sections)


def _required_by(name: str) -> dict[str, metadata.Distribution]:
    found = {}
    for requirement in map(Requirement, metadata.requires(name) or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            library = metadata.distribution(requirement.name)
            found |= {library.name.lower(): library} | _required_by(library.name)
    return found


def _licence_of(library: metadata.Distribution) -> str:
    files = _notices_among(Path(str(file.locate())) for file in library.files or ())
    named = library.metadata.get("License-Expression") or library.metadata.get("License")
    return _joined(files) or f"Licence: {named}"


def _notices_among(paths: Iterable[Path]) -> list[Path]:
    return [
        path
        for path in paths
        if NOTICE.search(path.name) and path.suffix not in (".py", ".pyc") and path.is_file()
    ]


def _python_licence() -> list[Path]:
    folders = Path(sys.base_prefix), Path(sysconfig.get_path("stdlib"))
    return [path for folder in folders for path in folder.glob("LICENSE*.txt")]


def _system_packages(binaries: Iterable[str]) -> Iterator[tuple[str, str]]:
    """On Debian and Ubuntu, PyInstaller also copies libraries from the system."""
    names = [f"*/{Path(path).name}" for path in binaries if path.startswith(("/lib", "/usr/lib"))]
    if names and shutil.which("dpkg"):
        owners = subprocess.run(["dpkg", "-S", *names], capture_output=True, text=True).stdout
        for package in sorted({line.split(":")[0] for line in owners.splitlines()}):
            yield package, _joined(Path("/usr/share/doc").glob(f"{package}/copyright"))


def _joined(paths: Iterable[Path]) -> str:
    return "\n\n".join(path.read_text("utf-8", errors="replace") for path in paths)
