"""A teacher's text as Qt shows it, with its bold words and its formulas."""

import html
import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from mlpstudio.lessons.text import plain, split_at_formulas
from mlpstudio_app.theme import theme, zoomed
from mlpstudio_app.widgets.text import native_keys
from mlpstudio_app.widgets.typesetting.inline import formula_html

WIDEST_FORMULA = 250  # what the panel has room for


def type_size() -> int:
    """On a projector the zoom has enlarged it already."""
    return zoomed(13 if theme.presenting else 14)


def rich_text(text: str, pixels: int, ink: str, sharpness: float, widest: int, top: int = 0) -> str:
    """Everything else is escaped. A formula on a line of its own is centred."""

    def formula(source: str) -> str:
        picture = formula_html(source, pixels, ink, sharpness)
        if (width := re.search(r'" width="(\d+)"', picture)) and int(width[1]) > widest:
            picture = formula_html(source, pixels * widest / int(width[1]), ink, sharpness)
        return picture.replace("*", "&#42;")

    paragraphs: list[str] = []
    for line in filter(str.strip, text.splitlines()):
        pieces = split_at_formulas(line.strip())
        alone = pieces[::2] == ["", ""]
        pieces[::2] = (html.escape(native_keys(piece)) for piece in pieces[::2])
        pieces[1::2] = map(formula, pieces[1::2])
        words = re.sub(r"\*\*([^*]+)\*\*", r"<b>\1</b>", "".join(pieces))
        style = f"margin:{6 if paragraphs else top}px 0 0 0"
        paragraphs.append(
            f"<p{' align=center' * (alone and line != text)} style='{style}'>{words}</p>"
        )
    return "".join(paragraphs)


def bold(text: str) -> str:
    return "\n".join(f"**{line.replace('**', '')}**" for line in text.splitlines() if line.strip())


class Prose(QLabel):
    """It is hidden while it has nothing to say."""

    def __init__(self, name: str = "prose") -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setObjectName(name)
        self.setMinimumWidth(40)  # one long word must not widen the panel
        self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.words = ""
        self.hide()
        theme.changed.connect(self._set)

    def say(self, words: str) -> None:
        if words != self.words:
            self.words = words
            self._set()
            self.setAccessibleName(plain(words))
            self.setVisible(bool(words))

    def _set(self) -> None:
        ink, sharpness = theme.colours.text, self.devicePixelRatioF()
        self.setText(rich_text(self.words, type_size(), ink, sharpness, zoomed(WIDEST_FORMULA)))
