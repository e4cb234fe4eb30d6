"""Formulas in running text, as pictures that labels and printed documents can both show."""

import html
import math

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage, QPainter

from mlpstudio_app.widgets.typesetting.boxes import EM, line
from mlpstudio_app.widgets.typesetting.reader import Reader

LONGEST = 200  # characters; a longer formula would not fit on a line
MIDDLE = 0.2 * EM  # Qt lines a picture up by its middle, this far above the baseline


def formula_html(source: str, pixels: float, ink: str, sharpness: float = 2) -> str:
    """An <img> of `source`, for text whose type is `pixels` high. `sharpness` is the picture's
    pixels to one of the text's: the screen's density, or about 4 for paper."""
    if len(source) > LONGEST:
        return html.escape(source)
    box, scale = line(Reader(source, ink).pieces()), 1.15 * pixels / EM  # serifs look smaller
    half = max(box.above - MIDDLE, box.below + MIDDLE) * scale
    width, height = math.ceil(box.width * scale) + 2, 2 * math.ceil(half)
    size = round(width * sharpness), round(height * sharpness)
    image = QImage(*size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(sharpness * scale, sharpness * scale)
        box.paint(painter, 1 / scale, height / 2 / scale + MIDDLE)
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    data = buffer.data().toBase64().toStdString()
    return (
        f'<img src="data:image/png;base64,{data}" width="{width}" height="{height}" '
        f'alt="{html.escape(source)}" style="vertical-align: middle">'
    )
