"""What a tab would show of some model, drawn for paper where nobody sees it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

from mlpstudio.errors import StudioError
from mlpstudio.model import Model
from mlpstudio_app.handouts.pictures import catch_up, finish_drawing, record
from mlpstudio_app.handouts.svg import Recording, portable, rasterized
from mlpstudio_app.plots.plot import Plot
from mlpstudio_app.restyling import resume_painting
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.jobs import run_job
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import Card
from mlpstudio_app.workspace import Workspace

SIZE, SHARPNESS = QSize(940, 500), 2
Cards = list[tuple[QRect, Recording]]


def picture_of_tab(
    window: QWidget, model: Model, build: Callable[[Document], Workspace], view: Mapping[str, Any]
) -> QImage | None:
    """Its cards without their controls."""
    cards = _recorded(window, model, build, view)
    return run_job("Drawing…", lambda _: _composed(cards)) if cards else None


def _recorded(
    window: QWidget, model: Model, build: Callable[[Document], Workspace], view: Mapping[str, Any]
) -> Cards:
    """The window is not painted meanwhile, since it would be in the colours of paper."""
    window.setUpdatesEnabled(False)
    document = Document(model)
    try:
        with theme.on_paper():
            catch_up()
            tab = build(document)
            tab.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            tab.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
            tab.resize(SIZE)
            try:
                catch_up()
                theme.dress(tab)
                tab.show()
                with suppress(StudioError):  # the tab's usual view will do
                    tab.set_up(view)
                finish_drawing(tab, document)
                for plot in tab.findChildren(Plot):
                    plot.grab()  # an axis learns how much room it needs only by painting
                    catch_up()
                finish_drawing(tab, document)
                return _cards_of(tab)
            finally:
                tab.hide()
                tab.deleteLater()
    finally:
        document.stop_jobs()
        document.deleteLater()
        resume_painting(window)


def _cards_of(tab: Workspace) -> Cards:
    cards = []
    for card in tab.findChildren(Card):
        if card.isVisibleTo(tab):
            with suppress(StudioError):  # it has nothing to show yet
                cards.append((QRect(card.mapTo(tab, QPoint()), card.size()), record(card)))
    return cards


def _composed(cards: Cards) -> QImage:
    pictures, page = [], QRectF()
    for room, recording in cards:
        picture, size = rasterized(portable(recording), SHARPNESS), recording.size
        if size.height() > 2 * room.height():  # a long table: its top, not a thumbnail
            share = room.height() / size.height()
            picture = picture.copy(0, 0, picture.width(), round(share * picture.height()))
            size = QSize(size.width(), room.height())
        size = size.scaled(size.boundedTo(room.size()), Qt.AspectRatioMode.KeepAspectRatio)
        place = QRectF(room.topLeft(), size)
        pictures.append((place, picture))
        page |= place
    image = QImage((page.size() * SHARPNESS).toSize(), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.scale(SHARPNESS, SHARPNESS)
        painter.translate(-page.topLeft())
        for place, picture in pictures:
            painter.drawImage(place, picture)
    return image
