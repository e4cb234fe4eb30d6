"""The menu bar."""

from functools import partial

from PySide6.QtCore import QSettings
from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from mlpstudio import __version__
from mlpstudio.files.exports import FORMATS
from mlpstudio.model import Model
from mlpstudio.presets import EXAMPLES, Example
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.player import SPEEDS, Player
from mlpstudio_app.theme import DIGITS, theme
from mlpstudio_app.widgets.commands import Command, add_commands
from mlpstudio_app.widgets.messages import tell
from mlpstudio_app.window import committee_line
from mlpstudio_app.window.files import Files
from mlpstudio_app.window.tabs import Tabs
from mlpstudio_app.window.transport import Transport

THEMES = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}
ABOUT = f"""MLP Studio {__version__}

Build a multi-layer perceptron by pointing and clicking, and watch it learn.

IRIS was measured by Edgar Anderson and published by R. A. Fisher. The wine data is from \
M. Forina and colleagues, and the digits from E. Alpaydin and C. Kaynak, both by way of the \
UCI Machine Learning Repository. MNIST is by Yann LeCun, Corinna Cortes and Christopher Burges, \
from NIST's databases.

The fonts are DejaVu Sans, based on Bitstream Vera, and TeX Gyre Pagella by Bogusław Jackowski \
and Janusz M. Nowacki."""


def build_menus(
    window: QMainWindow, document: Document, files: Files, tabs: Tabs, transport: Transport
) -> dict[str, QMenu]:
    """The menus by title, with Export among them, for other parts of the window to add to."""
    titles = "&File", "&Edit", "&Train", "&View", "E&xamples", "&Lessons", "&Help"
    menus = {title.replace("&", ""): window.menuBar().addMenu(title) for title in titles}
    menus["Export"] = _file_menu(menus["File"], window, files)
    _edit_menu(menus["Edit"], document, files)
    _train_menu(menus["Train"], document, transport)
    _view_menu(menus["View"], tabs)
    _examples_menu(menus["Examples"], document)
    add_commands(menus["Help"], Command("&About MLP Studio", lambda: tell(window, ABOUT)))
    return menus


def _file_menu(menu: QMenu, window: QMainWindow, files: Files) -> QMenu:
    about = "A network file, a table of your own or a lesson."
    add_commands(menu, Command("&Open…", files.choose_and_open, "Ctrl+O", about))
    about = "A folder with one folder of pictures for each class."
    add_commands(menu, Command("Open a &folder of pictures…", files.choose_folder, "", about))
    about = "Draw a few examples of each class, and train on them."
    add_commands(menu, Command("&Draw a data set…", files.draw, "", about))
    recent = menu.addMenu("Open &recent")
    recent.aboutToShow.connect(lambda: files.fill_recent(recent))
    add_commands(
        menu,
        None,
        Command("&Save", files.save, "Ctrl+S"),
        Command("Save &as…", files.save_as, "Ctrl+Shift+S"),
    )
    exports = menu.addMenu("&Export")
    for kind, each in FORMATS.items():
        add_commands(
            exports, Command(f"{each.title}…", partial(files.export, kind), "", each.about)
        )
    add_commands(menu, None, Command("&Quit", window.close, "Ctrl+Q"))
    return exports


def _edit_menu(menu: QMenu, document: Document, files: Files) -> None:
    stack = document.undo_stack
    undo, redo = stack.createUndoAction(menu, "&Undo"), stack.createRedoAction(menu, "&Redo")
    undo.setObjectName("Undo")  # for the list of shortcuts, since their texts keep changing
    redo.setObjectName("Redo")
    undo.setShortcut("Ctrl+Z")
    redo.setShortcuts(QKeySequence.listFromString("Ctrl+Shift+Z; Ctrl+Y"))
    menu.addActions([undo, redo])
    about = "Use cells copied from a spreadsheet as the data."
    add_commands(menu, None, Command("&Paste a table", files.paste, "Ctrl+V", about))


def _train_menu(menu: QMenu, document: Document, transport: Transport) -> None:
    player = document.player

    def reseed() -> None:
        document.edit("New starting weights", {"network.seed": document.project.network.seed + 1})

    transport.training_actions += add_commands(
        menu,
        Command("&Play or pause", player.toggle, "Space"),
        Command("Step one &epoch", player.step_epoch, "Ctrl+Right"),
        Command("Step one &batch", player.step_batch, "Ctrl+Shift+Right"),
        None,
    )
    add_commands(
        menu, Command("&Reset", document.reset, "Ctrl+R", "Go back to the starting weights.")
    )
    transport.training_actions += add_commands(
        menu,
        Command("&New starting weights", reseed, "Ctrl+Shift+R", "Start again from the next seed."),
        Command("Train a &committee", transport.committee.train, about=committee_line.ABOUT),
        None,
        Command("&Faster", partial(_shift_speed, player, 1), "Ctrl+Up"),
        Command("&Slower", partial(_shift_speed, player, -1), "Ctrl+Down"),
    )
    menu.addMenu(transport.menu)


def _shift_speed(player: Player, places: int) -> None:
    player.set_speed(SPEEDS[min(max(SPEEDS.index(player.speed) + places, 0), len(SPEEDS) - 1)])


def _view_menu(menu: QMenu, tabs: Tabs) -> None:
    def turn_to(title: str) -> None:
        tabs.turn_to(title)
        tabs.tabBar().setFocus()  # from where Tab leads into the page, and not the designer

    for index, title in enumerate(tabs.titles, 1):
        add_commands(menu, Command(title, partial(turn_to, title), f"Ctrl+{index}"))
    menu.addSeparator()

    def choose(name: str) -> None:
        QSettings().setValue("theme", name)
        theme.choose(name)

    themes, group = menu.addMenu("T&heme"), QActionGroup(menu)
    for name, text in THEMES.items():
        [action] = add_commands(themes, Command(text, partial(choose, name)))
        group.addAction(action).setCheckable(True)
        action.setChecked(name == QSettings().value("theme", "system"))

    digits, counts = menu.addMenu("&Digits"), QActionGroup(menu)
    about = "How many digits the diagrams and Backprop's working show."
    commands = (
        Command(f"&{count}", partial(theme.show_digits, count), about=about) for count in DIGITS
    )
    for action in add_commands(digits, *commands):
        counts.addAction(action).setCheckable(True)
    digits.aboutToShow.connect(
        lambda: counts.actions()[DIGITS.index(theme.digits)].setChecked(True)
    )


def _examples_menu(menu: QMenu, document: Document) -> None:
    def show(example: Example) -> None:
        document.start_new_work("Open example", lambda: Model(example.project()))

    add_commands(
        menu, *(Command(each.title, partial(show, each), about=each.about) for each in EXAMPLES)
    )
