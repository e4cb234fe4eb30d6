"""Full screen for a projector, one card at full size, and the Help menu's pages."""

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QTableView, QWidget

from mlpstudio.errors import StudioError
from mlpstudio_app.theme import theme, zoomed
from mlpstudio_app.widgets.boxes import Card, card_requests
from mlpstudio_app.widgets.commands import Command, add_commands
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.sheet import MEASURED_COLUMNS, set_widths
from mlpstudio_app.window.presenting.help import show_help
from mlpstudio_app.window.presenting.stage import Stage
from mlpstudio_app.window.tabs import Tabs

ROOM_FOR_DESIGNER = 1150  # the screen's width, before zoom, below which it starts folded


def zoom_for(screen: QSize) -> float:
    """1.25 at 1280x720 and 1.6 at 1920x1080: a finer screen gets both larger type and more room."""
    ratio = min(screen.width() / 1280, screen.height() / 720)
    return max(round(min(1.25 * ratio, 0.55 + 0.7 * ratio), 2), 1.0)


def _stretch(table: QTableView, factor: float) -> None:
    """A table keeps its columns' widths, which the user may have set, while its type changes."""
    lines, columns = table.verticalHeader(), table.horizontalHeader()
    lines.setDefaultSectionSize(round(lines.defaultSectionSize() * factor))
    count = min(columns.count() - columns.stretchLastSection(), MEASURED_COLUMNS)
    set_widths(table, [columns.sectionSize(at) * factor for at in range(count)])


class Presenter(QObject):
    def __init__(
        self, window: QMainWindow, tabs: Tabs, designer: QWidget, menus: dict[str, QMenu]
    ) -> None:
        super().__init__(window)
        self._window, self._tabs, self._folding = window, tabs, designer
        self._before = window.windowState(), True
        self._clicked_card: Card | None = None
        self.stage = Stage(tabs)
        _, self._present, self._designer, fill, self._back = add_commands(
            menus["View"],
            None,
            Command("&Present", self.toggle, "F5", "Full screen, large type and high contrast."),
            Command("Show the desi&gner", self._arrange, "F7", "Fold it away for more room."),
            Command(
                "&Fill the window with this plot",
                lambda: self.stage.toggle(self.card()),
                "F6",
                "The plot under the pointer, or else the one with the focus.",
            ),
            Command("&Back to the usual view", self._go_back, "Esc"),
        )
        for action in self._present, self._designer:
            action.setCheckable(True)
        self._designer.setChecked(True)
        self.card_actions: list[QAction] = [fill]  # the context menu of every card
        self._add_buttons()
        self._add_help(menus["Help"])
        self.stage.changed.connect(self._arrange)
        card_requests.fill.connect(self._fill)
        card_requests.menu.connect(self._offer)
        window.installEventFilter(self)
        self._arrange()

    def _add_buttons(self) -> None:
        self.fold = Button(
            "Designer", "Fold or unfold the designer (F7).", "quiet", "panel", zoomed(18)
        )
        self.fold.clicked.connect(self._designer.trigger)
        self._tabs.setCornerWidget(self.fold, Qt.Corner.TopRightCorner)

    def _add_help(self, menu: QMenu) -> None:
        window, earlier = self._window, menu.actions()
        add_commands(
            menu,
            Command("&Manual", self._show_manual, "Ctrl+F1"),
            Command("Keyboard &shortcuts", lambda: show_help(window, "Shortcuts"), "F1"),
            Command("&Glossary", lambda: show_help(window, "Glossary"), "Shift+F1"),
            None,
        )
        menu.addActions(earlier)  # which moves them to the end

    def _show_manual(self) -> None:
        from mlpstudio_app.window.presenting.manual import Manual  # its parser loads slowly

        Manual(self._window).show()

    def card(self) -> Card:
        """The card that a command is meant for."""
        if chosen := self._clicked_card or self.stage.card:
            return chosen
        cards = [each for each in self._tabs.current.findChildren(Card) if each.isVisible()]
        if not cards:
            raise StudioError("There is no plot on this tab yet.")
        focus = QApplication.focusWidget()
        return max(
            cards,
            key=lambda card: (
                card.fill_button.hasFocus(),
                card.underMouse(),
                focus is not None and card.isAncestorOf(focus),
                card.width() * card.height(),
            ),
        )

    def toggle(self) -> None:
        window = self._window
        if theme.presenting:
            self._leave()
            window.setWindowState(self._before[0])
            return
        self._before = window.windowState(), self._designer.isChecked()
        screen = window.screen().size()
        zoom = zoom_for(screen)
        if screen.width() / zoom < ROOM_FOR_DESIGNER:
            self._designer.setChecked(False)
        self._restyle(zoom)
        window.showFullScreen()

    def unfold_designer(self) -> None:
        self._designer.setChecked(True)
        self._arrange()

    def _leave(self) -> None:
        self._designer.setChecked(self._before[1])
        self._restyle(None)

    def _restyle(self, zoom: float | None) -> None:
        for table in self._window.findChildren(QTableView):
            _stretch(table, max(zoom or 1, theme.everyday_zoom) / theme.zoom)
        theme.present(zoom)
        self.fold.setIconSize(QSize(zoomed(18), zoomed(18)))
        self._arrange()

    def _go_back(self) -> None:
        self.stage.clear() if self.stage.card else self.toggle()

    def _arrange(self) -> None:
        filled = self.stage.card is not None
        self._folding.setVisible(self._designer.isChecked() and not filled)
        self._designer.setEnabled(not filled)
        self._present.setChecked(theme.presenting)
        self._back.setEnabled(theme.presenting or filled)  # otherwise Escape is left to others

    def _fill(self, card: Card) -> None:
        if card.window() is self._window:
            self.stage.toggle(card)

    def _offer(self, card: Card, at: QPoint) -> None:
        if card.window() is not self._window:
            return
        menu = QMenu(self._window)
        menu.addActions([self._back if card.filling else self.card_actions[0]])
        menu.addActions(self.card_actions[1:])
        self._clicked_card = card
        try:
            menu.exec(at)
        finally:
            self._clicked_card = None
            menu.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowStateChange and event.spontaneous():
            window = self._window
            if theme.presenting and not (window.isFullScreen() or window.isMinimized()):
                self._leave()  # the desktop has ended full screen
        elif event.type() == QEvent.Type.Close and theme.presenting:
            self.toggle()  # or the next launch would open on a full screen
        return False
