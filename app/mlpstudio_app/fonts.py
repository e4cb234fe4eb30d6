"""The two faces that ship with the program, so that text takes the same room on every system."""

import sys
from functools import cache
from importlib.resources import files

from PySide6.QtGui import QFont, QFontDatabase, QFontInfo

TEXT, FORMULAS = "DejaVu Sans", "TeX Gyre Pagella"
# Common faces with much the same widths, for a drawing that is opened where ours are missing.
STAND_INS = {TEXT: "Verdana, sans-serif", FORMULAS: "'Palatino Linotype', Palatino, P052, serif"}
USUAL_PIXELS = {"win32": 12, "darwin": 13}  # of each system's own type; GNOME's is 15


@cache
def _load() -> None:
    for file in (files("mlpstudio_resources") / "fonts").iterdir():
        if file.name.endswith((".ttf", ".otf")):
            QFontDatabase.addApplicationFontFromData(file.read_bytes())


def face(family: str, pixels: int) -> QFont:
    """A letter that it lacks comes from the text face, or else from the system's fonts."""
    _load()
    font = QFont([family, TEXT])
    font.setPixelSize(pixels)
    # Full hinting rounds each letter's width, and every system rounds in its own way.
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return font


def system_text_size() -> float:
    """How much larger the user has made the system's type than it comes."""
    system = QFontInfo(QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont))
    return max(system.pixelSize() / USUAL_PIXELS.get(sys.platform, 15), 1)
