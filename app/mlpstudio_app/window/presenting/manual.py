"""The manual, read from the pages that ship with the program."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextCursor
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from mlpstudio_app.theme import RESOURCES, theme, zoomed
from mlpstudio_app.widgets.boxes import column, row

# An installed program has a copy of the pages. A checkout has the pages themselves.
MANUAL = RESOURCES / "manual" if (RESOURCES / "manual").is_dir() else RESOURCES.parents[1]
PICTURE_WIDTH = 680


@cache
def pages() -> dict[Path, str]:
    """The text of each page, in the order of the README's table of them."""
    contents = (MANUAL / "README.md").read_text("utf-8").partition("## Manual")[2]
    paths = [MANUAL / link for link in re.findall(r"\((docs/[\w-]+\.md)\)", contents)]
    return {path: path.read_text("utf-8") for path in paths}


def _html(markdown: str) -> str:
    parser = MarkdownIt("commonmark").enable("table")
    tokens = parser.parse(markdown)
    for token, following in pairwise(tokens):
        if token.type == "heading_open":  # named as GitHub does, so that links work in both
            words = re.sub(r"[^\w\- ]", "", following.content.lower())
            token.attrSet("id", words.replace(" ", "-"))
    html: str = parser.renderer.render(tokens, parser.options, {})
    return html.replace("\n</code></pre>", "</code></pre>")


class _Page(QTextBrowser):
    path = MANUAL

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        """Qt scales a picture coarsely while painting, so scale it beforehand."""
        picture, density = QImage(self.path.parent / QUrl(name).path()), self.devicePixelRatio()
        if not picture.isNull():
            width = round(min(picture.width(), zoomed(PICTURE_WIDTH)) * density)
            picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(density)
        return picture

    def show_page(self, path: Path) -> None:
        colours, self.path = theme.colours, path
        self.document().setDefaultStyleSheet(
            f"h1, h2, h3, a {{ color: {colours.accent} }} p, li {{ line-height: 120% }}"
            f"pre, th {{ background: {colours.accent_soft} }} pre {{ white-space: pre-wrap }}"
            "table { border-collapse: collapse; margin: 8px 0 }"
            f"td, th {{ border: 1px solid {colours.line}; padding: 4px; text-align: left }}"
        )
        self.setHtml(_html(pages().get(path) or path.read_text("utf-8")))
        self.document().setDocumentMargin(18)


class Manual(QDialog):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the manual")
        self.contents = QListWidget()
        self.contents.setWordWrap(True)
        self.contents.setSpacing(2)
        self.contents.setAccessibleName("Pages")
        self.contents.addItems([text.partition("\n")[0].lstrip("# ") for text in pages().values()])
        self.page = _Page(openLinks=False)
        self.page.setAccessibleName("Page")
        for widget in self.search, self.contents:
            widget.setFixedWidth(zoomed(220))
        self.setLayout(row(column(self.search, self.contents), (self.page, 1), margin=8))
        self.resize(zoomed(PICTURE_WIDTH + 310), max(window.height() - 60, 400))
        self.contents.currentRowChanged.connect(self._turn_to)
        self.page.anchorClicked.connect(self._follow)
        self.search.textChanged.connect(self._narrow)
        self.search.returnPressed.connect(self._find_next)
        self.contents.setCurrentRow(0)

    def _turn_to(self, index: int) -> None:
        if index >= 0:
            self.page.show_page(list(pages())[index])
            self._find_first()

    def _follow(self, link: QUrl) -> None:
        if link.scheme():
            QDesktopServices.openUrl(link)
            return
        paths = {path.name: path for path in pages()}
        if path := paths.get(link.fileName()):
            self.contents.setCurrentRow(list(pages()).index(path))
        self.page.scrollToAnchor(link.fragment())

    def _narrow(self, words: str) -> None:
        """List only the pages that hold these words, and show them on one."""
        holds = [words.casefold() in text.casefold() for text in pages().values()]
        for index, held in enumerate(holds):
            self.contents.setRowHidden(index, not held)
        if any(holds) and not holds[self.contents.currentRow()]:
            self.contents.setCurrentRow(holds.index(True))
        else:
            self._find_first()

    def _find_first(self) -> None:
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
        self.page.find(self.search.text())

    def _find_next(self) -> None:
        if not self.page.find(self.search.text()):
            self._find_first()
