"""Builds the stand-alone program for this system, and packs it for handing out.

dist/mlp-studio/ is the program. Beside it go an installer and a zip on Windows, a disk image on
macOS, and an archive on Linux.
"""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image

from mlpstudio import __version__

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, DIST = ROOT / "build" / "bundle", ROOT / "dist"
PROGRAM = DIST / "mlp-studio"
NAME = "MLP Studio"
FILE_TYPES = {"mlp": "MLP Studio network", "lesson": "MLP Studio lesson"}


def draw_icons() -> None:
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(ROOT / "resources" / "mlpstudio_resources" / "icons" / "app.svg"))
    reader.setScaledSize(QSize(1024, 1024))
    reader.read().save(str(BUILD / "icon.png"))
    with Image.open(BUILD / "icon.png") as picture:
        picture.save(BUILD / "icon.ico")
        picture.save(BUILD / "icon.icns")


def freeze() -> None:
    places = ["--distpath", DIST, "--workpath", BUILD]
    options = ["--noconfirm", "--log-level", "WARN", *places, HERE / "mlp-studio.spec"]
    subprocess.run([sys.executable, "-m", "PyInstaller", *options], check=True)
    shutil.copy(BUILD / "NOTICES.txt", PROGRAM)


def pack_for_windows(stem: Path) -> None:
    shutil.make_archive(str(stem), "zip", DIST, PROGRAM.name)
    # The uninstaller names each file, so that it leaves whatever a user saved among them.
    inside = [path.relative_to(PROGRAM) for path in sorted(PROGRAM.rglob("*"), reverse=True)]
    removals = (
        f'{"RMDir" if (PROGRAM / path).is_dir() else "Delete"} "$INSTDIR\\{path}"'
        for path in inside
    )
    (BUILD / "remove.nsh").write_text("\n".join(removals), "utf-8-sig")
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    makensis = shutil.which("makensis") or shutil.which("makensis", path=usual)
    if makensis is None:
        sys.exit("The zip is ready. The installer needs NSIS: winget install NSIS.NSIS")
    values = {
        "VERSION": __version__,
        "PROGRAM": PROGRAM,
        "BUILD": BUILD,
        "OUT": f"{stem}-setup.exe",
    }
    definitions = [f"-D{name}={value}" for name, value in values.items()]
    subprocess.run([makensis, "-V2", *definitions, HERE / "installer.nsi"], check=True)


def pack_for_macos(stem: Path) -> None:
    disk = BUILD / "disk"
    shutil.rmtree(disk, ignore_errors=True)
    shutil.copytree(DIST / f"{NAME}.app", disk / f"{NAME}.app", symlinks=True)
    shutil.copy(BUILD / "NOTICES.txt", disk)
    (disk / "Applications").symlink_to("/Applications")
    options = ["-volname", NAME, "-srcfolder", disk, "-format", "UDZO", "-ov", f"{stem}.dmg"]
    subprocess.run(["hdiutil", "create", *options], check=True)


def pack_for_linux(stem: Path) -> None:
    # Only Python's own libraries: stripping breaks those that were patched to go into a wheel.
    python = [
        path for path in PROGRAM.rglob("*.so*") if "python3" in str(path.relative_to(PROGRAM))
    ]
    subprocess.run(["strip", "--strip-unneeded", *python], check=True)
    shutil.copytree(HERE / "linux", PROGRAM, dirs_exist_ok=True)
    with Image.open(BUILD / "icon.png") as picture:
        picture.resize((256, 256)).save(PROGRAM / "mlp-studio.png")
    shutil.make_archive(str(stem), "gztar", DIST, PROGRAM.name)


def main() -> None:
    system, pack = {
        "win32": ("windows", pack_for_windows),
        "darwin": ("macos", pack_for_macos),
        "linux": ("linux", pack_for_linux),
    }[sys.platform]
    BUILD.mkdir(parents=True, exist_ok=True)
    draw_icons()
    freeze()
    pack(DIST / f"mlp-studio-{__version__}-{system}-{platform.machine().lower()}")


if __name__ == "__main__":
    main()
