from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QUrl

from mlpstudio_app.window.presenting.manual import Manual, pages

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def manual(open_window, qtbot):
    window = open_window().window
    qtbot.keyClick(window, Qt.Key.Key_F1, Qt.KeyboardModifier.ControlModifier)
    return window.findChild(Manual)


def test_every_page_is_listed():
    assert {path.name for path in pages()} == {path.name for path in DOCS.glob("*.md")}


def test_a_link_leads_to_its_heading(manual):
    manual.page.anchorClicked.emit(QUrl("python.md#networks-on-plain-arrays"))
    assert manual.contents.currentItem().text() == "Python"
    assert manual.page.verticalScrollBar().value() > 500


def test_search_lists_the_pages_with_the_words_and_marks_them(manual, qtbot):
    qtbot.keyClicks(manual.search, "lint-IMPORTS")
    rows = range(manual.contents.count())
    shown = [
        manual.contents.item(row).text() for row in rows if not manual.contents.isRowHidden(row)
    ]
    assert shown == ["Architecture"]
    assert manual.page.textCursor().selectedText() == "lint-imports"
