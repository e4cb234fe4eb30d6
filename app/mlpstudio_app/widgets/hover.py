"""The card that follows the pointer over a plot."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QFrame, QLabel, QLayout, QWidget

from mlpstudio_app.widgets.boxes import column
from mlpstudio_app.widgets.text import label, shortened

GAP = 16


class HoverCard(QFrame):
    """Unlike a tooltip, it appears at once and keeps up with a run."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self._owner = owner
        self.setObjectName("hover")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.heading, self.picture, self.details = label(look="title"), QLabel(), label()
        layout = column(self.heading, self.picture, self.details, spacing=3, margin=8)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.hide()
        owner.destroyed.connect(self.deleteLater)

    def tell(self, at: QPoint, lines: Sequence[str], picture: QPixmap | None = None) -> None:
        """Show beside a point of the owner. The first line is the heading; no lines hide it."""
        if not lines:
            self.hide()
            return
        window = self._owner.window()
        if self.parent() is not window:  # so that it may reach beyond its owner
            self.setParent(window)
        heading, *details = (shortened(line, 70) for line in lines)
        self.heading.setText(heading)
        self.details.setText("\n".join(details))
        self.details.setVisible(bool(details))
        self.picture.setPixmap(picture or QPixmap())
        self.picture.setVisible(picture is not None)
        self.adjustSize()
        at = self._owner.mapTo(window, at)
        fits = at.x() + GAP + self.width() < window.width()
        self.move(
            at.x() + GAP if fits else max(at.x() - GAP - self.width(), 0),
            max(min(at.y() + GAP, window.height() - self.height() - 4), 0),
        )
        self.raise_()
        self.show()
