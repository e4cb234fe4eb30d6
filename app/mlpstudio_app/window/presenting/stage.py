"""One card over the whole of the tabs. Its own tab stays shown beneath, and so keeps drawing."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from mlpstudio_app.widgets.boxes import Card, column


class Stage(QWidget):
    changed = Signal()

    def __init__(self, tabs: QWidget) -> None:
        super().__init__(tabs.parentWidget(), autoFillBackground=True)
        self.card: Card | None = None
        self._tabs, self._box = tabs, column(margin=8)
        self._stand_in = QWidget(self)  # keeps the card's place in its tab
        self._stand_in.hide()
        self.setLayout(self._box)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.hide()
        tabs.installEventFilter(self)
        self._stand_in.installEventFilter(self)

    def toggle(self, card: Card) -> None:
        wanted = card is not self.card
        self.clear()
        if not wanted:
            return
        by_keyboard = card.fill_button.hasFocus()
        self.window().setFocus()
        self._stand_in.setSizePolicy(card.sizePolicy())
        _swap(card, self._stand_in)
        self._stand_in.show()
        self._box.addWidget(card)
        card.show()
        card.installEventFilter(self)
        self.card, card.filling = card, True
        self._tabs.setEnabled(False)  # so that Tab stops at nothing that is covered
        self.setGeometry(self._tabs.geometry())
        self.show()
        self.raise_()
        if by_keyboard:
            card.fill_button.setFocus()
        self.changed.emit()

    def clear(self) -> None:
        card, self.card = self.card, None
        if card is None:
            return
        focus, hidden = QApplication.focusWidget(), card.isHidden()
        card.removeEventFilter(self)
        card.filling = False
        self.window().setFocus()
        self._tabs.setEnabled(True)
        self._box.removeWidget(card)
        _swap(self._stand_in, card)
        card.setVisible(not hidden)
        self._stand_in.setParent(self)
        self.hide()
        if focus is not None and card.isAncestorOf(focus) and focus.isVisible():
            focus.setFocus()
        self.changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self.card is not None:
            if event.type() == QEvent.Type.Hide and not event.spontaneous():
                QTimer.singleShot(0, self, self._clear_if_left)
            elif watched is self._tabs and event.type() in (QEvent.Type.Resize, QEvent.Type.Move):
                self.setGeometry(self._tabs.geometry())
        return False

    def _clear_if_left(self) -> None:
        """Another tab or page has come up, or the tab has put the card away."""
        if self.card and (self.card.isHidden() or not self._stand_in.isVisibleTo(self._tabs)):
            self.clear()


def _swap(old: QWidget, new: QWidget) -> None:
    parent = old.parentWidget()
    if isinstance(parent, QSplitter):
        sizes = parent.sizes()
        parent.replaceWidget(parent.indexOf(old), new)
        parent.setSizes(sizes)
    elif parent is not None and (layout := parent.layout()) is not None:
        layout.replaceWidget(old, new)
