"""Light and dark looks, and the one colour code that every view uses."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import QByteArray, QObject, QSettings, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette, QPen, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

from mlpstudio_app.fonts import TEXT, face, system_text_size
from mlpstudio_app.restyling import Restyler

RESOURCES = Path(str(files("mlpstudio_resources")))
DIGITS = range(2, 10)  # nine tell any two single-precision numbers apart
LEAST_ROOM = QSize(1024, 576)  # what the layout needs of a screen, before zoom
ICON_INK = "#858da0"  # the colour that the SVG files are drawn in


@dataclass(frozen=True)
class Colours:
    page: str
    card: str
    field: str
    line: str
    faint: str
    muted: str
    text: str
    accent: str
    accent_soft: str
    on_accent: str
    warning: str
    warning_soft: str
    wrong: str
    training: str  # its curves; those of validation take the accent
    # After Okabe and Ito's colours for colour-blind viewers. The first two also mean − and +.
    classes: tuple[str, ...]

    @property
    def negative(self) -> str:
        return self.classes[0]

    @property
    def positive(self) -> str:
        return self.classes[1]

    def of_class(self, index: int) -> str:
        return self.classes[index % len(self.classes)]


# fmt: off
LIGHT = Colours(
    page="#eef0f5", card="#ffffff", field="#f2f4f8", line="#e0e4ec", faint="#b6bdcc",
    muted="#5f687c", text="#1c2233", accent="#6247d9", accent_soft="#ebe7fc", on_accent="#ffffff",
    warning="#8a4500", warning_soft="#fff1dc", wrong="#c8431a", training="#949db0",
    classes=("#ee8a12", "#1478c8", "#009e73", "#cc6fa8", "#c8431a", "#4dbbe8", "#b8ab00",
             "#4a5060", "#7b3fa0", "#8a5a2e", "#78a83c"),
)
DARK = Colours(
    page="#12141c", card="#1c1f2b", field="#272b3a", line="#323749", faint="#596079",
    muted="#9ca4ba", text="#e9ebf3", accent="#a492ff", accent_soft="#322d57", on_accent="#15122b",
    warning="#ffcf8c", warning_soft="#3d2f1b", wrong="#ff7d55", training="#727b94",
    classes=("#f7a234", "#3f9ff0", "#1fc496", "#e58cc2", "#f0663c", "#9ae0ff", "#ece04a",
             "#c3c8d6", "#b276e0", "#b98554", "#98cc58"),
)
# A projector washes out pale greys.
BRIGHT_LIGHT = replace(
    LIGHT, page="#dde1ea", field="#eceff5", line="#b4bbca", faint="#7d869b", muted="#2c3344",
    text="#000000", accent="#4023bb", accent_soft="#e0d9fc", warning="#663200", training="#7d869b",
)
BRIGHT_DARK = replace(
    DARK, page="#000000", card="#12141c", line="#4a516a", faint="#8189a3", muted="#d9ddea",
    text="#ffffff", accent="#bdb0ff", accent_soft="#3a3370", training="#9ca4ba",
)
# fmt: on


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT
        self.zoom = 1.0  # of type, lines and markers
        self.everyday_zoom = 1.0  # while not presenting
        self.density = 1.0  # the screen's pixels to one of Qt's
        self.digits = 3  # of the weights and working on show
        self.dark = self.presenting = False
        self._applied: tuple[Colours, float] | None = None
        self._restyler = Restyler()

    def choose(self, name: str) -> None:
        """`name` is "light", "dark" or "system"."""
        hints = QApplication.styleHints()
        schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
        hints.setColorScheme(schemes.get(name, Qt.ColorScheme.Unknown))  # title bars
        self.dark = schemes.get(name, hints.colorScheme()) == Qt.ColorScheme.Dark
        self._apply()

    def recall_digits(self) -> None:
        stored = str(QSettings().value("digits"))
        self.digits = next((count for count in DIGITS if str(count) == stored), 3)

    def show_digits(self, digits: int) -> None:
        QSettings().setValue("digits", digits)
        self.digits = digits
        self.changed.emit()

    def present(self, zoom: float | None) -> None:
        """High contrast at this zoom, or with None the everyday look."""
        self.presenting, self.zoom = zoom is not None, max(zoom or 1.0, self.everyday_zoom)
        self._apply()

    def suit(self, window: QWidget) -> None:
        """Take the density of the window's screen, and the system's text size as far as that
        screen has room for it."""
        screen, density = window.screen().size(), window.devicePixelRatio()
        room = min(screen.width() / LEAST_ROOM.width(), screen.height() / LEAST_ROOM.height())
        self.everyday_zoom = round(max(min(system_text_size(), room), 1), 2)
        if not self.presenting:
            self.zoom = self.everyday_zoom
        if density != self.density:
            self.density = density
            self.changed.emit()
        self._apply()

    @property
    def look(self) -> tuple[Colours, float, float]:
        """Pens and pictures that are kept must be made again when this changes."""
        return self.colours, self.zoom, self.density

    def _apply(self) -> None:
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        self.colours = ((LIGHT, DARK), (BRIGHT_LIGHT, BRIGHT_DARK))[self.presenting][self.dark]
        if self._applied == (self.colours, self.zoom):
            return
        first, self._applied = self._applied is None, (self.colours, self.zoom)
        if first:  # there are no widgets to restyle yet
            app.setStyle("Fusion")
            # The first sheet brings back the system's fonts for menus, lists and messages.
            app.setStyleSheet(self._style_sheet())
        app.setFont(font())
        app.setPalette(_palette(self.colours))
        if not first:
            self._restyler.set_style_sheet(app, self._style_sheet())
        self.changed.emit()

    def _style_sheet(self) -> str:
        sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
        # Rounded down, since Qt ignores a radius of more than half a side.
        sheet.template = re.sub(
            r"(\d+)px", lambda size: f"{int(int(size[1]) * self.zoom)}px", sheet.template
        )
        return sheet.safe_substitute(asdict(self.colours), icons=(RESOURCES / "icons").as_posix())

    @contextmanager
    def on_paper(self, zoom: float = 1.0) -> Iterator[None]:
        """Whatever is drawn meanwhile is drawn for a white page. Nobody is told."""
        before = self.colours, self.zoom
        self.colours, self.zoom = LIGHT, zoom
        try:
            yield
        finally:
            self.colours, self.zoom = before

    def dress(self, widget: QWidget) -> None:
        """Give one widget the present look, whatever the rest of the program wears."""
        widget.setPalette(_palette(self.colours))
        colours, size = self.colours, zoomed(13)
        inks = f"color: {colours.text}; alternate-background-color: {colours.field}"
        widget.setStyleSheet(f"QWidget {{ {inks}; font-size: {size}px; }}" + self._style_sheet())


theme = Theme()


def _palette(colours: Colours) -> QPalette:
    palette, role = QPalette(QColor(colours.field), QColor(colours.page)), QPalette.ColorRole
    for colour, roles in (
        (colours.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (colours.card, (role.Base, role.ToolTipBase)),
        (colours.field, (role.AlternateBase,)),
        (colours.accent, (role.Highlight, role.Link, role.Accent)),
        (colours.on_accent, (role.HighlightedText,)),
        (colours.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in role.WindowText, role.Text, role.ButtonText:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette


def zoomed(pixels: float) -> int:
    return round(pixels * theme.zoom)


def font(pixels: int = 13, bold: bool = False) -> QFont:
    result = face(TEXT, zoomed(pixels))
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return result


def pen(colour: str | QColor, width: float = 1, dashed: bool = False) -> QPen:
    """Its width is in pixels, whatever the units of the plot."""
    result = QPen(QColor(colour), width * theme.zoom * theme.density, c=Qt.PenCapStyle.RoundCap)
    result.setCosmetic(True)  # which counts the screen's own pixels
    if dashed:
        result.setDashPattern([3, 4])
    return result


def translucent(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def blank_pixmap(width: int, height: int) -> QPixmap:
    """Transparent, and sharp on screens of up to twice the usual density."""
    pixmap = QPixmap(2 * width, 2 * height)
    pixmap.setDevicePixelRatio(2)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap


def smooth_painter(pixmap: QPixmap) -> QPainter:
    painter = QPainter(pixmap)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    return painter


@lru_cache(maxsize=256)
def icon(name: str, colour: str, size: int = 24) -> QIcon:
    drawing = (RESOURCES / "icons" / f"{name}.svg").read_text(encoding="utf-8")
    renderer = QSvgRenderer(QByteArray(drawing.replace(ICON_INK, colour).encode()))
    result = QIcon()
    for side in size, 2 * size:
        pixmap = QPixmap(side, side)
        pixmap.fill(Qt.GlobalColor.transparent)
        with smooth_painter(pixmap) as painter:
            renderer.render(painter)
        result.addPixmap(pixmap)
    return result
