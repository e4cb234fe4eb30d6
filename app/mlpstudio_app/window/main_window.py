"""The designer on the left, the tabs on the right, and the transport under them."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow

from mlpstudio.lessons import SUFFIX as LESSON_SUFFIX
from mlpstudio.model import Model
from mlpstudio_app.by_hand.commands import add_typing_commands
from mlpstudio_app.designer.panel import Designer
from mlpstudio_app.handouts.commands import Handouts
from mlpstudio_app.lessons.commands import Lessons
from mlpstudio_app.lessons.host import Host
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.jobs import in_turn
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import column, holding, row
from mlpstudio_app.widgets.focus import order_tabs
from mlpstudio_app.window.files import Files
from mlpstudio_app.window.menus import build_menus
from mlpstudio_app.window.presenting.presenter import Presenter
from mlpstudio_app.window.recovery import Recovery, UnsavedWork
from mlpstudio_app.window.tabs import Tabs
from mlpstudio_app.window.transport import Transport

FIRST_DATA = "spiral"
TITLE_BAR = QSize(0, 32)  # a window learns the size of its frame only once it shows
NEW_SURROUNDINGS = (
    QEvent.Type.ScreenChangeInternal,
    QEvent.Type.DevicePixelRatioChange,
    QEvent.Type.ThemeChange,
)


class MainWindow(QMainWindow):
    def __init__(self, model: Model | None = None) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._apply_theme()
        theme.suit(self)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        self.document = Document(model or Model(FIRST_DATA), self)
        self.files = Files(self, self.document)
        self.designer = Designer(self.document)
        self.tabs = Tabs(self.document)
        self.transport = Transport(self.document)
        right = column((self.tabs, 1), self.transport, spacing=0)
        sidebar = column(self.designer, spacing=0)
        self.setCentralWidget(holding(row(sidebar, (right, 1), spacing=0)))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocus()
        self.menus = build_menus(self, self.document, self.files, self.tabs, self.transport)
        add_typing_commands(self.menus["Edit"], self, self.document)
        self.presenter = Presenter(self, self.tabs, self.designer, self.menus)
        self.handouts = Handouts(
            self, self.document, self.menus, lambda: self.tabs.current, self.presenter.card
        )
        self.presenter.card_actions += self.handouts.card_actions
        host = Host(
            window=self,
            document=self.document,
            tabs=self.tabs,
            transport=self.transport,
            designer=self.designer,
            sidebar=sidebar,
            unfold_designer=self.presenter.unfold_designer,
            open_file=self.files.open,
            save_as=self.files.save_as,
        )
        self.lessons = Lessons(host, self.menus["Lessons"])
        self.recovery = Recovery(self, self.document, UnsavedWork(self.document))
        self.lesson_recovery = Recovery(self, self.document, self.lessons.unsaved)
        self.files.openers[LESSON_SUFFIX] = self.lessons.open
        self.files.proposed_name = self.lessons.proposed_name
        self.designer.data.table_wanted.connect(self.files.choose_table)
        self.designer.data.folder_wanted.connect(self.files.choose_folder)
        self.designer.data.drawing_wanted.connect(self.files.draw)
        self.files.turn_to = self.tabs.turn_to
        self.document.file_changed.connect(self._show_title)
        self._show_title()
        geometry = QSettings().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize() - TITLE_BAR
            self.resize((room * 0.8).expandedTo(room.boundedTo(QSize(1280, 720) * theme.zoom)))

    def begin(self, file: Path | None) -> None:
        """Offer back whatever a crash left behind, then open the file that was asked for."""
        self.recovery.offer()
        self.lesson_recovery.offer()
        if file:
            self.files.open(file)

    @in_turn
    def keep_to_budgets(self) -> None:
        self.document.undo_stack.keep_to_budget()
        self.tabs.keep_to_budget()

    def _apply_theme(self) -> None:
        theme.recall_digits()
        theme.choose(str(QSettings().value("theme", "system")))

    def _follow_system_theme(self) -> None:
        if QSettings().value("theme", "system") == "system":
            QTimer.singleShot(0, self, self._apply_theme)

    def _show_title(self) -> None:
        name = self.document.path.name if self.document.path else self.document.name
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – MLP Studio")
        self.setWindowModified(self.document.modified)

    def event(self, event: QEvent) -> bool:
        if event.type() in NEW_SURROUNDINGS:
            QTimer.singleShot(0, self, lambda: theme.suit(self))
        return super().event(event)

    def focusNextPrevChild(self, next: bool) -> bool:
        order_tabs(self)
        return super().focusNextPrevChild(next)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()[:1]):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_soon(Path(event.mimeData().urls()[0].toLocalFile()))

    def open_soon(self, path: Path) -> None:
        # Later, so that the program which sent the file does not wait on our dialogs.
        QTimer.singleShot(0, self, lambda: self.files.open(path))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_discard():
            event.ignore()
            return
        QSettings().setValue("geometry", self.saveGeometry())
        self.document.close()
        self.recovery.discard()
        self.lesson_recovery.discard()
