"""The shortcuts, read from the menus, and the glossary."""

from collections.abc import Iterable, Iterator
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QTabWidget, QTextBrowser

from mlpstudio_app.theme import RESOURCES, theme, zoomed
from mlpstudio_app.widgets.boxes import column
from mlpstudio_app.widgets.text import native_keys

Section = tuple[str, list[tuple[str, str]]]
ANYWHERE = [
    ("Tab, Shift+Tab", "Go to the next or the previous control"),
    ("Enter", "Press the button that has the focus"),
    ("Arrow keys", "Change the tab, list, number or slider that has the focus"),
    ("Alt+Down", "Open the list that has the focus"),
]


def shortcuts(window: QMainWindow) -> list[Section]:
    menus = window.menuBar().findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly)
    sections = [(_plain(menu.title()), list(_keys_in(menu))) for menu in menus]
    anywhere = [(native_keys(keys), meaning) for keys, meaning in ANYWHERE]
    return [section for section in sections if section[1]] + [("Controls", anywhere)]


def _keys_in(menu: QMenu) -> Iterator[tuple[str, str]]:
    for each in menu, *menu.findChildren(QMenu):
        for action in each.actions():
            keys = [
                key.toString(QKeySequence.SequenceFormat.NativeText) for key in action.shortcuts()
            ]
            if keys:
                yield ", ".join(keys), action.objectName() or _plain(action.text())


def _plain(text: str) -> str:
    return "&".join(part.replace("&", "") for part in text.split("&&")).rstrip("…")


def glossary() -> list[Section]:
    """The file has a paragraph for each section: its title, then lines of "term: meaning"."""
    text = (RESOURCES / "glossary.txt").read_text(encoding="utf-8")
    paragraphs = (paragraph.splitlines() for paragraph in text.split("\n\n"))
    return [
        (title, [(line.partition(": ")[0], line.partition(": ")[2]) for line in lines])
        for title, *lines in paragraphs
    ]


def _page(name: str, sections: Iterable[Section]) -> QTextBrowser:
    rows = []
    for title, entries in sections:
        rows.append(f"<tr><td colspan=2><h3 style='color:{theme.colours.accent}'>{escape(title)}")
        rows += (f"<tr><td width=30%><b>{escape(a)}</b><td>{escape(b)}" for a, b in entries)
        rows.append("<tr><td>")
    page = QTextBrowser()
    page.setAccessibleName(name)
    page.document().setDocumentMargin(14)
    page.setHtml(f"<table width=100% cellpadding=3>{''.join(rows)}</table>")
    return page


def show_help(window: QMainWindow, page: str) -> None:
    dialog, pages = QDialog(window), QTabWidget()
    dialog.setWindowTitle("Help")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    pages.tabBar().setDrawBase(False)
    for name, sections in ("Shortcuts", shortcuts(window)), ("Glossary", glossary()):
        index = pages.addTab(_page(name, sections), name)
        if name == page:
            pages.setCurrentIndex(index)
    dialog.setLayout(column(pages, margin=8))
    dialog.resize(zoomed(640), min(zoomed(620), window.height() - 60))
    dialog.show()
    pages.currentWidget().setFocus()
